//! `referee audit`.

use super::options::{BoardArgs, BotArgs, GateArgs, NO_SEAT, RetryArgs, names};
use super::output::{OutputArgs, print};
use super::output_file::OutputFile;
use crate::arbiter::{Player, Terms};
use crate::console;
use crate::error::{Error, Result};
use crate::game::notation::moves_text;
use crate::game::{BySeat, Cell, Mark, Rules};
use crate::record::{GameRecord, Seats};
use crate::report;
use crate::run::audit::{Depth, Plan, walk};
use crate::run::{Lineup, interruptible};
use crate::score::audit::{Audit, AuditSummary, BASELINE_GATE, Baseline, History};
use crate::score::summary::{GateVerdict, Verdict};
use crate::spec::{Address, BotSpec, Roster};
use crate::strategy::solver;
use crate::text::shell_words;
use crate::text_file;
use clap::{Args, value_parser};
use std::path::{Path, PathBuf};

/// Enough for any bot on 3x4. A board that cannot be solved cannot be covered either.
const DEFAULT_POSITIONS_IF_SOLVABLE: usize = 100_000;
const DEFAULT_POSITIONS: usize = 2_000;

const MAX_BASELINE_MIB: u64 = 256;

#[derive(Debug, Args)]
#[command(next_help_heading = "Audit")]
pub struct AuditArgs {
    /// An address, or the name of a roster entry
    #[arg(value_name = "BOT")]
    bot: String,
    /// How often each question is asked, to see whether the bot varies; a baseline then asks more
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u32).range(1..=1_000))]
    samples: u32,
    /// Ask about every legal position, also those that the bot's own play avoids
    #[arg(long)]
    all_positions: bool,
    /// Stop after this many positions [default: 100000; 2000 on a board of over 16 cells]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_positions: Option<u32>,
    /// How many positions to ask about at once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=10_000))]
    concurrency: u16,
    /// Write the bot's answers as a baseline to commit
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Fail if the bot is worse anywhere than in this saved audit
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    board: BoardArgs,
    #[command(flatten)]
    bots: BotArgs,
    #[command(flatten)]
    retries: RetryArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    gates: GateArgs,
}

pub async fn audit(args: AuditArgs, roster: Roster) -> Result<Verdict> {
    let spec = roster.bot(&args.bot)?;
    let lineup = Lineup::new(vec![spec.clone()], &args.bots.conditions()?)?;
    let lineup = lineup.with_offered_seats().await?;
    let mut plan = args.plan(&lineup, &spec)?;
    let gates = args.gates.gates(plan.rules, &names(&lineup))?;
    let player = &lineup.players[0];
    let baseline =
        args.baseline.as_deref().map(|path| read_baseline(path, plan.rules, player)).transpose()?;
    if !gates.is_empty() || baseline.is_some() {
        lineup.require_saved_formats();
    }
    if baseline.as_ref().is_some_and(Baseline::has_counts) {
        plan.depth = Depth::AllMoves;
    }
    let save = args.save.as_deref().map(|path| OutputFile::open(path, &[])).transpose()?;
    let files = args.output.files.open(&args.save)?;

    plan.announce_requests(player, "--max-positions, --samples");
    let mut audit = plan.audit(player);
    let mut outcome = interruptible(async {
        lineup.prepare_all(plan.rules).await?;
        walk(player, &plan, &mut audit).await
    })
    .await;
    lineup.stop().await;

    let mut summary = audit.summary(&gates, baseline.as_ref());
    if summary.positions == 0 {
        return outcome.map(|()| Verdict::NoEvidence).map_err(|error| files.write_failure(error));
    }
    if outcome.is_ok() && !audit.tree.has_moved() {
        let problem = "never made a legal move; `referee check` shows why";
        outcome = Err(Error::Run(lineup.describe(0, problem)));
    }
    if audit.tree.has_varied()
        && baseline.as_ref().is_some_and(|it| it.varies() && !it.has_counts())
    {
        console::warn("this baseline has only a few of the bot's answers; a new one catches more");
    }
    if outcome.is_ok() && !audit.is_finished && summary.verdict() != Verdict::Failed {
        outcome =
            Err(Error::Run(lineup.describe(0, "stopped answering, so the audit was stopped")));
    }
    let replay = |(game, seat)| args.replay_command(game, seat, &spec, &roster, &plan);
    summary.replay = summary.game_to_replay().map(replay);
    let found_format = match baseline {
        Some(baseline) => baseline.found_format,
        None => lineup.take_found_formats().pop().map(|found| found.keys),
    };
    let written = [
        files.junit.map(|file| file.write(&report::audit::junit(&summary, &outcome))),
        files.html.map(|file| file.write(&report::html::audit_page(&summary))),
        save.map(|file| save_baseline(file, &audit, &summary, found_format)),
        Some(print(&report::audit::summary(&summary, args.output.format))),
    ];
    outcome.and(written.into_iter().flatten().collect::<Result<()>>())?;
    Ok(summary.verdict())
}

