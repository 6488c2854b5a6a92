//! Gates on matches and tournaments.

use crate::support::*;

const LENIENT: [&str; 5] = [
    "--max-losses 99",
    "--max-forfeits 99",
    "--max-blunders 99",
    "--min-score 0",
    "--max-move-time 60s",
];

#[test]
fn a_failed_gate_ends_the_output_with_its_game_and_margin() {
    let lost = "--x weak=builtin:first --o script:4,2,6 --games 3";
    referee(lost).run().expect(0);
    referee(&format!("{lost} --max-losses 3 --max-forfeits 0")).run().expect(0);
    referee(&format!("{lost} --subject script --max-losses 0 --min-score 100%")).run().expect(0);
    let output = referee(&format!("{lost} --max-losses 1")).run().expect(1).says(&["0,4,1,2,3,6"]);
    assert!(output.stdout.ends_with("weak lost 3 games, 2 over the limit of 1.\n"), "{output:?}");
    referee(&format!("{lost} --min-score 0.55")).run().expect(1).says(&["55% short"]);
    referee(&format!("{lost} --max-blunders 2")).run().expect(1).says(&["3 blunders"]);
}

#[test]
fn no_gate_passes_because_the_opponent_is_broken() {
    let broken = Server::board(|_| "nonsense".into()).url();
    for gate in LENIENT {
        referee(&format!("--x builtin:first --o builtin:first {gate}")).run().expect(0);
        let output =
            referee(&format!("--x builtin:first --o {broken} --games 4 --swap {gate}")).run();
        output.expect(3).says(&["No evidence"]);
    }
}

#[test]
fn wins_by_forfeit_do_not_lift_a_tournament_score() {
    let absent = format!("http://127.0.0.1:{}", free_port());
    let bots = format!("weak=script:0,1,3 script:4,2,6 a={absent} b={absent} c={absent}");
    referee(&format!("tournament {bots} --min-score 50%")).run().expect(1).says(&["scored 0%"]);
}

#[test]
fn no_gate_passes_on_zero_games() {
    for gate in LENIENT {
        let missing = "gone=exec:./no-such-program";
        referee(&format!("--x builtin:first --o {missing} {gate}")).run().expect(3).says(&["gone"]);
        referee(&format!("audit {missing} {gate}")).run().expect(3).says(&["gone"]);
        let empty_shard = "--x builtin:first --o builtin:first --games 1 --seed 1 --shard 2/2";
        referee(&format!("{empty_shard} {gate}")).run().expect(3);
    }
}

#[test]
fn a_slow_or_silent_bot_fails_the_limit_on_move_time() {
    let slow = mock("board", "sleep=20");
    referee(&format!("--x {slow} --o builtin:first --max-move-time 5ms")).run().expect(1);
    let silent = Server::tcp(|mut peer| while peer.line().is_some() {}).url();
    let output =
        referee(&format!("--x {silent} --o builtin:first --timeout 20ms --max-move-time 9s")).run();
    output.expect(1).says(&["ran out of time"]);
}

#[test]
fn a_gate_changes_no_game_and_counts_a_retried_bad_move_as_a_forfeit() {
    // It first names a cell off the board, and then wins down the left.
    let bot = Server::tcp(|mut peer| {
        let mut moves = ["9,9", "0,0", "1,0", "2,0"].into_iter();
        peer.send("hello\n");
        while let Some(line) = peer.line() {
            if line == "move" {
                peer.send(format!("{}\n", moves.next().unwrap()));
            }
        }
    });
    let run = |gate: &str| {
        referee(&format!("--x a={} --o script:1,2 --games 2 --format json {gate}", bot.tcp_url()))
            .run()
    };
    let ungated = run("").expect(0).json();
    assert_eq!(results(&ungated, "a"), [2, 0, 0, 0]);
    for gate in ["--max-forfeits 1", "--max-losses 1", "--min-score 1%"] {
        let gated = run(gate).expect(1).says(&["2 games with a bad move that was retried"]).json();
        assert_eq!(gated["standings"], ungated["standings"]);
    }
}
