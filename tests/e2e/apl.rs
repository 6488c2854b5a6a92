//! The `apl` protocol: moves without an end, chat, and turns.

use crate::support::*;
use serde_json::json;

const CUBE: &str = "--size 4x4x4 --format json";

fn dial_in(opponent: &str) -> (Running, Peer) {
    let mut running =
        referee(&format!("--x bot=apl+listen://:0 --o {opponent} {CUBE} --trace")).spawn();
    let peer = Peer::dial(running.port());
    (running, peer)
}

#[test]
fn a_peer_that_dials_is_x_and_its_chat_is_recorded() {
    let (mut running, mut peer) = dial_in("script:60,61,62");
    peer.send("⍎⎕OFF");
    running.wait_for("OFF");
    for (own, answer) in [("0", "60"), ("1", "61"), ("2\r\n", "62")] {
        peer.send(own);
        assert_eq!(peer.packet().unwrap(), answer);
    }
    peer.send("3");
    assert_eq!(peer.packet(), None, "closing is the only word on the result");
    let game = &running.finish().expect(0).json()["only_game"];
    assert_eq!((&game["moves"], &game["result"]), (&json!([0, 60, 1, 61, 2, 62, 3]), &json!("x")));
    assert_eq!(game["chat"], json!([{"seat": "x", "text": "⍎⎕OFF"}]));
    assert!(game["times_us"][2].as_u64().unwrap() > 0);
}

#[test]
fn a_move_split_over_two_packets_is_one_move() {
    let (mut running, mut peer) = dial_in("builtin:first");
    peer.send("1");
    running.wait_for(r#"-> "1""#);
    peer.send("2");
    assert_eq!(peer.packet().unwrap(), "0");
    drop(peer);
    assert_eq!(running.finish().expect(0).json()["only_game"]["moves"], json!([12, 0]));
}

#[test]
fn a_dialled_peer_is_o_and_hears_the_last_move_but_no_other_bots_chat() {
    let (send, heard) = std::sync::mpsc::channel();
    let second = Server::tcp(move |mut peer| {
        let mut replies = ["60", "61", "62"].into_iter();
        let packets = std::iter::from_fn(|| {
            peer.packet().inspect(|_| _ = peer.send(replies.next().unwrap_or_default()))
        });
        send.send(packets.collect::<Vec<_>>()).unwrap();
    });
    let (running, mut first) = dial_in(&format!("apl+{}", second.tcp_url()));
    for own in ["10", "11", "8", "9"] {
        first.send(format!("hello\n{own}"));
        first.packet();
    }
    assert_eq!(heard.recv().unwrap(), ["10", "11", "8", "9"]);
    assert_eq!(results(&running.finish().expect(0).json(), "bot"), [1, 0, 0, 0]);
}

#[test]
fn a_move_on_the_opponents_turn_forfeits() {
    // It makes its unscored move, and then thinks for ever.
    let is_warm = std::sync::atomic::AtomicBool::new(false);
    let thinker = Server::board(move |board| {
        if is_warm.swap(true, std::sync::atomic::Ordering::SeqCst) {
            std::thread::park();
        }
        play_first(board)
    });
    let (mut running, mut peer) = dial_in(&format!("t={} --timeout 1h", thinker.url()));
    peer.send("20");
    running.wait_for("game 1 t <-");
    peer.send("5");
    assert_eq!(faults(&running.finish().expect(0).json()), ["bot out-of-turn 1"]);
}
