//! The rules for waiting, as a state machine that is told the time and does no I/O.

use std::time::{Duration, Instant};

/// A provider's own clients ask this often before they give up.
const PROVIDER_ATTEMPTS: u32 = 3;
/// A provider that asks for a longer wait is better tried in a later run.
const LONGEST_PROVIDER_WAIT: Duration = Duration::from_secs(600);
/// Without a `Retry-After`, the pause grows from the first to the second.
const SERVER_PAUSES: [Duration; 2] = [Duration::from_millis(10), Duration::from_secs(1)];
const PROVIDER_PAUSES: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(8)];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Host {
    /// A child process, a peer that dials in, or a person. None of them comes back by itself.
    #[default]
    Other,
    /// The bot's own server, whose errors are the bot's.
    Server,
    /// It serves a model, and its errors are not the model's.
    Provider,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Policy {
    pub host: Host,
    pub wait: Duration,
    pub grace: Duration,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Standing {
    /// It has yet to move.
    #[default]
    New,
    /// It is being given its unscored move.
    Starting {
        until: Instant,
    },
    Up,
    Busy {
        until: Instant,
    },
    Down {
        until: Instant,
    },
    /// It has had its wait, and gets no other until it has moved again.
    Absent,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Observation {
    WarmUpBegan,
    /// A legal move, in time.
    Moved,
    /// A request got a reply that was not "busy".
    Served,
    /// It was late, hung up or could not be reached.
    Silent,
    /// This request has now been turned away `attempts` times.
    Busy {
        retry_after: Option<Duration>,
        attempts: u32,
    },
    /// A warm-up or an outage has ended with no move.
    WaitEnded,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Continue,
    /// Send the request again at this time.
    Wait(Instant),
    Forfeit,
    LeaveUnplayed,
}

impl Standing {
    pub fn observe(&mut self, seen: Observation, policy: Policy, now: Instant) -> Action {
        let until = now + policy.grace;
        *self = match (seen, *self) {
            (Observation::WarmUpBegan, _) => Standing::Starting { until: now + policy.wait },
            (Observation::Moved, _) | (Observation::Served, Standing::Busy { .. }) => Standing::Up,
            (Observation::Silent, Standing::Up) if policy.host == Host::Server => {
                Standing::Down { until }
            }
            (Observation::Silent, Standing::Busy { until }) if policy.host == Host::Server => {
                Standing::Down { until }
            }
            (Observation::Busy { .. }, Standing::New | Standing::Up) => Standing::Busy { until },
            (Observation::WaitEnded, Standing::Starting { .. } | Standing::Down { .. }) => {
                Standing::Absent
            }
            (_, same) => same,
        };
        match seen {
            Observation::Busy { retry_after, attempts } => {
                self.turned_away(retry_after, attempts, policy.host, now)
            }
            Observation::Silent => Action::Forfeit,
            _ => Action::Continue,
        }
    }

    fn turned_away(
        self,
        retry_after: Option<Duration>,
        attempts: u32,
        host: Host,
        now: Instant,
    ) -> Action {
        let left = match self {
            Standing::Starting { until } | Standing::Busy { until } | Standing::Down { until } => {
                until.saturating_duration_since(now)
            }
            _ => Duration::ZERO,
        };
        let [least, most] = if host == Host::Provider { PROVIDER_PAUSES } else { SERVER_PAUSES };
        let own_pause = (least * (1 << attempts.saturating_sub(1).min(10))).min(most);
        if host == Host::Provider {
            let pause = retry_after.unwrap_or(own_pause).max(SERVER_PAUSES[0]);
            let is_spent = attempts >= PROVIDER_ATTEMPTS && left.is_zero();
            let is_hopeless = is_spent || pause > LONGEST_PROVIDER_WAIT;
            return if is_hopeless { Action::LeaveUnplayed } else { Action::Wait(now + pause) };
        }
        let pause = retry_after.unwrap_or(own_pause.min(left)).max(least);
        if pause > left { Action::Forfeit } else { Action::Wait(now + pause) }
    }
}

#[cfg(test)]
mod tests {
    use super::Observation::{Moved, Served, Silent, WaitEnded, WarmUpBegan};
    use super::*;

    /// Each row is a time, what is seen then, and the action. Times are in milliseconds.
    fn check(host: Host, rows: &[(u64, Observation, Result<u64, Action>)]) -> Standing {
        let (start, seconds) = (Instant::now(), Duration::from_secs);
        let at = |millis| start + Duration::from_millis(millis);
        let (policy, mut standing) =
            (Policy { host, wait: seconds(30), grace: seconds(10) }, Standing::New);
        for &(time, seen, expected) in rows {
            let expected = expected.map_or_else(|action| action, |time| Action::Wait(at(time)));
            assert_eq!(standing.observe(seen, policy, at(time)), expected, "{seen:?} at {time}");
        }
        standing
    }

    const GO: Result<u64, Action> = Err(Action::Continue);
    const FORFEIT: Result<u64, Action> = Err(Action::Forfeit);
    const UNPLAYED: Result<u64, Action> = Err(Action::LeaveUnplayed);

    fn busy(attempts: u32, seconds: Option<u64>) -> Observation {
        Observation::Busy { attempts, retry_after: seconds.map(Duration::from_secs) }
    }

    #[test]
    fn a_busy_server_gets_one_grace_for_each_outage() {
        let rows = [
            (0, Moved, GO),
            (1_000, busy(1, None), Ok(1_010)),
            (2_000, busy(9, None), Ok(3_000)),
            (3_000, busy(10, Some(8)), Ok(11_000)),
            (3_000, busy(1, Some(9)), FORFEIT),
            (10_500, busy(11, None), Ok(11_000)),
            (11_000, busy(12, None), FORFEIT),
            (12_000, busy(1, None), FORFEIT),
            (13_000, Served, GO),
            (14_000, busy(1, Some(10)), Ok(24_000)),
        ];
        check(Host::Server, &rows);
    }

    #[test]
    fn a_starting_server_gets_the_whole_wait_and_then_none() {
        let rows = [
            (0, WarmUpBegan, GO),
            (20_000, busy(1, Some(10)), Ok(30_000)),
            (30_000, busy(2, None), FORFEIT),
            (30_000, WaitEnded, GO),
            (31_000, busy(1, None), FORFEIT),
        ];
        check(Host::Server, &rows);
    }

    #[test]
    fn only_a_server_that_has_moved_since_its_last_wait_is_waited_for() {
        let is_down = |host, seen: &[Observation]| {
            let row = |&seen: &Observation| (0, seen, if seen == Silent { FORFEIT } else { GO });
            matches!(check(host, &seen.iter().map(row).collect::<Vec<_>>()), Standing::Down { .. })
        };
        assert!(is_down(Host::Server, &[Moved, Silent]));
        assert!(is_down(Host::Server, &[Moved, Silent, WaitEnded, Moved, Silent]));
        assert!(!is_down(Host::Server, &[Moved, Silent, WaitEnded, Silent]));
        assert!(!is_down(Host::Server, &[Silent]));
        assert!(!is_down(Host::Other, &[Moved, Silent]));
        assert!(!is_down(Host::Provider, &[Moved, Silent]));
    }

    #[test]
    fn a_provider_is_obeyed_in_full_and_never_forfeits() {
        let rows = [
            (0, busy(1, Some(15)), Ok(15_000)),
            (15_000, busy(2, None), Ok(15_500)),
            (15_500, busy(3, None), UNPLAYED),
            (16_000, Served, GO),
            (17_000, busy(5, None), Ok(21_000)),
            (21_000, busy(1, Some(601)), UNPLAYED),
        ];
        check(Host::Provider, &rows);
    }
}
