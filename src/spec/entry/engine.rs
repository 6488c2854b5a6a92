//! The keys of a roster entry that only some protocols on a stream take.

use crate::protocol::PROTOCOLS;
use crate::protocol::gomocup::OWN_INFO;
use crate::protocol::stream::LineEnd;
use crate::spec::BotSpec;
use crate::spec::fields::{Field, Fields, RosterError};

pub const KEYS: [&str; 4] = ["answers", "info", "line_end", "send"];

pub fn read(table: &Fields<'_>, spec: &mut BotSpec) -> Result<(), RosterError> {
    for key in KEYS {
        if let Some(field) = table.get(key)
            && !spec.takes_key(key)
        {
            let takers = PROTOCOLS.iter().filter(|protocol| protocol.keys.contains(&key));
            let names: Vec<&str> = takers.map(|protocol| protocol.name).collect();
            return Err(
                field.error(format!("this key is for bots that speak {}", names.join(" or ")))
            );
        }
    }
    spec.line_end = table.parse("line_end", |text| match text.to_lowercase().as_str() {
        "lf" => Ok(LineEnd::Lf),
        "crlf" => Ok(LineEnd::CrLf),
        _ => Err("write \"lf\" or \"crlf\""),
    })?;
    for field in table.get("info").map(Field::entries).transpose()?.unwrap_or_default() {
        spec.info.push(read_info(&field)?);
    }
    for field in table.get("answers").map(Field::entries).transpose()?.unwrap_or_default() {
        let pattern = regex::Regex::new(field.key).map_err(|error| field.error(error))?;
        spec.answers.push((pattern, field.text()?));
    }
    Ok(())
}

fn read_info(field: &Field<'_>) -> Result<(String, String), RosterError> {
    // Engines read a switch as a number.
    let value = field.value.as_bool().map_or(field.text()?, |is_on| u8::from(is_on).to_string());
    let (key, value) = (field.name(), value.trim());
    if key.is_empty()
        || !key.chars().all(|c| c.is_ascii_graphic())
        || value.is_empty()
        || value.contains(char::is_control)
    {
        return Err(field.error("a key of `info` is one word, and its value one line"));
    }
    if OWN_INFO.contains(&key.as_str()) {
        return Err(field.error("the referee sends this itself; set `timeout`, `clock` or --exact"));
    }
    Ok((key, value.into()))
}
