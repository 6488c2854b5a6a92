//! Games that start from forced moves, generated or read from a file.

use crate::support::{Folder, Referee, in_parallel, mover, referee, value_to_mover, with_mark};
use serde_json::Value;
use std::collections::BTreeSet;

fn play(options: &str) -> Referee {
    referee(&format!("--x a=builtin:first --o b=builtin:first {options}"))
}

/// The forced moves of each game.
fn openings(run: Referee) -> Vec<Vec<usize>> {
    let folder = Folder::new();
    run.arg("--record").arg(&folder.path("r")).run().expect(0);
    let forced = |game: &Value| {
        let moves: Vec<usize> = serde_json::from_value(game["moves"].clone()).unwrap();
        moves[..game["forced"].as_u64().unwrap() as usize].to_vec()
    };
    folder.games("r").iter().map(forced).collect()
}

fn board_after(moves: &[usize]) -> String {
    moves.iter().fold(" ".repeat(9), |board, &cell| with_mark(&board, cell, mover(&board)))
}

/// Every 3x3 board with this many marks that is a tie under perfect play.
fn level_boards(plies: usize) -> BTreeSet<String> {
    let cell = |number: usize, cell: u32| [' ', 'X', 'O'][number / 3usize.pow(cell) % 3];
    (0..3usize.pow(9))
        .map(|number| (0..9).map(|index| cell(number, index)).collect::<String>())
        .filter(|board| board.matches(' ').count() == 9 - plies && value_to_mover(board) == Some(0))
        .collect()
}

#[test]
fn all_gives_each_level_position_once() {
    // The centre leaves O four sound replies, each corner one and each edge four.
    assert_eq!(level_boards(2).len(), 4 + 4 + 4 * 4);
    in_parallel(1..=8, |plies| {
        let openings = openings(play(&format!("--openings all:{plies}")));
        let mut boards: Vec<String> = openings.iter().map(|moves| board_after(moves)).collect();
        boards.sort();
        assert_eq!(boards, Vec::from_iter(level_boards(plies)), "{plies} plies");
    });
}

#[test]
fn on_a_board_too_large_to_solve_all_leaves_out_only_finished_games() {
    assert_eq!(play("--size 5x5 --openings all:2").json()["games"], 25 * 24);
    // Two X that do not touch, and an O on any other cell.
    let apart = 17 * 16 / 2 - 16;
    assert_eq!(play("--size 1x17 --k 2 --openings all:3").json()["games"], apart * 15);
}

#[test]
fn random_openings_are_level_and_follow_the_seed() {
    let drawn = |seed: u8| openings(play(&format!("--openings random:4 --games 40 --seed {seed}")));
    let boards: BTreeSet<String> = drawn(1).iter().map(|moves| board_after(moves)).collect();
    assert!(boards.len() > 10 && boards.is_subset(&level_boards(4)), "{boards:?}");
    assert_eq!(drawn(1), drawn(1));
    assert_ne!(drawn(1), drawn(2));
}

#[test]
fn each_opening_is_played_from_both_seats_and_by_every_pair() {
    let swapped = openings(play("--swap --openings random:3 --games 20 --seed 1"));
    assert!(swapped.chunks(2).all(|pair| pair[0] == pair[1]));
    let run = referee("tournament builtin:first builtin:random builtin:greedy --openings all:1");
    let played = openings(run);
    let mut rounds: Vec<_> = played.chunks(6).collect();
    rounds.sort();
    assert_eq!(rounds.concat(), (0..9).flat_map(|cell| [[cell]; 6]).collect::<Vec<_>>());
}

#[test]
fn a_file_reads_the_same_in_every_notation_however_it_was_saved() {
    let utf16 = "\u{feff}112 98 127\r\n112 113\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    let texts = [
        "112 98 127\n112 113\n",
        "\u{feff}112,98,127\r\n112,113,\r\n,,\r\n",
        "\"112\",\"98\",\"127\"\n\"112\",\"113\",\"\"",
        "# rows and columns\n\n7,7 6,8 8,7\n  \n7,7 7,8",
        "h8i7h9\nH8 I8\n",
        "0,0, 1,-1, 0,1\n0,0, 1,0\n",
    ];
    in_parallel(texts.map(Vec::from).into_iter().chain([utf16.collect()]), |bytes| {
        let folder = Folder::new();
        let run = play("--size 15x15 --openings").arg(&folder.write("o", bytes));
        assert_eq!(openings(run), [&[112, 98, 127][..], &[112, 113]]);
    });
}

#[test]
fn a_damaged_line_is_named_by_its_number() {
    let cases = [
        ("4 4", "already taken"),
        ("9", "off the board"),
        ("1,1 0,0", "is not in cells, as the lines before it are"),
        ("centre", "is not in cells"),
        ("0 3 1 4 2", "already over"),
    ];
    in_parallel(cases, |(line, phrase)| {
        let folder = Folder::new();
        let path = folder.write("o", format!("4 0\r\n\r\n{line}\r\n"));
        play("--openings").arg(&path).expect_refusal(&[&format!("{path} line 3:"), phrase]);
    });
}

