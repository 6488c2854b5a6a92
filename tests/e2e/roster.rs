//! The roster as a file: how people save it, and what they get wrong.

use crate::support::*;
use serde_json::json;

const ROSTER: &str = "games = 4\nswap = true\nsize = \"3x4\"\n\n[[bot]]\nname = \"zoë\"\naddress = \"builtin:first\"\n\n\
    [[bot]]\nname = \"b\"\naddress = \"script:4,5,6\"\n";

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn a_roster_reads_the_same_however_it_was_saved() {
    let folder = Folder::new();
    let with_bom = format!("\u{feff}{}", ROSTER.replace('\n', "\r\n"));
    let untidy = ROSTER
        .replace("name", "  Name")
        .replace("= \"", "=\t\" ")
        .replace("[[bot]]", "[[ BOT ]] ")
        .replace("builtin", "BUILTIN");
    let saved = [
        ROSTER.into(),
        with_bom.clone().into(),
        ROSTER.replace('\n', "\r").into(),
        ROSTER.trim().into(),
        untidy.into(),
        utf16(&with_bom, u16::to_le_bytes),
        utf16(&with_bom, u16::to_be_bytes),
    ];
    let unmarked = folder.write("r.toml", utf16(ROSTER, u16::to_le_bytes));
    referee(&format!("tournament --roster {unmarked}")).expect_refusal(&["save the file as UTF-8"]);
    for bytes in saved {
        let summary =
            referee(&format!("--roster {} --x zoë --o b", folder.write("r.toml", bytes))).json();
        assert_eq!((&summary["size"], results(&summary, "zoë")), (&json!("3x4"), [2, 0, 2, 0]));
    }
}

#[test]
fn flags_win_and_other_commands_options_are_left_alone() {
    let folder = Folder::new();
    let roster = folder.write(
        "in a folder/r.toml",
        format!("samples = 2\nrecord = 'games.jsonl'\nopenings = 'o.txt'\n{ROSTER}"),
    );
    folder.write("in a folder/o.txt", "11\n");
    let summary = referee(&format!("tournament --roster '{roster}' --games 1")).json();
    assert_eq!(summary["games"], 2);
    assert_eq!(folder.games("in a folder/games.jsonl")[0]["moves"][0], 11);
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let web = "[[bot]]\naddress = 'http://localhost:1'\n";
    let cases = [
        ("gmaes = 3".to_string(), "line 1", "did you mean `games`"),
        ("\ntimeout = 5".into(), "line 2", "give a unit"),
        ("format = 'xml'".into(), "line 1", "json"),
        ("address = 'builtin:first'".into(), "line 1", "[[bot]]"),
        ("[bot]\naddress = 'builtin:first'".into(), "line 1", "[[bot]]"),
        ("\n[[bot]]\nname = 'a'".into(), "line 2", "needs an `address`"),
        ("[[bot]]\naddress = “builtin:first”".into(), "line 2", "curly quotes"),
        ("[[bot]]\naddress = 'gomoku+exec:a'".into(), "line 2", "did you mean `gomocup`"),
        ("[[bot]]\naddress = 'tcp://:{port}'".into(), "line 2", "`start`"),
        ("[[bot]]\naddress = 'tcp://:1'\nbody = 'a'".into(), "line 3", "http://"),
        (format!("{web}timeuot = '1s'"), "line 3", "did you mean `timeout`"),
        (format!("{web}games = 3"), "line 3", "unknown key"),
        (format!("{web}body = '{{bord}}'"), "line 3", "did you mean `board`"),
        (format!("{web}headers = {{ A = '${{UNSET_IN_TESTS}}' }}"), "line 3", "UNSET_IN_TESTS"),
        (format!("{web}reply = {{ cel = '/a' }}"), "line 3", "did you mean `cell`"),
        (format!("{web}reply = {{ cell = 'a.b' }}"), "line 3", "\"/a/b\""),
        (format!("{web}reply = {{ row = '/a' }}"), "line 3", "`row` with `col`"),
        (format!("{web}reply = {{ pattern = '(a)' }}"), "line 3", "group named"),
        (format!("{web}symbols = {{ x = 'a', own = 'b' }}"), "line 3", "either"),
        (format!("{web}seats = 'first'"), "line 3", "x, o or both"),
        (format!("{web}name = 'a'\n{web}name = 'a'"), "line 4", "two bots are named"),
        (
            "[[bot]]\naddress = 'listen://:9'\n[[bot]]\naddress = 'apl+listen://:9'".into(),
            "line 3",
            "port 9",
        ),
    ];
    for (text, line, phrase) in cases {
        let folder = Folder::new();
        referee(&format!("tournament --roster {}", folder.write("r.toml", text)))
            .expect_refusal(&[line, phrase]);
    }
}

#[test]
fn a_file_past_a_limit_or_in_another_encoding_is_refused() {
    let folder = Folder::new();
    for (bytes, phrase) in [
        (b"# a\n# zo\xeb\n".to_vec(), "line 2 is not UTF-8"),
        (vec![b'\n'; (1 << 20) + 1], "1 MiB"),
        ("[[bot]]\naddress = 'builtin:first'\n".repeat(1001).into(), "1,000 bots"),
    ] {
        referee(&format!("tournament --roster {}", folder.write("r.toml", bytes)))
            .expect_refusal(&[phrase]);
    }
}

