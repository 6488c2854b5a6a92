//! The habits of sound servers. Most tests run with TLS and without.

use super::{assert_clean, plays_cleanly, reply_to, reply_with};
use crate::support::*;
use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};
use serde_json::Value;
use std::io::Read;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

/// `answer` is given each request, and its number from 0.
fn numbered(answer: impl Fn(&Request, usize) -> Vec<u8> + Send + Sync + 'static) -> Server {
    let asked = AtomicUsize::new(0);
    Server::http(move |request| answer(request, asked.fetch_add(1, Relaxed)))
}

fn play(route: &Route, options: &str) -> Value {
    plays_cleanly(&route.url, &format!("{} {options}", route.options)).json()
}

fn play_counting_waits(route: &Route, options: &str) -> (Value, u64) {
    summary_and_waits(plays_cleanly(&route.url, &format!("{} {options}", route.options)))
}

fn message(summary: &Value) -> &str {
    summary["faults"][0]["example"]["message"].as_str().unwrap()
}

#[test]
fn a_redirect_is_followed_and_a_lasting_one_is_remembered() {
    for (status, is_lasting) in [(301, true), (308, true), (302, false), (307, false), (303, false)]
    {
        let bot = move || {
            let redirected = AtomicUsize::new(0);
            numbered(move |request, number| match request.target.strip_prefix("/move?") {
                Some(query) => {
                    redirected.fetch_add(1, Relaxed);
                    reply_with(status, &format!("Location: /move/?{query}"), b"")
                }
                None if redirected.load(Relaxed)
                    == if is_lasting { 1 } else { number.div_ceil(2) } =>
                {
                    reply_to(request)
                }
                None => http_reply(500, "redirected too often or too seldom"),
            })
        };
        on_both_routes(bot, |route| {
            assert_clean(plays_cleanly(&format!("{}/move", route.url), &route.options))
        });
    }
}

#[test]
fn a_redirected_post_keeps_its_body_and_headers() {
    let bot = || {
        numbered(|request, _| {
            match (request.method.as_str(), request.target.as_str(), request.header("Key")) {
                ("POST", "/move/", Some("k")) => http_reply(200, &play_first(&request.body)),
                _ => reply_with(301, "Location: /move/", b""),
            }
        })
    };
    on_both_routes(bot, |route| {
        let folder = Folder::new();
        let entry = format!(
            "[[bot]]\nname = 'a'\naddress = '{}/move'\nbody = '{{board}}'\nheaders = {{ Key = 'k' }}",
            route.url
        );
        assert_clean(plays_cleanly(
            "a",
            &format!("--roster {} {}", folder.write("r.toml", entry), route.options),
        ));
    });
}

#[test]
fn a_redirect_to_https_is_followed_but_takes_no_credential_along() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let secure = numbered(move |request, _| {
        log.lock().unwrap().push(format!("{request:?}"));
        reply_to(request)
    });
    let Route { url, options, .. } = &Route::over_tls(&secure, Duration::ZERO);
    let to = url.clone();
    let front = numbered(move |request, _| {
        reply_with(301, &format!("Location: {to}{}", request.target), b"")
    });
    for address in [
        format!("plain+http://user:hunter2@localhost:{}/move", front.port),
        format!("plain+http://127.0.0.1:{}/move", front.port),
    ] {
        let summary = plays_cleanly(&address, options).json();
        assert_eq!(faults(&summary), ["bot http-status 6"]);
        assert!(
            message(&summary).contains(&format!("use the address plain+{url}/move.")),
            "{summary}"
        );
        assert_eq!(*seen.lock().unwrap(), [""; 0]);
    }
    assert_clean(plays_cleanly(&format!("http://localhost:{}/move", front.port), options));
}

#[test]
fn a_redirect_from_https_to_http_or_in_a_circle_is_a_forfeit() {
    let plain = Server::board(play_first);
    let downgrade = numbered(move |request, _| {
        reply_with(
            308,
            &format!("Location: http://localhost:{}{}", plain.port, request.target),
            b"",
        )
    });
    assert_eq!(
        faults(&play(&Route::over_tls(&downgrade, Duration::ZERO), "")),
        ["bot http-status 6"]
    );
    let circle =
        || numbered(|request, _| reply_with(308, &format!("Location: {}", request.target), b""));
    on_both_routes(circle, |route| {
        assert!(message(&play(route, "")).contains("one redirect too many"))
    });
}

