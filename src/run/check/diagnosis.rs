//! Names the usual mistakes.

use crate::arbiter::Contestant;
use crate::game::{Point, Position};
use crate::protocol::{Answer, Cause};
use crate::record::{Fault, FaultKind};
use crate::report::check::{Status, Step};

const ONE_MARK: &str = "It seems to know one mark only. In a roster, give it `seats`, or let it take both \
    with symbols = { own = \"O\", opponent = \"X\" }.";

pub fn of_fault(
    fault: &Fault,
    contestant: &Contestant<'_>,
    position: &Position,
    is_on_stream: bool,
) -> Option<String> {
    let advice = match fault.kind {
        FaultKind::OutOfRange | FaultKind::Overwrite => misreading(
            contestant.rejected_answer()?,
            position,
            contestant.player.abilities.is_column_first,
        )?,
        FaultKind::WrongMark => ONE_MARK,
        FaultKind::Malformed if contestant.cause() == Some(Cause::TrimmedBoard) => {
            "It seems to have trimmed spaces, which are empty cells. Keep the bars around the board, or write `_` for empty."
        }
        FaultKind::Timeout if is_on_stream && fault.reply.is_some() => {
            "Its reply never ended. End each line with a newline, and flush it."
        }
        FaultKind::Timeout if is_on_stream => {
            "Its output may never be flushed. Flush after each line: print(…, flush=True) in Python, fflush(stdout) in C."
        }
        FaultKind::Malformed if contestant.usage().tokens.is_some() => {
            "In a roster entry, give the model another `prompt`, or more room with options = { max_tokens = 2000 }."
        }
        FaultKind::Malformed | FaultKind::HttpStatus if !is_on_stream && fault.ply == 1 => {
            "If it has a format of its own, give `referee learn` a curl command that works, or describe that in a roster entry."
        }
        _ => return None,
    };
    Some(advice.into())
}

/// A bot that moves in one seat and fails in the other.
pub fn of_seats(as_x: &Step, as_o: &Step) -> Option<String> {
    let balks = |step: &Step| {
        let kinds = [FaultKind::HttpStatus, FaultKind::Refused, FaultKind::NoMove];
        step.fault.as_ref().is_some_and(|fault| kinds.contains(&fault.kind))
    };
    let is_one_sided = |good: &Step, bad: &Step| good.status == Status::Passed && balks(bad);
    (is_one_sided(as_x, as_o) || is_one_sided(as_o, as_x)).then(|| ONE_MARK.into())
}

fn misreading(answer: &Answer, position: &Position, is_column_first: bool) -> Option<&'static str> {
    let size = position.size();
    let is_free =
        |point: Point| size.cell(point).is_some_and(|cell| position.cells()[cell].is_none());
    let ([layer, row, col], counted_from_zero) = match *answer {
        Answer::Point([layer, row, col]) => {
            ([layer, row, col], [layer - i64::from(!size.is_flat()), row - 1, col - 1])
        }
        Answer::Cell(cell @ 1..) => (size.point(cell as usize), size.point(cell as usize - 1)),
        Answer::Marked(_, ref placed) => return misreading(placed, position, is_column_first),
        _ => return None,
    };
    // With most cells free, any wrong move could be read as either mistake.
    let is_telling =
        2 * position.moves().len() > size.cells() || size.cell([layer, row, col]).is_none();
    match (is_free([layer, col, row]), is_free(counted_from_zero)) {
        _ if !is_telling => None,
        (true, _) if is_column_first => {
            Some("It seems to have swapped rows and columns. Send the column first.")
        }
        (true, _) => Some(
            "It seems to have swapped rows and columns. Send the row first, or in a roster set coordinates = \"col,row\".",
        ),
        (_, true) => Some(
            "It seems to count from 1. Count from 0, or for an HTTP bot set base = 1 in its roster entry's `reply`.",
        ),
        _ => None,
    }
}
