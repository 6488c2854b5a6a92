//! What a run comes to, in one line. The terminal and every page show this and work out nothing
//! for themselves, so they cannot disagree with each other or with the exit code.

use super::document::{Document, Tone};
use crate::record::RunKind;
use crate::score::summary::{Halt, RankedBy, Standing, Summary, Verdict};
use crate::text::count;

#[derive(Debug, Clone)]
pub struct Headline {
    /// Of the bots it holds only their names, since the live page is public.
    pub text: String,
    pub tone: Tone,
}

impl Headline {
    pub fn of(summary: &Summary) -> Headline {
        Headline::with_names(summary, &str::to_owned)
    }

    /// `name` gives what a bot is called.
    pub fn with_names(summary: &Summary, name: &dyn Fn(&str) -> String) -> Headline {
        let (tone, text) = halt(summary, name)
            .or_else(|| verdict(summary, name))
            .or_else(|| no_result(summary))
            .unwrap_or_else(|| (Tone::Good, result(summary, name)));
        Headline { text, tone }
    }

    pub fn document(&self) -> Document {
        let mut document = Document::default();
        document.toned(self.tone, format!("{}.", self.text));
        document
    }
}

fn halt(summary: &Summary, name: &dyn Fn(&str) -> String) -> Option<(Tone, String)> {
    let played = count(summary.games, "game");
    let text = match (summary.halt?, summary.unplayed.first()) {
        (Halt::Interrupted, _) => format!("Interrupted after {played}"),
        (Halt::Error, None) => format!("Stopped by an error after {played}"),
        (Halt::Error, Some(first)) => {
            format!(
                "No result: {} of {} could not be played",
                count(first.count, "game"),
                name(&first.bot)
            )
        }
    };
    Some((Tone::Warning, text))
}

/// Of the gates and the sequential test, if the run has any.
fn verdict(summary: &Summary, name: &dyn Fn(&str) -> String) -> Option<(Tone, String)> {
    let verdict = summary.verdict();
    let test = summary.comparison.as_ref().and_then(|it| it.sprt.as_ref());
    let test = test.filter(|it| it.verdict == verdict);
    let gate = summary.gates.iter().find(|it| it.verdict == verdict);
    let (subject, check) = match (test, gate) {
        (Some(test), _) => (name(&test.settings.subject), "the test".into()),
        (None, Some(gate)) if verdict == Verdict::Passed && summary.gates.len() > 1 => {
            (name(&gate.subject), "every gate".into())
        }
        (None, Some(gate)) => (name(&gate.subject), format!("--{}", gate.gate)),
        (None, None) => return None,
    };
    let part = summary.shard.filter(|shard| shard.count > 1);
    if let (Verdict::Passed, Some(shard)) = (verdict, part) {
        let text = format!("{subject} passes {check} in shard {shard}, only a part of the run");
        return Some((Tone::Plain, text));
    }
    Some(match verdict {
        Verdict::Passed => (Tone::Good, format!("{subject} passes {check}")),
        Verdict::Failed => (Tone::Bad, format!("{subject} fails {check}")),
        Verdict::Undecided | Verdict::NoEvidence => {
            (Tone::Warning, format!("Undecided whether {subject} passes {check}"))
        }
    })
}

/// Why the top of the table is no winner.
fn no_result(summary: &Summary) -> Option<(Tone, String)> {
    let reason = match summary.shard {
        Some(shard) if shard.count > 1 => {
            return Some((Tone::Plain, format!("Shard {shard} is only a part of the run")));
        }
        _ if summary.is_unfinished => "the run is unfinished",
        _ if summary.games == 0 => "no game was played",
        _ if summary.conflicts.is_some() => "the records disagree",
        _ if summary.standings.iter().all(|bot| bot.never_moved) => "no bot made a legal move",
        _ => return None,
    };
    Some((Tone::Warning, format!("No winner: {reason}")))
}

fn result(summary: &Summary, name: &dyn Fn(&str) -> String) -> String {
    let standings = &summary.standings[..];
    let place = |place: usize| name(&standings[place].name);
    if let Some(winner) = summary.knockout.as_ref().and_then(|it| it.winner.as_ref()) {
        return format!("{} wins the knockout", name(winner));
    }
    let is_level = |first: &Standing, second: &Standing| match summary.ranked_by {
        RankedBy::Share => first.share == second.share,
        _ => first.points == second.points,
    };
    match (standings, standings.iter().filter(|bot| bot.rank == 1).count()) {
        ([first, second], _) if summary.kind == RunKind::Match => {
            let score = format!("{}–{}", first.points, second.points);
            if is_level(first, second) {
                format!("A tie, {score}")
            } else {
                format!("{} wins {score}", place(0))
            }
        }
        ([first, second, ..], 1) if is_level(first, second) => {
            format!("{} wins on a tie-break", place(0))
        }
        (_, 1) => format!("{} wins", place(0)),
        (_, 2) => format!("{} and {} share first place", place(0), place(1)),
        (_, level) => format!("{level} bots share first place"),
    }
}
