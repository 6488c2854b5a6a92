//! What bots, and the servers of served bots, send.

use super::{assert_fits, assert_harmless, bots_of, early_position, on_some_board, web_of};
use crate::game::notation::cell_text;
use crate::game::{BySeat, Rules};
use crate::protocol::apl::{Alphabet, Message, Notice, Setup};
use crate::protocol::gomocup::BrainLine;
use crate::protocol::gomocup::served::{Command, read_command};
use crate::protocol::{self, Answer, Coordinates};
use crate::spec::BotSpec;
use std::sync::LazyLock;

pub fn board(input: &[u8]) {
    let (rules, reply) = on_some_board(input);
    let answer = protocol::board::read(reply, rules.size);
    assert_fits(&answer, rules.size);
    if let Ok(Answer::Board(cells)) = &answer {
        let written = protocol::board::write(cells);
        assert_eq!(protocol::board::read(written.as_bytes(), rules.size), answer);
    }
}

pub fn quiz(input: &[u8]) {
    let (rules, line) = on_some_board(input);
    let read = |line: &[u8]| protocol::quiz::read_move(line, rules.size, Coordinates::RowCol);
    let answer = read(line);
    assert_fits(&answer, rules.size);
    if let Ok(Answer::Point(point)) = answer
        && let Some(cell) = rules.size.cell(point)
    {
        assert_eq!(read(cell_text(rules.size, cell).as_bytes()), answer);
    }
    protocol::quiz::read_server_line(line);
    let hello = String::from_utf8_lossy(line);
    assert!(hello.contains(protocol::quiz::name_in_hello(&hello)));
}

/// Every message takes some bytes, and no chat that is passed on can be a move or a command.
pub fn apl(input: &[u8]) {
    let read = protocol::apl::read;
    let mut rest = input;
    while !rest.is_empty() {
        let (message, length) = read(rest);
        assert!((1..=rest.len()).contains(&length));
        match message {
            Message::Move(cell) => {
                assert_eq!(str::from_utf8(&rest[..length]).unwrap().trim().parse(), Ok(cell));
            }
            Message::Chat(words) => {
                for alphabet in [Alphabet::Ascii, Alphabet::Unicode] {
                    let passed_on = protocol::apl::chat("name", &words, alphabet);
                    assert!(passed_on.is_ascii() || alphabet == Alphabet::Unicode);
                    let (Message::Chat(words), length) = read(passed_on.as_bytes()) else {
                        panic!("{passed_on:?} is a move");
                    };
                    assert_eq!((Notice::in_chat(&words), length), (None, passed_on.len()));
                }
            }
        }
        rest = &rest[length..];
    }
}

/// A notice is one line, is waited for wherever it is cut, and reads the same when written again.
pub fn apl_notice(input: &[u8]) {
    let Some(notice) = Notice::in_chat(&String::from_utf8_lossy(input)) else { return };
    if let Notice::Hello(theirs) = &notice {
        let ours = Setup {
            rules: Rules::CLASSIC,
            clocks: BySeat::default(),
            games: None,
            has_pulse: true,
        };
        let difference = ours.difference(theirs);
        assert_eq!(difference.is_none(), ours == *theirs);
        assert_harmless(&difference.unwrap_or_default());
    }
    let line = notice.line();
    let (Message::Chat(words), length) = protocol::apl::read(line.as_bytes()) else {
        panic!("{line:?} is a move");
    };
    assert_eq!((Notice::in_chat(&words), length), (Some(notice), line.len()));
    for cut in 0..line.len().min(200) {
        assert!(protocol::apl::is_unfinished(&line.as_bytes()[..cut], false));
    }
}

/// A point that either end reads is read the same by the other, once written out again.
pub fn gomocup(line: &[u8]) {
    use protocol::gomocup::{read_brain_line, write_point};
    let from_brain = match read_brain_line(line) {
        BrainLine::Move(point) | BrainLine::Suggest(point) => Some(point),
        _ => None,
    };
    let from_manager = match read_command(line) {
        Command::Turn(point) | Command::TakeBack(point) | Command::Stone { point, .. } => {
            Some(point)
        }
        _ => None,
    };
    for point in from_brain.into_iter().chain(from_manager) {
        let (mut turn, mut reply) = (Vec::new(), Vec::new());
        write_point(&mut turn, "TURN ", point, "");
        write_point(&mut reply, "", point, "");
        assert_eq!(read_command(&turn), Command::Turn(point));
        assert_eq!(read_brain_line(&reply), BrainLine::Move(point));
    }
}

const DIALECTS: &str = r#"bot = [
  { name = "a", address = "plain+http://host" },
  { name = "b", address = "tttm+http://host" },
  { name = "c", address = "http://host", reply = { board = "/board" } },
  { name = "d", address = "http://host", reply = { board = "" }, symbols = { empty = 0, own = 1, opponent = -1 } },
  { name = "e", address = "http://host", reply = { cell = "", base = 1 } },
  { name = "f", address = "http://host", reply = { cell = "/move" }, coordinates = "col,row" },
  { name = "g", address = "http://host", reply = { layer = "/0", row = "/1", col = "/2" } },
  { name = "h", address = "http://host", reply = { pattern = '(?<mark>.)@(?<row>\w+) (?<col>\w+)' } },
  { name = "i", address = "connectx+http://host" },
  { name = "j", address = "http://host", reply = [{ pattern = 'at (?<cell>\d+)' }, { board = "/b" }] },
]"#;

/// Reads one reply in every kind of dialect.
pub fn dialect(input: &[u8]) {
    static BOTS: LazyLock<Vec<BotSpec>> = LazyLock::new(|| bots_of(DIALECTS));
    let (rules, body) = on_some_board(input);
    let position = early_position(rules);
    let read = |bot: &BotSpec| {
        protocol::dialect::read_reply(&web_of(bot).dialect, bot.coordinates, &position, body)
    };
    for bot in BOTS.iter() {
        assert_fits(&read(bot), rules.size);
    }
    protocol::page::text_of(body);
}
