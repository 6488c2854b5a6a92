//! Puts the probes to one way of calling, and finds the reading that makes the most of its results.

use super::Host;
use super::probes::{Probe, Skill};
use crate::discovery::readings;
use crate::game::{Cell, Position};
use crate::protocol::Coordinates;
use crate::protocol::dialect::Reply;
use crate::protocol::function::{Calling, Outcome, Trial, Way, as_list};
use crate::protocol::stream::Limits;
use std::collections::HashSet;

/// A call that takes longer on so crowded a board is taken to hang.
const SECONDS_PER_CALL: f64 = 1.0;

/// The contests, in which a bot that sees the marks shows it.
const ENOUGH_TO_COMPARE: usize = 12;

/// A whole way of calling, with its move in each probe so far. `None` is no legal move.
#[derive(Clone)]
pub struct Fit {
    pub calling: Calling,
    pub moves: Vec<Option<Cell>>,
}

impl Fit {
    pub fn illegal(&self) -> usize {
        self.moves.iter().filter(|it| it.is_none()).count()
    }

    /// Illegal and poor moves. An illegal one counts twice, since a wrong reading gives many.
    pub fn misses(&self, probes: &[Probe]) -> usize {
        self.illegal() + self.misses_in(probes, |_| true)
    }

    pub fn misses_in(&self, probes: &[Probe], is_counted: impl Fn(Skill) -> bool) -> usize {
        let is_miss = |(probe, cell): &(&Probe, &Option<Cell>)| {
            is_counted(probe.skill) && !cell.is_some_and(|it| probe.good_moves.contains(&it))
        };
        probes.iter().zip(&self.moves).filter(is_miss).count()
    }
}

/// A bot with a bug is still to be found, and a wrong reading is legal about half of the time.
fn is_too_often(illegal: usize, asked: usize) -> bool {
    illegal > 1 + asked / 6
}

/// Returns the best reading. Gives up as soon as none can stay within `max_misses`, or once the
/// function is seen to play just as poorly as in one of the `known` ways.
pub async fn examine(
    host: &mut dyn Host,
    calling: &Calling,
    probes: &[Probe],
    max_misses: usize,
    known: &[Fit],
) -> Option<Fit> {
    let (mut outcomes, mut fits): (Vec<Outcome>, Vec<Fit>) = (Vec::new(), Vec::new());
    for (seed, probe) in probes.iter().enumerate() {
        let mut request = calling.request(&probe.position, 0, &Limits::default());
        request.trial = Some(Trial { seed, seconds: SECONDS_PER_CALL });
        let outcome = host.call(&calling.function, &request).await?;
        // A reading that fails twice at the start is out, so none need be looked for later.
        let found =
            if seed < 2 { readings(calling, &outcome, &probe.position) } else { Vec::new() };
        outcomes.push(outcome);
        for calling in found {
            if fits.iter().all(|fit| fit.calling != calling) {
                fits.push(Fit { calling, moves: Vec::new() });
            }
        }
        for fit in &mut fits {
            let new = outcomes.iter().zip(probes).skip(fit.moves.len());
            let moves: Vec<_> =
                new.map(|(it, probe)| legal_move(&fit.calling, it, &probe.position)).collect();
            fit.moves.extend(moves);
        }
        fits.retain(|fit| {
            !is_too_often(fit.illegal(), seed + 1) && fit.misses(probes) <= max_misses
        });
        let is_repeat = |fit: &Fit| {
            let is_same = |it: &Fit| {
                it.calling.function == calling.function && it.moves.starts_with(&fit.moves)
            };
            seed + 1 == ENOUGH_TO_COMPARE && fit.misses(probes) > 2 && known.iter().any(is_same)
        };
        if (fits.is_empty() && seed >= 1) || fits.iter().any(is_repeat) {
            return None;
        }
    }
    // A list of the free cells changes its length. It is no move, though its first item is legal.
    let lengths: Option<HashSet<usize>> =
        outcomes.iter().map(|it| it.returned.as_array().map(Vec::len)).collect();
    if probes.len() >= ENOUGH_TO_COMPARE && lengths.is_some_and(|it| it.len() > 1) {
        return None;
    }
    fits.into_iter().min_by_key(|fit| (fit.illegal(), fit.misses(probes)))
}

fn legal_move(calling: &Calling, outcome: &Outcome, position: &Position) -> Option<Cell> {
    readings::own_move(position, &calling.answer(outcome, position).ok()?)
}

/// The plain reading comes first, so that it is the one that is kept when several agree.
fn readings(calling: &Calling, outcome: &Outcome, position: &Position) -> Vec<Calling> {
    let Way::Described(description) = &calling.way else { return vec![calling.clone()] };
    let with = |reply: Option<Reply>, order: Coordinates| {
        let mut description = description.clone();
        description.in_place = reply.is_none();
        description.dialect.replies = reply.map_or(description.dialect.replies, |it| vec![it]);
        Calling { way: Way::Described(description), order, ..calling.clone() }
    };
    let text = as_list(&outcome.returned, position.cells().len()).to_string();
    let mut found = vec![with(None, calling.order), calling.clone()];
    let others = readings::of(&text, &description.dialect.symbols, position, false);
    found.extend(others.into_iter().map(|it| with(Some(it.reading.reply), it.reading.order)));
    found
}
