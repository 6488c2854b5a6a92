//! What a run says about itself on stderr while it plays.

use super::Outputs;
use crate::arbiter::{Event, Subscriber};
use crate::console::Progress;
use crate::error::Result;
use crate::record::Header;
use crate::report;
use std::convert::Infallible;
use std::time::Duration;

const INTERVAL: Duration = Duration::from_millis(200);

/// The game and the move that were last played, which show that a slow run is alive.
#[derive(Default)]
struct LatestMove(Option<(u64, usize)>);

/// Shows the progress until it is dropped.
pub async fn show(header: &Header, outputs: &Outputs) -> Infallible {
    let games = || outputs.tally.borrow().games();
    let progress = Progress::new("games", games(), header.known_length());
    let latest = outputs.events.subscribe(LatestMove::default());
    loop {
        tokio::time::sleep(INTERVAL).await;
        progress.update(games(), || {
            let score = report::interim::score(&outputs.tally.borrow().interim());
            let latest = latest.borrow().0.map(|(game, ply)| format!("game {game}, move {ply}"));
            let is_test = header.sprt.is_some() && score.is_some();
            let parts = [score, if is_test { None } else { latest }];
            parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
        });
    }
}

impl Subscriber for LatestMove {
    fn notify(&mut self, event: &Event<'_>) -> Result<()> {
        if let Event::Started(game, position) | Event::Moved(game, position) = event {
            self.0 = Some((game.number, position.moves().len() + 1));
        }
        Ok(())
    }
}
