//! Turns games, in any order, into a `Summary`, without keeping them.
//!
//! Games end in any order when they run at once, in shards or across a resume. The summary must not
//! show that order, and a long run must not hold its games in memory, so only counts are kept.

use super::bot_tally::BotTally;
use super::comparison::MatchTally;
use super::distinct::{Distinct, fingerprint};
use super::gate_tally::GateTally;
use super::gates::Gates;
use super::interim::{Interim, InterimStanding, Ratios};
use super::knockout::{Knockout, rounds_survived};
use super::pairings::{Counts, PairingList, Pairings};
use super::ratings::{Encounter, Ratings};
use super::repeats::Sample;
use super::standings::{self, Meeting};
use super::summary::{
    Comparison, FixedSeats, GateVerdict, MoveTimes, Pairing, RankedBy, Results, Standing, Summary,
    Unplayed,
};
use crate::game::{BySeat, Mark};
use crate::record::{
    Bracket, FoundFormat, GameRecord, GameResult, Header, Moment, RunKind, Schedule, Seats,
};
use crate::text::count;
use std::collections::HashMap;
use std::rc::Rc;

#[derive(Debug)]
pub struct Tally {
    header: Header,
    ranked_by: RankedBy,
    games: u64,
    ended_at: Option<Moment>,
    pub unplayed: Vec<Unplayed>,
    distinct: Distinct,
    /// The header's bots, then any others as they appear.
    bots: Vec<BotTally>,
    index_of: HashMap<String, usize>,
    /// Shared with its summaries.
    pairings: Rc<Pairings>,
    match_tally: Option<MatchTally>,
    gate_tally: Option<GateTally>,
    bracket: Option<Bracket>,
    first_game: Option<GameRecord>,
}

impl Tally {
    pub fn new(header: &Header, gates: Gates) -> Tally {
        let first_bot = || header.bots.first().map(|bot| bot.name.clone());
        let subject = gates.subject.clone().or_else(first_bot).unwrap_or_default();
        let schedule = Schedule::new(header);
        let mut tally = Tally {
            header: header.clone(),
            ranked_by: ranked_by(header, &schedule),
            games: 0,
            ended_at: None,
            unplayed: Vec::new(),
            distinct: Distinct::default(),
            bots: Vec::new(),
            index_of: HashMap::new(),
            pairings: Rc::default(),
            match_tally: MatchTally::new(header, &schedule, &subject),
            gate_tally: (!gates.is_empty()).then(|| GateTally::new(gates, subject, header.rules)),
            bracket: Bracket::of(header),
            first_game: None,
        };
        for bot in &header.bots {
            tally.enrol(&bot.name);
        }
        tally
    }

    /// Each game's number must come only once.
    pub fn add(&mut self, game: &GameRecord) {
        self.ended_at = self.ended_at.max(game.ended_at);
        self.games += 1;
        self.first_game.get_or_insert_with(|| game.clone());
        let bots = BySeat::from_fn(|seat| self.enrol(game.name(seat)));
        for seat in Mark::BOTH {
            self.bots[bots[seat]].add(game, seat);
        }
        for FoundFormat { bot, keys } in &game.formats {
            if let Some(bot) = self.index_of.get(bot).map(|&index| &mut self.bots[index]) {
                bot.has_changed |= bot.format.get_or_insert_with(|| keys.clone()) != keys;
            }
        }
        let whole_game = fingerprint((&game.x, &game.o, &game.moves, game.result));
        self.distinct.add(whole_game);
        let sample = Sample {
            game: game.game as u32,
            opening: fingerprint(game.opening()) as u32,
            digest: whole_game as u16,
            half_points: game.half_points(Mark::X),
            has_forfeit: !game.faults.is_empty(),
        };
        Rc::make_mut(&mut self.pairings)
            .add(bots, (game.result != GameResult::None).then_some(sample));
        if let Some(match_tally) = &mut self.match_tally {
            match_tally.add(game, sample);
        }
        if let Some(gate_tally) = &mut self.gate_tally {
            gate_tally.add(game);
        }
        if let Some(bracket) = &mut self.bracket {
            bracket.add(game);
        }
    }

    pub fn games(&self) -> u64 {
        self.games
    }

    /// Whether the sequential test has decided or been given up, so that the run can stop.
    pub fn is_decided(&self) -> bool {
        self.match_tally.as_ref().is_some_and(MatchTally::is_decided)
    }

    /// Of the sequential test, if there is one.
    pub fn ratios(&self) -> Option<Ratios> {
        self.match_tally.as_ref()?.ratios()
    }

