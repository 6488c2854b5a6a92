//! One `[[bot]]` of a roster.

mod engine;
mod format;
mod http;
mod launch;

use super::each::Match;
use super::fields::{Field, Fields, Source};
use super::{Address, BotSpec, Transport, names, values};
use crate::protocol::Coordinates;
use crate::protocol::dialect::{Dialect, Encoding, Preset, Template};
use crate::secrets::{Secrets, public_address};
use std::path::Path;
use std::sync::Arc;

const KEYS: [&str; 11] = [
    "name",
    "address",
    "start",
    "each",
    "timeout",
    "margin",
    "clock",
    "seats",
    "concurrency",
    "coordinates",
    "from_position",
];

fn http_keys() -> Vec<&'static str> {
    [&["headers"][..], &http::REQUEST_KEYS, &http::MODEL_KEYS].concat()
}

/// The keys of an entry, or of `[defaults]`.
pub fn fields<'t>(entry: &Field<'t>) -> Result<Fields<'t>, String> {
    let keys = [&KEYS[..], &launch::KEYS, &engine::KEYS, &http_keys(), &format::KEYS].concat();
    entry.table_with_hint(&keys, " (options for the whole run go above the first [[bot]])")
}

/// `folder` is the roster's own, which paths are relative to.
pub fn read<'t>(
    entry: &Field<'t>,
    defaults: &Fields<'t>,
    folder: &Path,
    matched: Option<&Match>,
) -> Result<BotSpec, String> {
    let mut table = fields(entry)?;
    table.fill_from(defaults, |key| key == "address");
    let address = table.get("address").ok_or_else(|| entry.error("it needs an `address`"))?.clone();
    let mut spec = address.parse(read_address)?;
    table.fill_from(defaults, |key| key == "start" && spec.address.endpoint().is_some());
    launch::read_start(&table, &mut spec)?;
    table.fill_from(defaults, |key| takes_default(&spec, key));
    spec.defined_at = Some(entry.place());
    if let Some(name) = table.parse("name", names::check)?.or(matched.map(|it| it.name.clone())) {
        (spec.name, spec.is_named) = (name, true);
    }
    spec.timeout = table.parse("timeout", values::time_limit)?;
    spec.margin = table.parse("margin", values::duration)?;
    spec.clock = table.parse("clock", values::clock)?;
    spec.seats = table.parse("seats", values::seats)?.unwrap_or(spec.seats);
    spec.concurrency = table.parse("concurrency", |text| {
        text.parse().ok().filter(|&games| games > 0).ok_or("write a number from 1".into())
    })?;
    spec.from_position = table.parse("from_position", values::flag)?.unwrap_or(true);
    if let Some(field) = table.get("coordinates") {
        let is_taken = spec.address.protocol().is_some_and(|it| it.keys.contains(&"coordinates"));
        if !is_taken && !matches!(spec.address, Address::Web(_)) {
            return Err(
                field.error("only quiz, board, Python and HTTP bots have an order of coordinates")
            );
        }
        spec.coordinates = field.parse(values::coordinates)?;
    }
    engine::read(&table, &mut spec)?;
    launch::read(&table, defaults, folder, matched, &mut spec)?;
    match &mut spec.address {
        Address::Web(web) => http::read(&table, web, Arc::make_mut(&mut spec.secrets))?,
        _ => {
            if let Some(field) = http_keys().iter().find_map(|key| table.get(key)) {
                return Err(field.error("this key is for bots at an http:// or https:// address"));
            }
            spec.line_format = read_line_format(&table, &spec.address)?;
        }
    }
    let mut own_format = http::REQUEST_KEYS.iter().chain(&format::KEYS).chain(&["coordinates"]);
    spec.is_bare &= own_format.all(|key| table.get(key).is_none());
    for field in table.iter() {
        if !["name", "each", "sandbox", "timeout", "seats", "concurrency"]
            .contains(&field.name().as_str())
        {
            list_settings(field, "", &mut spec.settings)?;
        }
    }
    spec.settings.sort_unstable();
    spec.check_playable().map_err(|problem| address.error(problem))?;
    Ok(spec)
}

/// A default is left out for a bot that cannot have that key.
fn takes_default(spec: &BotSpec, key: &str) -> bool {
    let is_web = matches!(spec.address, Address::Web(_));
    let has_key = |key| spec.address.protocol().is_some_and(|it| it.keys.contains(&key));
    match key {
        "start" => false,
        _ if launch::KEYS.contains(&key) => spec.program().is_some(),
        _ if http_keys().contains(&key) => is_web,
        _ if format::KEYS.contains(&key) || key == "coordinates" => is_web || has_key(key),
        "send" | "info" | "line_end" => has_key(key),
        _ => true,
    }
}

