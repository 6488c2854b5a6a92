//! From a tree of answers to the summary of an audit, with its gates.

use super::analysis::Analysis;
use super::baseline::Baseline;
use super::changes::Changes;
use super::conclusion::Conclusion;
use super::summary::{
    AllPositions, AuditSummary, BASELINE_GATE, Blunder, BlunderCounts, Certainty, SeatAudit,
};
use super::tree::Tree;
use crate::game::notation::cell_text;
use crate::game::{BySeat, Cell, Mark, Position, Size};
use crate::record::{Fault, FaultKind, GameRecord, GameResult, format_for};
use crate::score::gates::{Gates, Measurements, Occurrences};
use crate::score::summary::{FaultCount, GateVerdict, Results, Verdict};
use crate::strategy::solver;
use crate::text::count;
use std::collections::{BTreeMap, HashSet};

/// The name of the side that the referee plays.
pub const OPPONENT: &str = "auditor";

/// A walk that has ended.
#[derive(Debug)]
pub struct Audit {
    pub bot: String,
    pub seed: u64,
    pub samples: u32,
    pub tree: Tree,
    /// False if it was interrupted or given up.
    pub is_finished: bool,
}

impl Audit {
    pub fn baseline(&self) -> Baseline {
        let baseline = Baseline::of(&Analysis::new(&self.tree));
        if self.tree.has_varied() { baseline } else { baseline.without_counts() }
    }

    /// Each question's position, and the bot's moves there. `None` if it forfeited, or was not asked.
    pub fn answers(&self) -> impl Iterator<Item = (Position, Option<&[Cell]>)> {
        // A bot that varies cannot be led to every position, which is not held against it.
        let counted =
            self.tree.questions.iter().filter(|it| it.times_asked > 0 || !self.is_finished);
        counted.map(|question| {
            let has_moved = question.fault.is_none() && !question.moves.is_empty();
            (question.route.follow(self.tree.scope.rules), has_moved.then_some(&question.moves[..]))
        })
    }

    pub fn summary(&self, gates: &Gates, baseline: Option<&Baseline>) -> AuditSummary {
        let (tree, scope) = (&self.tree, self.tree.scope);
        let findings = Findings::new(&self.bot, tree);
        let seats: Vec<(Mark, SeatAudit)> = scope
            .seats
            .each()
            .map(|seat| (seat, findings.analysis.seat(seat, &findings.blunders)))
            .collect();
        let conclusion = Conclusion {
            bot: &self.bot,
            tree,
            seats: &seats,
            samples: self.samples,
            blunders: findings.blunders.len() as u64,
            is_finished: self.is_finished,
        };
        let totals = seats.iter().fold(Results::default(), |sum, (_, seat)| sum + seat.results);
        let mut verdicts = gates.judge(&self.bot, &findings.measurements(totals, &conclusion));
        if let Some((_, worst)) = findings.blunders.first() {
            for gate in &mut verdicts {
                name_blunder(gate, worst, scope.rules.size);
            }
        }
        let changes = baseline.map(|baseline| Changes::between(baseline, &findings.analysis));
        if let Some((baseline, changes)) = baseline.zip(changes.as_ref()) {
            let example = findings.new_failure(changes);
            verdicts.push(baseline_verdict(&self.bot, baseline, changes, example));
        }
        let Changes { regressions, improvements, new_mistakes, .. } = changes.unwrap_or_default();
        let new_mistakes: HashSet<usize> = new_mistakes.into_iter().collect();
        let new_blunders =
            findings.blunders.iter().filter(|(number, _)| new_mistakes.contains(number));
        if conclusion.certainty() == Certainty::Partial {
            verdicts.iter_mut().for_each(withhold_pass);
        }
        let in_seat =
            |wanted| seats.iter().find(|(seat, _)| *seat == wanted).map(|it| it.1.clone());
        AuditSummary {
            format: format_for(scope.rules),
            bot: self.bot.clone(),
            rules: scope.rules,
            seed: self.seed,
            samples: self.samples,
            finding: conclusion.finding(),
            certainty: conclusion.certainty(),
            conclusion: conclusion.sentences(),
            positions: conclusion.answered(),
            varied_positions: conclusion.varied(),
            as_x: in_seat(Mark::X),
            as_o: in_seat(Mark::O),
            all_positions: scope.all_positions.then(|| findings.all_positions()),
            shortest_loss: findings.shortest_loss().map(|game| game.moves),
            shortest_defeat: findings.shortest_defeat(),
            replay: None,
            faults: findings.fault_counts(),
            move_times: tree.times.summary(&self.bot),
            new_blunders: new_blunders.map(|(_, blunder)| blunder.clone()).collect(),
            blunders: findings.blunders.into_iter().map(|(_, blunder)| blunder).collect(),
            regressions: regressions.into_iter().map(|(_, change)| change).collect(),
            improvements,
            gates: verdicts,
        }
    }
}

