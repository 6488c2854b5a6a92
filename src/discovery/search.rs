//! Tries candidates until one gets moves, then finds the keys that matter and who the bot thinks it is.
//!
//! Requests are few, so a candidate carries every key that the bot might want, and one reply tries
//! them all. Only a candidate that works is pared down to the keys that it needs.

use super::candidate::{self, Candidate};
use super::hints::Hints;
use super::probes::Probes;
use super::request::{Carrier, Key};
use super::trial::Trial;
use super::{Channel, Finding, Format, Heard, MAX_REQUESTS};
use crate::game::{Position, Rules};
use crate::protocol::dialect::{Dialect, Preset};
use crate::text::{count, quoted};
use std::iter::once;

/// No further candidate is begun with fewer requests left than it takes to confirm one.
const REQUESTS_TO_CONFIRM: usize = 65;

/// How many more wins than the plainest identity another must take, to be believed instead.
const CLEAR_LEAD: usize = 3;

/// How many wins a bot must still take without some keys, for those to be left out.
const WINS_TO_DROP_KEYS: usize = 4;

/// `openapi` is the server's description of itself, if it has one, and `path` the bot's.
pub async fn over_http(
    channel: &mut dyn Channel,
    rules: Rules,
    openapi: &str,
    path: &str,
) -> Finding {
    let Some(probes) = Probes::new(rules) else { return too_small(rules) };
    let mut search = Search::new(channel, &probes, false);
    let mut hints = Hints::new(rules);
    let mut as_board = Trial::new(Preset::Board.dialect(), false, false);
    let Some(heard) = search.ask(&as_board.dialect, &probes.quiet[0]).await else {
        return search.give_up();
    };
    if as_board.dialect.replies[0]
        .read(&heard.text, &as_board.dialect.symbols, Default::default(), &probes.quiet[0])
        .is_ok()
        && as_board.hear(&probes.quiet[0], &heard)
    {
        return Finding::SpeaksBoard;
    }
    hints.learn(("GET", Carrier::Query), &[], &heard);
    hints.read_openapi(openapi, path);

    let mut tried: Vec<Candidate> = Vec::new();
    let mut candidates = candidate::over_http(&hints).into_iter();
    while search.requests_left >= REQUESTS_TO_CONFIRM
        && let Some(candidate) = candidates.find(|candidate| !tried.contains(candidate))
    {
        if let Some(format) = search.examine(&candidate).await {
            return Finding::Found(format.into());
        }
        let before = hints.clone();
        hints.learn((candidate.method, candidate.carrier), &candidate.keys, &search.first_heard);
        if hints != before {
            candidates = candidate::over_http(&hints).into_iter();
        }
        tried.push(candidate);
    }
    search.give_up()
}

pub async fn on_a_stream(channel: &mut dyn Channel, rules: Rules) -> Finding {
    let Some(probes) = Probes::new(rules) else { return too_small(rules) };
    let mut search = Search::new(channel, &probes, true);
    for candidate in candidate::on_a_stream() {
        if let Some(format) = search.examine(&candidate).await {
            return Finding::Found(format.into());
        }
    }
    search.give_up()
}

fn too_small(rules: Rules) -> Finding {
    Finding::Nothing(format!("{rules} has too few positions to tell one format from another"))
}

struct Search<'a> {
    channel: &'a mut dyn Channel,
    probes: &'a Probes,
    is_in_lines: bool,
    requests_left: usize,
    /// The response to the first request of the latest candidate.
    first_heard: Heard,
    /// The most legal moves in a row and the best status so far, with the request and the reply.
    closest: Option<((usize, u8), Dialect, Heard)>,
}

/// What a candidate must still do without some of its keys.
#[derive(Clone, Copy)]
enum Standard {
    MovesOnce,
    MovesAsO,
    MovesInBothSeats,
    TakesWins,
    Blocks,
    WinsAndBlocks,
}

