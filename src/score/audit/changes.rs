//! How an audit differs from its baseline: position by position, and over all games of a seat.

use super::analysis::Analysis;
use super::baseline::{Baseline, Entry};
use super::chance::Shift;
use super::luck;
use super::risk::{Risk, Risks};
use super::summary::{Change, Grade};
use crate::game::notation::{board_text, cell_text};
use crate::game::{Cell, Mark, Position};
use crate::strategy::solver;
use crate::text::count;
use std::cmp::Reverse;
use std::collections::HashSet;

#[derive(Default)]
pub struct Changes {
    /// How many of the audit's questions the baseline also holds.
    pub shared: u64,
    /// With their questions' numbers: first the worse moves, then those nearest to a new defeat.
    pub regressions: Vec<(usize, Change)>,
    pub improvements: Vec<Change>,
    /// The questions that the baseline lacks and the bot gets wrong, in a seat that got worse.
    pub new_mistakes: Vec<usize>,
    /// How many such questions there are in a seat that the baseline does not cover in full.
    pub unjudged: u64,
}

/// One question that the baseline also holds.
struct Shared<'a> {
    number: usize,
    position: Position,
    before: &'a Entry,
    now: Entry,
    /// The bot's worst move, unless it forfeits.
    played: Option<Cell>,
}

impl Changes {
    pub fn between(baseline: &Baseline, analysis: &Analysis) -> Changes {
        let mut changes = Changes::default();
        let (latest, scope) = (Baseline::of(analysis), analysis.tree.scope);
        let pruned = luck::without_rare_moves(baseline, &latest, analysis);
        let pruned = pruned.as_ref().map(Analysis::new).map(|it| (Baseline::of(&it), it));
        let (answers, judged) = pruned.as_ref().map_or((&latest, analysis), |(a, b)| (a, b));
        for seat in scope.seats.each() {
            changes.add_seat(seat, baseline, answers, judged);
        }
        if analysis.tree.has_varied() || baseline.has_counts() {
            changes.add_more_blunders(baseline, &latest, analysis);
        }
        changes.regressions.sort_by_key(|(_, it)| (!it.is_new_move(), Reverse(it.moves.len())));
        changes.improvements.sort_by_key(|it| (!it.is_new_move(), Reverse(it.moves.len())));
        changes
    }

    fn add_more_blunders(&mut self, old: &Baseline, new: &Baseline, analysis: &Analysis) {
        let listed: HashSet<String> =
            self.regressions.iter().map(|it| it.1.board.clone()).collect();
        for (number, Shift { before, now }) in luck::more_blunders(old, new, analysis) {
            let Some(shared) = Shared::of(number, old, analysis) else { continue };
            let change = shared.change(format!(
                "now blunders here in {} of {} answers, not {} of {}",
                now.hits, now.answers, before.hits, before.answers
            ));
            if !listed.contains(&change.board) {
                self.regressions.push((number, change));
            }
        }
    }

    fn add_seat(&mut self, seat: Mark, old: &Baseline, new: &Baseline, analysis: &Analysis) {
        let (mut shared, mut new_mistakes, mut is_perfect) = (Vec::new(), Vec::new(), true);
        for &number in analysis.answered.iter().filter(|&&n| analysis.question(n).seat() == seat) {
            let (position, now) = (analysis.position(number), Entry::of(analysis, number));
            let is_mistake = now.leaves < Grade::with_perfect_play(&position, seat);
            is_perfect &= !is_mistake;
            if let Some(question) = Shared::of(number, old, analysis) {
                shared.push(question);
            } else if is_mistake {
                new_mistakes.push(number);
            }
        }
        self.shared += shared.len() as u64;
        let mut worse: Vec<_> = shared.iter().filter_map(|it| Some((it, it.decline()?))).collect();
        let mut better: Vec<_> = shared.iter().filter_map(|it| Some((it, it.gain()?))).collect();

        // A move that is as good as the old one can still lead to lines that the bot plays worse.
        let (mut old_risks, mut new_risks) = (Risks::new(old), Risks::new(new));
        let mut risks = |position: &Position| {
            old_risks.from(position, seat).zip(new_risks.from(position, seat))
        };
        let new_moves = (shared.iter())
            .filter(|it| it.now.plays != it.before.plays && analysis.is_reached(it.number));
        match risks(&Position::new(analysis.tree.scope.rules)) {
            Some((before, now)) if worse.is_empty() && !is_perfect && now.is_worse_than(before) => {
                worse.extend(new_moves.filter_map(|it| {
                    let (before, now) = risks(&it.position)?;
                    Some((it, it.with_risks(before, now, (now, before))?))
                }));
            }
            Some((before, now)) if better.is_empty() && before.is_worse_than(now) => {
                better.extend(new_moves.filter_map(|it| {
                    let (before, now) = risks(&it.position)?;
                    Some((it, it.with_risks(before, now, (before, now))?))
                }));
            }
            Some(_) => {}
            None => {
                self.unjudged +=
                    new_mistakes.iter().filter(|&&it| analysis.is_reached(it)).count() as u64
            }
        }
        if !worse.is_empty() {
            self.new_mistakes.extend(new_mistakes);
        }
        self.regressions.extend(worse.into_iter().map(|(it, text)| (it.number, it.change(text))));
        self.improvements.extend(better.into_iter().map(|(it, text)| it.change(text)));
    }
}

