//! An audit's finding in words that claim no more than was shown.

use super::summary::{Certainty, Finding, Grade, SeatAudit};
use super::tree::{History, Tree};
use crate::game::Mark;
use crate::strategy::solver;
use crate::text::count;

pub struct Conclusion<'a> {
    pub bot: &'a str,
    pub tree: &'a Tree,
    pub seats: &'a [(Mark, SeatAudit)],
    pub samples: u32,
    pub blunders: u64,
    /// Whether the walk ran to its end, rather than being interrupted or given up.
    pub is_finished: bool,
}

impl Conclusion<'_> {
    pub fn answered(&self) -> u64 {
        self.tree.questions.iter().filter(|question| question.times_asked > 0).count() as u64
    }

    pub fn varied(&self) -> u64 {
        self.tree.questions.iter().filter(|question| question.has_varied()).count() as u64
    }

    pub fn forfeited(&self) -> u64 {
        self.tree.questions.iter().filter(|question| question.fault.is_some()).count() as u64
    }

    fn missed(&self) -> u64 {
        self.tree.questions.len() as u64 - self.answered()
    }

    fn took_one_history_each(&self) -> bool {
        self.tree.scope.all_positions && self.tree.scope.history != History::Unknown
    }

    fn seats_where(&self, test: impl Fn(&SeatAudit) -> bool) -> Option<String> {
        let seats = self.seats.iter().filter(|(_, audit)| test(audit));
        let phrases: Vec<String> = seats.map(|(seat, _)| format!("as {seat}")).collect();
        (!phrases.is_empty()).then(|| phrases.join(" and "))
    }

    fn beatable_seats(&self) -> Option<String> {
        self.seats_where(|audit| audit.results.losses > 0 && audit.value != Grade::Loss)
    }

    pub fn finding(&self) -> Finding {
        if self.forfeited() > 0 {
            Finding::Forfeits
        } else if self.beatable_seats().is_some() {
            Finding::Beatable
        } else if self.blunders > 0 {
            Finding::Blunders
        } else {
            Finding::NoFlaw
        }
    }

    pub fn certainty(&self) -> Certainty {
        if self.tree.is_cut_short || !self.is_finished {
            Certainty::Partial
        } else if self.varied() > 0
            || self.missed() > 0
            || self.took_one_history_each()
            || self.samples == 1
        {
            Certainty::Evidence
        } else {
            Certainty::Proof
        }
    }

    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = vec![self.headline()];
        if let Some(seats) = self.seats_where(|audit| audit.value == Grade::Loss) {
            let lost = format!("On this board perfect play also loses {seats}");
            sentences.push(format!("{lost}, so only blunders count there."));
        }
        if let [(seat, _)] = self.seats {
            sentences.push(format!("It plays only as {seat}."));
        }
        sentences.push(self.reservation());
        if !solver::can_solve(self.tree.scope.rules) {
            let unsolved = "The board is too large to solve, so no move was checked for blunders.";
            sentences.push(unsolved.into());
        }
        sentences
    }

    fn headline(&self) -> String {
        let bot = self.bot;
        let mut flaws = Vec::new();
        if self.forfeited() > 0 {
            flaws.push(format!("forfeits in {}", count(self.forfeited(), "position")));
        }
        flaws.extend(self.beatable_seats().map(|seats| format!("can be beaten {seats}")));
        if self.blunders > 0 {
            flaws.push(format!("blunders in {}", count(self.blunders, "position")));
        }
        let flaws = flaws.join(", and ");
        let never_loses = self.seats.iter().all(|(_, audit)| audit.results.losses == 0);
        let is_solved = solver::can_solve(self.tree.scope.rules);
        match (self.finding(), self.certainty()) {
            (Finding::Blunders, Certainty::Proof) if never_loses => {
                format!("{bot} is unbeatable, but {flaws}.")
            }
            (Finding::NoFlaw, Certainty::Proof) => match (never_loses, is_solved) {
                (true, true) => format!("{bot} is unbeatable, and never blunders."),
                (true, false) => format!("{bot} is unbeatable."),
                (false, _) => format!("{bot} never blunders."),
            },
            (Finding::NoFlaw, _) => format!("No flaw was found in {bot}."),
            _ => format!("{bot} {flaws}."),
        }
    }

    fn reservation(&self) -> String {
        let covered = count(self.answered(), "position");
        match self.certainty() {
            Certainty::Partial if !self.is_finished => {
                format!("The audit stopped after {covered}, and says nothing about the rest.")
            }
            Certainty::Partial => format!(
                "The audit covered only {covered}, and says nothing about the rest; \
                 --max-positions raises the limit."
            ),
            Certainty::Evidence if self.varied() > 0 || self.missed() > 0 => {
                let missed = match self.missed() {
                    0 => String::new(),
                    missed => format!(", and could not be led back to {missed} more"),
                };
                let varied = self.varied();
                format!(
                    "It gave different answers in {varied} of {covered}{missed}. It may have \
                     others, so this is not a proof."
                )
            }
            Certainty::Evidence if self.took_one_history_each() => {
                "It sees the order of the moves, and each position was put to \
                                    it in only one order, so this is not a proof."
                    .into()
            }
            Certainty::Evidence => format!(
                "It was asked only once in each of {covered}, which cannot show whether it varies, \
                 so this is not a proof; raise --samples."
            ),
            Certainty::Proof => format!(
                "This is a proof only if the bot is deterministic: \
                 asked at least {} times in each of {covered}, it never varied.",
                self.samples
            ),
        }
    }
}