struct Findings<'a> {
    bot: &'a str,
    analysis: Analysis<'a>,
    /// With their questions' numbers: the worst first, then the earliest.
    blunders: Vec<(usize, Blunder)>,
}

impl<'a> Findings<'a> {
    fn new(bot: &'a str, tree: &'a Tree) -> Findings<'a> {
        let analysis = Analysis::new(tree);
        let mut blunders: Vec<_> = (analysis.answered.iter())
            .filter_map(|&number| Some((number, analysis.blunder(number)?)))
            .collect();
        blunders.sort_by_key(|(_, blunder)| blunder.kind as usize);
        Findings { bot, analysis, blunders }
    }

    /// With their questions' numbers, earliest first.
    fn faults(&self) -> impl Iterator<Item = (usize, &'a Fault)> {
        let fault = |&number| Some((number, self.analysis.question(number).fault.as_deref()?));
        self.analysis.answered.iter().filter_map(fault)
    }

    fn fault_counts(&self) -> Vec<FaultCount> {
        let mut counts = BTreeMap::new();
        for (_, fault) in self.faults() {
            counts.entry(fault.kind).or_insert_with(|| FaultCount::new(1, fault)).add(1, fault);
        }
        counts.into_values().collect()
    }

    /// Blunders in positions where the bot has never forfeited, so that no position counts twice.
    fn legal_blunders(&self) -> impl Iterator<Item = &Blunder> {
        let is_legal = |number: usize| self.analysis.question(number).fault.is_none();
        self.blunders.iter().filter(move |(number, _)| is_legal(*number)).map(|(_, it)| it)
    }

    fn all_positions(&self) -> AllPositions {
        let (asked, illegal) = (self.analysis.answered.len() as u64, self.faults().count() as u64);
        let blunders = solver::can_solve(self.analysis.tree.scope.rules)
            .then(|| BlunderCounts::of(self.legal_blunders().map(|blunder| blunder.kind)));
        let best = blunders.map(|blunders| asked - illegal - blunders.total());
        AllPositions { asked, illegal, best, blunders }
    }

    fn shortest_loss(&self) -> Option<GameRecord> {
        let loss = |seat| self.game(self.analysis.shortest_loss(seat)?, seat, 0);
        Mark::BOTH.into_iter().filter_map(loss).min_by_key(|game| game.moves.len())
    }

    fn shortest_defeat(&self) -> Option<GameRecord> {
        self.shortest_loss().or_else(|| {
            let (number, _) =
                self.faults().find(|(number, _)| self.analysis.is_reached(*number))?;
            self.game_on(number, None)
        })
    }

    /// A game through the first regression, which the baseline's bot would not have played.
    fn new_failure(&self, changes: &Changes) -> Option<GameRecord> {
        let (number, change) = changes.regressions.first()?;
        let is_further_on =
            |&mistake: &usize| self.analysis.position(mistake).moves().starts_with(&change.moves);
        // After a sound move, what is new is a mistake in the lines that it leads to.
        let is_sound = change.played.is_some_and(|cell| change.best.contains(&cell));
        let mistakes = changes.new_mistakes.iter().copied().filter(is_further_on);
        match mistakes.min_by_key(|&mistake| self.analysis.worst_result(mistake)) {
            Some(mistake) if is_sound => self.game_on(mistake, None),
            _ => self.game_on(*number, change.played),
        }
    }

    /// A whole game through one question. The way there is forced if the bot would not take it.
    fn game_on(&self, number: usize, played: Option<Cell>) -> Option<GameRecord> {
        let question = self.analysis.question(number);
        let forced = if self.analysis.is_reached(number) { 0 } else { question.route.plies() };
        self.game(&self.analysis.play_out(number, played)?, question.seat(), forced)
    }

    fn game(&self, end: &Position, seat: Mark, forced: usize) -> Option<GameRecord> {
        let number = self.analysis.tree.question_at(end);
        let fault = number.and_then(|number| self.analysis.question(number).fault.as_deref());
        let faults: Vec<Fault> = fault.into_iter().cloned().collect();
        let BySeat { x, o } =
            BySeat::from_fn(|mark| String::from(if mark == seat { self.bot } else { OPPONENT }));
        Some(GameRecord {
            game: 1,
            x,
            o,
            moves: end.moves().to_vec(),
            result: GameResult::of(end, &faults)?,
            forced,
            faults,
            ..GameRecord::default()
        })
    }

    fn measurements(&self, totals: Results, conclusion: &Conclusion) -> Measurements {
        let first_game = |faults: &[(usize, &Fault)]| self.game_on(faults.first()?.0, None);
        let faults: Vec<_> = self.faults().collect();
        let timeouts: Vec<_> =
            self.faults().filter(|(_, f)| f.kind == FaultKind::Timeout).collect();
        // Only `--all-positions` finds these. Each is a game that an opening could start.
        let stray = faults.iter().filter(|(number, _)| !self.analysis.is_reached(*number)).count();
        let forfeits = totals.forfeits + stray as u64;
        let worst_blunder = self.blunders.first();
        let slowest = self.analysis.tree.slowest;
        Measurements {
            retried_games: 0,
            uncounted_games: 0,
            has_evidence: conclusion.answered() > 0,
            losses: Occurrences {
                count: totals.losses + forfeits,
                example: self.shortest_loss().or_else(|| first_game(&faults)),
            },
            forfeits: Occurrences { count: forfeits, example: first_game(&faults) },
            blunders: Occurrences {
                count: (self.legal_blunders().count() + faults.len()) as u64,
                example: (worst_blunder.and_then(|(at, it)| self.game_on(*at, Some(it.played))))
                    .or_else(|| first_game(&faults)),
            },
            timeouts: Occurrences { count: timeouts.len() as u64, example: first_game(&timeouts) },
            // The games that a partial walk finishes are the short ones, which say little.
            share: if conclusion.certainty() == Certainty::Partial { None } else { totals.share() },
            slowest_move: slowest.map(|(time, _)| time),
            slowest_game: slowest.and_then(|(_, number)| self.game_on(number, None)),
        }
    }
}

