//! Limits that one bot must keep for a run to pass.

use super::summary::{GateVerdict, Verdict};
use crate::record::GameRecord;
pub use crate::record::Gates;
use crate::text::{count, duration};
use std::time::Duration;

/// How often something went wrong, and a game that shows it.
#[derive(Debug, Clone, Default)]
pub struct Occurrences {
    pub count: u64,
    pub example: Option<GameRecord>,
}

/// What the gates are judged on, whether it comes from played games or from an audit.
#[derive(Debug, Clone, Default)]
pub struct Measurements {
    /// Without evidence a gate can fail, but never pass.
    pub has_evidence: bool,
    /// Games that are no evidence, because the opponent forfeited them.
    pub uncounted_games: u64,
    /// Games that count as forfeited only because a bad move was asked for again.
    pub retried_games: u64,
    /// Forfeits included.
    pub losses: Occurrences,
    pub forfeits: Occurrences,
    /// Forfeits included, or a bot that never moves would never blunder.
    pub blunders: Occurrences,
    pub timeouts: Occurrences,
    pub share: Option<f64>,
    pub slowest_move: Option<Duration>,
    pub slowest_game: Option<GameRecord>,
}

/// One gate's figure, before it is known whether there was evidence.
struct Reading {
    gate: &'static str,
    limit: f64,
    measured: Option<f64>,
    is_broken: bool,
    /// Completes a sentence that starts with the subject's name.
    message: String,
    example: Option<GameRecord>,
}

impl Gates {
    pub fn judge(&self, subject: &str, measurements: &Measurements) -> Vec<GateVerdict> {
        let verdict = |reading: Reading| {
            let Reading { gate, limit, measured, is_broken, message, example } = reading;
            let (verdict, measured, message) = if is_broken {
                let caveat = match measurements.retried_games {
                    0 => String::new(),
                    games => format!(
                        ", counting as forfeited {} with a bad move that was retried",
                        count(games, "game")
                    ),
                };
                (Verdict::Failed, measured, message + &caveat)
            } else if measurements.has_evidence && measured.is_some() {
                let caveat = match measurements.uncounted_games {
                    0 => String::new(),
                    games => format!(
                        ", leaving out {} that its opponent forfeited",
                        count(games, "game")
                    ),
                };
                (Verdict::Passed, measured, message + &caveat)
            } else {
                let message = "has no game to be judged on, since a game that its opponent forfeits is not counted";
                (Verdict::NoEvidence, None, message.into())
            };
            GateVerdict {
                gate,
                subject: subject.into(),
                limit,
                measured,
                verdict,
                message: format!("{subject} {message}."),
                example: if is_broken { example } else { None },
            }
        };
        self.readings(measurements).map(verdict).collect()
    }

    fn readings(&self, measurements: &Measurements) -> impl Iterator<Item = Reading> {
        let Measurements { losses, forfeits, blunders, .. } = measurements;
        let with_forfeits = |text: String| match forfeits.count {
            0 => text,
            _ => format!("{text} (forfeits included)"),
        };
        let lost = with_forfeits(format!("lost {}", count(losses.count, "game")));
        let forfeited = format!("forfeited {}", count(forfeits.count, "game"));
        let blundered = with_forfeits(format!("made {}", count(blunders.count, "blunder")));
        [
            self.max_losses.map(|limit| at_most("max-losses", limit, losses, &lost)),
            self.max_forfeits.map(|limit| at_most("max-forfeits", limit, forfeits, &forfeited)),
            self.max_blunders.map(|limit| at_most("max-blunders", limit, blunders, &blundered)),
            self.min_score.map(|limit| min_score(limit, measurements)),
            self.max_move_time_us
                .map(|limit| max_move_time(Duration::from_micros(limit), measurements)),
        ]
        .into_iter()
        .flatten()
    }
}

fn at_most(gate: &'static str, limit: u64, occurrences: &Occurrences, deed: &str) -> Reading {
    let message = match occurrences.count.saturating_sub(limit) {
        0 => format!("{deed}, within the limit of {limit}"),
        excess => format!("{deed}, {excess} over the limit of {limit}"),
    };
    Reading {
        gate,
        limit: limit as f64,
        measured: Some(occurrences.count as f64),
        is_broken: occurrences.count > limit,
        message,
        example: occurrences.example.clone(),
    }
}

fn min_score(limit: f64, measurements: &Measurements) -> Reading {
    /// Forgives the rounding in a limit such as `57%`, and nothing that games could show.
    const ROUNDING: f64 = 1e-12;
    let share = measurements.share.unwrap_or(limit);
    let is_broken = share < limit - ROUNDING;
    let margin =
        if is_broken { format!("{} short of", percent(limit - share)) } else { "meeting".into() };
    Reading {
        gate: "min-score",
        limit,
        measured: measurements.share,
        is_broken,
        message: format!("scored {}, {margin} the {} required", percent(share), percent(limit)),
        example: measurements.losses.example.clone(),
    }
}

/// To a tenth of a percent, or finer where that would show nothing.
fn percent(share: f64) -> String {
    let decimals = if share < 0.001 { 6 } else { 1 };
    let digits = format!("{:.decimals$}", share * 100.0);
    format!("{}%", digits.trim_end_matches('0').trim_end_matches('.'))
}

fn max_move_time(limit: Duration, measurements: &Measurements) -> Reading {
    let millis = |time: Duration| time.as_micros() as f64 / 1e3;
    let (slowest, slowest_game) = (measurements.slowest_move, measurements.slowest_game.clone());
    let (time, allowed) = (slowest.unwrap_or_default(), duration(limit));
    let took = format!("took {} over its slowest move", duration(time));
    // Nobody knows how long a move that never came would have taken.
    let (is_broken, message, example) = if measurements.timeouts.count > 0 {
        let games = count(measurements.timeouts.count, "game");
        let message = format!("ran out of time in {games}, so it missed the limit of {allowed}");
        (true, message, measurements.timeouts.example.clone())
    } else if time > limit {
        let excess = duration(time - limit);
        (true, format!("{took}, {excess} over the limit of {allowed}"), slowest_game)
    } else {
        (false, format!("{took}, within the limit of {allowed}"), None)
    };
    let (limit, measured) = (millis(limit), slowest.map(millis));
    Reading { gate: "max-move-time", limit, measured, is_broken, message, example }
}

impl GateVerdict {
    /// A gate can fail on any games, but passes only on all of them. `doubt` says what is wrong.
    pub fn withhold_pass(&mut self, doubt: &str) {
        if self.verdict == Verdict::Passed {
            self.verdict = Verdict::Undecided;
            self.message = format!("{} That is no pass, because {doubt}.", self.message);
        }
    }
}

impl Verdict {
    /// The one that decides the exit code. With nothing to judge, a run has passed.
    pub fn worst(verdicts: impl IntoIterator<Item = Verdict>) -> Verdict {
        let gravity = |verdict: &Verdict| match verdict {
            Verdict::Passed => 0,
            Verdict::Undecided => 1,
            Verdict::NoEvidence => 2,
            Verdict::Failed => 3,
        };
        verdicts.into_iter().max_by_key(gravity).unwrap_or(Verdict::Passed)
    }
}
