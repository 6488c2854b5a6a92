//! `report --input`: what a bot's program was sent in one game, to be piped into it by hand.
//!
//! A record keeps none of those bytes. A protocol writes them from the moves, the limits and the
//! seed alone, so it is simply run again.

use super::Lineup;
use crate::arbiter::Timing;
use crate::error::{Error, Result};
use crate::game::{Dice, Mark, Position};
use crate::protocol::stream::{LineEnd, Seat};
use crate::record::{GameRecord, Header};
use std::time::Duration;

/// `lineup` holds the bot of `seat` and no other.
pub fn of(lineup: &Lineup, header: &Header, game: &GameRecord, seat: Mark) -> Result<Vec<u8>> {
    let (spec, player) = (&lineup.specs[0], &lineup.players[0]);
    let protocol = spec.address.protocol().filter(|it| !it.is_function);
    let Some(lines) = protocol.and_then(|it| it.lines.as_ref()) else {
        let problem =
            "reads no lines, so it has no input; --opening RECORD:GAME:MOVES asks it again";
        return Err(Error::Usage(lineup.describe(0, problem)));
    };
    let number = game.played_as.unwrap_or(game.game);
    let mut conversation = (lines.converse)(Seat {
        game: number,
        mark: seat,
        rules: header.rules,
        dice: Dice::for_seat(header.seed, number, seat),
        options: crate::bot::line_options(spec).into(),
    });
    let mut timing = Timing::new(player, header.clock, header.rules);
    let mut position = Position::from_moves(header.rules, game.opening()).map_err(Error::usage)?;
    let mut sent = Vec::new();
    conversation.greet(&mut sent, false);
    for ply in game.forced..=game.moves.len() {
        let is_last = ply == game.moves.len();
        if position.turn() == seat && (!is_last || game.fault(seat).is_some()) {
            let retries = game.retries.iter().filter(|it| it.ply == ply + 1).count();
            for attempt in 0..=retries {
                conversation.ask(&mut sent, &position, &timing.limits, attempt > 0);
            }
            let time = game.times_us.get(ply - game.forced).copied().unwrap_or(0);
            timing.charge(Duration::from_micros(time));
        } else if position.turn() != seat && (!is_last || game.fault(seat.other()).is_some()) {
            conversation.show(&mut sent, &position);
        }
        if !is_last {
            position.play(game.moves[ply]).map_err(Error::usage)?;
        }
    }
    conversation.conclude(&mut sent, &position, game.result);
    sent.extend(lines.farewell.as_bytes());
    Ok(match spec.line_end.unwrap_or(lines.line_end) {
        LineEnd::Lf => sent,
        LineEnd::CrLf => String::from_utf8_lossy(&sent).replace('\n', "\r\n").into(),
    })
}