impl<'a> Shared<'a> {
    fn of(number: usize, old: &'a Baseline, analysis: &Analysis) -> Option<Shared<'a>> {
        let position = analysis.position(number);
        let (before, now) = (old.entry(&position)?, Entry::of(analysis, number));
        let played = match now.leaves {
            Grade::Forfeit => None,
            _ => analysis.worst_move(number).map(|(_, cell)| cell),
        };
        Some(Shared { number, position, before, now, played })
    }

    fn decline(&self) -> Option<String> {
        let Shared { before, now, .. } = self;
        if now.leaves < before.leaves {
            return Some(self.new_value());
        }
        match now.worst {
            _ if now.worst >= before.worst || before.worst == Grade::Unknown => None,
            Grade::Forfeit => Some("can now be made to forfeit from here".into()),
            Grade::Loss => Some("can now be beaten from here".into()),
            _ => None,
        }
    }

    fn gain(&self) -> Option<String> {
        let Shared { before, now, .. } = self;
        match before.worst {
            _ if now.leaves > before.leaves => Some(self.new_value()),
            _ if now.worst <= before.worst || now.worst == Grade::Unknown => None,
            Grade::Forfeit => Some("can no longer be made to forfeit from here".into()),
            Grade::Loss => Some("can no longer be beaten from here".into()),
            _ => None,
        }
    }

    fn new_value(&self) -> String {
        match (self.before.leaves, self.now.leaves) {
            (_, Grade::Forfeit) => "now forfeits here".into(),
            (Grade::Forfeit, _) => "no longer forfeits here".into(),
            (before, now) => format!("{} and leaves a {now}, not a {before}", self.now_plays()),
        }
    }

    /// Gives the first figure in which `high` is above `low`. They are the two risks, in any order.
    fn with_risks(&self, before: Risk, now: Risk, (high, low): (Risk, Risk)) -> Option<String> {
        let figures = if high.defeats > low.defeats {
            format!("loses {} from here, not {}", count(now.defeats, "game"), before.defeats)
        } else if high.is_likelier_than(low) {
            let [before, now] = [before, now].map(|risk| risk.chance * 100.0);
            format!("loses {now:.1}% to random play from here, not {before:.1}%")
        } else if high.blunders > low.blunders {
            format!("makes {} from here, not {}", count(now.blunders, "blunder"), before.blunders)
        } else {
            return None;
        };
        Some(format!("{} and {figures}", self.now_plays()))
    }

    fn now_plays(&self) -> String {
        let cell = |cell| format!("now plays {}", cell_text(self.position.size(), cell));
        self.played.map_or("now forfeits".into(), cell)
    }

    fn change(&self, message: String) -> Change {
        Change {
            seat: self.position.turn(),
            board: board_text(self.position.cells(), ' '),
            moves: self.position.moves().to_vec(),
            played: self.played,
            played_before: self.before.plays.iter().copied().collect(),
            best: solver::best_moves(&self.position),
            message,
        }
    }
}