impl<'a> Search<'a> {
    fn new(channel: &'a mut dyn Channel, probes: &'a Probes, is_in_lines: bool) -> Search<'a> {
        let (first_heard, closest) = Default::default();
        Search { channel, probes, is_in_lines, requests_left: MAX_REQUESTS, first_heard, closest }
    }

    async fn examine(&mut self, candidate: &Candidate) -> Option<Format> {
        let mut trial = self.trial(candidate, Standard::MovesAsO);
        let first = &self.probes.quiet[0];
        self.first_heard = self.ask(&trial.dialect, first).await?;
        let heard = self.first_heard.clone();
        if !self.hear(&mut trial, first, &heard)
            || !self.passes(&mut trial, self.as_o().skip(1)).await
        {
            return None;
        }
        let (board_keys, other_keys) = candidate.board_and_other_keys();
        let candidate = self.drop_keys(candidate.clone(), board_keys, Standard::MovesAsO).await;

        let mut identities = Vec::new();
        let keyless = candidate.without(&other_keys);
        if !other_keys.is_empty() && self.meets(&keyless, Standard::MovesAsO).await {
            identities = keyless.identities();
        }
        identities.extend(candidate.identities());
        let (mut candidate, mut takes_wins) = self.best_identity(identities.clone()).await?;
        let mut blocks = takes_wins && self.meets(&candidate, Standard::Blocks).await;
        if !blocks && let Some(better) = self.better_identity(identities, takes_wins).await {
            blocks = self.meets(&better, Standard::Blocks).await;
            (candidate, takes_wins) = (better, true);
        }
        let other_keys = candidate.board_and_other_keys().1;
        // A bot that is not told its opponent's mark may still take wins, but no longer block.
        let standard = if !takes_wins {
            Standard::MovesInBothSeats
        } else if blocks {
            Standard::WinsAndBlocks
        } else {
            Standard::TakesWins
        };
        let candidate = self.drop_keys(candidate, other_keys, standard).await;

        let Probes { quiet, contests, endings, .. } = self.probes;
        let mut trial = self.trial(&candidate, standard);
        if !self.passes(&mut trial, quiet.iter()).await {
            return None;
        }
        for position in endings {
            let heard = self.ask(&trial.dialect, position).await?;
            // Some servers announce the result and name no last move. That is a fault to report
            // in the game where it happens, and no sign of another format.
            if !self.hear(&mut trial, position, &heard) && self.is_in_lines {
                return None;
            }
        }
        if self.passes(&mut trial, contests.iter()).await { trial.format() } else { None }
    }

    /// A bot that names a cell is legal whoever it thinks it is, and would then play for its
    /// opponent. Only its taking wins tells. Also returns whether it took them all.
    async fn best_identity(&mut self, identities: Vec<Candidate>) -> Option<(Candidate, bool)> {
        let Probes { quiet, contests, .. } = self.probes;
        let mut best: Option<(Candidate, usize)> = None;
        for identity in identities {
            let mut trial = self.trial(&identity, Standard::TakesWins);
            if !self.passes(&mut trial, quiet[..1].iter().chain(contests)).await {
                continue;
            }
            if trial.wins_taken == contests.len() {
                return Some((identity, true));
            }
            let lead = if identity.is_untold_second_number() { 0 } else { CLEAR_LEAD };
            if best.as_ref().is_none_or(|(_, wins)| trial.wins_taken >= wins + lead) {
                best = Some((identity, trial.wins_taken));
            }
            if self.requests_left < REQUESTS_TO_CONFIRM {
                break;
            }
        }
        best.map(|(identity, _)| (identity, false))
    }

    /// A bot that ignores unknown marks, or a missing key, moves legally but half blind. Another
    /// identity or spelling is believed if the bot then takes every win, and blocks as well if it
    /// took the wins before.
    async fn better_identity(
        &mut self,
        identities: Vec<Candidate>,
        took_wins: bool,
    ) -> Option<Candidate> {
        let standard = if took_wins { Standard::WinsAndBlocks } else { Standard::TakesWins };
        let mut others: Vec<Candidate> = identities.iter().map(Candidate::respelled).collect();
        others.retain(|other| !identities.contains(other));
        if took_wins {
            others.splice(0..0, identities);
        }
        for other in others {
            if self.requests_left < REQUESTS_TO_CONFIRM {
                break;
            }
            if self.meets(&other, standard).await
                && let Some((other, true)) = self.best_identity(vec![other]).await
            {
                return Some(other);
            }
        }
        None
    }

    /// Takes out whichever of `keys` it can do without. Most bots refuse a request that lacks a
    /// key, so one question a step is tried first, which a slow bot has the time for.
    async fn drop_keys(
        &mut self,
        candidate: Candidate,
        keys: Vec<Key>,
        standard: Standard,
    ) -> Candidate {
        let fewest = self.drop_groups(candidate.clone(), keys.clone(), Standard::MovesOnce).await;
        if fewest == candidate || self.meets(&fewest, standard).await {
            return fewest;
        }
        self.drop_groups(candidate, keys, standard).await
    }

    /// Splits each group of keys that it cannot do without.
    async fn drop_groups(
        &mut self,
        mut candidate: Candidate,
        keys: Vec<Key>,
        standard: Standard,
    ) -> Candidate {
        let mut groups = vec![keys];
        while let Some(mut group) = groups.pop()
            && !group.is_empty()
            && self.requests_left > REQUESTS_TO_CONFIRM / 2
        {
            let fewer = candidate.without(&group);
            let has_board = !fewer.board_and_other_keys().0.is_empty();
            if has_board && self.meets(&fewer, standard).await {
                candidate = fewer;
            } else if group.len() > 1 {
                let less_likely = group.split_off(group.len().div_ceil(3));
                groups.extend([group, less_likely]);
            }
        }
        candidate
    }

    async fn meets(&mut self, candidate: &Candidate, standard: Standard) -> bool {
        let (mut trial, Probes { quiet, .. }) = (self.trial(candidate, standard), self.probes);
        match standard {
            Standard::MovesOnce => self.passes(&mut trial, quiet.iter().take(1)).await,
            Standard::MovesAsO => self.passes(&mut trial, self.as_o()).await,
            Standard::MovesInBothSeats => self.passes(&mut trial, quiet.iter().take(4)).await,
            Standard::TakesWins => {
                self.passes(&mut trial, quiet.iter().take(1)).await && self.wins(&mut trial).await
            }
            Standard::Blocks => self.blocks(&mut trial).await,
            Standard::WinsAndBlocks => self.blocks(&mut trial).await && self.wins(&mut trial).await,
        }
    }

    async fn wins(&mut self, trial: &mut Trial) -> bool {
        for (index, position) in self.probes.contests.iter().take(WINS_TO_DROP_KEYS).enumerate() {
            if !self.passes(trial, once(position)).await || trial.wins_taken == index {
                return false;
            }
        }
        true
    }

    async fn blocks(&mut self, trial: &mut Trial) -> bool {
        for (index, position) in self.probes.blocks.iter().enumerate() {
            if !self.passes(trial, once(position)).await || trial.blocks_made == index {
                return false;
            }
        }
        !self.probes.blocks.is_empty()
    }

    fn as_o(&self) -> impl Iterator<Item = &'a Position> + use<'a> {
        self.probes.quiet.iter().step_by(2).take(3)
    }

    fn trial(&self, candidate: &Candidate, standard: Standard) -> Trial {
        let checks_mark = !matches!(standard, Standard::MovesOnce | Standard::MovesAsO);
        Trial::new(candidate.dialect(), checks_mark, self.is_in_lines)
    }

    async fn passes(
        &mut self,
        trial: &mut Trial,
        positions: impl Iterator<Item = &'a Position>,
    ) -> bool {
        for position in positions {
            let Some(heard) = self.ask(&trial.dialect, position).await else { return false };
            if !self.hear(trial, position, &heard) {
                return false;
            }
        }
        true
    }

    fn hear(&mut self, trial: &mut Trial, position: &Position, heard: &Heard) -> bool {
        let is_legal = trial.hear(position, heard);
        let status_rank = match heard.status {
            200..300 => 3,
            0 | 404 | 405 | 415 | 501 => 0,
            400..=499 => 2,
            _ => 1,
        };
        let rank = (trial.replies(), status_rank);
        if !is_legal && self.closest.as_ref().is_none_or(|(best, ..)| rank > *best) {
            self.closest = Some((rank, trial.dialect.clone(), heard.clone()));
        }
        is_legal
    }

    async fn ask(&mut self, dialect: &Dialect, position: &Position) -> Option<Heard> {
        self.requests_left = self.requests_left.checked_sub(1)?;
        let heard = self.channel.ask(dialect, position).await;
        if heard.is_none() {
            self.requests_left = 0;
        }
        heard
    }

    fn give_up(&self) -> Finding {
        let Some(((moves, _), dialect, heard)) = &self.closest else {
            return Finding::Nothing("it gave no reply that could be learnt from".into());
        };
        let request = match (&dialect.body, &dialect.query) {
            (Some((body, _)), _) if self.is_in_lines => {
                format!("the line {}", quoted(&body.to_string()))
            }
            (Some((body, _)), _) => format!("the body {}", quoted(&body.to_string())),
            (None, query) => format!(
                "the query {}",
                quoted(&query.iter().map(ToString::to_string).collect::<String>())
            ),
        };
        let moves = if *moves > 0 {
            format!("{} and then ", count(*moves, "legal move"))
        } else {
            String::new()
        };
        let reply = match heard.status {
            0 => "no response".into(),
            _ if heard.is_success() => format!("the reply {}", quoted(&heard.text)),
            status => format!("status {status} with {}", quoted(&heard.text)),
        };
        let cut_short = if self.requests_left == 0 { " (the search was cut short)" } else { "" };
        Finding::Nothing(format!("closest was {request}, which got {moves}{reply}{cut_short}"))
    }
}
