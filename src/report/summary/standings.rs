//! The tables with one row for each bot.

use crate::record::RunKind;
use crate::report::figures;
use crate::report::table::Table;
use crate::score::summary::{RankedBy, Results, Standing, Summary};

pub fn with_times(summary: &Summary) -> Table {
    mark_never_moved(add_times(results(summary), summary), summary)
}

pub fn with_ratings(summary: &Summary) -> Table {
    if summary.fixed_seats.is_some() {
        return mark_never_moved(results(summary), summary);
    }
    let bots = || summary.standings.iter();
    let table = results(summary)
        .figures("Elo", bots().map(|bot| figures::elo(bot.elo)))
        .figures("95%", bots().map(|bot| figures::margin(bot.elo_error)));
    mark_never_moved(table, summary)
}

fn mark_never_moved(table: Table, summary: &Summary) -> Table {
    let bots = || summary.standings.iter();
    if !bots().any(|bot| bot.never_moved) {
        return table;
    }
    table.words("", bots().map(|bot| if bot.never_moved { "never moved" } else { "" }))
}

pub const SEATS_LEGEND: &str = "Each seat shows wins/ties/losses/forfeits.";

pub fn by_seat(summary: &Summary) -> Table {
    let bots = || summary.standings.iter();
    let tally = |results: Results| match results {
        Results { games: 0, .. } => figures::UNDEFINED.into(),
        Results { wins, ties, losses, forfeits, .. } => {
            format!("{wins}/{ties}/{losses}/{forfeits}")
        }
    };
    let table = names(summary)
        .figures("As X", bots().map(|bot| tally(bot.as_x)))
        .figures("As O", bots().map(|bot| tally(bot.as_o)));
    add_times(table, summary)
}

fn names(summary: &Summary) -> Table {
    let bots = || summary.standings.iter();
    let table = match summary.kind {
        RunKind::Match => Table::default(),
        _ => Table::default().figures("#", bots().map(|bot| bot.rank)),
    };
    table.words("Bot", bots().map(|bot| &bot.name))
}

fn results(summary: &Summary) -> Table {
    let bots = || summary.standings.iter();
    let table = names(summary)
        .figures("Games", bots().map(|bot| bot.results.games))
        .figures("Wins", bots().map(|bot| bot.results.wins))
        .figures("Ties", bots().map(|bot| bot.results.ties))
        .figures("Losses", bots().map(|bot| bot.results.losses))
        .figures("Forfeits", bots().map(|bot| bot.results.forfeits))
        .figures("Points", bots().map(|bot| format!("{:.1}", bot.points)));
    let table = add_bad_moves(add_seats(table, summary), summary);
    match summary.ranked_by {
        RankedBy::Points | RankedBy::Round => table,
        RankedBy::Share => table.figures("Share", bots().map(|bot| figures::percent(bot.share))),
    }
}

fn add_seats(table: Table, summary: &Summary) -> Table {
    if summary.fixed_seats.is_none() {
        return table;
    }
    let seat = |bot: &Standing| match (bot.as_x.games, bot.as_o.games) {
        (0, 0) => figures::UNDEFINED,
        (_, 0) => "X",
        _ => "O",
    };
    table.words("Seat", summary.standings.iter().map(seat))
}

fn add_bad_moves(table: Table, summary: &Summary) -> Table {
    if summary.models.is_empty() {
        return table;
    }
    let share = |name: &String| {
        let model = summary.models.iter().find(|model| model.name == *name)?;
        Some(model.bad_moves as f64 / model.replies as f64)
    };
    table.figures(
        "Bad moves",
        summary.standings.iter().map(|bot| figures::percent(share(&bot.name))),
    )
}

fn add_times(table: Table, summary: &Summary) -> Table {
    let bots = || summary.move_times.iter();
    table
        .figures("Median", bots().map(|bot| figures::milliseconds(bot.median_ms)))
        .figures("Slowest", bots().map(|bot| figures::milliseconds(bot.slowest_ms)))
}
