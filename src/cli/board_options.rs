//! The options that choose the board and its rules.

use crate::error::{Error, Result};
use crate::game::{Rules, Size, Variant};
use crate::protocol::quiz::ASSUMED_K;
use crate::run::Lineup;
use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};
use std::sync::LazyLock;

const PLAIN_ONLY: &str = "it plays only the plain rules, so leave out --rules";

#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Board")]
pub struct BoardArgs {
    /// The rule set [default: plain]
    #[arg(long = "rules", value_name = "RULES", value_enum, ignore_case = true)]
    pub name: Option<RulesName>,
    /// ROWSxCOLUMNS or LAYERSxROWSxCOLUMNS [default: 3x3, or the rule set's own]
    #[arg(long, value_name = "SIZE")]
    pub size: Option<Size>,
    /// Marks that make a row [default: the shortest side, at most 5; 4 under gravity]
    #[arg(long, value_name = "N")]
    pub k: Option<usize>,
    /// A row longer than k does not count
    #[arg(long)]
    pub exact: bool,
}

/// A value of `--rules`: a rule set's own name, or that of a well-known game.
#[derive(Debug, Clone, Copy)]
pub enum RulesName {
    Own(Variant),
    Connect4,
    Gomoku,
}

impl ValueEnum for RulesName {
    fn value_variants<'a>() -> &'a [RulesName] {
        static ALL: LazyLock<Vec<RulesName>> = LazyLock::new(|| {
            let own = Variant::ALL.iter().copied().map(RulesName::Own);
            own.chain([RulesName::Connect4, RulesName::Gomoku]).collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            RulesName::Own(variant) => variant.to_possible_value(),
            RulesName::Connect4 => Some(PossibleValue::new("connect4").help("The same as gravity")),
            RulesName::Gomoku => Some(PossibleValue::new("gomoku").help("Plain, on 15x15")),
        }
    }
}

impl BoardArgs {
    pub fn variant(&self) -> Variant {
        match self.name {
            Some(RulesName::Own(variant)) => variant,
            Some(RulesName::Connect4) => Variant::Gravity,
            Some(RulesName::Gomoku) | None => Variant::Plain,
        }
    }

    /// From `--size`, or from a name that implies one.
    pub fn size(&self) -> Option<Size> {
        self.size.or(matches!(self.name, Some(RulesName::Gomoku)).then_some(Size::GOMOKU))
    }

    /// Fills in what was not given from `rules`. Returns whether the options then mean those rules.
    pub fn adopt(&mut self, rules: Rules) -> bool {
        self.size = self.size().or(Some(rules.size));
        self.name.get_or_insert(RulesName::Own(rules.variant));
        self.k.get_or_insert(rules.k);
        self.exact |= rules.exact;
        let given = (self.size, self.variant(), self.k, self.exact);
        given == (Some(rules.size), rules.variant, Some(rules.k), rules.exact)
    }

    /// The rules for these bots. A bot whose protocol cannot carry them is refused.
    pub fn rules_for(&self, lineup: &Lineup) -> Result<Rules> {
        if self.variant().is_plain() {
            return self.plain_rules_for(lineup, false);
        }
        let rules =
            Rules::of(self.variant(), self.size(), self.k, self.exact).map_err(Error::usage)?;
        for (index, player) in lineup.players.iter().enumerate() {
            let checked = player.abilities.check_variant(self.variant());
            checked.map_err(|problem| Error::Usage(lineup.describe(index, problem)))?;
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
        let rules = Rules::new(self.size().unwrap_or(Size::CLASSIC), self.k, self.exact)
            .map_err(Error::usage)?;
        if assumes_k && self.k.is_none() && rules.k != ASSUMED_K {
            return Err(Error::Usage(format!(
                "the quiz protocol does not carry k, and its bots assume {ASSUMED_K}, but on {} it would be {}; give --k",
                rules.size, rules.k
            )));
        }
        Ok(rules)
    }
}