fn baseline_verdict(
    bot: &str,
    baseline: &Baseline,
    changes: &Changes,
    example: Option<GameRecord>,
) -> GateVerdict {
    let (shared, worse) = (changes.shared, changes.regressions.len());
    let positions = count(shared, "position");
    let (verdict, message) = if shared == 0 {
        (Verdict::NoEvidence, "was asked about no position in the baseline".into())
    } else if !baseline.has_moves() {
        (
            Verdict::NoEvidence,
            "never moved in the baseline, so any bot would pass; save a new one".into(),
        )
    } else if worse > 0 {
        (Verdict::Failed, format!("is worse in {worse} of the {positions} compared"))
    } else if changes.unjudged > 0 {
        let new = count(changes.unjudged, "position");
        let reason = "the baseline covers too little to tell if that is worse; save a whole one";
        (Verdict::Undecided, format!("goes wrong in {new} outside the baseline, and {reason}"))
    } else {
        let better = match changes.improvements.len() {
            0 => String::new(),
            better => format!(", and better in {better}"),
        };
        (Verdict::Passed, format!("is no worse in any of the {positions} compared{better}"))
    };
    GateVerdict {
        gate: BASELINE_GATE,
        subject: bot.into(),
        limit: 0.0,
        measured: (shared > 0).then_some(worse as f64),
        verdict,
        message: format!("{bot} {message}."),
        example,
    }
}

fn name_blunder(gate: &mut GateVerdict, worst: &Blunder, size: Size) {
    if (gate.gate, gate.verdict) == ("max-blunders", Verdict::Failed) {
        let (board, played) = (worst.board.replace(' ', "."), cell_text(size, worst.played));
        gate.message += &format!(" The worst is {played} in position {board} ({}).", worst.kind);
    }
}

/// What a partial audit left out could break any gate.
fn withhold_pass(gate: &mut GateVerdict) {
    if gate.verdict != Verdict::Failed {
        gate.verdict = Verdict::Undecided;
        gate.message = format!("The audit of {} did not cover enough to tell.", gate.subject);
    }
}
