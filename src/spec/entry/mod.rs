//! One `[[bot]]` of a roster.

mod engine;
mod format;
mod function;
mod http;
mod launch;

pub use function::{Described, read_found as read_calling};

use super::address_error::AddressError;
use super::each::Match;
use super::fields::{Field, Fields, RosterError, Source};
use super::settings::Settings;
use super::{Address, BotSpec, Transport, names, values, variables};
use crate::protocol::Coordinates;
use crate::protocol::dialect::{Dialect, Encoding, Preset, Template};
use crate::secrets::Secrets;
use std::path::Path;
use std::sync::Arc;

const KEYS: [&str; 13] = [
    "vary",
    "restart",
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
pub fn fields<'t>(entry: &Field<'t>) -> Result<Fields<'t>, RosterError> {
    let keys =
        [&KEYS[..], &launch::KEYS, &engine::KEYS, &http_keys(), &format::KEYS, &function::KEYS]
            .concat();
    entry.table_with_hint(&keys, " (options for the whole run go above the first [[bot]])")
}

/// `folder` is the roster's own, which paths are relative to.
pub fn read<'t>(
    entry: &Field<'t>,
    defaults: &Fields<'t>,
    folder: &Path,
    matched: Option<&Match>,
) -> Result<BotSpec, RosterError> {
    let (own, mut table) = (fields(entry)?, fields(entry)?);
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
        text.parse().ok().filter(|&games| games > 0).ok_or("write a number from 1")
    })?;
    spec.from_position = table.parse("from_position", values::flag)?.unwrap_or(true);
    if let Some(field) = table.get("coordinates") {
        if !spec.takes_key("coordinates") && !matches!(spec.address, Address::Web(_)) {
            return Err(field.error(
                "only functions and quiz, board and HTTP bots have an order of coordinates",
            ));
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
            match spec.is_function() {
                true => spec.described = function::read(&table)?,
                false => spec.line_format = read_line_format(&table, &spec)?,
            }
        }
    }
    if let Some(field) = function::KEYS.iter().find_map(|key| table.get(key))
        && !spec.is_function()
    {
        return Err(field.error("this key is for a function at a python: or js: address"));
    }
    if let Some(field) = table.get("restart") {
        spec.restart = field.parse(values::flag)?;
        if spec.restart && spec.program().is_none() {
            return Err(field.error("only a bot that the referee launches can be restarted"));
        }
    }
    let mut own_format = http::REQUEST_KEYS.iter().chain(&format::KEYS).chain(&["coordinates"]);
    spec.is_bare &= own_format.all(|key| table.get(key).is_none());
    spec.settings = Settings::of_entry(&table, defaults)?;
    spec.default_keys =
        table.iter().map(Field::name).filter(|key| own.get(key).is_none()).collect();
    spec.check_playable().map_err(|problem| address.error(problem))?;
    Ok(spec)
}

/// A default is left out for a bot that cannot have that key.
fn takes_default(spec: &BotSpec, key: &str) -> bool {
    let is_web = matches!(spec.address, Address::Web(_));
    match key {
        "start" => false,
        _ if function::KEYS.contains(&key) => spec.takes_key("args"),
        _ if launch::KEYS.contains(&key) || key == "restart" => spec.program().is_some(),
        _ if http_keys().contains(&key) => is_web,
        _ if format::KEYS.contains(&key) || key == "coordinates" => is_web || spec.takes_key(key),
        "answers" | "send" | "info" | "line_end" => spec.takes_key(key),
        _ => true,
    }
}

fn read_line_format(table: &Fields<'_>, spec: &BotSpec) -> Result<Option<Dialect>, RosterError> {
    let Some(field) = format::KEYS.iter().chain(&["send"]).find_map(|key| table.get(key)) else {
        return Ok(None);
    };
    if !spec.takes_key("send") {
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
pub fn read_format(keys: &str, dialect: &Dialect) -> Result<(Dialect, Coordinates), RosterError> {
    let known = ["method", "query", "body", "symbols", "sides", "reply", "coordinates"];
    read_saved_keys(&keys.replace("${", "$ {"), &known, |table| {
        let mut dialect = dialect.clone();
        http::read_requests(table, &mut dialect, &mut Secrets::default())?;
        Ok((dialect, table.parse("coordinates", values::coordinates)?.unwrap_or_default()))
    })
}

/// Gives `read` the keys of a format in a record or a baseline, which may only be `known` ones.
fn read_saved_keys<T>(
    keys: &str,
    known: &[&str],
    read: impl FnOnce(&Fields<'_>) -> Result<T, RosterError>,
) -> Result<T, RosterError> {
    let text = format!("[format]\n{keys}");
    let source = Source::new("the format", &text);
    let parsed = source.parse()?;
    let [field] = &source.fields(&parsed)[..] else { return Err(RosterError::TableInFormat) };
    read(&field.table(known)?)
}

/// A whole entry. `keys` are lines of TOML.
pub fn entry_text(name: &str, address: &str, keys: &str) -> String {
    let [name, address] = [name, address].map(toml::Value::from);
    format!("[[bot]]\nname = {name}\naddress = {address}\n{keys}")
}

fn read_address(text: &str) -> Result<BotSpec, AddressError> {
    if let Ok(mut spec) = BotSpec::at(text)
        && let Address::Stream(_, Transport::Exec(program)) = &mut spec.address
    {
        launch::expand_words(program, Arc::make_mut(&mut spec.secrets))?;
        return Ok(spec);
    }
    let mut secrets = Secrets::default();
    BotSpec::with_secrets(&variables::expand_address(text, &mut secrets)?, secrets)
}
