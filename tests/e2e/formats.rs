//! Every output format tells the same story, and shows what bots send as text.

use crate::support::{Folder, Server, referee};
use pulldown_cmark::{Event, Options, Parser, Tag};

const COLUMNS: [&str; 5] = ["games", "wins", "ties", "losses", "forfeits"];
/// Both take the lowest free cell, so X wins; `mute` forfeits every game.
const EXPECTED: [(&str, [u64; 5]); 3] =
    [("ada", [8, 6, 0, 2, 0]), ("bob", [8, 6, 0, 2, 0]), ("mute", [8, 0, 0, 0, 8])];

const NAME: &str = "=</script>]]>|`\"*'&<b>";
const REPLY: &str = "\x1b[2J\u{9b}\u{202e}</script>]]>|\n```\n# \"x\"";

/// A finished tournament, with its record, JUnit file and page.
struct Run(Folder);

impl Run {
    fn new(third_name: &str, reply: &'static str) -> Run {
        let (folder, bot) = (Folder::new(), Server::board(move |_| reply.into()));
        let entry = |name: &str, address: &str| {
            format!("[[bot]]\nname = '''{name}'''\naddress = '{address}'\n")
        };
        let roster = entry("ada", "builtin:first")
            + &entry("bob", "builtin:first")
            + &entry(third_name, &bot.url());
        let mut command = referee("tournament --games 2 --roster").arg(&folder.write("r", roster));
        for file in ["record", "junit", "html"] {
            command = command.arg(&format!("--{file}={}", folder.path(file)));
        }
        command.run().expect(0);
        Run(folder)
    }

    /// Colour is forced, since stripping it would also strip a bot's escape sequences.
    fn shown(&self, options: &str) -> String {
        let command = referee(&format!("report {options}")).arg(&self.0.path("record"));
        command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", "").run().expect(0).stdout
    }

    fn csv_rows(&self) -> Vec<csv::StringRecord> {
        let text = self.shown("--format csv");
        csv::Reader::from_reader(text.as_bytes()).records().map(Result::unwrap).collect()
    }
}

/// The text of each table cell, and a panic at any markup that we do not write ourselves.
fn markdown_cells(markdown: &str) -> Vec<String> {
    let (mut cells, mut is_in_cell) = (Vec::<String>::new(), false);
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::TableCell) => {
                cells.push(String::new());
                is_in_cell = true;
            }
            Event::Text(text) if is_in_cell => cells.last_mut().unwrap().push_str(&text),
            Event::End(_) => is_in_cell = false,
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Emphasis) => {
                panic!("{event:?} in:\n{markdown}")
            }
            _ => {}
        }
    }
    cells
}

#[test]
fn all_formats_give_the_same_standings() {
    let run = Run::new("mute", "pass");
    let json: serde_json::Value = serde_json::from_str(&run.shown("--format json")).unwrap();
    let table = run.shown("").split_whitespace().collect::<Vec<_>>().join(" ");
    let markdown = markdown_cells(&run.shown("--format markdown")).join(" ");
    let (csv, html) = (run.csv_rows(), run.0.read("html"));
    for (place, (name, counts)) in EXPECTED.into_iter().enumerate() {
        assert_eq!(json["standings"][place]["name"], name);
        assert_eq!(COLUMNS.map(|key| json["standings"][place][key].as_u64().unwrap()), counts);
        let counts = counts.map(|count| count.to_string());
        let row = format!("{name} {}", counts.join(" "));
        assert_eq!(csv[place].iter().skip(1).take(6).collect::<Vec<_>>().join(" "), row);
        assert!(table.contains(&row) && markdown.contains(&row), "{row} in {table}\n{markdown}");
        assert!(html.contains(&format!(">{name}</td><td>{}</td>", counts.join("</td><td>"))));
    }
    assert!(run.0.read("junit").contains("8 forfeits in 8 games."));
    let pgn = run.shown("--format pgn");
    assert_eq!(["1-0", "0-1"].map(|result| pgn.lines().filter(|l| *l == result).count()), [8, 4]);
    assert_eq!(run.shown("--format sgf").matches("+F]").count(), 8);
}

#[test]
fn no_output_holds_a_control_character_from_a_bot() {
    let run = Run::new(NAME, REPLY);
    let json: serde_json::Value = serde_json::from_str(&run.shown("--format json")).unwrap();
    let one_game = format!("--game {}", json["faults"][0]["game"]);
    let formats = ["table", "json", "csv", "markdown", "pgn", "sgf"];
    let mut outputs = formats.map(|format| run.shown(&format!("--format {format}"))).to_vec();
    outputs.extend([run.shown(&one_game), run.0.read("junit"), run.0.read("html")]);
    assert!(outputs[0].contains("\x1b[1m") && outputs[0].contains("\\u{1b}[2J"));
    for output in outputs {
        assert!(
            !output.contains("\x1b[2J") && !output.contains(['\u{9b}', '\u{202e}']),
            "{output}"
        );
    }
}

#[test]
fn a_hostile_name_and_reply_read_back_as_text() {
    let run = Run::new(NAME, REPLY);
    let json: serde_json::Value = serde_json::from_str(&run.shown("--format json")).unwrap();
    assert_eq!(json["standings"][2]["name"], NAME);
    assert_eq!(json["faults"][0]["example"]["reply"], REPLY);
    assert_eq!(run.csv_rows()[2][1], format!("'{NAME}"));
    assert!(markdown_cells(&run.shown("--format markdown")).contains(&NAME.into()));
    let junit = run.0.read("junit");
    let junit = roxmltree::Document::parse(&junit).unwrap();
    assert!(junit.descendants().any(|node| node.attribute("classname") == Some(NAME)));
    let html = run.0.read("html");
    assert_eq!((html.matches("</script>").count(), html.matches("<b>").count()), (3, 0));
}

#[test]
fn a_pipe_gets_no_colour() {
    let output = referee("--x builtin:first --o builtin:first").run().expect(0);
    assert!(output.stdout.contains("[X]") && !output.stdout.contains('\x1b'));
}
