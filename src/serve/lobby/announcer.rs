//! Tells the lobby's host of each result, and shows a running table.

use crate::arbiter::{Event, Subscriber};
use crate::console;
use crate::error::Result;
use crate::record::{GameRecord, Gates, Header};
use crate::report;
use crate::score::Tally;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

const BETWEEN_TABLES: Duration = Duration::from_secs(2);
const MAX_ROWS: usize = 20;

/// The table is made on a thread of its own, since with many names that takes seconds.
pub struct Announcer(Sender<GameRecord>);

impl Announcer {
    pub fn new(header: &Header) -> Announcer {
        let ((sender, games), header) = (channel(), header.clone());
        std::thread::spawn(move || show_tables(&header, &games));
        Announcer(sender)
    }
}

impl Subscriber for Announcer {
    fn notify(&mut self, event: &Event<'_>) -> Result<()> {
        let Event::Finished(game) = *event else { return Ok(()) };
        let result = match (game.faults.first(), game.result.winner()) {
            (Some(fault), _) => fault.message.clone(),
            (None, Some(seat)) => format!("{} wins.", game.name(seat)),
            (None, None) => "A tie.".into(),
        };
        console::note(&format!(
            "Game {}, {} as X and {} as O: {result}",
            game.game, game.x, game.o
        ));
        let _ = self.0.send(game.clone());
        Ok(())
    }
}

fn show_tables(header: &Header, games: &Receiver<GameRecord>) {
    let mut tally = Tally::new(header, Gates::default());
    while let Ok(first) = games.recv() {
        for game in [first].into_iter().chain(games.try_iter()) {
            tally.add(&game);
        }
        // The final table follows at once.
        if header.games == Some(tally.games()) {
            return;
        }
        let mut summary = tally.summary_without_ratings();
        summary.standings.truncate(MAX_ROWS);
        console::line(&format!("\n{}\n", report::standings(&summary).trim_end()));
        std::thread::sleep(BETWEEN_TABLES);
    }
}
