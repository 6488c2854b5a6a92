//! `--top N --from RECORD`: a tournament's field, taken from an earlier table.

use crate::console;
use crate::error::{Error, Result};
use crate::record::{Entrant, Gates, Merge};
use crate::run::fingerprint;
use crate::score::Tally;
use crate::score::summary::Standing;
use crate::spec::{BotSpec, name_distinctly};
use crate::text::{count, quoted};
use std::collections::HashSet;
use std::path::Path;

/// The best bots of a record, best first. `given` are those of the command line or the roster.
pub fn best_of(record: &Path, top: Option<u16>, mut given: Vec<BotSpec>) -> Result<Vec<BotSpec>> {
    let mut merge = Merge::open(&[record.into()])?;
    let mut tally = Tally::new(&merge.header, Gates::default());
    while let Some(game) = merge.next_game()? {
        tally.add(&game);
    }
    let (summary, record) = (tally.summary_without_ratings(), record.display());
    let table: Vec<&Standing> =
        summary.standings.iter().filter(|bot| bot.results.games > 0).collect();
    let top = top.map_or(table.len().max(2), usize::from);
    if table.len() < top {
        let bots = count(table.len() as u64, "bot");
        return Err(Error::Usage(format!(
            "{record} has games of only {bots}, not {top}; lower --top, or give another record"
        )));
    }
    if summary.is_unfinished {
        console::warn(&format!("{record} is unfinished, so its table may still change"));
    }
    if let Some(out) = table.get(top).filter(|out| out.rank == table[top - 1].rank) {
        console::warn(&format!(
            "{} is level with {} in {record}, and is left out because it was listed later",
            out.name,
            table[top - 1].name
        ));
    }
    name_distinctly(&mut given).map_err(Error::usage)?;
    let spec = |Standing { name, .. }: &&Standing| {
        let known = given.iter().find(|spec| spec.name == *name).cloned();
        let recorded =
            || merge.header.bots.iter().find(|bot| bot.name == *name).and_then(as_recorded);
        let spec = known.or_else(recorded).ok_or_else(|| {
            Error::Usage(format!(
                "{} is in the top {top} of {record}, but not among these bots; give the same bots \
                 or --roster as that run had",
                quoted(name)
            ))
        })?;
        Ok(BotSpec { name: name.clone(), is_named: true, ..spec })
    };
    table[..top].iter().map(spec).collect()
}

/// A bot that its recorded address describes in full. No command is ever run from a record.
fn as_recorded(bot: &Entrant) -> Option<BotSpec> {
    let spec = BotSpec::at(&bot.address).ok().filter(|spec| spec.program().is_none())?;
    let now = Entrant { fingerprint: Some(fingerprint::of(&spec)), ..bot.clone() };
    let is_same = bot.fingerprint.is_some() && bot.change(&now, &HashSet::new()).is_none();
    is_same.then_some(spec)
}
