//! One bot's move times, in memory that does not grow with its moves.

use super::summary::MoveTimes;
use hdrhistogram::Histogram;

const SIGNIFICANT_DIGITS: u8 = 2;

#[derive(Debug, Clone)]
pub struct Times {
    histogram: Histogram<u64>,
    fastest_us: u64,
    slowest_us: u64,
}

impl Default for Times {
    fn default() -> Times {
        let histogram = Histogram::new(SIGNIFICANT_DIGITS).expect("up to five digits are allowed");
        Times { histogram, fastest_us: u64::MAX, slowest_us: 0 }
    }
}

impl Times {
    pub fn add(&mut self, micros: u64) {
        if self.histogram.record(micros).is_err() {
            self.histogram.saturating_record(micros);
        }
        self.fastest_us = self.fastest_us.min(micros);
        self.slowest_us = self.slowest_us.max(micros);
    }

    pub fn summary(&self, name: &str) -> MoveTimes {
        let moves = self.histogram.len();
        let millis = |micros: u64| {
            (moves > 0).then(|| micros.clamp(self.fastest_us, self.slowest_us) as f64 / 1e3)
        };
        let quantile = |quantile: f64| {
            millis(self.histogram.median_equivalent(self.histogram.value_at_quantile(quantile)))
        };
        MoveTimes {
            name: name.into(),
            moves,
            waits: 0,
            median_ms: quantile(0.5),
            p99_ms: quantile(0.99),
            slowest_ms: millis(self.slowest_us),
        }
    }
}
