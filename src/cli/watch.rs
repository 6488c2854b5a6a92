//! `--watch` and `--pace`.

use crate::console;
use crate::error::Result;
use crate::live::{self, LivePage};
use crate::os;
use crate::record::Header;
use crate::run::{Lineup, Outputs, interruptible};
use crate::spec::{Endpoint, values};
use clap::Args;
use std::io::{IsTerminal, stderr, stdin, stdout};
use std::time::Duration;

#[derive(Debug, Args)]
#[command(next_help_heading = "Output")]
pub struct WatchArgs {
    /// Serve a live page of the run, to this machine only; give http://0.0.0.0:8080 to let others in
    #[arg(long, value_name = "URL", num_args = 0..=1, default_missing_value = "http://:0", value_parser = Endpoint::of_page)]
    watch: Option<Endpoint>,
    /// The least time between moves, for an audience; no bot is charged for it
    #[arg(long, value_name = "TIME", default_value = "0s", value_parser = values::duration)]
    pub pace: Duration,
}

impl WatchArgs {
    pub fn is_wanted(&self) -> bool {
        self.watch.is_some()
    }

    /// Starts the page, if one is wanted. Call it before a record is replayed.
    pub async fn open(
        &self,
        header: &Header,
        lineup: &Lineup,
        concurrency: usize,
        outputs: &Outputs,
    ) -> Result<Option<LivePage>> {
        let Some(endpoint) = &self.watch else { return Ok(None) };
        let settings = live::Settings { endpoint, concurrency, pace: self.pace };
        LivePage::open(header, lineup, &settings, outputs).await.map(Some)
    }
}

/// For someone at a terminal the page stays up, so that latecomers can open it. A script goes on.
pub async fn close(page: LivePage, has_finished: bool) {
    let is_at_terminal = stdin().is_terminal() && stdout().is_terminal() && stderr().is_terminal();
    if has_finished && is_at_terminal && os::is_own_job() {
        console::note(&format!("The result stays on {} until you press Ctrl-C.", page.url));
        let _ = interruptible(std::future::pending::<Result<()>>()).await;
    } else {
        page.wait_for_spectators().await;
    }
}
