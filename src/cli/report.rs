//! `referee report`: any output from saved games.

use super::listing::{Listing, print_input};
use super::options::GateArgs;
use super::output::{FileArgs, print, print_summary};
use crate::arbiter::Event;
use crate::console;
use crate::error::{Error, Result};
use crate::game::Mark;
use crate::os;
use crate::record::{GameRecord, Gates, Merge, Shard};
use crate::report::tables;
use crate::report::{self, Format};
use crate::run::Outputs;
use crate::score::sprt;
use crate::score::summary::{Missing, Verdict};
use crate::spec::Roster;
use crate::text::count;
use clap::{Args, ValueEnum};
use std::path::PathBuf;

const MAX_RANGES: usize = 20;

#[derive(Debug, Args)]
pub struct ReportArgs {
    /// Records of one run, such as its shards
    #[arg(value_name = "RECORD", required = true)]
    records: Vec<PathBuf>,
    /// Show one game, move by move
    #[arg(long, value_name = "N")]
    game: Option<u64>,
    /// With --game, print what that seat's program was sent, to pipe into it
    #[arg(long, value_name = "SEAT", requires = "game", ignore_case = true)]
    input: Option<InputSeat>,
    /// Which table --format csv prints [default: standings]
    #[arg(long, value_name = "TABLE", ignore_case = true, help_heading = "Output")]
    table: Option<CsvTable>,
    /// A roster, for the options at its top, and for an entry's format under --input
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// What goes to stdout
    #[arg(long, value_enum, default_value = "table", ignore_case = true, help_heading = "Output")]
    format: ReportFormat,
    #[command(flatten)]
    files: FileArgs,
    #[command(flatten)]
    gates: GateArgs,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum ReportFormat {
    Table,
    Json,
    Csv,
    Markdown,
    /// Results, as Ordo and BayesElo read them
    Pgn,
    /// Moves on a flat board, for gomoku viewers
    Sgf,
    /// Moves on a flat board, for Piskvork; give --game, since it reads one game a file
    Psq,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum CsvTable {
    Standings,
    Games,
    Moves,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum InputSeat {
    X,
    O,
}

impl ReportFormat {
    /// `None` for the formats that list games.
    fn of_summary(self) -> Option<Format> {
        match self {
            ReportFormat::Table => Some(Format::Table),
            ReportFormat::Json => Some(Format::Json),
            ReportFormat::Csv => Some(Format::Csv),
            ReportFormat::Markdown => Some(Format::Markdown),
            ReportFormat::Pgn | ReportFormat::Sgf | ReportFormat::Psq => None,
        }
    }
}

pub fn report(mut args: ReportArgs, roster: &Roster) -> Result<Verdict> {
    if args.table.is_some() {
        if ![ReportFormat::Table, ReportFormat::Csv].contains(&args.format) {
            return Err(Error::Usage("--table is for --format csv; leave out one of them".into()));
        }
        args.format = ReportFormat::Csv;
    }
    os::raise_descriptor_limit();
    let mut merge = Merge::open(&args.records)?;
    let header = merge.header.clone();
    if let Some(test) = &header.sprt {
        sprt::check(test).map_err(Error::usage)?;
    }
    let size = header.rules.size;
    if args.format == ReportFormat::Sgf && !(size.is_flat() && size.rows().max(size.cols()) <= 52) {
        return Err(Error::Usage(format!(
            "SGF holds flat boards of up to 52x52, not {size}; try --html FILE"
        )));
    }
    if args.format == ReportFormat::Psq
        && !(size.is_flat() && header.rules.variant.is_race_to_a_row())
    {
        return Err(Error::Usage(format!(
            "Piskvork plays on flat boards where any cell may be picked and a row wins, not {}; try --html FILE",
            header.rules
        )));
    }
    let mut names: Vec<&str> = header.bots.iter().map(|bot| bot.name.as_str()).collect();
    // A lobby's players are not known until its games are read.
    if header.bots.is_empty() {
        names.extend(args.gates.subject.as_deref());
    }
    let mut gates = args.gates.gates(header.rules, &names)?;
    // With no gate given, the run's own apply, so that it exits as the run did.
    if gates.is_empty() {
        let subject = gates.subject.or(header.gates.subject.clone());
        gates = Gates { subject, ..header.gates.clone() };
    }
    let files = args.files.open(None)?;
    let outputs = Outputs::new(&header, gates, files.html.is_some());

    let write_game = |game: &GameRecord| match args.format {
        _ if args.table == Some(CsvTable::Games) => tables::game_row(game),
        _ if args.table == Some(CsvTable::Moves) => tables::move_rows(game),
        ReportFormat::Pgn => report::pgn(game),
        ReportFormat::Sgf => report::sgf(game, header.rules),
        ReportFormat::Psq => report::psq(game, header.rules),
        ReportFormat::Json => report::json(game),
        _ => report::game(game, header.rules),
    };
    let titles = match args.table {
        Some(CsvTable::Games) => Some(tables::games_header()),
        Some(CsvTable::Moves) => Some(tables::moves_header()),
        _ => None,
    };
    let summary_format = args.format.of_summary().filter(|_| titles.is_none());
    print(&titles.unwrap_or_default())?;
    let (mut listing, mut chosen) = (Listing::new(), None);
    while let Some(game) = merge.next_game()? {
        outputs.events.emit(&Event::Finished(&game))?;
        if args.game == Some(game.game) {
            chosen = Some(game);
        } else if args.game.is_none() && summary_format.is_none() {
            listing.add(game.game, write_game(&game))?;
        }
    }
    listing.finish()?;
    merge.torn().for_each(|name| {
        console::warn(&format!("the last line of {name} is cut short, and is left out"))
    });
    if merge.repeated > 0 {
        console::note(&format!(
            "{} came more than once, and counted once",
            count(merge.repeated, "game")
        ));
    }

    let mut summary = outputs.tally.borrow().summary();
    if summary.is_unfinished {
        summary.missing = missing(&merge);
    }
    summary.add_changed_bots(merge.changed_bots());
    if let Some(conflicts) = merge.conflicts() {
        console::warn(&report::conflicts(&conflicts));
        summary.add_conflicts(conflicts);
    }
    match (args.game, summary_format) {
        (Some(number), _) => {
            let absent = || {
                Error::Usage(format!(
                    "there is no game {number} among the {} recorded",
                    summary.games
                ))
            };
            let game = chosen.ok_or_else(absent)?;
            if let Some(seat) = args.input {
                let seat = if seat == InputSeat::X { Mark::X } else { Mark::O };
                return print_input(&header, &game, seat, roster).map(|()| Verdict::Passed);
            }
            print(&write_game(&game))?;
        }
        (None, Some(format)) => print_summary(&summary, format)?,
        (None, None) => {}
    }
    if let Some(missing) = &summary.missing
        && args.format != ReportFormat::Table
    {
        console::warn(&format!(
            "missing from the schedule: {}, from game {}",
            count(missing.games, "game"),
            missing.ranges[0][0]
        ));
    }
    files.write(&summary, &outputs, &Ok(()))?;
    Ok(summary.verdict())
}

fn missing(merge: &Merge) -> Option<Missing> {
    let mut missing = Missing::default();
    for game in (1..=merge.header.games?).filter(|&game| !merge.has_given(game)) {
        missing.games += 1;
        let is_full = missing.ranges.len() == MAX_RANGES;
        match missing.ranges.last_mut() {
            Some([_, last]) if *last + 1 == game => *last = game,
            _ if is_full => {}
            _ => missing.ranges.push([game, game]),
        }
    }
    if let Some(&Shard { count, .. }) = merge.shards.first() {
        let all = (1..=count).map(|index| Shard { index, count });
        missing.shards = all.filter(|shard| !merge.shards.contains(shard)).collect();
    }
    (missing.games > 0).then_some(missing)
}
