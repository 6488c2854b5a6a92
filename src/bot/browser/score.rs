//! One person's results in a run.

use crate::game::Mark;
use crate::record::GameResult;
use serde::Serialize;
use std::cmp::Ordering;
use std::collections::BTreeSet;

#[derive(Default, Serialize)]
pub struct Score {
    wins: u64,
    ties: u64,
    losses: u64,
    /// The games among `losses` that both sides forfeited.
    #[serde(skip)]
    lost_by_both: u64,
    #[serde(skip)]
    opponents: BTreeSet<String>,
}

impl Score {
    pub fn count(&mut self, result: GameResult, seat: Mark, opponent: &str) {
        match result {
            GameResult::Tie => self.ties += 1,
            _ if result.winner() == Some(seat) => self.wins += 1,
            _ => self.losses += 1,
        }
        self.lost_by_both += u64::from(result == GameResult::None);
        self.opponents.insert(opponent.into());
    }

    /// Who has won, once all `total` games of a match of several have been played.
    pub fn match_result(&self, total: Option<u64>) -> Option<String> {
        let played = self.wins + self.ties + self.losses;
        if played < 2 || total != Some(played) || self.opponents.len() > 1 {
            return None;
        }
        let (ours, theirs) = (self.wins, self.losses - self.lost_by_both);
        Some(match ours.cmp(&theirs) {
            Ordering::Greater => format!("You win the match, {ours}–{theirs}."),
            Ordering::Less => {
                format!("{} wins the match, {theirs}–{ours}.", self.opponents.first()?)
            }
            Ordering::Equal => format!("The match is tied, {ours}–{theirs}."),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn result(games: &[(GameResult, &str)], total: u64) -> Option<String> {
        let mut score = Score::default();
        for (result, opponent) in games {
            score.count(*result, Mark::X, opponent);
        }
        score.match_result(Some(total))
    }

    #[test]
    fn only_a_whole_match_against_one_opponent_has_a_winner() {
        let [won, lost, void] =
            [GameResult::X, GameResult::O, GameResult::None].map(|it| (it, "bob"));
        assert_eq!(result(&[won, lost, lost], 3).unwrap(), "bob wins the match, 2–1.");
        assert_eq!(result(&[won, void, void], 3).unwrap(), "You win the match, 1–0.");
        assert_eq!(result(&[won, won], 3), None);
        assert_eq!(result(&[won, (GameResult::X, "eve")], 2), None);
    }
}
