//! `vary`: one bot for each value of a setting, or for each combination of several.

use super::fields::{Field, RosterError};
use crate::record::MAX_BOTS;

/// A placeholder's name, and the value that one bot has for it.
pub type Variation = Vec<(String, String)>;

/// `entry` is the whole `[[bot]]`.
pub fn variations(vary: &Field<'_>, entry: &Field<'_>) -> Result<Vec<Variation>, RosterError> {
    let mut all = vec![Variation::new()];
    for setting in vary.entries()? {
        let values = setting.items().filter(|items| !items.is_empty());
        let values =
            values.ok_or_else(|| setting.error("write a list of values, as in [0.7, 1.4]"))?;
        let values = values.iter().map(Field::text).collect::<Result<Vec<_>, _>>()?;
        let placeholder = format!("{{{}}}", setting.key);
        if !entry.mentions(&placeholder) {
            return Err(setting.error(format!("nothing in the entry holds {placeholder}")));
        }
        if all.len() * values.len() > MAX_BOTS {
            return Err(vary.error("that makes more than the 1,000 bots that a roster may hold"));
        }
        let with = |earlier: &Variation, value: &String| {
            [&earlier[..], &[(setting.key.into(), value.clone())]].concat()
        };
        all = all
            .iter()
            .flat_map(|earlier| values.iter().map(|value| with(earlier, value)))
            .collect();
    }
    Ok(all)
}

/// `mcts-c0.7`
pub fn name(base: &str, variation: &Variation) -> String {
    variation.iter().fold(base.into(), |name, (key, value)| format!("{name}-{key}{value}"))
}
