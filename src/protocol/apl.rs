//! `apl`: cell numbers with no terminator; any other text is chat.
//!
//! Two referees also exchange notices, which any other peer takes for chat.

use super::Protocol;
use super::Unsupported;
use crate::game::{BySeat, Rules, Size};
use crate::record::Clock;
use crate::text;
use serde::{Deserialize, Serialize};

const NOTICE_PREFIX: &str = "[referee] ";
/// A line's end is not waited for past this many bytes.
const MAX_LINE: usize = 2048;

pub const PROTOCOL: Protocol = Protocol {
    name: "apl",
    transports: &["tcp://", "listen://"],
    default_port: 3333,
    supports,
    default_size: "4x4x4",
    from_position: false,
    sees_history: true,
    is_for_people: true,
    ..Protocol::BASE
};

fn supports(rules: Rules) -> Result<(), Unsupported> {
    match rules.size.cells() {
        ..=100 => Ok(()),
        cells => Err(Unsupported::Apl(cells)),
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Message {
    Move(i64),
    Chat(String),
}

/// The first message in `bytes` and its length. A message ends with its line or with the bytes.
pub fn read(bytes: &[u8]) -> (Message, usize) {
    let length = bytes.iter().position(|&byte| byte == b'\n').map_or(bytes.len(), |at| at + 1);
    let message = match *bytes[..length].trim_ascii() {
        [units @ b'0'..=b'9'] => Message::Move((units - b'0').into()),
        [tens @ b'0'..=b'9', units @ b'0'..=b'9'] => {
            Message::Move(((tens - b'0') * 10 + (units - b'0')).into())
        }
        ref words => Message::Chat(text::from_bytes(words)),
    };
    (message, length)
}

/// Whether `bytes` is one digit that a second could turn into another cell.
pub fn may_go_on(bytes: &[u8], size: Size) -> bool {
    matches!(*bytes, [digit @ b'1'..=b'9'] if usize::from(digit - b'0') * 10 < size.cells())
}

/// Whether the rest of a line is still to come. A referee that has said hello ends every message.
pub fn is_unfinished(bytes: &[u8], is_from_referee: bool) -> bool {
    let may_be_notice = bytes.iter().zip(NOTICE_PREFIX.as_bytes()).all(|(a, b)| a == b);
    (is_from_referee || may_be_notice) && bytes.len() < MAX_LINE && !bytes.contains(&b'\n')
}

/// What a peer can be sent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Alphabet {
    /// The original has an alphabet of its own beyond ASCII, and executes text that starts with `⍎`.
    Ascii,
    Unicode,
}

impl Alphabet {
    /// With `?` for each character that cannot be sent.
    pub fn spell(self, words: &str) -> String {
        let can_send = |c: char| !text::is_unsafe(c) && (c.is_ascii() || self == Alphabet::Unicode);
        words.chars().map(|c| if can_send(c) { c } else { '?' }).collect()
    }
}

/// A person's words go behind their name, so that they are never a number or a command.
pub fn chat(name: &str, words: &str, alphabet: Alphabet) -> String {
    alphabet.spell(&format!("{name}: {words}")) + "\n"
}

/// What both ends must agree on, since each judges the game for itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    pub rules: Rules,
    pub clocks: BySeat<Option<Clock>>,
    /// How many games a person means to play.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub games: Option<u64>,
    /// The sender knows `Alive`, `Resign`, `Name` and `GotLastMove`, which an older referee would
    /// show as chat.
    #[serde(default)]
    pub has_pulse: bool,
}

impl Setup {
    /// How `theirs` differs, as the end of a sentence that starts with the peer's name.
    pub fn difference(&self, theirs: &Setup) -> Option<String> {
        let (theirs, ours, options) = if theirs.rules != self.rules {
            (theirs.rules.to_string(), self.rules.to_string(), "--size, --k and --exact")
        } else if theirs.clocks != self.clocks {
            (theirs.describe_clocks(), self.describe_clocks(), "--clock")
        } else if let Some((theirs, ours)) = theirs.games.zip(self.games).filter(|(a, b)| a != b) {
            (text::count(theirs, "game"), text::count(ours, "game"), "--games")
        } else {
            return None;
        };
        Some(format!(
            "plays {theirs}, but this end plays {ours}; give both ends the same {options}"
        ))
    }

    fn describe_clocks(&self) -> String {
        let seconds = |micros: u64| micros as f64 / 1e6;
        let BySeat { x, o } = self.clocks.map(|clock| match clock {
            Some(Clock { base_us, increment_us }) => {
                format!("a clock of {}s+{}s", seconds(base_us), seconds(increment_us))
            }
            None => "no clock".into(),
        });
        if x == o { format!("with {x}") } else { format!("with {x} for X and {o} for O") }
    }
}

/// What one referee tells another, as in `[referee] {"took_us":1200}`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    /// The listening end sends it if a person plays there, and the other answers with its own. From
    /// then on every message ends with a newline, and chat may hold any Unicode text.
    Hello(Setup),
    /// The sender's player has seen the game, so their time may run.
    Ready,
    /// How long the sender's player took over the move that follows.
    TookUs(u64),
    /// The sender's player has lost on time.
    OutOfTime,
    /// The sender is still there. It says so every second.
    Alive,
    /// The sender's player has quit.
    Resign,
    /// What the sender's player is called.
    Name(String),
    /// The move that ended the game has arrived.
    GotLastMove,
    /// The sender holds that the receiver's player has forfeited, and says why.
    Claim(String),
}

impl Notice {
    pub fn in_chat(words: &str) -> Option<Notice> {
        serde_json::from_str(words.strip_prefix(NOTICE_PREFIX)?).ok()
    }

    pub fn line(&self) -> String {
        format!("{NOTICE_PREFIX}{}\n", serde_json::json!(self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_or_two_digits_are_a_move() {
        assert_eq!(read(b"12"), (Message::Move(12), 2));
        assert_eq!(read(b"7\r\nhi"), (Message::Move(7), 3));
        assert_eq!(read(b"123"), (Message::Chat("123".into()), 3));
    }

    #[test]
    fn a_digit_waits_only_if_a_longer_number_is_a_cell() {
        let cube = "3x3x3".parse().unwrap();
        let waits =
            [&b"0"[..], b"1", b"2", b"3", b"1\n", b"12"].map(|bytes| may_go_on(bytes, cube));
        assert_eq!(waits, [false, true, true, false, false, false]);
    }

    #[test]
    fn chat_is_never_a_command_or_a_move() {
        assert_eq!(chat("⍎", "⍎1\n2", Alphabet::Ascii), "?: ?1?2\n");
        assert_eq!(chat("1", "Grüße\n2", Alphabet::Unicode), "1: Grüße?2\n");
    }

    #[test]
    fn only_a_notice_or_a_referee_is_waited_for_and_not_without_end() {
        let waits = ["", "[ref", "[referee] {", "[referee] {\n", "[x", "12", "hi"]
            .map(|text| is_unfinished(text.as_bytes(), false));
        assert_eq!(waits, [true, true, true, false, false, false, false]);
        assert!(is_unfinished(b"12", true) && !is_unfinished(&[b'a'; MAX_LINE], true));
    }
}
