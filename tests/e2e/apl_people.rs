//! Two people on two referees, joined by `apl` through a relay that delays and splits bytes.

use crate::support::*;
use serde_json::{Value, json};
use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread::{sleep, spawn};
use std::time::Duration;

const CUBE: &str = "--size 4x4x4";

/// Passes on a few bytes at a time, and pauses between two digits for longer than a referee
/// waits for the second digit of a move. While `stall` is held, bytes pile up and leave as one.
fn carry(mut from: TcpStream, mut to: TcpStream, stall: &Mutex<()>) {
    let mut bytes = [0; 4096];
    while from.peek(&mut bytes).is_ok_and(|length| length > 0) {
        let was_stalled = stall.try_lock().is_err();
        drop(stall.lock());
        let length = from.read(&mut bytes).unwrap_or(0);
        let mut is_line_of_digits = true;
        for piece in bytes[..length].chunks(if was_stalled { 4096 } else { 1 }) {
            let _ = to.write_all(piece);
            let is_digit = piece[0].is_ascii_digit();
            sleep(Duration::from_millis(if is_digit && is_line_of_digits { 150 } else { 1 }));
            is_line_of_digits = piece[0] == b'\n' || (is_line_of_digits && is_digit);
        }
    }
    let _ = to.shutdown(Shutdown::Write);
}

struct Friends {
    host: Running,
    guest: Running,
    stall: Arc<Mutex<()>>,
    /// The relay's two sockets.
    sockets: Arc<Mutex<Vec<TcpStream>>>,
    folder: Folder,
}

impl Friends {
    /// `ada` is the guest and X, and `bob` is the host.
    fn meet(guest: &str, host: &str) -> Friends {
        let (folder, stall) = (Folder::new(), Arc::new(Mutex::new(())));
        let record = folder.path("host");
        let mut host =
            referee(&format!("--x ada=apl+listen://:0 --o bob=human --record {record} {host}"))
                .spawn();
        let (port, shared) = (host.port(), stall.clone());
        let sockets = Arc::<Mutex<Vec<TcpStream>>>::default();
        let relayed = sockets.clone();
        let relay = Server::tcp(move |guest| {
            let (guest, host) = (guest.0.into_inner(), Peer::dial(port).0.into_inner());
            let (from, to) = (host.try_clone().unwrap(), guest.try_clone().unwrap());
            relayed.lock().unwrap().extend([&guest, &host].map(|it| it.try_clone().unwrap()));
            let stall = shared.clone();
            spawn(move || carry(from, to, &stall));
            carry(guest, host, &shared);
        });
        let (address, record) = (relay.tcp_url(), folder.path("guest"));
        let guest =
            referee(&format!("--x ada=human --o bob=apl+{address} --record {record} {guest}"))
                .spawn();
        Friends { host, guest, stall, sockets, folder }
    }

    /// Waits for both to end by themselves, and gives the guest's output and games first.
    fn end(mut self) -> [(Output, Vec<Value>); 2] {
        eventually("both exits", || !self.guest.is_running() && !self.host.is_running());
        [(self.guest, "guest"), (self.host, "host")].map(|(running, record)| {
            let has_games = std::fs::exists(self.folder.path(record)).unwrap();
            (running.finish(), if has_games { self.folder.games(record) } else { Vec::new() })
        })
    }
}

#[test]
fn both_ends_record_the_same_game_and_times_however_the_bytes_are_split() {
    let options = format!("{CUBE} --clock 10m+1s");
    let mut friends = Friends::meet(&options, &options);
    friends.guest.type_in("say Grüße 12\n0,3,0\n0,3,1\n0,3,2\nsay gg\n0,3,3\n");
    friends.host.type_in("1,1,1\nsay 33\n1,1,2\n2,0,0\n");
    let [(guest, as_guest), (host, as_host)] = friends.end();
    guest.expect(0).says(&["bob says: bob: 33", "Clocks: X 10:00, O 10:00", "ada wins as X."]);
    host.expect(0).says(&["ada says: ada: Grüße 12", "ada says: ada: gg", "ada wins as X."]);
    assert_eq!(as_guest[0]["moves"], json!([12, 21, 13, 22, 14, 32, 15]));
    assert_eq!(as_guest[0]["moves"], as_host[0]["moves"]);
    for (ply, (own, far)) in [(&as_guest, &as_host), (&as_host, &as_guest)].iter().enumerate() {
        let time = |games: &[Value]| games[0]["times_us"][ply + 2].as_u64().unwrap();
        assert!(time(far) < time(own) + 100_000, "the relay's 300 ms are nobody's: {far:?}");
    }
}