#[test]
fn retry_after_is_honoured_in_every_form_and_not_charged() {
    let forms: [fn() -> String; 3] = [
        || "Retry-After: 3".into(),
        || "Retry-After: 1\r\nretry-after-ms: 3000".into(),
        || {
            format!(
                "Retry-After: {}",
                httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(4))
            )
        },
    ];
    in_parallel(forms, |header| {
        let bot = move || {
            let told = Mutex::new(Instant::now());
            numbered(move |request, number| match number {
                2 => {
                    *told.lock().unwrap() = Instant::now();
                    reply_with(429, &header(), b"")
                }
                3.. if told.lock().unwrap().elapsed() < Duration::from_secs(3) => {
                    http_reply(500, "too soon")
                }
                _ => reply_to(request),
            })
        };
        on_both_routes(bot, |route| {
            let (summary, waits) = play_counting_waits(route, "--timeout 2s");
            assert_eq!((results(&summary, "bot"), waits), ([3, 0, 3, 0], 1));
        });
    });
}

#[test]
fn a_server_that_is_starting_is_waited_for_only_within_the_wait() {
    for status in [502, 503] {
        let bot = move || {
            numbered(
                move |request, number| {
                    if number < 6 { http_reply(status, "") } else { reply_to(request) }
                },
            )
        };
        on_both_routes(bot, |route| {
            let (summary, waits) = play_counting_waits(route, "--wait 1m");
            assert_eq!((results(&summary, "bot"), waits), ([3, 0, 3, 0], 0), "none is in a game");
        });
        // It has never answered, so it gets no grace.
        let never_up = move || numbered(move |_, _| http_reply(status, ""));
        on_both_routes(never_up, |route| {
            assert_eq!(faults(&play(route, "--grace 1h --wait 100ms")), ["bot http-status 6"])
        });
    }
}

#[test]
fn every_wait_for_a_busy_server_is_bounded() {
    let asks_too_much = || {
        numbered(|request, number| {
            if number == 0 { reply_to(request) } else { reply_with(429, "Retry-After: 3600", b"") }
        })
    };
    on_both_routes(asks_too_much, |route| {
        let (summary, waits) = play_counting_waits(route, "");
        assert_eq!((faults(&summary), waits), (vec!["bot http-status 6".into()], 0));
        assert!(message(&summary).contains("a wait of 3600s"), "{summary}");
    });
    // It makes its first move in every game and no other, so each game has an outage.
    let never_ready = || {
        numbered(|request, _| match request.board().trim() {
            "" => reply_to(request),
            _ => reply_with(503, "Retry-After: 0.1", b""),
        })
    };
    on_both_routes(never_ready, |route| {
        let (summary, waits) = summary_and_waits(referee(&format!(
            "--x bot={} --o builtin:first --games 10 --grace 300ms {}",
            route.url, route.options
        )));
        assert_eq!(faults(&summary), ["bot http-status 10"]);
        assert!((10..=30).contains(&waits), "{summary}");
    });
}

#[test]
fn a_compressed_reply_is_read_up_to_the_usual_limit() {
    fn pack(encoding: &str, plain: &[u8]) -> Vec<u8> {
        let (level, mut packed) = (Compression::default(), Vec::new());
        let _ = match encoding {
            "gzip" => GzEncoder::new(plain, level).read_to_end(&mut packed),
            "deflate" => ZlibEncoder::new(plain, level).read_to_end(&mut packed),
            // One block of nine bytes that are stored as they are.
            _ => {
                [&[0x80, 0x00, 0x10][..], plain, &[3]].concat().as_slice().read_to_end(&mut packed)
            }
        };
        reply_with(200, &format!("Content-Encoding: {encoding}"), &packed)
    }
    for encoding in ["gzip", "deflate", "br"] {
        let bot = move || {
            numbered(move |request, _| pack(encoding, play_first(&request.board()).as_bytes()))
        };
        on_both_routes(bot, |route| assert_clean(plays_cleanly(&route.url, &route.options)));
    }
    let bomb = pack("gzip", &[b' '; 1 << 20]);
    for (reply, kind) in [
        (bomb, "oversized"),
        (reply_with(200, "Content-Encoding: gzip", b"X        "), "malformed"),
    ] {
        let bot = || {
            let reply = reply.clone();
            numbered(move |_, _| reply.clone())
        };
        on_both_routes(bot, |route| {
            assert_eq!(faults(&play(route, "")), [format!("bot {kind} 6")])
        });
    }
}

#[test]
fn a_reply_may_end_with_its_connection() {
    let bot = || {
        Server::tcp(|mut peer| {
            if let Some(request) = peer.request().filter(|request| request.method == "GET") {
                peer.send(format!("HTTP/1.0 200 OK\r\n\r\n{}", play_first(&request.board())));
            }
        })
    };
    on_both_routes(bot, |route| assert_clean(plays_cleanly(&route.url, &route.options)));
}

