//! A server whose queue of calls overflows. Its system drops calls, and the first bytes of others
//! that seem connected; both are sent again later, and neither wait is the bot's thinking.

use crate::support::*;

/// Eight games at once, in each of which the bot is O and lets X fill the first row.
fn assert_nobody_is_late(scheme: &str, talk: fn(Peer)) {
    let bot = Server::with_short_queue(talk);
    let side = if scheme == "gomocup+tcp" { 5 } else { 2 };
    let summary = referee(&format!(
        "--x builtin:first --o bot={scheme}://127.0.0.1:{} --size {side}x{side} --k {side} \
        --games 8 --concurrency 8 --timeout 1500ms",
        bot.port
    ))
    .json();
    assert_eq!(results(&summary, "bot"), [0, 0, 8, 0], "{:#}", summary["faults"]);
}

#[test]
fn http_is_not_charged_for_it() {
    assert_nobody_is_late("http", |mut peer| {
        while let Some(request) = peer.request() {
            peer.send(http_reply(200, &with_mark(&request.board(), 3, 'O')));
        }
    });
}

#[test]
fn board_is_not_charged_for_it() {
    assert_nobody_is_late("board+tcp", |mut peer| {
        while let Some(line) = peer.line() {
            peer.send(format!("|{}|\n", with_mark(line.trim_matches('|'), 3, 'O')));
        }
    });
}

#[test]
fn quiz_is_not_charged_for_it() {
    assert_nobody_is_late("tcp", |mut peer| {
        peer.line();
        peer.send("hello\n");
        while let Some(line) = peer.line() {
            if line == "move" {
                peer.send("1,1\n");
            }
        }
    });
}

#[test]
fn apl_is_not_charged_for_it() {
    assert_nobody_is_late("apl+tcp", |mut peer| {
        while peer.packet().is_some() {
            peer.send("3");
        }
    });
}

#[test]
fn gomocup_is_not_charged_for_it() {
    assert_nobody_is_late("gomocup+tcp", |mut peer| {
        while let Some(line) = peer.line() {
            if let Some(point) = line.strip_prefix("TURN ") {
                peer.send(point.replace(",0", ",4\n"));
            } else if line.contains("START") {
                peer.send("OK\n");
            }
        }
    });
}