#[test]
fn openings_that_do_not_exist_or_are_too_many_are_refused() {
    play("--openings all:9").expect_refusal(&["no opening of 9 plies"]);
    play("--openings random:1 --k 1").expect_refusal(&["leaves a fair game"]);
    play("--openings random:1023 --size 32x32").expect_refusal(&["no opening of 1023 plies"]);
    play("--openings all:3 --size 15x15").expect_refusal(&["use random:3"]);
}

#[test]
fn a_bot_that_cannot_start_from_a_position_is_refused_before_play() {
    let folder = Folder::new();
    let roster = "[[bot]]\nname = 'fussy'\naddress = 'exec:touch started'\nfrom_position = false";
    let roster = folder.write("roster", roster);
    for bots in ["--x fussy --o builtin:first", "tournament builtin:first fussy=apl+listen://:0"] {
        let run = referee(&format!("{bots} --openings all:1 --roster")).arg(&roster);
        run.expect_refusal(&["fussy", "cannot start from a position"]);
    }
    assert!(!std::fs::exists(folder.path("started")).unwrap());
}

/// The opening and what was said on stderr, for a line in a file and for the same as a flag.
fn read_both_ways(line: &str) -> [(Vec<usize>, String); 2] {
    let folder = Folder::new();
    [format!("--openings={}", folder.write("o", line)), format!("--opening={line}")].map(|option| {
        let run = || play("--size 15x15").arg(&option);
        (openings(run()).remove(0), run().run().stderr)
    })
}

#[test]
fn ordinary_spellings_of_rows_and_columns_are_read_right() {
    let lines = [
        "7,6 8,9",
        r#""7,6","8,9""#,
        r#""7, 6";"8, 9";"""#,
        "7;6 8;9",
        "7, 6  8, 9",
        "7 6, 8 9",
        "7,6, 8,9",
        "7 6\t8 9",
        "(7, 6), (8, 9)",
        "[[7,6],[8,9]]",
        "g8j9",
        "-1,0, 2,1",
        "111 129",
    ];
    in_parallel(lines, |line| {
        for read in read_both_ways(line) {
            assert_eq!(read, (vec![111, 129], String::new()), "{line}");
        }
    });
}

#[test]
fn a_line_with_two_readings_is_refused_until_one_is_chosen() {
    let cases = [
        ("7,7, 6,6, 5,7", [("points", "7,7 6,6 5,7"), ("offsets", "14,14 13,13 14,12")]),
        ("7,6,8,9", [("cells", "0,7 0,6 0,8 0,9"), ("points", "7,6 8,9")]),
        ("[4,0]", [("cells", "0,4 0,0"), ("offsets", "7,11")]),
    ];
    let cell =
        |point: &str| point.split(',').fold(0, |sum, it| sum * 15 + it.parse::<usize>().unwrap());
    in_parallel(cases, |(line, readings)| {
        let folder = Folder::new();
        for option in
            [format!("--openings={}", folder.write("o", line)), format!("--opening={line}")]
        {
            let run = || play("--size 15x15").arg(&option);
            for (notation, points) in readings {
                run().expect_refusal(&[&format!("--notation {notation} it is {points}")]);
                let chosen = openings(run().arg("--notation").arg(notation));
                assert_eq!(chosen, [Vec::from_iter(points.split(' ').map(cell))]);
            }
        }
    });
    assert_eq!(play("--opening 4,0").run().expect(0).stderr, "");
}

#[test]
fn one_line_settles_the_notation_of_the_whole_file() {
    let folder = Folder::new();
    for (other, first) in [("8,8, 9,9", [112, 96]), ("0,0, -1,0", [224, 208])] {
        let path = folder.write("o", format!("7,7, 6,6\n{other}\n"));
        assert_eq!(openings(play("--size 15x15 --openings").arg(&path))[0], first);
    }
}

#[test]
fn connect_four_is_written_in_columns_from_one() {
    for moves in ["4453", "4,4,5,3", "ddec", "'38 31 39 37'"] {
        let run = play(&format!("--rules gravity --opening {moves}"));
        assert_eq!(openings(run), [[38, 31, 39, 37]], "{moves}");
    }
    play("--rules gravity --opening 4403").expect_refusal(&["columns, which count from 1"]);
    play("--rules gravity --opening 37").expect_refusal(&["cells it is 5,2;", "it is 5,2 5,6"]);
    play("--opening 12 --notation columns").expect_refusal(&["--rules gravity"]);
}

#[test]
fn a_spreadsheets_error_is_no_comment() {
    let folder = Folder::new();
    let path = folder.write("o", "#N/A,98,127\n1,2,3\n");
    play("--size 15x15 --openings").arg(&path).expect_refusal(&["line 1:", "#N/A"]);
}
