//! Bots on servers that we did not write.

#[path = "../../real_servers/launch.rs"]
mod launch;

use crate::support::*;
use launch::{FOLDER, GUNICORN, RealServer, SERVERS};

#[test]
#[ignore = "needs what .ci/install-servers installs"]
fn a_bot_on_each_real_server_never_forfeits() {
    for (name, command) in SERVERS {
        let server = RealServer::start(command);
        for concurrency in [1, 8] {
            let (summary, waits) = summary_and_waits(referee(&format!(
                "--x bot={}/move --o builtin:random --games 100 --swap --concurrency {concurrency} --wait 1m --ca-cert {}",
                server.origin, server.certificate
            )));
            let results = results(&summary, "bot");
            println!("{name}, {concurrency} at once: {results:?}, {waits} waits");
            assert_eq!(
                (results.iter().sum::<u64>(), results[3]),
                (100, 0),
                "{name}: {}",
                summary["faults"]
            );
            assert_eq!(waits > 0, name == "nginx");
        }
    }
}

#[test]
#[ignore = "needs what .ci/install-servers installs"]
fn gunicorn_may_listen_long_before_its_app_has_loaded() {
    let folder = Folder::new();
    let entry = format!(
        "[[bot]]\nname = 'bot'\naddress = 'http://127.0.0.1:{{port}}/move'\nstart = '{GUNICORN}'\ndir = '{FOLDER}'"
    );
    let roster = folder.write("r.toml", entry);
    super::assert_clean(
        super::plays_cleanly("bot", &format!("--roster {roster} --timeout 2s"))
            .env("LOAD_SECONDS", "3"),
    );
}