    pub fn interim(&self) -> Interim {
        let totals: Vec<Results> = self.bots.iter().map(BotTally::total).collect();
        // Until a round robin ends, some bots have played more games than others.
        let is_round_robin = self.header.kind == RunKind::Tournament;
        let ranked_by = if is_round_robin { RankedBy::Share } else { self.ranked_by };
        let scores = self.scores(&totals, ranked_by);
        let standing = |(bot, rank): (usize, usize)| InterimStanding {
            rank,
            name: self.bots[bot].name.to_string(),
            results: totals[bot],
        };
        let order = standings::in_order(totals.len(), |bot| scores[bot]);
        Interim {
            games: self.games,
            ranked_by,
            standings: order.into_iter().map(standing).collect(),
            comparison: self.comparison(),
            knockout: self.knockout(),
        }
    }

    pub fn summary(&self) -> Summary {
        // A match has its comparison instead, and a knockout has too few pairings.
        self.summarise(matches!(self.header.kind, RunKind::Tournament | RunKind::Lobby))
    }

    /// Much quicker with many bots.
    pub fn summary_without_ratings(&self) -> Summary {
        self.summarise(false)
    }

    fn summarise(&self, is_rated: bool) -> Summary {
        let order = self.fixed_order();
        let bots: Vec<&BotTally> = order.iter().map(|&bot| &self.bots[bot]).collect();
        let place_of = places_in(&order);
        let row = |x: usize| {
            let opponents = self.pairings.of(order[x], &place_of).into_iter();
            opponents.map(move |(o, counts)| (BySeat { x, o }, counts))
        };
        let pairings = || (0..order.len()).flat_map(row);
        let never_moved: Vec<bool> = bots.iter().map(|bot| bot.never_moved()).collect();
        let rated = pairings().filter(|(bots, _)| !never_moved[bots.x] && !never_moved[bots.o]);
        let ratings = match is_rated {
            false => Ratings::none(bots.len()),
            true => Ratings::fit(bots.len(), rated.map(encounter)),
        };
        let results: Vec<BySeat<Results>> = bots.iter().map(|bot| bot.results()).collect();
        let totals: Vec<Results> = bots.iter().map(|bot| bot.total()).collect();
        let meetings = pairings().map(|(seated, counts)| {
            let (games, [o_wins, ties, x_wins]) =
                (counts.games, scored(counts, seated.map(|bot| never_moved[bot])));
            let points =
                BySeat { x: x_wins, o: o_wins }.map(|wins| wins as f64 + ties as f64 / 2.0);
            Meeting { bots: seated, games: games.into(), points }
        });
        let scores = self.scores(&totals, self.ranked_by);
        let places = standings::rank(&totals, &scores, meetings, self.ranked_by);
        let standing = |place: &standings::Place| {
            let (bot, BySeat { x: as_x, o: as_o }) = (bots[place.bot], results[place.bot]);
            let (results, rating) = (totals[place.bot], ratings.bots[place.bot]);
            Standing {
                rank: place.rank,
                name: bot.name.to_string(),
                results,
                points: results.points(),
                share: results.share(),
                sonneborn_berger: place.sonneborn_berger,
                elo: rating.map(|rating| rating.elo),
                elo_error: rating.and_then(|rating| rating.error),
                never_moved: never_moved[place.bot],
                as_x,
                as_o,
            }
        };
        let ranked = || places.iter().map(|place| bots[place.bot]);
        let mut summary = Summary {
            format: self.header.kind.format(self.header.rules),
            kind: self.header.kind,
            rules: self.header.rules,
            seed: self.header.seed,
            shard: self.header.shard,
            games: self.games,
            scheduled_games: self.header.games_due(),
            distinct_games: self.distinct.count().min(self.games),
            distinct_games_exact: self.distinct.is_exact(),
            ranked_by: self.ranked_by,
            standings: places.iter().map(standing).collect(),
            move_times: ranked()
                .map(|bot| MoveTimes { waits: bot.waits, ..bot.times.summary(&bot.name) })
                .collect(),
            faults: ranked().flat_map(|bot| bot.faults.values().cloned()).collect(),
            retries: ranked().flat_map(|bot| bot.retries.values().cloned()).collect(),
            models: ranked().filter_map(BotTally::model_use).collect(),
            pairings: self.pairing_list(&order),
            first_move_elo: ratings.first_move_elo,
            comparison: self.comparison(),
            knockout: self.knockout(),
            gates: self.gate_verdicts(),
            missing: None,
            unplayed: self.unplayed.clone(),
            changed_bots: Vec::new(),
            halt: None,
            people: self.header.people(),
            ended_at: self.ended_at.map(|moment| moment.to_string()),
            varied: (self.header.bots.iter())
                .filter_map(|bot| Some((bot.name.clone(), bot.varied.clone()?)))
                .collect(),
            conflicts: None,
            only_game: if self.games == 1 { self.first_game.clone() } else { None },
            is_unfinished: self.games_missing() > 0,
            needs_openings: self.header.kind != RunKind::Lobby
                && self.header.openings.is_none()
                && pairings().any(|(_, counts)| counts.repeats_whole_games),
            fixed_seats: self.fixed_seats(),
        };
        let changed = bots.iter().filter(|bot| bot.has_changed);
        summary.add_changed_bots(changed.map(|bot| bot.name.to_string()).collect());
        summary
    }

