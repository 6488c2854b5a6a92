//! The scheduler of matches, round robins and gauntlets.
//!
//! Pairings take turns, so with one game at a time the order is the schedule's. With more, a
//! pairing whose bots are already busy is passed over: a slow bot cannot come to hold every slot.

use super::scheduler::{Next, ScheduledGame, Scheduler};
use crate::game::{BySeat, Mark};
use crate::record::{GameRecord, GameSet, Header, Schedule, Shard};
use std::collections::VecDeque;
use std::time::Duration;

/// Once some game can start, how many more pairings are looked at for a better one.
const LOOK_AHEAD: usize = 2000;
/// Until a bot has finished a game it is taken to be slow, or a slow one would seem the quickest.
const UNKNOWN_PACE: Duration = Duration::from_secs(3600);

pub struct RoundRobin {
    schedule: Schedule,
    games: u64,
    shard: Option<Shard>,
    done: GameSet,
    /// The next game of each pairing that has one left. There may be a million.
    waiting: VecDeque<u32>,
    bots: Vec<Workload>,
    /// No bot is slow, so no pairing is passed over.
    keeps_order: bool,
}

struct Workload {
    /// Its games in flight, and the most that it can take.
    load: usize,
    limit: usize,
    /// The time that it took in its last game.
    pace: Duration,
}

impl Workload {
    fn backlog(&self) -> u64 {
        self.load as u64 * (self.pace.as_millis() as u64 + 1)
    }
}

impl RoundRobin {
    /// `limits` gives the most games that each bot plays at once.
    pub fn new(
        header: &Header,
        limits: impl Iterator<Item = usize>,
        keeps_order: bool,
    ) -> RoundRobin {
        RoundRobin {
            schedule: Schedule::new(header),
            games: header.games.unwrap_or(0),
            shard: header.shard,
            done: GameSet::default(),
            waiting: VecDeque::new(),
            bots: limits.map(|limit| Workload { load: 0, limit, pace: UNKNOWN_PACE }).collect(),
            keeps_order,
        }
    }

    /// Takes both seats of a game at once, or none: bots with limits cannot deadlock.
    fn start(&mut self, is_held: &dyn Fn(usize) -> bool) -> Option<u64> {
        let mut best: Option<(u64, usize)> = None;
        for (index, &game) in self.waiting.iter().enumerate() {
            let seated = self.schedule.bots(game.into());
            let is_free = |bot: usize| self.bots[bot].load < self.bots[bot].limit && !is_held(bot);
            if is_free(seated.x) && is_free(seated.o) {
                let bots = seated.map(|bot| &self.bots[bot]);
                let backlog =
                    if self.keeps_order { 0 } else { bots.x.backlog() + bots.o.backlog() };
                let candidate = (backlog, index);
                best = Some(best.map_or(candidate, |best| best.min(candidate)));
            }
            if best.is_some_and(|(backlog, found_at)| backlog == 0 || index > found_at + LOOK_AHEAD)
            {
                break;
            }
        }
        // Those passed over go to the back, so that they are not looked at again for every game.
        self.waiting.rotate_left(best?.1);
        let game = u64::from(self.waiting.pop_front()?);
        self.waiting
            .extend(self.due_from(game + self.schedule.round_length()).map(|next| next as u32));
        // The last round of a large field gives its memory back, as the scores come to need it.
        if self.waiting.len() < self.waiting.capacity() / 4 {
            self.waiting.shrink_to_fit();
        }
        let bots = self.schedule.bots(game);
        self.bots[bots.x].load += 1;
        self.bots[bots.o].load += 1;
        Some(game)
    }

    /// The first game still to play among `game` and the later ones of its pairing.
    fn due_from(&self, game: u64) -> Option<u64> {
        (game..=self.games).step_by(self.schedule.round_length() as usize).find(|&game| {
            self.shard.is_none_or(|shard| shard.holds(game)) && !self.done.contains(game)
        })
    }
}

impl Scheduler for RoundRobin {
    fn replay(&mut self, game: &GameRecord) -> bool {
        self.done.insert(game.game)
    }

