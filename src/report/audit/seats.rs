//! An audit's counts, seat by seat.

use crate::report::data::{self, csv_text};
use crate::report::document::Document;
use crate::report::figures::{UNDEFINED, milliseconds, percent};
use crate::report::table::Table;
use crate::score::audit::{AllPositions, AuditSummary, BlunderCounts, Fraction, Grade, SeatAudit};
use crate::text::count;

pub fn document(audit: &AuditSummary) -> Document {
    let mut document = Document::default();
    document.table(results(audit));
    if let Some(table) = odds(audit) {
        document.table(table);
    }
    if let Some(all) = &audit.all_positions {
        document.text(all_positions(all));
    }
    let times = &audit.move_times;
    if times.moves > 0 {
        let [median, slowest] = [times.median_ms, times.slowest_ms].map(milliseconds);
        let moves = count(times.moves, "move");
        document.text(format!("Over {moves}, the median took {median} and the slowest {slowest}."));
    }
    document
}

fn results(audit: &AuditSummary) -> Table {
    let column = |figure: fn(&SeatAudit) -> u64| audit.seats().map(move |(_, seat)| figure(seat));
    let total = |counts: BlunderCounts| counts.total().to_string();
    let blunders = audit.seats().map(|(_, seat)| seat.blunders.map_or(UNDEFINED.into(), total));
    let values = audit.seats().map(|(_, seat)| match seat.value {
        Grade::Unknown => UNDEFINED.into(),
        value => value.to_string(),
    });
    Table::default()
        .words("Seat", audit.seats().map(|(mark, _)| mark))
        .figures("Positions", column(|seat| seat.positions))
        .figures("Games", column(|seat| seat.results.games))
        .figures("Wins", column(|seat| seat.results.wins))
        .figures("Ties", column(|seat| seat.results.ties))
        .figures("Losses", column(|seat| seat.results.losses))
        .figures("Forfeits", column(|seat| seat.results.forfeits))
        .figures("Blunders", blunders)
        .words("Perfect play", values)
}

fn odds(audit: &AuditSummary) -> Option<Table> {
    let known: Vec<_> = audit
        .seats()
        .filter_map(|(mark, seat)| Some((mark, seat.against_uniform_random?)))
        .collect();
    let shown = |chance: Fraction| format!("{chance} ({})", percent(Some(chance.share())));
    (!known.is_empty()).then(|| {
        Table::default()
            .words("Against random", known.iter().map(|(mark, _)| format!("as {mark}")))
            .figures("Win", known.iter().map(|(_, odds)| shown(odds.win)))
            .figures("Tie", known.iter().map(|(_, odds)| shown(odds.tie)))
            .figures("Loss", known.iter().map(|(_, odds)| shown(odds.loss)))
    })
}

fn all_positions(all: &AllPositions) -> String {
    let asked = count(all.asked, "legal position");
    let graded = all.best.zip(all.blunders).map(|(best, blunders)| {
        format!("a best move in {best}, a blunder in {} and ", blunders.total())
    });
    let (graded, illegal) = (graded.unwrap_or_default(), all.illegal);
    format!("Asked about {asked}, it made {graded}no legal move in {illegal}.")
}

/// A row for each seat, and one for all positions if they were asked about.
pub fn csv(audit: &AuditSummary) -> String {
    const TITLES: &str = "name,seat,positions,games,wins,ties,losses,forfeits,\
                          win_to_tie,win_to_loss,tie_to_loss,shortest_loss_plies,\
                          random_win,random_tie,random_loss";
    fn field(value: Option<impl ToString>) -> String {
        value.map(|value| value.to_string()).unwrap_or_default()
    }
    let row = |name: &str,
               positions: u64,
               forfeits: u64,
               blunders: Option<BlunderCounts>,
               seat: Option<&SeatAudit>| {
        let (results, odds) =
            (seat.map(|it| it.results), seat.and_then(|it| it.against_uniform_random));
        // As decimals, because a spreadsheet takes 3/4 for a date.
        let decimal = |chance: Fraction| format!("{:.6}", chance.share());
        [
            csv_text(&audit.bot),
            name.into(),
            positions.to_string(),
            field(results.map(|it| it.games)),
            field(results.map(|it| it.wins)),
            field(results.map(|it| it.ties)),
            field(results.map(|it| it.losses)),
            forfeits.to_string(),
            field(blunders.map(|it| it.win_to_tie)),
            field(blunders.map(|it| it.win_to_loss)),
            field(blunders.map(|it| it.tie_to_loss)),
            field(seat.and_then(|it| it.shortest_loss_plies)),
            field(odds.map(|it| decimal(it.win))),
            field(odds.map(|it| decimal(it.tie))),
            field(odds.map(|it| decimal(it.loss))),
        ]
    };
    let seats = audit.seats().map(|(mark, seat)| {
        let name = mark.to_string().to_lowercase();
        row(&name, seat.positions, seat.results.forfeits, seat.blunders, Some(seat))
    });
    let all = audit
        .all_positions
        .iter()
        .map(|all| row("all", all.asked, all.illegal, all.blunders, None));
    data::csv(TITLES.split(','), seats.chain(all))
}
