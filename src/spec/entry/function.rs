//! The keys that say which function of a file is the bot, and how it is called.

use super::format;
use crate::game::{Position, Rules};
use crate::protocol::Coordinates;
use crate::protocol::dialect::{Question, Template};
use crate::protocol::function::Description;
use crate::spec::fields::{Fields, RosterError};
use crate::spec::values;

pub const KEYS: [&str; 5] = ["function", "args", "state", "new", "in_place"];

/// The function, and the way of calling it. What is not given is looked for.
pub type Described = (Option<String>, Option<(Description, Coordinates)>);

pub fn read(table: &Fields<'_>) -> Result<Described, RosterError> {
    let name = table.get("function").map(|field| field.text()).transpose()?;
    let mut describing = KEYS[1..].iter().chain(&format::KEYS);
    let Some(first) = describing.find_map(|key| table.get(key)) else { return Ok((name, None)) };
    let template = |key| table.parse(key, Template::parse);
    let mut description =
        Description::new(template("args")?.unwrap_or(Template::lenient("{rows}")));
    (description.state, description.new) = (template("state")?, template("new")?);
    description.in_place = table.parse("in_place", values::flag)?.unwrap_or(false);
    format::read(table, &mut description.dialect)?;
    if description.request(&Question::new(&Position::new(Rules::CLASSIC), 1, 0)).is_none() {
        return Err(first.error(
            "write JSON values, with a string in quotes: args = '{cells}, \"{me}\"' or state = '{\"board\": {rows}}'",
        ));
    }
    let order = table.parse("coordinates", values::coordinates)?.unwrap_or_default();
    Ok((name, Some((description, order))))
}

/// The same from the keys in a record or a baseline.
pub fn read_found(keys: &str) -> Result<Described, RosterError> {
    super::read_saved_keys(keys, &[&KEYS[..], &format::KEYS, &["coordinates"]].concat(), read)
}