fn read_line_format(table: &Fields<'_>, address: &Address) -> Result<Option<Dialect>, String> {
    let Some(field) = format::KEYS.iter().chain(&["send"]).find_map(|key| table.get(key)) else {
        return Ok(None);
    };
    if !address.protocol().is_some_and(|protocol| protocol.keys.contains(&"send")) {
        return Err(field.error("this key is for bots at an http://, https:// or board+ address"));
    }
    // Spaces at either end of the line may be cells.
    let read =
        |send: &Field<'_>| Template::parse(&send.text()?).map_err(|problem| send.error(problem));
    let line = table.get("send").map_or(Ok(Template::lenient("|{board}|")), read)?;
    let mut dialect = Dialect { body: Some((line, Encoding::Text)), ..Preset::Board.dialect() };
    format::read(table, &mut dialect)?;
    Ok(Some(dialect))
}

/// The format that `keys` give a bot which so far has `dialect`. They may come from a record, so
/// they can neither start a program, nor change the address, nor read the environment.
pub fn read_format(keys: &str, dialect: &Dialect) -> Result<(Dialect, Coordinates), String> {
    let text = format!("[format]\n{}", keys.replace("${", "$ {"));
    let source = Source::new("the format", &text);
    let parsed = source.parse()?;
    let [field] = &source.fields(&parsed)[..] else { return Err("the format has a table".into()) };
    let table = field.table(&["method", "query", "body", "symbols", "reply", "coordinates"])?;
    let mut dialect = dialect.clone();
    http::read_requests(&table, &mut dialect, &mut Secrets::default())?;
    Ok((dialect, table.parse("coordinates", values::coordinates)?.unwrap_or_default()))
}

/// A whole entry. `keys` are lines of TOML.
pub fn entry_text(name: &str, address: &str, keys: &str) -> String {
    let [name, address] = [name, &address.replace("${", "$${")].map(toml::Value::from);
    format!("[[bot]]\nname = {name}\naddress = {address}\n{keys}")
}

/// A line for each value. Credentials are left out, since a new token is no new bot.
fn list_settings(field: &Field<'_>, table: &str, settings: &mut Vec<String>) -> Result<(), String> {
    let key = format!("{table}{}", field.name());
    if field.value.is_table() {
        for inner in field.entries()? {
            list_settings(&inner, &format!("{key}."), settings)?;
        }
    } else if let Some(items) = field.items() {
        for (index, item) in items.iter().enumerate() {
            list_settings(item, &format!("{table}{index}."), settings)?;
        }
    } else if key != "headers.authorization" {
        let text = field.text()?;
        // Only some keys take variables, and their errors have been given by now.
        let value = expand(&text, &mut Secrets::default()).unwrap_or(text);
        let value = if key == "address" { public_address(value.trim()) } else { value };
        settings.push(format!("{key}={value}"));
    }
    Ok(())
}

fn read_address(text: &str) -> Result<BotSpec, String> {
    if let Ok(mut spec) = BotSpec::at(text)
        && let Address::Stream(_, Transport::Exec(program)) = &mut spec.address
    {
        launch::expand_words(program, Arc::make_mut(&mut spec.secrets))?;
        return Ok(spec);
    }
    let mut secrets = Secrets::default();
    BotSpec::with_secrets(&expand(text, &mut secrets)?, secrets)
}

/// Replaces each `${NAME}` by the environment's value, which is kept out of all output.
fn expand(mut text: &str, secrets: &mut Secrets) -> Result<String, String> {
    let mut expanded = String::new();
    while let Some((before, rest)) = text.split_once("${") {
        expanded.push_str(before);
        if before.ends_with('$') {
            expanded.push('{');
            text = rest;
            continue;
        }
        let (name, after) = rest.split_once('}').ok_or("a `${` is not closed")?;
        let value = std::env::var(name).map_err(|_| match name {
            "PORT" => "write {port} for the port that the referee chooses".into(),
            _ => format!("the variable ${{{name}}} is not set; export it first"),
        })?;
        secrets.add("", &value);
        secrets.variables.insert(name.into());
        expanded.push_str(&value);
        text = after;
    }
    Ok(expanded + text)
}
