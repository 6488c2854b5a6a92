//! Counting results so that games which deterministic bots only repeat are counted once.
//!
//! A repeat is no new evidence, and counting it would make any lead look certain. Determinism is
//! judged from the games, since no bot declares it, and one timeout must not change the judgement.

/// An opening that has come out in more ways than this is taken to be played at random.
const MAX_WAYS: usize = 32;

/// With more different games than this, replays are too rare to be worth spotting.
const MAX_DIFFERENT: usize = 100_000;

/// How a game, or a pair of games, came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sample {
    /// The number of its game, or of a pair's first.
    pub game: u32,
    /// A fingerprint of the forced moves.
    pub opening: u32,
    /// Enough of a fingerprint of all the moves to notice that a replay went another way.
    pub digest: u16,
    pub half_points: u8,
    pub has_forfeit: bool,
}

/// Samples by their half points, of which there are `SCORES` different numbers.
#[derive(Debug, Clone)]
pub struct Samples<const SCORES: usize> {
    all: [u32; SCORES],
    /// The first sample of each opening.
    firsts: [u32; SCORES],
    /// Among the samples that were played out, and among those with a forfeit.
    replays: [Replays; 2],
    /// The earliest sample of each different game, and its count. Sorted, and dropped at a limit.
    ways: Option<Vec<(Sample, u32)>>,
}

/// The samples after each opening's first.
#[derive(Debug, Clone, Copy, Default)]
struct Replays {
    count: u32,
    /// Those that did not go their opening's commonest way.
    varied: u32,
}

impl Replays {
    fn of_opening(ways: &[(Sample, u32)], has_forfeit: bool) -> Replays {
        let counts = ways.iter().filter(|(way, _)| way.has_forfeit == has_forfeit).map(|way| way.1);
        let (total, commonest) = (counts.clone().sum::<u32>(), counts.max().unwrap_or(0));
        Replays { count: total.saturating_sub(1), varied: total - commonest }
    }
}

impl<const SCORES: usize> Default for Samples<SCORES> {
    fn default() -> Self {
        let replays = [Replays::default(); 2];
        Samples { all: [0; SCORES], firsts: [0; SCORES], replays, ways: Some(Vec::new()) }
    }
}

impl<const SCORES: usize> Samples<SCORES> {
    pub fn add(&mut self, sample: Sample) {
        self.all[usize::from(sample.half_points)] += 1;
        let Some(ways) = &mut self.ways else { return };
        let start = ways.partition_point(|(way, _)| way.opening < sample.opening);
        let mut end = ways.partition_point(|(way, _)| way.opening <= sample.opening);
        let first = ways[start..end].iter().map(|(way, _)| *way).min_by_key(|way| way.game);
        if first.is_none_or(|first| sample.game < first.game) {
            self.firsts[usize::from(sample.half_points)] += 1;
            if let Some(displaced) = first {
                self.firsts[usize::from(displaced.half_points)] -= 1;
            }
        }

        let before = Replays::of_opening(&ways[start..end], sample.has_forfeit);
        let is_alike = |way: &Sample| Sample { game: sample.game, ..*way } == sample;
        if let Some((way, count)) = ways[start..end].iter_mut().find(|(way, _)| is_alike(way)) {
            (way.game, *count) = (way.game.min(sample.game), *count + 1);
        } else {
            // Most of a large tournament's pairings hold a few games, so none gets spare room.
            if ways.len() < MAX_WAYS {
                ways.reserve_exact(1);
            }
            ways.insert(end, (sample, 1));
            end += 1;
        }
        let after = Replays::of_opening(&ways[start..end], sample.has_forfeit);
        let replays = &mut self.replays[usize::from(sample.has_forfeit)];
        replays.count += after.count - before.count;
        replays.varied += after.varied - before.varied;
        if end - start > MAX_WAYS || ways.len() > MAX_DIFFERENT {
            self.ways = None;
        }
    }

    /// Every sample, repeats included.
    pub fn all(&self) -> [u64; SCORES] {
        self.all.map(u64::from)
    }

    /// Whether openings were replayed, and at least four in five replays came out the same. A
    /// forfeit only cuts a game short, so it is no variation while other replays were played out.
    pub fn only_repeats(&self) -> bool {
        let [played_out, forfeited] = self.replays;
        let Replays { count, varied } = if played_out.count > 0 { played_out } else { forfeited };
        self.ways.is_some() && count > 0 && varied <= count / 5
    }

    /// Whether games that nobody forfeited are among the repeats.
    pub fn repeats_whole_games(&self) -> bool {
        self.only_repeats() && self.replays[0].count > 0
    }

    /// The counts for intervals and tests: each opening's first sample, if the rest only repeat.
    pub fn independent(&self) -> [u64; SCORES] {
        if self.only_repeats() { self.firsts.map(u64::from) } else { self.all() }
    }
}
