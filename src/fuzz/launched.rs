//! What launched programs print, and what the system says about them.

use super::{assert_fits, bots_of, early_position, on_some_board};
use crate::game::{Dice, Rules};
use crate::os::Status;
use crate::protocol::stream::{Limits, Line, LineOptions, Seat};
use crate::protocol::{self, Answer, Protocol};
use crate::spec::BotSpec;
use std::sync::LazyLock;

/// What `line` means as the reply to a question. It always fits the board.
fn reply(protocol: &Protocol, options: LineOptions, rules: Rules, line: &[u8]) -> Option<Answer> {
    let position = early_position(rules);
    let (mark, dice, options) = (position.turn(), Dice::new(0, &[]), options.into());
    let converse = protocol.lines.as_ref().unwrap().converse;
    let mut conversation = converse(Seat { game: 1, mark, rules, dice, options });
    conversation.ask(&mut Vec::new(), &position, &Limits::default(), false);
    let answer = match conversation.read(line) {
        Line::Answer(answer) => Ok(answer),
        Line::Stray(failure) | Line::Bad(failure) => Err(failure),
        Line::Ignored => return None,
    };
    assert_fits(&answer, rules.size);
    answer.ok()
}

/// A move reads the same when written again.
pub fn codingame(line: &[u8]) {
    let read = |line: &[u8]| {
        reply(&protocol::codingame::PROTOCOL, LineOptions::default(), Rules::CLASSIC, line)
    };
    if let Some(answer @ Answer::Point([_, row, col])) = read(line) {
        assert_eq!(read(format!("{row} {col}").as_bytes()), Some(answer));
    }
}

pub fn python(input: &[u8]) {
    let (rules, line) = on_some_board(input);
    let options = LineOptions::default();
    let (way, order) = (protocol::function::Way::Documented(().into()), options.coordinates);
    let calling = protocol::function::Calling { function: "f".into(), way, order, is_python: true };
    options.calling.get_or_init(|| calling);
    reply(&protocol::function::PYTHON, options, rules, line);
}

const SCRIPTS: &str = r#"bot = [
  { name = "a", address = "board+exec:a", send = "{board}", reply = { pattern = 'I play (?<cell>-?\d+)', base = 1 } },
  { name = "b", address = "board+exec:b", send = "{cells}", reply = { pattern = '(?<row>\w+)\W+(?<col>\w+)', error = "oops" } },
  { name = "c", address = "board+exec:c", send = "{board}", symbols = { empty = "-", x = "x", o = "o", separator = " " }, reply = { board = "" } },
  { name = "d", address = "board+exec:d", send = "{rows}", reply = [{ column = "/column" }, { board = "/b", trailing = 1 }] },
]"#;

/// Reads one line from each kind of script that a roster describes.
pub fn script(input: &[u8]) {
    static BOTS: LazyLock<Vec<BotSpec>> = LazyLock::new(|| bots_of(SCRIPTS));
    let (rules, line) = on_some_board(input);
    for bot in BOTS.iter() {
        let options = LineOptions { format: bot.line_format.clone(), ..LineOptions::default() };
        reply(&protocol::board::PROTOCOL, options, rules, line);
    }
}

/// No name that a program gives itself changes what the sandbox reads of its use.
pub fn process_status(name: &[u8]) {
    let fields = b") S 1 77 77 0 -1 4194304 9 0 0 0 1 2 3 4 20 0 5 0 100 8192 6 0\n";
    let status = Status::parse(&[b"77 (", name, fields].concat()).unwrap();
    assert_eq!((status.ticks, status.threads), (10, 5));
}
