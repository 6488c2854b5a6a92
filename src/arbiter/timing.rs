//! One bot's time in one game: what it is told, and how long it is waited for.

use super::Player;
use crate::bot::SeatState;
use crate::game::Rules;
use crate::protocol::stream::Limits;
use crate::record::Clock;
use crate::text::duration;
use std::time::Duration;

const MIN_DEFAULT_MARGIN: Duration = Duration::from_millis(50);
const MAX_DEFAULT_MARGIN: Duration = Duration::from_secs(1);

pub struct Timing {
    pub limits: Limits,
    /// The limit for each move after the first.
    later: Option<Duration>,
    is_timed: bool,
    margin: Duration,
    clock: Option<Clock>,
    /// How far it has gone past its clock. The margin is lent once a game, not once a move.
    overdraft: Duration,
}

impl Timing {
    /// `clock` is the run's, for a bot that has none of its own.
    pub fn new(player: &Player, clock: Option<Clock>, rules: Rules) -> Timing {
        let clock = player.clock.or(clock);
        let per_game = clock.map(|clock| Duration::from_micros(clock.base_us));
        let overage = player.bot.overage(rules).filter(|_| clock.is_none());
        let usual = overage.filter(|_| player.has_default_timeout).map(|it| it.per_move);
        let limits = Limits {
            per_move: usual.or(player.first_timeout),
            per_game,
            left: per_game,
            overage: overage.map(|it| it.bank),
            info: Vec::new(),
        };
        let later = usual.or(player.timeout);
        let limit = limits.for_this_move().filter(|_| player.abilities.is_told_limit);
        // The limit for a first move may be longer, but the usual one decides the margin.
        let usual = limit.map(|limit| player.timeout.map_or(limit, |later| later.min(limit)));
        let default_margin = usual.map_or(Duration::ZERO, |limit| {
            (limit / 10).clamp(MIN_DEFAULT_MARGIN, MAX_DEFAULT_MARGIN)
        });
        Timing {
            limits,
            later,
            is_timed: player.abilities.is_timed,
            margin: player.margin.unwrap_or(default_margin),
            clock,
            overdraft: Duration::ZERO,
        }
    }

    /// Takes the limits of a served bot's manager. Enforcing them is the manager's business, so the
    /// bot gets the margin that managers give.
    pub fn impose(&mut self, limits: &Limits) {
        if limits.for_this_move().is_some() {
            (self.limits, self.margin) = (limits.clone(), self.margin.max(MAX_DEFAULT_MARGIN));
            self.overdraft = Duration::ZERO;
        }
        self.limits.info.clone_from(&limits.info);
    }

    pub(super) fn show_in(&self, state: &SeatState) {
        state.clock.set(self.clock);
        state.time.set(self.limits.left.or(self.limits.per_move));
    }

    /// With the margin.
    pub(super) fn deadline(&self) -> Option<Duration> {
        let bank = self.limits.overage.unwrap_or_default();
        let by_move = self.limits.per_move.map(|limit| limit + bank + self.margin);
        let by_clock =
            self.limits.left.map(|left| (left + self.margin).saturating_sub(self.overdraft));
        if self.is_timed { by_move.into_iter().chain(by_clock).min() } else { None }
    }

    pub fn charge(&mut self, time: Duration) {
        if let (Some(bank), Some(limit)) = (&mut self.limits.overage, self.limits.per_move) {
            *bank = bank.saturating_sub(time.saturating_sub(limit));
        }
        self.limits.per_move = self.later;
        if let Some(left) = &mut self.limits.left {
            let increment = Duration::from_micros(self.clock.map_or(0, |clock| clock.increment_us));
            let (credit, debit) = (*left + increment, time + self.overdraft);
            (*left, self.overdraft) = (credit.saturating_sub(debit), debit.saturating_sub(credit));
        }
    }

    /// "within 5s", with the margin if there is one.
    pub(super) fn describe_miss(&self) -> String {
        let limit = self.limits.for_this_move();
        let shown = duration(limit.unwrap_or_default());
        let mut text = match limit == self.limits.per_move {
            true => format!("within {shown}"),
            false => format!("within the {shown} left on its clock"),
        };
        if let Some(bank) = self.limits.overage {
            text += &format!(" and the {} left of its overage time", duration(bank));
        }
        if !self.margin.is_zero() {
            text += &format!(" and a margin of {}", duration(self.margin));
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_margin_of_a_clock_is_lent_once_and_paid_back_from_the_increment() {
        let millis = Duration::from_millis;
        let limits = Limits { left: Some(millis(1000)), ..Limits::default() };
        let mut timing = Timing {
            limits,
            later: None,
            is_timed: true,
            margin: millis(100),
            clock: Some(Clock { base_us: 1_000_000, increment_us: 10_000 }),
            overdraft: millis(0),
        };
        let mut seen = vec![(timing.limits.left, timing.deadline())];
        for time in [1060, 40, 0] {
            timing.charge(millis(time));
            seen.push((timing.limits.left, timing.deadline()));
        }
        let expected = [(1000, 1100), (0, 50), (0, 20), (0, 30)];
        assert_eq!(
            seen,
            expected.map(|(left, deadline)| (Some(millis(left)), Some(millis(deadline))))
        );
    }
}