/// It serves `threads` connections at a time, each until it is closed.
fn with_threads(threads: usize, talk: fn(Peer)) -> Server {
    let listener = Arc::new(std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    for listener in std::iter::repeat_n(listener.clone(), threads) {
        std::thread::spawn(move || listener.incoming().flatten().map(Peer::new).for_each(talk));
    }
    Server { port: listener.local_addr().unwrap().port() }
}

#[test]
fn an_idle_connection_never_blocks_a_question() {
    let talk = |mut peer: Peer| {
        while let Some(request) = peer.request() {
            peer.send(reply_to(&request));
        }
    };
    for threads in [1, 2] {
        on_both_routes(
            || with_threads(threads, talk),
            |route| {
                let (url, options) = (&route.url, &route.options);
                let other_name = url.replace("127.0.0.1", "localhost");
                let summary = referee(&format!(
                    "--x a={url} --o b={other_name} --games 12 --concurrency 4 {options}"
                ))
                .json();
                assert_eq!(results(&summary, "a"), [12, 0, 0, 0], "{}", summary["faults"]);
                referee(&format!("audit {url} --concurrency 2 --max-forfeits 0 {options}"))
                    .run()
                    .expect(0);
            },
        );
    }
    let on_tcp = with_threads(1, |mut peer| {
        while let Some(line) = peer.line() {
            peer.send(play_first(line.trim_matches('|')) + "\n");
        }
    });
    let summary = referee(&format!(
        "--x a=board+{0} --o b=board+{0} --games 6 --concurrency 2",
        on_tcp.tcp_url()
    ))
    .json();
    assert_eq!(results(&summary, "a"), [6, 0, 0, 0], "{}", summary["faults"]);
}

#[test]
fn one_game_at_a_time_needs_one_connection() {
    let bot = || {
        let connections = AtomicUsize::new(0);
        Server::tcp(move |mut peer| {
            // Over HTTPS, the first call is only made to see that the port is open.
            let is_extra = connections.fetch_add(1, Relaxed) > 1;
            while let Some(request) = peer.request() {
                let has_extra = is_extra || connections.load(Relaxed) > 2;
                peer.send(if has_extra { http_reply(500, "") } else { reply_to(&request) });
            }
        })
    };
    on_both_routes(bot, |route| assert_clean(plays_cleanly(&route.url, &route.options)));
}

#[test]
fn the_summary_counts_the_waits() {
    let bot = || {
        numbered(
            |request, number| if number % 8 == 1 { http_reply(429, "") } else { reply_to(request) },
        )
    };
    let summary = play(&Route::plain(&bot()), "");
    // 21 moves, and a wait before the 2nd, the 9th and the 16th.
    let times = summary["move_times"].as_array().unwrap();
    assert_eq!(times.iter().find(|bot| bot["name"] == "bot").unwrap()["waits"], 3);
    plays_cleanly(&bot().url(), "").run().expect(0).says(&["3 waits for bot"]);
}

#[test]
fn a_rate_limit_on_the_very_first_request_is_waited_for() {
    let bot = numbered(|request, number| match number {
        0 => reply_with(429, "Retry-After: 1", b""),
        _ => reply_to(request),
    });
    let (summary, waits) = play_counting_waits(&Route::plain(&bot), "--wait 0s");
    assert_eq!((results(&summary, "bot"), waits), ([3, 0, 3, 0], 1));
}

#[test]
fn a_long_error_page_is_shown_from_its_start_but_a_long_move_is_oversized() {
    let page = format!("<html><body><h1>KeyError: 'grid'</h1>{}", "<p>frame</p>".repeat(6000));
    for (status, kind) in [(500, "http-status"), (200, "oversized")] {
        let reply = http_reply(status, &page);
        let summary = play(&Route::plain(&Server::http(move |_| reply.clone())), "");
        assert_eq!(faults(&summary), [format!("bot {kind} 6")]);
        let shown = summary["faults"][0]["example"]["reply"].as_str().unwrap_or_default();
        assert!(status == 200 || shown.contains("KeyError: 'grid'"), "{summary}");
    }
}

#[test]
fn no_plain_connection_is_left_without_a_request() {
    let empty = Arc::new(AtomicUsize::new(0));
    let count = empty.clone();
    let bot = Server::tcp(move |mut peer| match peer.request() {
        Some(request) => drop(peer.send(reply_with(
            200,
            "Connection: close",
            play_first(&request.board()).as_bytes(),
        ))),
        None => drop(count.fetch_add(1, Relaxed)),
    });
    assert_clean(plays_cleanly(&bot.url(), ""));
    assert_eq!(empty.load(Relaxed), 0);
}

#[test]
fn https_to_a_plain_server_is_named_as_the_mistake() {
    let bot = Server::tcp(|mut peer| {
        peer.send(http_reply(400, ""));
        while peer.line().is_some() {}
    });
    let address = bot.url().replace("http:", "https:");
    plays_cleanly(&address, "").run().expect(3).says(&["does not speak TLS"]);
}