#[test]
fn chat_and_a_move_that_pile_up_in_a_stall_both_arrive() {
    let mut friends = Friends::meet(CUBE, CUBE);
    friends.guest.wait_for("Your move");
    let stall = friends.stall.lock().unwrap();
    friends.guest.type_in("say good luck\n0,3,0\n");
    friends.guest.wait_for("Waiting for bob.");
    sleep(Duration::from_millis(1500));
    drop(stall);
    assert_eq!(friends.host.wait_for("ada says"), "ada says: ada: good luck");
    friends.host.wait_for("X played 0,3,0.");
}

#[test]
fn different_boards_or_clocks_give_no_result_and_both_ends_say_what_differs() {
    let cases = [
        ("--size 3x3x3", ["3x3x3, 3 in a row", "4x4x4, 4 in a row", "same --size"]),
        ("--size 4x4x4 --k 3", ["3 in a row", "4 in a row", "--k"]),
        ("--size 4x4x4 --games 3", ["3 games", "1 game", "same --games"]),
        ("--size 4x4x4 --clock 1m+2s", ["a clock of 60s+2s", "no clock", "same --clock"]),
    ];
    in_parallel(cases, |(options, phrases)| {
        for (output, games) in Friends::meet(options, CUBE).end() {
            let output = output.expect(3).says(&phrases);
            assert!(games.is_empty() && !output.stderr.contains("wins"), "{output:?}");
        }
    });
}

#[test]
fn both_ends_agree_on_who_ran_out_of_time() {
    let options = format!("{CUBE} --clock 2s");
    let [(guest, as_guest), (host, as_host)] = Friends::meet(&options, &options).end();
    guest.expect(0).says(&["ada did not answer within the 2s", "bob wins as O."]);
    assert!(!host.stdout.contains("referee check") && !host.stdout.contains("flush"), "{host:?}");
    host.expect(0).says(&["ada ran out of time. bob wins as O."]);
    for games in [as_guest, as_host] {
        assert_eq!(games[0]["faults"][0]["kind"], "timeout");
    }
}

#[test]
fn a_forfeit_that_only_the_other_end_sees_is_no_win_here() {
    let strict = format!("{CUBE} --timeout 3s --margin 0s");
    let [(guest, as_guest), (host, _)] = Friends::meet(CUBE, &strict).end();
    host.expect(0).says(&["bob wins as O."]);
    guest.expect(3).says(&["bob claims the game by forfeit: \"ada did not answer within 3s"]);
    assert!(as_guest.is_empty());
}

#[test]
fn a_person_is_told_on_their_own_turn_that_the_opponent_has_left() {
    let mut friends = Friends::meet(CUBE, CUBE);
    friends.guest.wait_for("Your move");
    friends.host.signal(rustix::process::Signal::INT);
    let [(guest, _), _] = friends.end();
    guest.expect(0).says(&["bob left the game. ada wins as X."]);
}

#[test]
fn a_link_that_is_cut_or_goes_silent_leaves_the_game_unplayed_at_both_ends() {
    in_parallel([true, false], |is_cut| {
        let mut friends = Friends::meet(CUBE, CUBE);
        friends.guest.type_in("0,3,0\n");
        friends.host.wait_for("Your move");
        let stall = friends.stall.clone();
        let _silence = (!is_cut).then(|| stall.lock().unwrap());
        for socket in friends.sockets.lock().unwrap().iter().filter(|_| is_cut) {
            let _ = socket.shutdown(Shutdown::Both);
        }
        for (output, games) in friends.end() {
            let output = output.expect(3).says(&["the connection was lost", "No result"]);
            assert!(games.is_empty() && !output.stderr.contains("wins"), "{output:?}");
        }
    });
}

