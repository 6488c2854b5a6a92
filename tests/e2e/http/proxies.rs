//! Proxies that the environment names.

use super::{assert_clean, plays_cleanly, reply_to};
use crate::support::*;
use std::io::Read;
use std::sync::{Arc, Mutex};

#[test]
fn a_proxy_is_bypassed_for_loopback_and_honoured_elsewhere() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let proxy = Server::http(move |request| {
        log.lock().unwrap().push(request.target.clone());
        reply_to(request)
    });
    let bot = Server::board(play_first);
    for address in [bot.url(), format!("localhost:{}", bot.port)] {
        assert_clean(
            plays_cleanly(&address, "")
                .env("http_proxy", &proxy.url())
                .env("ALL_PROXY", &proxy.url()),
        );
    }
    assert_eq!(*seen.lock().unwrap(), [""; 0]);
    assert_clean(plays_cleanly("http://bot.invalid/move", "").env("HTTP_PROXY", &proxy.url()));
    assert!(seen.lock().unwrap().last().unwrap().starts_with("http://bot.invalid/move?board="));
}

#[test]
fn a_proxy_that_is_down_is_not_the_bots_fault() {
    let proxy = format!("http://127.0.0.1:{}", free_port());
    let run =
        referee("tournament http://bot.invalid builtin:first").env("http_proxy", &proxy).run();
    assert!(run.expect(3).says(&["proxy", "2 games unplayed"]).stdout.contains("0 games played"));
}

/// Takes a SOCKS5 call for a host name, and answers it with `status`. Returns the name and port.
fn socks_greeting(peer: &mut Peer, status: u8) -> (String, u16) {
    fn take(peer: &mut Peer, length: u8) -> Vec<u8> {
        let mut bytes = vec![0; length.into()];
        peer.0.read_exact(&mut bytes).unwrap();
        bytes
    }
    let methods = take(peer, 2)[1];
    take(peer, methods);
    peer.send([5, 0]);
    let call = take(peer, 5);
    assert_eq!(call[..4], [5, 1, 0, 3]);
    let (host, port) = (take(peer, call[4]), take(peer, 2));
    peer.send([5, status, 0, 1, 0, 0, 0, 0, 0, 0]);
    (String::from_utf8(host).unwrap(), u16::from_be_bytes([port[0], port[1]]))
}

#[test]
fn a_socks_proxy_is_given_the_hosts_name() {
    let calls = Arc::new(Mutex::new(Vec::new()));
    let log = calls.clone();
    let proxy = Server::tcp(move |mut peer| {
        let call = socks_greeting(&mut peer, 0);
        log.lock().unwrap().push(call);
        while let Some(request) = peer.request() {
            assert!(request.target.starts_with("/move?"));
            peer.send(reply_to(&request));
        }
    });
    let proxy = format!("socks5h://127.0.0.1:{}", proxy.port);
    assert_clean(plays_cleanly("http://bot.invalid:81/move", "").env("all_proxy", &proxy));
    assert_eq!(*calls.lock().unwrap(), [("bot.invalid".into(), 81)]);
}

#[test]
fn a_proxy_that_is_down_or_refuses_leaves_the_games_unplayed() {
    let socks = Server::tcp(|mut peer| drop(socks_greeting(&mut peer, 2)));
    let [forbids, wants_password] = [403, 407].map(|it| Server::http(move |_| http_reply(it, "")));
    for (scheme, proxy) in [
        ("http", format!("http://127.0.0.1:{}", free_port())),
        ("https", format!("http://user:hunter2@127.0.0.1:{}", free_port())),
        ("http", format!("socks5h://127.0.0.1:{}", free_port())),
        ("http", format!("socks5h://127.0.0.1:{}", socks.port)),
        ("https", forbids.url()),
        ("https", wants_password.url()),
    ] {
        let play = plays_cleanly(&format!("{scheme}://bot.invalid"), "--format json");
        let run =
            play.env("all_proxy", &proxy).run().expect(3).says(&["proxy", "6 games unplayed"]);
        assert_eq!(results(&run.json(), "bot"), [0; 4], "{proxy}");
        assert!(!format!("{run:?}").contains("hunter2"));
    }
}