#[test]
fn a_body_that_is_not_json_and_an_unknown_name_are_refused_before_play() {
    let folder = Folder::new();
    let roster = folder.write(
        "r.toml",
        "[[bot]]\nname = 'ada'\naddress = 'localhost:1'\nbody = '{\"b\": {board}}'",
    );
    referee(&format!("--roster {roster} --x ada --o builtin:first"))
        .expect_refusal(&["line 1", "not valid JSON"]);
    referee(&format!("--roster {roster} --x adda --o builtin:first"))
        .expect_refusal(&["did you mean `ada`"]);
}

#[test]
fn header_values_stay_out_of_all_output() {
    let (folder, bot) =
        (Folder::new(), Server::http(|request| http_reply(401, &format!("{request:?}"))));
    let entry = format!(
        "[[bot]]\nname = 'a'\naddress = '{}/${{KEY}}'\nheaders = {{ A = 'Bearer literal-token', B = '${{KEY}}' }}\n",
        bot.url()
    );
    let roster = folder.write("r.toml", &entry);
    let broken = folder.write("broken.toml", entry.replace("token'", "token"));
    let shown = [
        referee(&format!("--roster {roster} --x a --o a --trace --record {}", folder.path("r")))
            .env("KEY", "from-the-environment")
            .run()
            .expect(0)
            .says(&["401"]),
        referee(&format!("check a --roster {broken}")).run().expect(2).says(&["line 4"]),
    ];
    let shown = format!("{shown:?} {}", folder.read("r"));
    assert!(!shown.contains("literal-token") && !shown.contains("from-the-environment"), "{shown}");
}

#[test]
fn a_bot_is_launched_in_its_folder_with_its_port() {
    let folder = Folder::new();
    let script = format!(
        "test \"$1\" = 'two words' && exec {}\n",
        mock_command("quiz listen:$PORT quirk=swapped")
    );
    folder.write("my bots/ada/run.sh", script);
    let entry = "[[bot]]\nname = 'ada'\naddress = 'tcp://:{port}'\nstart = 'sh run.sh \"two words\"'\ndir = 'my bots/ada'\ncoordinates = 'col,row'";
    let summary =
        referee(&format!("--roster {} --x ada --o ada", folder.write("r.toml", entry))).json();
    assert_eq!(summary["only_game"]["moves"], json!([0, 1, 2, 3, 4, 5, 6]));
}

#[test]
fn a_bot_is_not_launched_onto_a_port_that_another_program_holds() {
    let (folder, other) = (Folder::new(), Server::board(play_first));
    let entry = format!("[[bot]]\nname = 'a'\naddress = '{}'\nstart = 'sleep 60'", other.url());
    referee(&format!("--roster {} --x a --o builtin:first", folder.write("r.toml", entry)))
        .run()
        .expect(3)
        .says(&["another program"]);
}

#[test]
fn a_bots_own_timeout_holds_for_it_alone() {
    let folder = Folder::new();
    let entries = mock_entry("given", "quiz+exec", "sleep=400")
        + "timeout = '1m'\n"
        + &mock_entry("usual", "quiz+exec", "sleep=400");
    let summary = referee(&format!(
        "--roster {} --x given --o usual --timeout 200ms",
        folder.write("r.toml", entries)
    ))
    .json();
    assert_eq!(faults(&summary), ["usual timeout 1"]);
}

#[test]
fn a_variable_stays_one_argument_and_a_missing_folder_is_named() {
    let folder = Folder::new();
    folder.write("my bots/run.sh", format!("exec {}", mock_command("quiz stdio")));
    let entry = "[[bot]]\nname = 'a'\naddress = 'exec:sh ${BOTS}/run.sh'\n";
    let check = |roster: String| {
        referee(&format!("--roster {roster} check a")).env("BOTS", "my bots").run()
    };
    check(folder.write("r.toml", entry)).expect(0);
    check(folder.write("r.toml", format!("{entry}dir = 'nope'")))
        .expect(1)
        .says(&["its folder", "nope"]);
}

#[test]
fn the_command_line_wins_over_defaults_but_not_over_a_bots_own_entry() {
    let folder = Folder::new();
    let roster = "timeout = '1s'\n[defaults]\ntimeout = '2s'\n\
        [[bot]]\naddress = 'builtin:first'\n[[bot]]\naddress = 'script:4'\ntimeout = '3s'";
    let roster = folder.write("r.toml", roster);
    for (record, flag, expected) in [("a", "", [2, 3]), ("b", "--timeout 4s", [4, 3])] {
        let run = referee(&format!("tournament {flag} --roster")).arg(&roster);
        run.arg("--record").arg(&folder.path(record)).run().expect(0);
        let header: serde_json::Value =
            serde_json::from_str(folder.read(record).lines().next().unwrap()).unwrap();
        let seconds =
            [0, 1].map(|bot| header["bots"][bot]["timeout_us"].as_u64().unwrap() / 1_000_000);
        assert_eq!(seconds, expected);
    }
}

#[test]
fn a_conflict_is_refused_wherever_its_halves_come_from() {
    let folder = Folder::new();
    let (a_match, record) = ("--x builtin:first --o builtin:first --seed 1", folder.path("r"));
    let extend = format!("tournament builtin:first builtin:random --extend --record {record}");
    for (roster, command, phrase) in [
        ("sprt = '0,5'", format!("{a_match} --shard 1/2"), "line 1: `sprt`"),
        ("shard = '1/2'", format!("{a_match} --sprt 0,5"), "line 1: `shard`"),
        ("shard = '1/2'\nsprt = '0,5'", a_match.into(), "--sprt"),
        ("knockout = true", extend, "line 1: `knockout`"),
    ] {
        let run = referee(&command).arg("--roster").arg(&folder.write("r.toml", roster));
        run.expect_refusal(&[phrase, "cannot be used with"]);
    }
}
