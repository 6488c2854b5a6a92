//! HTTP as small servers, proxies and TLS really speak it.

mod proxies;
mod readiness;
mod real_servers;
mod servers;
mod sessions;

use crate::support::*;
use std::io::{BufReader, Write};
use std::sync::{Arc, Mutex};

fn plays_cleanly(address: &str, options: &str) -> Referee {
    referee(&format!("--x bot={address} --o builtin:first --games 6 --swap {options}"))
}

#[track_caller]
fn assert_clean(referee: Referee) {
    assert_eq!(results(&referee.json(), "bot"), [3, 0, 3, 0]);
}

fn reply_to(request: &Request) -> Vec<u8> {
    http_reply(200, &play_first(&request.board()))
}

fn reply_with(status: u16, header: &str, body: &[u8]) -> Vec<u8> {
    let head =
        format!("HTTP/1.1 {status} So\r\n{header}\r\nContent-Length: {}\r\n\r\n", body.len());
    [head.as_bytes(), body].concat()
}

#[test]
fn a_server_that_drops_idle_connections_is_not_at_fault() {
    for last_words in [&b""[..], b"HTTP/1.1 408 Timeout\r\nContent-Length: 0\r\n\r\n"] {
        // It hangs up just as the second request comes, without having said that it would.
        let bot = || {
            Server::tcp(move |mut peer| {
                let Some(request) = peer.request() else { return };
                peer.send(reply_to(&request));
                peer.request();
                peer.send(last_words);
            })
        };
        on_both_routes(bot, |route| assert_clean(plays_cleanly(&route.url, &route.options)));
    }
}

#[test]
fn a_hang_up_on_a_new_connection_is_not_asked_again() {
    for route in [Route::plain, |bot: &Server| Route::over_tls(bot, Default::default())] {
        let asked = Arc::new(Mutex::new(0));
        let count = asked.clone();
        let bot = Server::tcp(move |mut peer| {
            while let Some(request) = peer.request() {
                if request.method == "GET" {
                    *count.lock().unwrap() += 1;
                    return;
                }
                peer.send(reply_to(&request));
            }
        });
        let route = route(&bot);
        assert_eq!(
            faults(&plays_cleanly(&route.url, &route.options).arg("--wait=0s").json()),
            ["bot disconnected 6"]
        );
        // The connection that showed the bot to be up is the one that may have been stale.
        assert_eq!(*asked.lock().unwrap(), 7, "{}", route.url);
    }
}

#[test]
fn chunked_and_unsized_replies_are_read() {
    let framings: [fn(&str) -> String; 2] = [
        |board| {
            format!(
                "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\n{}\r\n5\r\n{}\r\n0\r\n\r\n",
                &board[..4],
                &board[4..]
            )
        },
        |board| format!("HTTP/1.0 200 OK\r\nContent-Type: image/png\r\n\r\n{board}"),
    ];
    for frame in framings {
        let bot = Server::tcp(move |mut peer| {
            let response = peer.request().map(|request| frame(&play_first(&request.board())));
            response.unwrap_or_default().bytes().for_each(|byte| _ = peer.send([byte]));
        });
        assert_clean(plays_cleanly(&bot.url(), ""));
    }
}

#[test]
fn a_server_with_one_connection_at_a_time_can_play_itself() {
    let only_one = Mutex::new(());
    let bot = Server::tcp(move |mut peer| {
        let _turn = only_one.lock();
        while let Some(request) = peer.request() {
            peer.send(http_reply(200, &play_first(&request.board())));
        }
    });
    let summary = referee(&format!("--x {0}/a --o {0}/b --games 4", bot.url())).json();
    assert_eq!(results(&summary, "a"), [4, 0, 0, 0]);
}

/// An HTTPS bot for `localhost` that drops its connections as the one above does, and the PEM of what vouches for it.
fn https_bot(is_self_signed: bool, is_expired: bool) -> (Server, String) {
    let (config, pem) = tls_config(is_self_signed, is_expired);
    let bot = Server::tcp(move |peer| {
        let tls = rustls::ServerConnection::new(config.clone()).unwrap();
        let mut stream = BufReader::new(rustls::StreamOwned::new(tls, peer.0.into_inner()));
        let Some(request) = Request::read(&mut stream) else { return };
        let _ = stream.get_mut().write_all(&reply_to(&request));
        Request::read(&mut stream);
    });
    (bot, pem)
}

#[test]
fn https_needs_a_certificate_that_is_vouched_for_current_and_for_that_host() {
    for is_self_signed in [false, true] {
        let folder = Folder::new();
        let (bot, pem) = https_bot(is_self_signed, false);
        let (address, trust) = (
            format!("https://localhost:{}", bot.port),
            format!("--ca-cert {}", folder.write("ca.pem", pem)),
        );
        assert_clean(plays_cleanly(&address, &trust));
        plays_cleanly(&address, "").run().expect(3).says(&["--ca-cert"]);
        plays_cleanly(&format!("https://127.0.0.1:{}", bot.port), &trust)
            .run()
            .expect(3)
            .says(&["not valid for name"]);
        let (expired, pem) = https_bot(is_self_signed, true);
        folder.write("ca.pem", pem);
        plays_cleanly(&format!("https://localhost:{}", expired.port), &trust)
            .run()
            .expect(3)
            .says(&["expired"]);
    }
}

