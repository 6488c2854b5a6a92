//! Who plays whom, as a pure function of the game's number: all that resuming and sharding need.

use super::damage::Damage;
use super::{GameRecord, Header, MAX_GAMES, Openings, RunKind};
use crate::game::{BySeat, Mark};

/// Every round plays each pairing once, in order, from one opening. A knockout has no pairings
/// here, since its `Bracket` draws them.
#[derive(Debug, Clone)]
pub struct Schedule {
    pairings: Vec<BySeat<u16>>,
}

impl Schedule {
    pub fn new(header: &Header) -> Schedule {
        let bots = &header.bots;
        let takes_part = |pairing: &BySeat<u16>| {
            let [x, o] = [pairing.x, pairing.o].map(|index| &bots[usize::from(index)]);
            let in_gauntlet = |name: &String| x.name == *name || o.name == *name;
            (header.kind != RunKind::Match || header.swap || pairing.x == 0)
                && header.gauntlet.as_ref().is_none_or(in_gauntlet)
                && x.seats.allows(Mark::X)
                && o.seats.allows(Mark::O)
        };
        let count = if header.kind == RunKind::Knockout { 0 } else { bots.len() as u16 };
        // Ordered by the gap between the two bots, so that no bot's games all come together.
        let pairings = (1..count)
            .flat_map(|gap| (0..count - gap).map(move |first| (first, first + gap)))
            .flat_map(|(a, b)| [BySeat { x: a, o: b }, BySeat { x: b, o: a }])
            .filter(takes_part)
            .collect();
        Schedule { pairings }
    }

    /// The number of pairings, which is the number of games in a round.
    pub fn round_length(&self) -> u64 {
        self.pairings.len() as u64
    }

    /// The round that a game belongs to, from 0.
    pub fn round(&self, game: u64) -> u64 {
        (game - 1) / self.round_length()
    }

    /// The two bots of a game, as indices into the header's bots.
    pub fn bots(&self, game: u64) -> BySeat<usize> {
        self.pairings[((game - 1) % self.round_length()) as usize].map(usize::from)
    }

    /// Says how a game differs from the one that is scheduled under its number.
    pub fn check(&self, header: &Header, game: &GameRecord) -> Result<(), Damage> {
        if !(1..=header.games.unwrap_or(MAX_GAMES)).contains(&game.game) {
            return Err(Damage::NoSuchGame);
        }
        if header.kind == RunKind::Lobby {
            return Ok(());
        }
        check_draw(header, game, (self.bots(game.game), self.round(game.game)))
    }
}

/// Holds a game to the bots and the round that it was drawn with.
pub(super) fn check_draw(
    header: &Header,
    game: &GameRecord,
    (bots, round): (BySeat<usize>, u64),
) -> Result<(), Damage> {
    let names = bots.map(|index| &header.bots[index].name);
    if *names.x != game.x || *names.o != game.o {
        return Err(Damage::WrongBots { x: names.x.clone(), o: names.o.clone() });
    }
    let is_as_scheduled = match &header.openings {
        None => game.forced == 0,
        Some(Openings::Random(plies)) => game.forced == *plies,
        Some(Openings::List(list)) => game.opening() == list[round as usize % list.len()],
    };
    if is_as_scheduled { Ok(()) } else { Err(Damage::WrongOpening) }
}

/// A set of game numbers, at one bit a game.
#[derive(Debug, Default)]
pub struct GameSet {
    words: Vec<u64>,
}

impl GameSet {
    /// Returns whether the game is new.
    pub fn insert(&mut self, game: u64) -> bool {
        let word = (game / 64) as usize;
        if self.words.len() <= word {
            self.words.resize(word + 1, 0);
        }
        let is_new = !self.contains(game);
        self.words[word] |= 1 << (game % 64);
        is_new
    }

    pub fn contains(&self, game: u64) -> bool {
        self.words.get((game / 64) as usize).is_some_and(|word| word >> (game % 64) & 1 == 1)
    }
}
