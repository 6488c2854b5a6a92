//! `board`: a board goes out, and comes back with one more mark.

use super::{Answer, decode, malformed};
use crate::game::notation::{board_text, parse_board};
use crate::game::{Mark, Size};
use crate::record::{FaultKind, Flaw};
use crate::text::count;
use std::borrow::Cow;

pub const BAD_INPUT: &str = "|XXXXXXXXX|";
pub const NO_MOVE: &str = "|OOOOOOOOO|";

pub fn write(cells: &[Option<Mark>]) -> String {
    format!("|{}|", board_text(cells, ' '))
}

pub fn read(reply: &[u8], size: Size) -> Result<Answer, Flaw> {
    read_with(decode(reply)?, size, parse_board)
}

/// Reads a board in any accepted spelling, where `parse` knows the symbols for its cells.
pub fn read_with(
    reply: &str,
    size: Size,
    parse: impl Fn(&str) -> Option<Vec<Option<Mark>>>,
) -> Result<Answer, Flaw> {
    let text = unwrap(reply);
    let bare = text.strip_prefix('|').and_then(|text| text.strip_suffix('|'));
    let Some(cells) = parse(bare.unwrap_or(&text)) else {
        return Err(malformed("sent something that is not a board"));
    };
    let (sent, wanted) = (cells.len(), size.cells());
    let is_uniform = |mark: Mark| cells.iter().all(|&cell| cell == Some(mark));
    if (sent == wanted.max(2) || sent == 9) && Mark::BOTH.into_iter().any(is_uniform) {
        return Err(FaultKind::Refused.because("sent the error reply, a board full of one mark"));
    }
    let may_be_trimmed = bare.is_none() || !(text.starts_with("| ") || text.ends_with(" |"));
    match sent {
        0 => Err(malformed("sent an empty reply")),
        _ if sent == wanted => Ok(Answer::Board(cells)),
        _ if sent < wanted && may_be_trimmed => Err(malformed(format!(
            "sent {}, not {wanted}; it may have trimmed the board, but spaces at either end are cells",
            count(sent, "cell")
        ))),
        _ => Err(malformed(format!("sent {}, not {wanted}", count(sent, "cell")))),
    }
}

/// Takes off final line ends, and the quotes of a JSON string.
fn unwrap(reply: &str) -> Cow<'_, str> {
    let text = reply.trim_end_matches(['\r', '\n']);
    let json = text.trim_start().starts_with('"').then(|| serde_json::from_str::<String>(text));
    match json {
        Some(Ok(inner)) => Cow::Owned(inner.trim_end_matches(['\r', '\n']).into()),
        _ => Cow::Borrowed(text),
    }
}
