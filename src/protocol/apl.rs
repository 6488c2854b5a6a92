//! `apl`: cell numbers with no terminator; any other text is chat.

use super::Protocol;
use crate::game::{Rules, Size};
use crate::text;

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

fn supports(rules: Rules) -> Result<(), String> {
    match rules.size.cells() {
        ..=100 => Ok(()),
        cells => Err(format!(
            "speaks apl, whose two-digit moves reach 100 cells, not {cells}; try --size 4x4x4"
        )),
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

/// The original executes text that starts with `⍎` and plays text that is a number, so a
/// person's words go out as printable ASCII behind their name.
pub fn chat(name: &str, words: &str) -> String {
    let plain = |c: char| if matches!(c, ' '..='~') { c } else { '?' };
    format!("{name}: {words}").chars().map(plain).collect()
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
        assert_eq!(chat("⍎", "⍎1\n2"), "?: ?1?2");
    }
}
