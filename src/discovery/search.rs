//! Tries candidates until one gets moves, then finds who the bot thinks it is and the keys that matter.
//!
//! Requests are few, so a candidate carries every key that the bot might want, and one reply tries
//! them all. Only a candidate that works is pared down to the keys that it needs.

use super::asker::Asker;
use super::candidate::Candidate;
use super::exam::{Choice, Sitting};
use super::hints::Hints;
use super::paring::Paring;
use super::probes::Probes;
use super::request::Carrier;
use super::trial::Trial;
use super::{Channel, Finding, Format};
use super::{guesses, marks};
use crate::game::Rules;
use crate::protocol::dialect::{Dialect, Preset, Symbols};

/// No further candidate is begun with fewer requests left than it takes to confirm one.
const REQUESTS_TO_CONFIRM: usize = 65;

/// `openapi` is the server's description of itself, if it has one, and `path` the bot's.
pub async fn over_http(
    channel: &mut dyn Channel,
    rules: Rules,
    openapi: &str,
    path: &str,
) -> Finding {
    let Some(probes) = Probes::new(rules) else { return too_small(rules) };
    let mut asker = Asker::new(channel, &probes, false);
    let mut hints = Hints::new(rules);
    let mut as_board = Trial::new(Preset::Board.dialect(), String::new(), false, false);
    let Some(heard) = asker.ask(&as_board.dialect, &probes.quiet[0]).await else {
        return asker.give_up();
    };
    if as_board.dialect.replies[0]
        .read(&heard.text, &as_board.dialect.symbols, Default::default(), &probes.quiet[0])
        .is_ok()
        && as_board.hear(&probes.quiet[0], &heard)
    {
        return Finding::SpeaksBoard;
    }
    hints.learn(None, &heard);
    hints.read_openapi(openapi, path);

    let mut tried: Vec<Candidate> = Vec::new();
    let mut candidates = guesses::over_http(&hints).into_iter();
    while asker.requests_left >= REQUESTS_TO_CONFIRM
        && let Some(candidate) = candidates.find(|candidate| !tried.contains(candidate))
    {
        if let Some(finding) = examine(&mut asker, &candidate).await {
            return finding;
        }
        let before = hints.clone();
        hints.learn(Some(&candidate.sent()), &asker.heard);
        if hints != before {
            candidates = guesses::over_http(&hints).into_iter();
        }
        tried.push(candidate);
    }
    asker.give_up()
}

pub async fn on_a_stream(channel: &mut dyn Channel, rules: Rules) -> Finding {
    among(guesses::on_a_stream(), channel, rules, true).await
}

/// For a request whose form is known, but not which of `spellings` it has, nor its reply.
pub async fn from_example(
    channel: &mut dyn Channel,
    rules: Rules,
    dialect: &Dialect,
    spellings: &[Symbols],
    tells_side: bool,
) -> Finding {
    let candidate = |symbols: &Symbols| Candidate {
        example: Some((dialect.clone().into(), tells_side)),
        ..Candidate::new(Carrier::Bare, symbols.clone())
    };
    among(spellings.iter().map(candidate).collect(), channel, rules, false).await
}

async fn among(
    all: Vec<Candidate>,
    channel: &mut dyn Channel,
    rules: Rules,
    is_in_lines: bool,
) -> Finding {
    let Some(probes) = Probes::new(rules) else { return too_small(rules) };
    let mut asker = Asker::new(channel, &probes, is_in_lines);
    for candidate in all {
        if let Some(finding) = examine(&mut asker, &candidate).await {
            return finding;
        }
    }
    asker.give_up()
}

fn too_small(rules: Rules) -> Finding {
    Finding::Nothing(format!("{rules} has too few positions to tell one format from another"))
}

async fn examine(asker: &mut Asker<'_>, candidate: &Candidate) -> Option<Finding> {
    moves_as_o(asker, candidate).await.then_some(())?;
    let mut candidate = candidate.clone();
    let twin = candidate.with_marks(candidate.symbols.marks.each_ref().map(marks::twin));
    let answers_as_twin = marks::is_shown(&twin.symbols.marks[1], &asker.heard.text);
    if answers_as_twin && twin != candidate && moves_as_o(asker, &twin).await {
        candidate = twin;
    }
    let others = candidate.respellings(&asker.heard.text);
    Some(match asker.choose(&candidate, &others).await? {
        Choice::One(sitting) => match settle(asker, *sitting).await? {
            (format, None) => Finding::Found(format.into()),
            (format, Some(other)) => Finding::Two([format, other].into()),
        },
        Choice::Two(both) => {
            let [first, second] = *both;
            let first = settle(asker, first).await?.0;
            match settle(asker, second).await {
                Some((second, _)) => Finding::Two([first, second].into()),
                None if asker.requests_left > 0 => Finding::Found(first.into()),
                None => return None,
            }
        }
    })
}

/// A bot that knows one mark mostly knows O.
async fn moves_as_o(asker: &mut Asker<'_>, candidate: &Candidate) -> bool {
    let mut trial = asker.trial(candidate, false);
    asker.passes(&mut trial, asker.probes.quiet.iter().step_by(2).take(3)).await
}

/// Its format, and another if its replies can be read as other moves too.
async fn settle(asker: &mut Asker<'_>, sitting: Sitting) -> Option<(Format, Option<Format>)> {
    let (mut trial, probes) = (sitting.trial, asker.probes);
    asker.passes(&mut trial, &probes.quiet[1..]).await.then_some(())?;
    for position in &probes.endings {
        // Some servers announce the result and name no last move. That is a fault to report
        // in the game where it happens, and no sign of another format.
        if !asker.passes(&mut trial, [position]).await
            && (asker.is_in_lines || asker.requests_left == 0)
        {
            return None;
        }
    }
    let (whole, other) = trial.formats()?;
    let format = Paring { asker, whole: &whole }.pare(sitting.candidate, &trial.moves()[1..]).await;
    let other = other.map(|other| Format {
        dialect: Dialect { replies: other.dialect.replies, ..format.dialect.clone() },
        ..other
    });
    Some((format, other))
}