    fn begin(&mut self) -> Vec<bool> {
        let firsts = (1..=self.schedule.round_length()).filter_map(|game| self.due_from(game));
        self.waiting = firsts.map(|game| game as u32).collect();
        self.waiting.make_contiguous().sort_unstable();
        let mut is_due = vec![false; self.bots.len()];
        for bots in self.waiting.iter().map(|&game| self.schedule.bots(game.into())) {
            (is_due[bots.x], is_due[bots.o]) = (true, true);
        }
        is_due
    }

    fn next(&mut self, is_held: &dyn Fn(usize) -> bool) -> Next {
        match self.start(is_held) {
            Some(number) => {
                let (bots, round) = (self.schedule.bots(number), self.schedule.round(number));
                Next::Play(ScheduledGame { number, bots, round })
            }
            None if self.waiting.is_empty() => Next::Done,
            None => Next::Wait,
        }
    }

    fn finish(&mut self, game: &GameRecord, taken: BySeat<Duration>) {
        for seat in Mark::BOTH {
            let bot = &mut self.bots[self.schedule.bots(game.game)[seat]];
            (bot.load, bot.pace) = (bot.load - 1, taken[seat]);
        }
    }

    fn abandon(&mut self, bots: BySeat<usize>) {
        self.bots[bots.x].load -= 1;
        self.bots[bots.o].load -= 1;
    }

    fn unstarted_games(&self, bot: usize) -> u64 {
        let plays = |&game: &u64| Mark::BOTH.iter().any(|&it| self.schedule.bots(game)[it] == bot);
        let next = |&game: &u64| self.due_from(game + self.schedule.round_length());
        let of_pairing = |first: u64| std::iter::successors(Some(first), next).count() as u64;
        self.waiting.iter().map(|&game| game.into()).filter(plays).map(of_pairing).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Rules;
    use crate::record::{Entrant, RunKind, Seats};

    fn tournament(bots: usize, rounds: u64) -> (Header, Schedule) {
        let bot = |index: usize| Entrant {
            name: index.to_string(),
            address: String::new(),
            seats: Seats::Both,
            timeout_us: None,
            margin_us: None,
            clock: None,
            varied: None,
            fingerprint: None,
            edition: 0,
        };
        let mut header = Header::new(RunKind::Tournament, Rules::CLASSIC, 0);
        header.bots = (0..bots).map(bot).collect();
        header.games = Some(rounds * (bots * (bots - 1)) as u64);
        let schedule = Schedule::new(&header);
        (header, schedule)
    }

    #[test]
    fn a_slow_bot_does_not_hold_up_the_others() {
        const SLOW_GAME: u64 = 1000;
        let (header, schedule) = tournament(3, 100);
        let mut queue = RoundRobin::new(&header, [usize::MAX; 3].into_iter(), false);
        queue.begin();
        let taken = |game: u64| schedule.bots(game).map(|bot| if bot == 0 { SLOW_GAME } else { 1 });
        let (mut running, mut now, mut quick_games) = (Vec::new(), 0, 0);
        while quick_games < 200 {
            while running.len() < 2 {
                let game = queue.start(&|_| false).unwrap();
                running.push((now + taken(game).x + taken(game).o, game));
            }
            running.sort_unstable();
            let (end, game) = running.remove(0);
            queue.finish(
                &GameRecord { game, ..GameRecord::default() },
                taken(game).map(Duration::from_millis),
            );
            quick_games += u64::from(taken(game) == BySeat { x: 1, o: 1 });
            now = end;
        }
        assert!(now < 3 * SLOW_GAME, "the quick pair was done only at {now}");
    }

    #[test]
    fn every_game_starts_once_and_within_the_limits() {
        let (header, schedule) = tournament(5, 3);
        let mut queue = RoundRobin::new(&header, [1, 1, 2, 9, 9].into_iter(), false);
        queue.begin();
        let (mut running, mut started) = (VecDeque::new(), Vec::new());
        loop {
            running.extend(std::iter::from_fn(|| queue.start(&|_| false)));
            for (bot, limit) in [1, 1, 2].into_iter().enumerate() {
                let plays =
                    |game: &&u64| [schedule.bots(**game).x, schedule.bots(**game).o].contains(&bot);
                assert!(running.iter().filter(plays).count() <= limit);
            }
            let Some(game) = running.pop_front() else { break };
            queue.finish(&GameRecord { game, ..GameRecord::default() }, BySeat::default());
            started.push(game);
        }
        started.sort_unstable();
        assert_eq!(started, (1..=60).collect::<Vec<_>>());
    }
}