    fn pairing_list(&self, order: &[usize]) -> PairingList {
        let bots = order.iter().map(|&bot| &self.bots[bot]);
        let (names, never_moved): (Vec<_>, Vec<_>) =
            bots.map(|bot| (bot.name.clone(), bot.never_moved())).unzip();
        let (pairings, place_of, order) = (self.pairings.clone(), places_in(order), order.to_vec());
        PairingList::new(order.len(), move |x| {
            let pairing = |(o, counts): (usize, Counts)| {
                let [o_wins, ties, x_wins] =
                    scored(counts, BySeat { x, o }.map(|bot| never_moved[bot]));
                let (x, o) = (names[x].clone(), names[o].clone());
                Pairing {
                    x,
                    o,
                    games: counts.games,
                    x_wins,
                    ties,
                    o_wins,
                    repeats: counts.only_repeats,
                }
            };
            pairings.of(order[x], &place_of).into_iter().map(pairing).collect()
        })
    }

    fn fixed_seats(&self) -> Option<FixedSeats> {
        let has_had_both = |seats: BySeat<Results>| seats.x.games > 0 && seats.o.games > 0;
        if self.games == 0 || self.bots.iter().map(BotTally::results).any(has_had_both) {
            None
        } else if self.header.bots.iter().any(|bot| matches!(bot.seats, Seats::X | Seats::O)) {
            Some(FixedSeats::Required)
        } else if self.header.kind == RunKind::Match && !self.header.swap {
            Some(FixedSeats::NotSwapped)
        } else {
            Some(FixedSeats::SoFar)
        }
    }

    /// What the bots are ranked by.
    fn scores(&self, totals: &[Results], ranked_by: RankedBy) -> Vec<f64> {
        if let Some(bracket) = &self.bracket {
            return rounds_survived(bracket, totals.len()).iter().map(|&it| it as f64).collect();
        }
        let score = |results: &Results| match ranked_by {
            RankedBy::Share => results.share().unwrap_or(-1.0),
            _ => results.points(),
        };
        totals.iter().map(score).collect()
    }

    fn comparison(&self) -> Option<Comparison> {
        let tally = self.match_tally.as_ref()?;
        Some(tally.comparison(!self.bots.iter().any(BotTally::never_moved)))
    }

    fn knockout(&self) -> Option<Knockout> {
        self.bracket.as_ref().map(|bracket| Knockout::of(bracket, &self.header.bots))
    }

    fn games_missing(&self) -> u64 {
        match self.header.games_due() {
            Some(due) if !self.is_decided() => due.saturating_sub(self.games),
            _ => 0,
        }
    }

    fn gate_verdicts(&self) -> Vec<GateVerdict> {
        let mut verdicts = self.gate_tally.as_ref().map(GateTally::verdicts).unwrap_or_default();
        if let missing @ 1.. = self.games_missing() {
            for verdict in &mut verdicts {
                verdict.withhold_pass(&format!("the run lacks {}", count(missing, "game")));
            }
        }
        verdicts
    }

    fn enrol(&mut self, name: &str) -> usize {
        if let Some(&index) = self.index_of.get(name) {
            return index;
        }
        self.index_of.insert(name.into(), self.bots.len());
        self.bots.push(BotTally { name: name.into(), ..BotTally::default() });
        self.bots.len() - 1
    }

    /// The header's bots, and then the others by name.
    fn fixed_order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.bots.len()).collect();
        order.sort_by_key(|&bot| (bot.min(self.header.bots.len()), &self.bots[bot].name));
        order
    }
}

/// By share if the schedule gives some of the bots that play more games than others.
fn ranked_by(header: &Header, schedule: &Schedule) -> RankedBy {
    if header.kind == RunKind::Knockout {
        return RankedBy::Round;
    }
    let mut games = vec![0; header.bots.len()];
    for bots in (1..=schedule.round_length()).map(|game| schedule.bots(game)) {
        games[bots.x] += 1;
        games[bots.o] += 1;
    }
    games.retain(|&games| games > 0);
    games.dedup();
    if games.len() > 1 { RankedBy::Share } else { RankedBy::Points }
}

fn places_in(order: &[usize]) -> Vec<usize> {
    let mut place_of = vec![0; order.len()];
    for (place, &bot) in order.iter().enumerate() {
        place_of[bot] = place;
    }
    place_of
}

fn encounter((bots, counts): (BySeat<usize>, Counts)) -> Encounter {
    Encounter { bots, counts: counts.results, independent: counts.independent }
}

/// O's wins, ties and X's wins. A bot that never moved has won nothing.
fn scored(counts: Counts, never_moved: BySeat<bool>) -> [u32; 3] {
    let [o_wins, ties, x_wins] = counts.results;
    [if never_moved.o { 0 } else { o_wins }, ties, if never_moved.x { 0 } else { x_wins }]
}
