//! The forced first moves of each round.

use crate::error::{Error, Result};
use crate::game::{Cell, Dice, Position, Rules};
use crate::record::{Header, Openings};
use crate::spec::openings::{BookError, MAX_OPENINGS, Notation, Source, parse_file, parse_flag};
use crate::strategy::solver;
use crate::text_file;
use std::collections::HashSet;

/// Sets the dice for openings apart from those of the games, which are numbered from 1.
const STREAM: u64 = 0;
const TRIES: usize = 200;
/// How many cells may be looked at to learn whether random openings can be made at all.
const MAX_CELLS_TRIED: usize = 2_000_000;

/// Reads or generates what `--openings` asks for.
pub fn prepare(source: &Source, notation: Option<Notation>, rules: Rules) -> Result<Openings> {
    let none_left = |plies: usize| {
        Error::Usage(format!(
            "found no opening of {plies} plies that leaves a fair game on {rules}; ask for fewer"
        ))
    };
    match *source {
        Source::All(plies) | Source::Random(plies) if plies >= rules.size.cells() => {
            Err(none_left(plies))
        }
        Source::All(plies) => Some(all(rules, plies)?)
            .filter(|all| !all.is_empty())
            .map(Openings::List)
            .ok_or(none_left(plies)),
        Source::Random(plies) => {
            fallback(rules, plies).map(|_| Openings::Random(plies)).ok_or(none_left(plies))
        }
        Source::File(ref path) => {
            let text = text_file::read(path, "the opening file", 16)?;
            let book = parse_file(&text, notation, rules);
            book.map(Openings::List).map_err(|it| Error::Usage(format!("{} {it}", path.display())))
        }
    }
}

/// Reads the moves of `--opening`.
pub fn prepare_one(text: &str, notation: Option<Notation>, rules: Rules) -> Result<Openings> {
    parse_flag(text, notation, rules).map(Openings::List).map_err(|error| match error {
        BookError::Line { problem, .. } => Error::Usage(format!("--opening: {problem}")),
        BookError::Count => Error::bug(error),
    })
}

/// So that the first rounds of a run, however few, are a fair sample.
pub fn shuffle(openings: &mut [Vec<Cell>], seed: u64) {
    let mut dice = Dice::new(seed, &[STREAM]);
    for last in (1..openings.len()).rev() {
        openings.swap(last, dice.below(last + 1));
    }
}

/// The position that the games of a round start from.
pub fn of_round(header: &Header, round: u64) -> Result<Position> {
    let rules = header.rules;
    let position = match &header.openings {
        None => Some(Position::new(rules)),
        Some(Openings::List(list)) => {
            Position::from_moves(rules, &list[round as usize % list.len()]).ok()
        }
        Some(Openings::Random(plies)) => {
            random(rules, *plies, Dice::new(header.seed, &[STREAM, round]), TRIES)
                .or_else(|| fallback(rules, *plies))
        }
    };
    position.ok_or_else(|| Error::Run(format!("round {} has no opening", round + 1)))
}

/// One way to each unfinished position after `plies` moves that has the empty board's value.
fn all(rules: Rules, plies: usize) -> Result<Vec<Vec<Cell>>> {
    let mut level = vec![Vec::new()];
    for _ in 0..plies {
        let (mut next, mut seen) = (Vec::new(), HashSet::new());
        for position in level.iter().flat_map(|moves| Position::from_moves(rules, moves)) {
            position.for_each_next(|after| {
                if after.outcome().is_none() && seen.insert(after.key()) {
                    next.push(after.moves().to_vec());
                }
            });
            if next.len() > MAX_OPENINGS {
                return Err(Error::Usage(format!(
                    "all:{plies} is more than 100,000 openings on {rules}; use random:{plies}"
                )));
            }
        }
        level = next;
    }
    let value = solver::value(&Position::new(rules));
    level.retain(|moves| {
        Position::from_moves(rules, moves).is_ok_and(|end| solver::value(&end) == value)
    });
    Ok(level)
}

fn random(rules: Rules, plies: usize, mut dice: Dice, tries: usize) -> Option<Position> {
    let mut attempt = || {
        let mut position = Position::new(rules);
        for _ in 0..plies {
            position.play(quiet_move(&position, &mut dice)?).ok()?;
        }
        position.outcome().is_none().then_some(position)
    };
    (0..tries).find_map(|_| attempt())
}

/// A sound move that makes no row. Only the moves that are drawn are checked, which is the slow part.
fn quiet_move(position: &Position, dice: &mut Dice) -> Option<Cell> {
    let mut choices = solver::sound_moves(position);
    loop {
        let cell = dice.pick(&choices)?;
        if !position.makes_row(cell, position.turn()) {
            return Some(cell);
        }
        choices.retain(|&other| other != cell);
    }
}

/// For a round whose own dice find no opening. That it exists is checked before play.
fn fallback(rules: Rules, plies: usize) -> Option<Position> {
    let tries = MAX_CELLS_TRIED / (plies * rules.size.cells()).max(1);
    random(rules, plies, Dice::new(0, &[]), tries.clamp(1, TRIES))
}
