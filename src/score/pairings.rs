//! The games of each ordered pair of bots. A thousand bots make a million pairs, so each is small.

use super::repeats::{Sample, Samples};
use crate::game::BySeat;
use std::borrow::Cow;

/// For each bot, its opponents when it was X, sorted.
#[derive(Debug, Default)]
pub struct Pairings(Vec<Vec<(u32, PairingTally)>>);

#[derive(Debug)]
pub enum PairingTally {
    /// With no sample if both bots forfeited.
    OneGame(Option<Sample>),
    Several(Box<(u32, Samples<3>)>),
}

impl Pairings {
    /// `sample` is from X's side, and `None` for a game that both forfeited.
    pub fn add(&mut self, bots: BySeat<usize>, sample: Option<Sample>) {
        if self.0.len() <= bots.x {
            self.0.resize_with(bots.x + 1, Vec::new);
        }
        let (row, opponent) = (&mut self.0[bots.x], bots.o as u32);
        match row.binary_search_by_key(&opponent, |(bot, _)| *bot) {
            Ok(index) => row[index].1.add(sample),
            Err(index) => row.insert(index, (opponent, PairingTally::OneGame(sample))),
        }
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    /// Sorted, with the bots renumbered to their places in `order`.
    pub fn in_order(
        &self,
        order: &[usize],
    ) -> impl Iterator<Item = (BySeat<usize>, &PairingTally)> {
        let mut place_of = vec![0; order.len()];
        for (place, &bot) in order.iter().enumerate() {
            place_of[bot] = place;
        }
        order.iter().enumerate().flat_map(move |(x, &bot)| {
            let row = self.0.get(bot).into_iter().flatten();
            let mut row: Vec<_> =
                row.map(|(o, tally)| (BySeat { x, o: place_of[*o as usize] }, tally)).collect();
            row.sort_by_key(|(bots, _)| bots.o);
            row
        })
    }
}

impl PairingTally {
    pub fn games(&self) -> u32 {
        match self {
            PairingTally::OneGame(_) => 1,
            PairingTally::Several(several) => several.0,
        }
    }

    pub fn samples(&self) -> Cow<'_, Samples<3>> {
        match self {
            PairingTally::OneGame(sample) => {
                let mut samples = Samples::default();
                if let Some(sample) = sample {
                    samples.add(*sample);
                }
                Cow::Owned(samples)
            }
            PairingTally::Several(several) => Cow::Borrowed(&several.1),
        }
    }

    fn add(&mut self, sample: Option<Sample>) {
        if let PairingTally::OneGame(_) = self {
            *self = PairingTally::Several(Box::new((1, self.samples().into_owned())));
        }
        if let PairingTally::Several(several) = self {
            several.0 += 1;
            if let Some(sample) = sample {
                several.1.add(sample);
            }
        }
    }
}
