//! The options that choose the board and its rules.

use crate::error::{Error, Result};
use crate::game::{Rules, Size};
use crate::protocol::quiz::ASSUMED_K;
use clap::Args;

#[derive(Debug, Args)]
#[command(next_help_heading = "Board")]
pub struct BoardArgs {
    /// ROWSxCOLUMNS or LAYERSxROWSxCOLUMNS [default: 3x3]
    #[arg(long, value_name = "SIZE")]
    pub size: Option<Size>,
    /// Marks in a row that win [default: the shortest side, at most 5]
    #[arg(long, value_name = "N")]
    pub k: Option<usize>,
    /// A row longer than k does not win
    #[arg(long)]
    pub exact: bool,
}

impl BoardArgs {
    /// `speaks_quiz`: some bot does, and so cannot be told k.
    pub fn rules(&self, speaks_quiz: bool) -> Result<Rules> {
        let rules = Rules::new(self.size.unwrap_or(Size::CLASSIC), self.k, self.exact)
            .map_err(Error::Usage)?;
        if speaks_quiz && self.k.is_none() && rules.k != ASSUMED_K {
            return Err(Error::Usage(format!(
                "the quiz protocol does not carry k, and its bots assume {ASSUMED_K}, but on {} it would be {}; give --k",
                rules.size, rules.k
            )));
        }
        Ok(rules)
    }
}
