//! The options that choose the board and its rules.

use crate::error::{Error, Result};
use crate::game::{Rules, Size, Variant};
use crate::protocol::quiz::ASSUMED_K;
use crate::run::Lineup;
use clap::Args;

const PLAIN_ONLY: &str = "it plays only the plain rules, so leave out --rules";

#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Board")]
pub struct BoardArgs {
    /// The rule set [default: plain]
    #[arg(long = "rules", value_name = "RULES", value_enum, ignore_case = true)]
    pub variant: Option<Variant>,
    /// ROWSxCOLUMNS or LAYERSxROWSxCOLUMNS [default: 3x3, or the rule set's own]
    #[arg(long, value_name = "SIZE")]
    pub size: Option<Size>,
    /// Marks in a row that win [default: the shortest side, at most 5; 4 under gravity]
    #[arg(long, value_name = "N")]
    pub k: Option<usize>,
    /// A row longer than k does not win
    #[arg(long)]
    pub exact: bool,
}

impl BoardArgs {
    pub fn variant(&self) -> Variant {
        self.variant.unwrap_or(Variant::Plain)
    }

    /// The rules for these bots. A bot whose protocol cannot carry them is refused.
    pub fn rules_for(&self, lineup: &Lineup) -> Result<Rules> {
        if self.variant().is_plain() {
            return self.plain_rules_for(lineup, false);
        }
        let rules =
            Rules::of(self.variant(), self.size, self.k, self.exact).map_err(Error::Usage)?;
        for (index, player) in lineup.players.iter().enumerate() {
            let checked = player.abilities.check_variant(self.variant());
            checked.map_err(|problem| Error::Usage(lineup.describe(index, &problem)))?;
        }
        Ok(rules)
    }

    /// Without `--k`, a protocol that has a k of its own for this board decides it.
    pub fn plain_rules_for(&self, lineup: &Lineup, assumes_k: bool) -> Result<Rules> {
        let rules = self.rules(assumes_k || lineup.assumes_k())?;
        Ok(if self.k.is_some() { rules } else { lineup.with_own_k(rules) })
    }

    /// The plain rules, for a command that plays over a protocol.
    /// `assumes_k`: some bot cannot be told k.
    pub fn rules(&self, assumes_k: bool) -> Result<Rules> {
        if !self.variant().is_plain() {
            let problem = format!("this command cannot carry --rules {}", self.variant());
            return Err(Error::Usage(format!("{problem}; {PLAIN_ONLY}")));
        }
        let rules = Rules::new(self.size.unwrap_or(Size::CLASSIC), self.k, self.exact)
            .map_err(Error::Usage)?;
        if assumes_k && self.k.is_none() && rules.k != ASSUMED_K {
            return Err(Error::Usage(format!(
                "the quiz protocol does not carry k, and its bots assume {ASSUMED_K}, but on {} it would be {}; give --k",
                rules.size, rules.k
            )));
        }
        Ok(rules)
    }
}