impl AuditArgs {
    fn plan(&self, lineup: &Lineup, spec: &BotSpec) -> Result<Plan> {
        let rules = self.board.rules_for(lineup)?;
        lineup.check_rules(rules)?;
        let abilities = lineup.players[0].abilities;
        let refuse = |problem| Err(Error::Usage(lineup.describe(0, problem)));
        if abilities.is_person {
            return refuse("is a person, and an audit asks thousands of questions; name a bot");
        }
        if abilities.seats == Seats::None {
            return refuse(NO_SEAT);
        }
        if self.all_positions && !abilities.from_position {
            return refuse("cannot start from a position; leave out --all-positions");
        }
        let default = if solver::can_solve(rules) {
            DEFAULT_POSITIONS_IF_SOLVABLE
        } else {
            DEFAULT_POSITIONS
        };
        let history = match spec.address {
            _ if !abilities.from_position => History::Known,
            Address::Stream(protocol, _) if protocol.keeps_state() => History::Shown,
            _ if abilities.sees_history => History::Known,
            _ => History::Unknown,
        };
        Ok(Plan {
            history,
            rules,
            seed: self.bots.seed(),
            samples: self.samples,
            depth: match self.save.is_some() || self.baseline.is_some() {
                true => Depth::AllMovesIfItVaries,
                false => Depth::Samples,
            },
            all_positions: self.all_positions,
            max_positions: self.max_positions.map_or(default, |max| max as usize),
            concurrency: lineup.concurrency(self.concurrency.into()),
            terms: Terms { retries: self.retries.in_audits(), ..Terms::default() },
        })
    }

    /// A match against a script of the opponent's moves, so that the bot makes its own again.
    fn replay_command(
        &self,
        game: &GameRecord,
        seat: Mark,
        spec: &BotSpec,
        roster: &Roster,
        plan: &Plan,
    ) -> String {
        let plies = game.moves.iter().enumerate();
        let script: Vec<Cell> =
            plies.filter(|(ply, _)| Mark::after(*ply) != seat).map(|(_, &cell)| cell).collect();
        let bots = BySeat::from_fn(|mark| match &spec.defined_at {
            _ if mark != seat => format!("script:{}", moves_text(&script)),
            Some(_) => self.bot.clone(),
            None if spec.is_named => format!("{}={}", spec.name, spec.public_address),
            None => spec.public_address.clone(),
        });
        let Rules { size, k, exact, variant } = plan.rules;
        let is_classic = plan.rules == Rules::CLASSIC && self.board.size.is_none();
        let path = |path: &PathBuf| path.display().to_string();
        let time = |time| humantime::format_duration(time).to_string();
        let roster_file = if spec.defined_at.is_some() { self.bots.roster.as_ref() } else { None };
        let has_opening = game.forced > 0 || (roster_file.is_some() && sets_openings(roster));
        let opening = has_opening.then(|| moves_text(game.opening()).replace(',', " "));
        let options = [
            ("--x", Some(bots.x)),
            ("--o", Some(bots.o)),
            ("--rules", (!variant.is_plain()).then(|| variant.to_string())),
            ("--size", (!is_classic).then(|| size.to_string())),
            ("--k", (!is_classic).then(|| k.to_string())),
            ("--timeout", self.bots.timeout.map(time)),
            ("--retries", (!game.faults.is_empty()).then(|| plan.terms.retries.to_string())),
            ("--ca-cert", self.bots.ca_cert.as_ref().map(path)),
            ("--roster", roster_file.map(path)),
            // These two override what the roster says about longer runs.
            ("--games", roster_file.map(|_| "1".into())),
            // Under gravity, cell 37 could also be columns 3 and 7.
            ("--notation", has_opening.then(|| "cells".into())),
            ("--opening", opening),
        ];
        let given = options.iter().filter_map(|(flag, value)| Some([*flag, value.as_deref()?]));
        shell_words(
            ["referee"]
                .into_iter()
                .chain(given.flatten())
                .chain(exact.then_some("--exact"))
                .chain(self.bots.sandbox.then_some("--sandbox"))
                .chain(self.bots.no_sandbox.then_some("--no-sandbox")),
        )
    }
}

fn sets_openings(roster: &Roster) -> bool {
    roster.options.iter().any(|option| ["opening", "openings"].contains(&option.name.as_str()))
}

/// Also holds the bot to the format in which the baseline was made.
fn read_baseline(path: &Path, rules: Rules, player: &Player) -> Result<Baseline> {
    let text = text_file::read(path, "the baseline", MAX_BASELINE_MIB)?;
    let refuse = |problem| Error::Usage(format!("the baseline {} {problem}", path.display()));
    let baseline = Baseline::parse(&text, rules).map_err(|problem| refuse(problem.to_string()))?;
    if let Some(keys) = &baseline.found_format {
        (player.bot.keep_format(Some(keys)))
            .map_err(|problem| refuse(format!("has a wrong `found_format`: {problem}")))?;
    }
    Ok(baseline)
}

/// A baseline is never replaced by a worse one that was checked against it, nor by half of one.
fn save_baseline(
    file: OutputFile,
    audit: &Audit,
    summary: &AuditSummary,
    found_format: Option<String>,
) -> Result<()> {
    let may_be_worse =
        |gate: &GateVerdict| gate.gate == BASELINE_GATE && gate.verdict != Verdict::Passed;
    if !audit.tree.has_moved() {
        console::warn("no baseline is saved, because the bot never moved");
    } else if !audit.is_finished {
        console::warn("no baseline is saved, because the audit stopped early");
    } else if summary.gates.iter().any(may_be_worse) {
        console::warn(
            "no baseline is saved; to accept one that may be worse, leave out --baseline",
        );
    } else {
        let mut baseline = audit.baseline();
        baseline.found_format = found_format;
        file.write(&baseline.to_string())?;
    }
    Ok(())
}
