//! `board`: a board goes out, and comes back with one more mark.

use super::ServeError;
use super::dialect::{Dialect, Question, read_reply};
use super::stream::{
    Conversation, Limits, Line, LineEnd, Lines, Reaction, Responder, Reuse, Seat, ServedBot,
};
use super::{Answer, Cause, Failure, Protocol, decode, malformed};
use crate::game::notation::{board_text, parse_board};
use crate::game::{Mark, Position, Rules, Size};
use crate::record::FaultKind;
use crate::text::count;
use async_trait::async_trait;
use std::borrow::Cow;

pub const PROTOCOL: Protocol = Protocol {
    name: "board",
    keys: &["send", "symbols", "moves", "reply", "coordinates"],
    lines: Some(Lines {
        line_end: LineEnd::Lf,
        reuse: Reuse::Stateless,
        farewell: "",
        converse: |seat| match seat.options.format {
            None => Box::new(Asker(seat.rules.size)),
            Some(_) => Box::new(ScriptAsker { seat, asked: None }),
        },
        respond: Some(|| Box::new(Answerer { has_played: false })),
    }),
    ..Protocol::BASE
};

pub const BAD_INPUT: &str = "|XXXXXXXXX|";
const NO_MOVE: &str = "|OOOOOOOOO|";

pub fn write(cells: &[Option<Mark>]) -> String {
    format!("|{}|", board_text(cells, ' '))
}

pub fn read(reply: &[u8], size: Size) -> Result<Answer, Failure> {
    read_with(decode(reply)?, size, parse_board)
}

/// Reads a board in any accepted spelling, where `parse` knows the symbols for its cells.
pub fn read_with(
    reply: &str,
    size: Size,
    parse: impl Fn(&str) -> Option<Vec<Option<Mark>>>,
) -> Result<Answer, Failure> {
    let text = unwrap(reply);
    let bare = text.strip_prefix('|').and_then(|text| text.strip_suffix('|'));
    let Some(cells) = parse(bare.unwrap_or(&text)) else {
        return Err(malformed("sent something that is not a board"));
    };
    let (sent, wanted) = (cells.len(), size.cells());
    let is_uniform = |mark: Mark| cells.iter().all(|&cell| cell == Some(mark));
    if (sent == wanted.max(2) || sent == 9) && Mark::BOTH.into_iter().any(is_uniform) {
        return Err(FaultKind::Refused
            .because("sent the error reply, a board full of one mark")
            .into());
    }
    let may_be_trimmed = bare.is_none() || !(text.starts_with("| ") || text.ends_with(" |"));
    match sent {
        0 => Err(malformed("sent an empty reply")),
        _ if sent == wanted => Ok(Answer::Board(cells)),
        _ if sent < wanted && may_be_trimmed => {
            let reason = FaultKind::Malformed.because(format!(
                "sent {}, not {wanted}; it may have trimmed the board, but spaces at either end are cells",
                count(sent, "cell")
            ));
            Err(Failure::Bot(reason, Some(Cause::TrimmedBoard)))
        }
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

struct Asker(Size);

impl Conversation for Asker {
    fn ask(&mut self, out: &mut Vec<u8>, position: &Position, _: &Limits, _: bool) {
        out.extend(write(position.cells()).as_bytes());
        out.push(b'\n');
    }

    fn read(&mut self, line: &[u8]) -> Line {
        read(line, self.0).map_or_else(Line::Bad, Line::Answer)
    }
}

/// For a bot whose roster entry gives its lines.
struct ScriptAsker {
    seat: Seat,
    asked: Option<Position>,
}

impl Conversation for ScriptAsker {
    fn ask(&mut self, out: &mut Vec<u8>, position: &Position, _: &Limits, _: bool) {
        if let Some(dialect @ Dialect { body: Some((line, _)), .. }) = &self.seat.options.format {
            out.extend(Question::new(position, self.seat.game, 0).text(line, dialect).as_bytes());
            out.push(b'\n');
        }
        self.asked = Some(position.clone());
    }

    fn read(&mut self, line: &[u8]) -> Line {
        let options = &self.seat.options;
        let (Some(dialect), Some(position)) = (&options.format, &self.asked) else {
            return Line::Ignored;
        };
        // A prompt in a legacy encoding may stand on the same line as the move.
        match read_reply(
            dialect,
            options.coordinates,
            position,
            String::from_utf8_lossy(line).as_bytes(),
        ) {
            Ok(answer) => {
                // What it prints after its move, such as the move again, is no further one.
                self.asked = None;
                Line::Answer(answer)
            }
            Err(failure) if failure.kind() == Some(FaultKind::Refused) => Line::Bad(failure),
            Err(_) => Line::Ignored,
        }
    }
}

struct Answerer {
    has_played: bool,
}

#[async_trait(?Send)]
impl Responder for Answerer {
    async fn respond(&mut self, line: &[u8], bot: &mut dyn ServedBot) -> Reaction {
        self.has_played = true;
        Reaction::Reply(answer(bot.default_rules(), line, bot).await.unwrap_or(NO_MOVE.into()))
    }

    fn has_played(&self) -> bool {
        self.has_played
    }
}

/// A served bot's reply to a board, which may be one of the two error replies.
pub async fn answer(
    rules: Rules,
    board: &[u8],
    bot: &mut dyn ServedBot,
) -> Result<String, ServeError> {
    let Ok(Answer::Board(cells)) = read(board, rules.size) else { return Ok(BAD_INPUT.into()) };
    let Ok(mut position) = Position::from_cells(rules, &cells) else { return Ok(BAD_INPUT.into()) };
    if position.outcome().is_some() {
        return Ok(NO_MOVE.into());
    }
    position.play(bot.choose(&position).await?)?;
    bot.finish(None).await;
    Ok(write(position.cells()))
}
