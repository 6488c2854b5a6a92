//! `tournament --knockout`, and a field taken from an earlier table.

use crate::schemas::{assert_valid_record, validate};
use crate::support::{Folder, Server, mock, mover, play_first, referee};
use serde_json::{Value, json};

/// `first` beats itself as X, so every tie between two of them is level. `perfect` beats it twice.
const FIVE: &str = "tournament --knockout --seed 1 a=builtin:first b=builtin:first c=builtin:first \
                    d=builtin:first e=builtin:perfect";

/// Each round as `upper v lower: winner, reason`.
fn rounds(summary: &Value) -> Vec<Vec<String>> {
    let tie = |tie: &Value| {
        let name = |side: usize| tie["sides"][side]["name"].as_str().unwrap_or("-");
        let [winner, reason] = ["winner", "decided_by"].map(|key| tie[key].as_str().unwrap_or("?"));
        format!("{} v {}: {winner}, {reason}", name(0), name(1))
    };
    let round = |round: &Value| round["ties"].as_array().unwrap().iter().map(tie).collect();
    summary["bracket"].as_array().unwrap().iter().map(round).collect()
}

fn seeds(summary: &Value) -> Vec<String> {
    let ties = summary["bracket"][0]["ties"].as_array().unwrap();
    let sides = ties.iter().flat_map(|tie| tie["sides"].as_array().unwrap());
    let mut sides: Vec<_> = sides.filter(|side| !side.is_null()).collect();
    sides.sort_by_key(|side| side["seed"].as_u64());
    sides.iter().map(|side| side["name"].as_str().unwrap().into()).collect()
}

