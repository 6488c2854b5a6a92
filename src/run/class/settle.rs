//! Settles which file of a submission is the bot and how to talk to it, by trying the ways in turn.

use crate::arbiter::{Heard, Player, with_turn_of};
use crate::bot;
use crate::class::{Class, Student};
use crate::discovery::Finding;
use crate::error::{Error, Result};
use crate::game::{Mark, Rules};
use crate::protocol::{Failure, board};
use crate::run::{Conditions, Lineup, check};
use crate::spec::{BotSpec, Handed, Roster};
use std::time::Duration;

/// For a program's first answer in the documented format. It costs a slow one only a longer search.
const FIRST_ANSWER: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Candidate {
    pub spec: BotSpec,
    /// The roster says how to run it, so nothing else is tried.
    pub is_told: bool,
}

/// Likeliest first. Empty if nothing in the submission can be run.
pub fn candidates(class: &Class, student: &Student, roster: &Roster) -> Result<Vec<Candidate>> {
    let mut candidates = Vec::new();
    for way in student.ways.iter().flatten() {
        let handed = Handed {
            name: &student.name,
            folder: &student.folder,
            file: &way.file,
            address: way.address.as_deref(),
            build: way.build.as_deref(),
            surroundings: &class.surroundings,
        };
        let Some((spec, is_told)) = roster.student(&handed).map_err(Error::usage)? else {
            continue;
        };
        candidates.push(Candidate { spec, is_told });
    }
    Ok(candidates)
}

enum Tried {
    Works,
    /// It does not build, load or run, which grading it will show.
    Broken,
    NotUnderstood,
}

/// The first candidate that works, or else the likeliest if that is plainly broken or a function:
/// an exam tells what is wrong with those. `None` for a program whose format was not found.
pub async fn settle(
    candidates: &[Candidate],
    conditions: &Conditions,
    rules: Rules,
) -> Result<Option<BotSpec>> {
    let Some(first) = candidates.first() else { return Ok(None) };
    if first.is_told || (candidates.len() == 1 && first.spec.is_function()) {
        return Ok(Some(first.spec.clone()));
    }
    for (index, candidate) in candidates.iter().enumerate() {
        let mut spec = candidate.spec.clone();
        // What is learnt about a wrong candidate must not be held against the student.
        let mut conditions = conditions.clone();
        conditions.options.discovery = Default::default();
        let lineup = Lineup::new(vec![spec.clone()], &conditions)?;
        if lineup.check_rules(rules).is_err() {
            continue;
        }
        // Grading it will name the compiler or interpreter that this machine lacks.
        if let Err(Failure::Unplayed(_)) =
            bot::build(&lineup.specs[0], &lineup.conditions.options).await
        {
            return Ok(Some(spec));
        }
        let tried = attempt(&lineup, &mut spec, rules).await;
        lineup.stop().await;
        match tried {
            Ok(Tried::Works) => return Ok(Some(spec)),
            Ok(Tried::Broken) if !spec.is_function() || (index == 0 && !may_run(candidates)) => {
                return Ok(Some(if first.spec.is_function() { first.spec.clone() } else { spec }));
            }
            Ok(_) | Err(Error::Unplayed { .. }) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(first.spec.is_function().then(|| first.spec.clone()))
}

/// Whether the likeliest file can also be run as a program, which may work where loading it fails.
fn may_run(candidates: &[Candidate]) -> bool {
    let file = |it: &Candidate| it.spec.submission().map(|it| it.matched.clone());
    candidates[0].spec.is_function()
        && candidates.get(1).is_some_and(|it| file(it) == file(&candidates[0]))
}

/// Gives `spec` the line format that is found, if it needs one.
async fn attempt(lineup: &Lineup, spec: &mut BotSpec, rules: Rules) -> Result<Tried> {
    let has_started = lineup.start(0, rules).await?.is_none();
    if lineup.has_unknown_format(&spec.name) {
        return Ok(Tried::NotUnderstood);
    }
    let player = &*lineup.players[0];
    let is_on_lines = spec.address.protocol() == Some(&board::PROTOCOL);
    if !has_started {
        let is_broken = spec.is_function() || player.failed_build().is_some();
        return Ok(if is_broken { Tried::Broken } else { Tried::NotUnderstood });
    }
    // A function and a console game have shown by their start that they can be played.
    if !is_on_lines {
        return Ok(Tried::Works);
    }
    if gives_moves(player, rules).await? {
        return Ok(Tried::Works);
    }
    if spec.line_format.is_some() {
        return Ok(Tried::NotUnderstood);
    }
    let _awake = player.wake();
    if let Some(Finding::Found(format)) =
        check::find_format(&lineup.specs[0], rules, player.unscored_limit()).await
    {
        (spec.line_format, spec.coordinates) = (Some(format.dialect), format.coordinates);
        return Ok(Tried::Works);
    }
    Ok(if super::grading::dies_of_a_signal(player, rules).await {
        Tried::Broken
    } else {
        Tried::NotUnderstood
    })
}

/// Whether it makes a legal move as either side.
async fn gives_moves(player: &Player, rules: Rules) -> Result<bool> {
    let start = super::grading::crowded(rules);
    for position in Mark::BOTH.into_iter().filter_map(|seat| with_turn_of(seat, &start)) {
        let heard = player.ask_unscored(&position, FIRST_ANSWER).await;
        if heard.map_err(|failure| failure.into_error(&player.name))? == Heard::Move {
            return Ok(true);
        }
    }
    Ok(false)
}