#[test]
fn a_winning_move_that_never_arrives_is_no_win_at_either_end() {
    let mut friends = Friends::meet(CUBE, CUBE);
    friends.guest.type_in("0,3,0\n0,3,1\n0,3,2\n");
    friends.host.type_in("1,1,1\n1,1,2\n2,0,0\n");
    friends.guest.wait_for("O played 2,0,0.");
    let stall = friends.stall.clone();
    let _silence = stall.lock().unwrap();
    friends.guest.type_in("0,3,3\n");
    let [(guest, as_guest), (host, as_host)] = friends.end();
    assert!(as_guest.is_empty() && as_host.is_empty() && !guest.stderr.contains("wins"));
    guest.expect(3).says(&["bob may not have got the last move", "No result"]);
    host.expect(3).says(&["the connection was lost", "No result"]);
}

#[test]
fn a_person_who_thinks_for_long_is_not_taken_for_a_silent_link() {
    let mut friends = Friends::meet(CUBE, CUBE);
    friends.guest.wait_for("Your move");
    sleep(Duration::from_secs(6));
    friends.guest.type_in("0,3,0\n");
    friends.host.wait_for("X played 0,3,0.");
}

#[test]
fn a_host_that_is_no_referee_gets_bare_moves_and_ascii_and_its_hang_up_is_no_sure_win() {
    let (send, heard) = std::sync::mpsc::channel();
    let original = Server::tcp(move |mut peer| send.send([peer.line(), peer.packet()]).unwrap());
    let mut guest =
        referee(&format!("--x ada=human --o bob=apl+{} {CUBE}", original.tcp_url())).spawn();
    guest.type_in("say Grüße\n0,3,0\n");
    assert_eq!(heard.recv().unwrap().map(Option::unwrap), ["ada: Gr??e", "12"]);
    let output = guest.finish().expect(0);
    let output = output.says(&["Sent as: Gr??e", "bob left the game. The game was broken off."]);
    assert!(!output.stderr.contains("ada wins"), "{output:?}");
}

#[test]
fn a_guest_that_is_no_referee_gets_one_line_of_chat_and_then_bare_moves() {
    let mut host = referee(&format!("--x ada=apl+listen://:0 --o bob=human {CUBE}")).spawn();
    let mut guest = Peer::dial(host.port());
    host.type_in("3,0,0\nsay 7\n3,0,1\n");
    assert!(guest.line().unwrap().starts_with("[referee] "));
    guest.send("20");
    assert_eq!(guest.packet().unwrap(), "48");
    guest.send("21");
    assert_eq!([guest.line(), guest.line()].map(Option::unwrap), ["", "bob: 7"]);
    assert_eq!(guest.packet().unwrap(), "49");
}

#[test]
fn a_bot_gains_no_time_and_ends_no_run_by_a_notice() {
    let hello = |size: &str| {
        let rules = json!({"size": size, "k": 4, "exact": false});
        format!("[referee] {}\n", json!({"hello": {"rules": rules, "clocks": {}}}))
    };
    let claim = "[referee] {\"claim\":\"I win\"}\n".to_owned();
    let cases =
        [(hello("4x4x4"), "timeout"), (hello("5x5"), "disconnected"), (claim, "disconnected")];
    in_parallel(cases, |(notice, kind)| {
        let bot = Server::tcp(move |mut peer| {
            peer.send(&notice);
            while peer.packet().is_some() {}
        });
        let arguments = format!("--x builtin:first --o bot=apl+{} {CUBE}", bot.tcp_url());
        // With a pace, the notice is there before the bot's turn.
        for pace in ["0s", "300ms"] {
            let summary = referee(&format!("{arguments} --timeout 2s --pace {pace}")).json();
            assert_eq!(faults(&summary), [format!("bot {kind} 1")], "{pace}");
        }
    });
}
