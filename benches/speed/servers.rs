//! The times that are recorded for bots on real servers, beside those that a bare client sees.

use crate::launch::{RealServer, SERVERS};
use crate::measure::{median, referee, verdict};
use std::time::{Duration, Instant};

const REQUESTS: usize = 100;

pub fn servers() {
    if std::env::var_os("REAL_SERVERS").is_none() {
        return println!("  skipped, since they were not found; see .ci/install-servers");
    }
    for (name, command) in SERVERS {
        let server = RealServer::start(command);
        let url = format!("{}/move/", server.origin);
        let run = referee(&format!(
            "--x {url} --o builtin:random --games 100 --wait 1m --ca-cert {}",
            server.certificate
        ));
        let summary = run.summary();
        assert_eq!(summary["faults"], serde_json::json!([]));
        let ours = summary["move_times"][0]["median_ms"].as_f64().expect("a time");
        let [kept, closed] = [1, 0].map(|idle| bare_median(&url, &server.certificate, idle));
        println!(
            "  {name}: {ours:.2} ms; a bare client {kept:.2} ms, or {closed:.2} ms on new connections{}",
            verdict(ours <= kept.min(closed) + 2.0, "within 2 ms of the lower")
        );
    }
}

/// In milliseconds, over the requests that were let through. `idle` connections are kept.
fn bare_median(url: &str, certificate: &str, idle: usize) -> f64 {
    #[allow(deprecated, reason = "the provider that the referee is built with")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let certificate =
        reqwest::Certificate::from_pem(&std::fs::read(certificate).expect("it is there"));
    let client = reqwest::Client::builder().no_proxy().pool_max_idle_per_host(idle);
    let client =
        client.tls_certs_only([certificate.expect("it is PEM")]).build().expect("a client");
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime");
    runtime.block_on(async {
        let mut times = Vec::new();
        while times.len() < REQUESTS {
            let started = Instant::now();
            let reply =
                client.get(format!("{url}?board=%7CXO+++++++%7C")).send().await.expect("a reply");
            if reply.status() == 429 {
                tokio::time::sleep(Duration::from_millis(20)).await;
                continue;
            }
            reply.error_for_status().expect("a move").bytes().await.expect("a body");
            times.push(1e3 * started.elapsed().as_secs_f64());
        }
        median(times)
    })
}