#[test]
fn a_slow_handshake_is_not_charged_to_the_move() {
    // It closes each connection, so the move has a handshake of its own.
    let bot = Server::tcp(|mut peer| {
        let Some(request) = peer.request() else { return };
        let reply = String::from_utf8(reply_to(&request)).unwrap();
        peer.send(reply.replacen("\r\n", "\r\nConnection: close\r\n", 1));
    });
    let route = Route::over_tls(&bot, std::time::Duration::from_millis(1800));
    let summary = referee(&format!(
        "--x builtin:first --o bot={} {} --size 2x2 --k 2 --timeout 1500ms",
        route.url, route.options
    ))
    .json();
    assert_eq!(results(&summary, "bot"), [0, 0, 1, 0], "{}", summary["faults"]);
}

#[test]
fn a_server_that_listens_long_before_its_first_handshake_is_waited_for() {
    let route = Route::over_tls(&Server::board(play_first), std::time::Duration::from_secs(6));
    assert_clean(plays_cleanly(&route.url, &format!("{} --timeout 2s --wait 1m", route.options)));
}

#[test]
fn plain_http_needs_no_root_certificates() {
    let bot = Server::board(play_first);
    assert_clean(
        plays_cleanly(&bot.url(), "")
            .env("SSL_CERT_FILE", "/dev/null")
            .env("SSL_CERT_DIR", "/dev/null"),
    );
}

#[test]
fn credentials_are_sent_and_never_shown() {
    let folder = Folder::new();
    // It echoes the whole request, as debugging pages do.
    let bot = Server::http(|request| match request.header("Authorization") {
        Some("Basic dXNlcjpodW50ZXIy") if request.query("key") == "sesame42" => {
            http_reply(403, &format!("{request:?} user:hunter2"))
        }
        _ => http_reply(401, ""),
    });
    let address = |port: u16| format!("http://user:hunter2@127.0.0.1:{port}/?key=sesame42");
    let files = format!(
        "--record {} --html {} --junit {}",
        folder.path("r"),
        folder.path("h"),
        folder.path("j")
    );
    let outputs = [
        plays_cleanly(&address(bot.port), &format!("--trace {files}"))
            .run()
            .expect(0)
            .says(&["403", "GET /?key=***&board="]),
        plays_cleanly(&address(free_port()), "--trace").run().expect(3),
        plays_cleanly(&address(1).replace("http", "htp"), "").run().expect(2),
        referee(&format!("check {}", address(bot.port))).run().expect(1),
        referee(&address(1)).run().expect(2),
    ];
    let shown = outputs
        .iter()
        .map(|output| format!("{output:?}"))
        .chain(["r", "h", "j"].map(|name| folder.read(name)));
    for text in shown {
        assert!(
            !["hunter2", "sesame42", "dXNlcjpodW50ZXIy"].iter().any(|secret| text.contains(secret)),
            "{text}"
        );
    }
}

#[test]
fn a_token_is_hidden_however_it_is_echoed() {
    const TOKEN: &str = "wJalr/K7M+b&P<x\"Rfi=";
    let spellings = [
        r#"wJalr\/K7M+b&P<x\"Rfi="#,
        r#"wJalr\\\/K7M+b&P<x\\\"Rfi="#,
        r#"wJalr/K7M\u002Bb\u0026P\u003cx\u0022Rfi="#,
        "wJalr&#x2F;K7M+b&amp;P&lt;x&quot;Rfi&#61;",
        "wJalr%2fK7M%2Bb%26P%3Cx%22Rfi%3D",
    ];
    let bot = || Server::http(move |_| http_reply(401, &spellings.join(" | ")));
    on_both_routes(bot, |route| {
        let folder = Folder::new();
        let entry = format!(
            "[[bot]]\nname = 'a'\naddress = '{}'\nheaders = {{ Key = '${{TOKEN}}' }}",
            route.url
        );
        let roster = folder.write("r.toml", entry);
        let arguments = format!(
            "--roster {roster} --x a --o builtin:first --trace --format json {}",
            route.options
        );
        let output = referee(&arguments).env("TOKEN", TOKEN).run().expect(0);
        assert_eq!(output.json()["faults"][0]["example"]["reply"], ["***"; 5].join(" | "));
        assert!(!output.stderr.contains("K7M"), "{}", output.stderr);
    });
}

#[test]
fn a_token_is_hidden_across_reads_and_in_the_output_of_another_bot() {
    let folder = Folder::new();
    // The last echo starts just before the 2 KiB that are kept as evidence.
    let script = r"read board; printf 'a opense' >&2; sleep 0.3; printf 'same-1234 b\n%s%2040s' opensesame-1234 >&2";
    let entries = format!(
        "[[bot]]\nname = 'owner'\naddress = 'http://127.0.0.1:1'\nheaders = {{ Key = '${{TOKEN}}' }}\n\
        [[bot]]\nname = 'other'\naddress = 'board+exec:sh {}'",
        folder.write("bot.sh", script)
    );
    let arguments = format!(
        "--roster {} --x other --o builtin:first --trace --format json",
        folder.write("r.toml", entries)
    );
    let output =
        referee(&arguments).env("TOKEN", "opensesame-1234").run().expect(0).says(&["*** b"]);
    assert_eq!(output.json()["faults"][0]["example"]["stderr"].as_str().unwrap().trim(), "***");
    assert!(
        !output.stderr.contains("opense") && !output.stderr.contains("-1234"),
        "{}",
        output.stderr
    );
}
