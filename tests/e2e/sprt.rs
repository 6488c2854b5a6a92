//! `--sprt`: each verdict has its own exit code.

use crate::support::*;

#[test]
fn a_better_bot_passes_and_a_worse_one_fails_long_before_the_limit() {
    let test = "--x builtin:greedy --o builtin:random --swap --sprt 0,20 --seed 1 --format json";
    for (subject, code) in [("greedy", 0), ("random", 1)] {
        let summary = referee(&format!("{test} --subject {subject}")).run().expect(code).json();
        assert!(summary["games"].as_u64().unwrap() < 500);
        assert_eq!(summary["comparison"]["samples"].as_array().unwrap().len(), 5);
        let figures =
            ["elo", "elo_error", "los_percent"].map(|key| summary["comparison"][key].is_null());
        assert_eq!(figures, [false, true, true]);
    }
}

#[test]
fn equal_bots_that_always_tie_are_no_better_and_no_worse() {
    for (bounds, code) in [("0,5", 1), ("-5,0", 0)] {
        let test = format!(
            "--x builtin:perfect --o builtin:perfect --sprt {bounds} --seed 1 --format json"
        );
        let games = referee(&test).run().expect(code).json()["games"].as_u64().unwrap();
        assert!((203..=207).contains(&(games / 2)), "{games}");
    }
}

#[test]
fn too_few_games_or_only_repeats_are_undecided() {
    referee("--x builtin:greedy --o builtin:random --sprt 0,5 --games 10").run().expect(4);
    // X wins every time, but it is the same game.
    let repeats = referee("--x builtin:first --o builtin:first --sprt 0,50").run();
    repeats.expect(4).says(&["keep repeating 1 pair", "--openings"]);
}

#[test]
fn a_broken_opponent_is_no_evidence() {
    let broken = Server::board(|_| "nonsense".into()).url();
    referee(&format!("--x builtin:random --o {broken} --sprt 0,50 --games 100")).run().expect(3);
}

#[test]
fn the_verdict_is_the_same_at_any_concurrency() {
    let slower_in_long_games = Server::board(|board| {
        std::thread::sleep(std::time::Duration::from_millis(board.matches('X').count() as u64));
        play_first(board)
    });
    let [alone, together] = [1, 16].map(|concurrency| {
        let bots = format!("--x builtin:greedy --o {} --swap --seed 3", slower_in_long_games.url());
        referee(&format!("{bots} --sprt 0,100 --concurrency {concurrency}")).json()["comparison"]
            .take()
    });
    assert_eq!(alone, together);
}

#[test]
fn a_lopsided_score_gives_a_finite_figure_or_a_refusal() {
    let all_wins = "--x builtin:greedy --o builtin:random --size 8x8 --k 4 --seed 1 --format json";
    for (options, code) in [
        ("--sprt -1000,1000", 0),
        ("--sprt -200,200 --sprt-model normalized", 0),
        ("--sprt -1000,-200 --subject random", 1),
    ] {
        let summary = referee(&format!("{all_wins} {options}")).run().expect(code).json();
        assert!(summary["comparison"]["sprt"]["llr"].as_f64().unwrap().abs() > 2.94);
        assert!(summary["comparison"]["elo"].is_null());
    }
    referee(&format!("{all_wins} --sprt -1500,-500 --sprt-model normalized"))
        .expect_refusal(&["-200 to 200"]);
    referee(&format!("{all_wins} --sprt 5,0")).expect_refusal(&["lower bound first"]);
}

#[test]
fn a_test_gives_up_on_an_opponent_that_only_forfeits() {
    let broken = Server::board(|board| board.into());
    let run = referee(&format!(
        "--x builtin:random --o {} --swap --sprt 0,5 --format json",
        broken.url()
    ))
    .run();
    assert_eq!(run.expect(3).json()["games"], 200);
}