#[test]
fn the_best_seeds_get_the_byes_and_meet_last() {
    let folder = Folder::new();
    let summary = referee(&format!("{FIVE} --games 3 --record {}", folder.path("r"))).json();
    assert_eq!(
        rounds(&summary),
        [
            vec!["a v -: a, bye", "d v e: e, points", "b v -: b, bye", "c v -: c, bye"],
            vec!["a v e: e, points", "b v c: b, seed"],
            vec!["e v b: e, points"],
        ]
    );
    assert_eq!([&summary["winner"], &summary["format"]], [&json!("e"), &json!(2)]);
    let standings = summary["standings"].as_array().unwrap();
    let places: Vec<_> = standings.iter().map(|it| json!([it["rank"], it["name"]])).collect();
    assert_eq!(json!(places), json!([[1, "e"], [2, "b"], [3, "a"], [3, "c"], [5, "d"]]));

    let seats =
        |game: &Value| format!("{}{}", game["x"].as_str().unwrap(), game["o"].as_str().unwrap());
    let played: Vec<_> = folder.games("r").iter().map(seats).collect();
    let ties = [["de", "ed"], ["ae", "ea"], ["bc", "cb"], ["be", "eb"]];
    assert_eq!(played, ties.map(|tie| tie.repeat(3)).concat());
    validate("summary", &summary).unwrap();
    assert_valid_record(&folder.read("r"));
    assert!(folder.read("r").starts_with(r#"{"format":2,"#));
}

#[test]
fn sixteen_seeds_are_drawn_as_in_tennis() {
    let bots: String = (1..=16).map(|seed| format!(" s{seed}=builtin:first")).collect();
    let rounds = rounds(&referee(&format!("tournament --knockout --concurrency 5{bots}")).json());
    let expected = |pairs: &[(u8, u8)]| -> Vec<String> {
        pairs.iter().map(|(a, b)| format!("s{a} v s{b}: s{a}, seed")).collect()
    };
    let first = [(1, 16), (8, 9), (4, 13), (5, 12), (2, 15), (7, 10), (3, 14), (6, 11)];
    assert_eq!(rounds[0], expected(&first));
    assert_eq!(rounds[1], expected(&[(1, 8), (4, 5), (2, 7), (3, 6)]));
    assert_eq!(rounds[3], expected(&[(1, 2)]));
}

#[test]
fn of_two_level_bots_the_one_with_fewer_forfeits_goes_through_before_the_higher_seed() {
    let only_x = Server::board(|board| match mover(board) {
        'X' => play_first(board),
        _ => board.into(),
    });
    let run = format!("tournament --knockout top=board+{} low=builtin:first", only_x.url());
    assert_eq!(rounds(&referee(&run).json()), [["top v low: low, forfeits"]]);
    referee(&run).run().expect(0).says(&["low wins the knockout", "1-1 top (1) fewer forfeits"]);
}

#[test]
fn the_terminal_draws_the_bracket() {
    let output = referee(FIVE).run().expect(0);
    let tree = [
        "  a ─────┐",
        "         ├─ a ─┐",
        "  (bye) ─┘     │",
        "               ├─ e ─┐",
        "  d ─────┐     │     │",
        "         ├─ e ─┘     │",
        "  e ─────┘           │",
        "                     ├─ e",
        "  b ─────┐           │",
        "         ├─ b ─┐     │",
        "  (bye) ─┘     │     │",
        "               ├─ b ─┘",
        "  c ─────┐     │",
        "         ├─ c ─┘",
        "  (bye) ─┘",
    ];
    assert!(output.stdout.contains(&tree.join("\n")), "{}", output.stdout);
    output.says(&["Semi-finals b (2) 1-1 c (3) higher seed", "Quarter-finals a (1) a bye"]);

    let many: String = (1..=40).map(|n| format!(" a-very-long-name-{n}=builtin:first")).collect();
    let stdout = referee(&format!("tournament --knockout{many}")).run().expect(0).stdout;
    let drawn: Vec<_> = stdout.lines().filter(|line| line.contains(['┐', '┘', '├'])).collect();
    assert_eq!(drawn.len(), 31);
    assert!(drawn.iter().all(|line| line.chars().count() <= 80), "{stdout}");
}

#[test]
fn a_knockout_resumes_from_wherever_it_was_cut() {
    let folder = Folder::new();
    let run = "tournament --knockout --seed 3 --openings random:2 --concurrency 4 --resume"
        .to_owned()
        + &" builtin:random".repeat(6);
    let whole = referee(&format!("{run} --record {}", folder.path("whole"))).json();
    let lines: Vec<_> = folder.read("whole").lines().map(|line| format!("{line}\n")).collect();
    assert_eq!(lines.len(), 11);
    for kept in 1..=lines.len() {
        let record = folder.write(&kept.to_string(), lines[..kept].concat());
        let partial = referee(&format!("report {record}")).json();
        assert_eq!(partial["winner"].is_null(), kept < lines.len());
        validate("summary", &partial).unwrap();
        let resumed = referee(&format!("{run} --record {record}")).json();
        for key in ["winner", "bracket", "standings"] {
            assert_eq!(resumed[key], whole[key], "{key} after {kept} lines");
        }
    }
}

#[test]
fn a_record_whose_games_do_not_follow_from_each_other_is_refused() {
    let folder = Folder::new();
    referee(&format!("{FIVE} --record {}", folder.path("r"))).json();
    let record = folder.read("r");
    let loser_plays_on = record.replace(r#""x":"a","o":"e""#, r#""x":"a","o":"d""#);
    referee(&format!("report {}", folder.write("changed", loser_plays_on)))
        .expect_refusal(&["game 3 has been changed", "a as X and e as O"]);
    let lines = record.lines().filter(|line| !line.starts_with(r#"{"game":2,"#));
    referee(&format!("report {}", folder.write("gap", lines.collect::<Vec<_>>().join("\n"))))
        .expect_refusal(&["game 3 has been changed", "lead to no such game"]);
    referee(&format!("{} --resume --record {}", FIVE.replace("--knockout", ""), folder.path("r")))
        .expect_refusal(&["another run", "knockout"]);
}

#[test]
fn the_field_can_be_the_top_of_an_earlier_table() {
    let folder = Folder::new();
    let broken = mock("quiz", "quirk=taken");
    let bots = format!("broken={broken} builtin:first builtin:perfect");
    let table = folder.path("table");
    referee(&format!("tournament {bots} --seed 1 --record {table}")).json();

    let knockout = format!("tournament --knockout --from {table}");
    assert_eq!(
        seeds(&referee(&format!("{knockout} {bots}")).json()),
        ["perfect", "first", "broken"]
    );
    // Built-in bots need not be named again, and a command is never taken from a record.
    assert_eq!(seeds(&referee(&format!("{knockout} --top 2")).json()), ["perfect", "first"]);
    referee(&knockout).expect_refusal(&["\"broken\" is in the top 3", "--roster"]);
    referee(&format!("{knockout} --top 4 {bots}")).expect_refusal(&["only 3 bots", "lower --top"]);
    referee(&format!("tournament --knockout --top 2 {bots}")).expect_refusal(&["--from"]);
}

#[test]
fn a_cut_between_level_bots_is_pointed_out() {
    let folder = Folder::new();
    let table = folder.path("table");
    referee(&format!(
        "tournament a=builtin:first b=builtin:first c=builtin:first --record {table}"
    ))
    .json();
    let output = referee(&format!("tournament --knockout --top 2 --from {table}")).run();
    output.expect(0).says(&["c is level with b"]);
}

#[test]
fn what_a_knockout_cannot_do_is_refused() {
    let folder = Folder::new();
    let roster = "[[bot]]\nname = 'half'\naddress = 'builtin:first'\nseats = 'x'";
    referee("tournament --knockout half builtin:first --roster")
        .arg(&folder.write("roster.toml", roster))
        .expect_refusal(&["half", "cannot take both seats"]);
    for flag in ["--shard 1/2", "--gauntlet a", "--extend --record r"] {
        referee(&format!("{FIVE} {flag}")).expect_refusal(&["cannot be used with"]);
    }
}
