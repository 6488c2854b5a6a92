//! How many games a run plays at once, and on how many threads.

use super::Lineup;
use crate::console;
use crate::os;
use crate::record::{Header, RunKind};
use crate::spec::{Address, BotSpec, Transport};

/// Twice what the game itself needs.
const PROCESSES_FOR_A_GAME: usize = 4;

impl Lineup {
    /// `wanted` games at once, or as many as there are descriptors for.
    pub fn concurrency(&self, wanted: usize) -> usize {
        let max = self.most_games();
        if max < wanted {
            console::warn(&format!(
                "playing {max} at once, not {wanted}: raise the limit on open files (ulimit -n)"
            ));
        }
        wanted.min(max)
    }

    fn most_games(&self) -> usize {
        const FOR_THE_REFEREE: usize = 20;
        let descriptors = |spec: &BotSpec| match &spec.address {
            // Three pipes, a tether's two ends, the sandbox's one, and more while it starts or ends.
            Address::Stream(_, Transport::Exec(_)) => 8,
            address => usize::from(address.endpoint().is_some()),
        };
        let for_a_game = 2 * self.specs.iter().map(descriptors).max().unwrap_or(0);
        // A quarter is left for idle connections.
        let spare =
            (os::descriptor_limit() / 4 * 3).saturating_sub(FOR_THE_REFEREE + 8 * self.specs.len());
        spare.checked_div(for_a_game).map_or(usize::MAX, |max| max.max(1))
    }

    /// One for each core, as far as that is cheap: each keeps its own process of every piped bot.
    /// Call it before the bots are prepared.
    pub fn default_workers(&self, concurrency: usize) -> usize {
        if self.most_games() < 2 * concurrency {
            return 1;
        }
        let is_piped =
            |spec: &BotSpec| matches!(spec.address, Address::Stream(_, Transport::Exec(_)));
        let bots = self.specs.iter().zip(&self.players);
        let kept = bots.filter(|(spec, player)| is_piped(spec) && player.bot.is_cold()).count();
        (PROCESSES_FOR_A_GAME * concurrency / kept.max(1)).clamp(1, os::cores())
    }

    /// Whether no game can keep another waiting: none takes time, and none hangs on a result.
    pub fn is_instant(&self, header: &Header) -> bool {
        let is_instant = |spec: &BotSpec| match &spec.address {
            Address::Builtin(strategy) => strategy.is_instant(header.rules),
            address => matches!(address, Address::Script(_)),
        };
        header.kind != RunKind::Knockout
            && self.specs.iter().all(|spec| is_instant(spec) && spec.concurrency.is_none())
    }
}
