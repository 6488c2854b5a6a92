//! Results for the tests of this module to show.

use crate::game::{Mark, Rules};
use crate::record::{Fault, FaultKind, GameRecord, GameResult, RunKind};
use crate::score::summary::*;
use std::rc::Rc;

pub const HOSTILE_NAMES: [&str; 9] = [
    "\x1b[2J\r\n\x7f\u{9b}\u{202e}\u{ffff}",
    "</script><!--<img src=x onerror=alert(1)>",
    "]]>&amp;",
    "a|b\\|c\\",
    "\"it's\"",
    "``` *a* _b_ ~~c~~ [d](e) $f$",
    "=1+1",
    "- # item",
    "1. item",
];

/// X takes the top row.
pub fn win(x: &str, o: &str) -> GameRecord {
    GameRecord {
        game: 1,
        x: x.into(),
        o: o.into(),
        moves: vec![0, 3, 1, 4, 2],
        result: GameResult::X,
        forced: 1,
        times_us: vec![90, 1_500, 80, 20_000],
        faults: Vec::new(),
        retries: Vec::new(),
        ..GameRecord::default()
    }
}

/// O plays on X's centre.
pub fn overwrite(bot: &str) -> Fault {
    Fault {
        build_output: None,
        bot: bot.into(),
        seat: Mark::O,
        kind: FaultKind::Overwrite,
        ply: 2,
        message: format!("{bot} changed 1,1, which was taken."),
        board: "    X    ".into(),
        sent: Some("|    X    |".into()),
        reply: Some("|    O    |".into()),
        returned: Some("    O    ".into()),
        cell: None,
        stderr: Some(bot.into()),
        log: None,
        exit: None,
    }
}

pub fn gate(subject: &str, verdict: Verdict) -> GateVerdict {
    GateVerdict {
        gate: "max-losses",
        subject: subject.into(),
        limit: 0.0,
        measured: Some(1.0),
        verdict,
        message: format!("{subject} lost 1 game."),
        example: Some(win("ada", subject)),
    }
}

/// A round robin in which O forfeits every game.
pub fn summary(names: &[&str]) -> Summary {
    let opponents = names.len() as u64 - 1;
    let as_x = Results { games: opponents, wins: opponents, ..Results::default() };
    let as_o = Results { games: opponents, forfeits: opponents, ..Results::default() };
    let standing = |name: &&str| Standing {
        rank: 1,
        name: name.to_string(),
        results: Results { games: 2 * opponents, forfeits: opponents, ..as_x },
        points: opponents as f64,
        share: Some(0.5),
        sonneborn_berger: 0.0,
        elo: None,
        elo_error: None,
        never_moved: false,
        as_x,
        as_o,
    };
    let times = |name: &&str| MoveTimes {
        name: name.to_string(),
        moves: opponents,
        waits: 0,
        median_ms: Some(0.25),
        p99_ms: Some(12.5),
        slowest_ms: Some(12.5),
    };
    let faults =
        |name: &&str| FaultCount { count: opponents, ..FaultCount::new(1, &overwrite(name)) };
    let bots: Vec<Rc<str>> = names.iter().map(|&name| name.into()).collect();
    let pairings = PairingList::new(bots.len(), move |x| {
        let pairing = |o: &Rc<str>| Pairing {
            x: bots[x].clone(),
            o: o.clone(),
            games: 1,
            x_wins: 1,
            ties: 0,
            o_wins: 0,
            repeats: false,
        };
        bots.iter().filter(|&o| *o != bots[x]).map(pairing).collect()
    });
    let games = names.len() as u64 * opponents;
    Summary {
        format: 1,
        kind: if names.len() == 2 { RunKind::Match } else { RunKind::Tournament },
        rules: Rules::CLASSIC,
        seed: 7,
        shard: None,
        games,
        scheduled_games: Some(games),
        distinct_games: games,
        distinct_games_exact: true,
        ranked_by: RankedBy::Points,
        standings: names.iter().map(standing).collect(),
        move_times: names.iter().map(times).collect(),
        faults: names.iter().map(faults).collect(),
        retries: Vec::new(),
        models: Vec::new(),
        pairings,
        first_move_elo: None,
        fixed_seats: None,
        comparison: None,
        knockout: None,
        gates: Vec::new(),
        missing: None,
        halt: None,
        people: Vec::new(),
        ended_at: None,
        varied: Vec::new(),
        unplayed: Vec::new(),
        changed_bots: Vec::new(),
        conflicts: None,
        only_game: None,
        is_unfinished: false,
        needs_openings: false,
    }
}
