//! The keys of a roster entry that describe an HTTP dialect.

use super::expand;
use crate::protocol::dialect::{
    Dialect, Encoding, MoveSlot, Pattern, Selector, Slot, Symbols, Template,
};
use crate::secrets::Secrets;
use crate::spec::WebAddress;
use crate::spec::fields::{Field, Fields};
use hyper::header::{HeaderName, HeaderValue};
use regex::Regex;
use serde_json::Value;
use std::collections::HashSet;

pub const KEYS: [&str; 6] = ["method", "headers", "body", "symbols", "moves", "reply"];

pub fn read(table: &Fields<'_>, web: &mut WebAddress, secrets: &mut Secrets) -> Result<(), String> {
    let dialect = &mut web.dialect;
    dialect.method = table.parse("method", |method| {
        let known = ["GET", "POST", "PUT", "PATCH", "DELETE", "QUERY"];
        let method = known.iter().find(|known| known.eq_ignore_ascii_case(method));
        method.copied().ok_or(format!("use one of: {}", known.join(", ")))
    })?;
    for header in table.get("headers").map(Field::entries).transpose()?.unwrap_or_default() {
        dialect.headers.push(read_header(&header, secrets)?);
    }
    // Of two headers with one name, the later counts.
    let mut seen = HashSet::new();
    for header in std::mem::take(&mut dialect.headers).into_iter().rev() {
        if seen.insert(header.0.to_lowercase()) {
            dialect.headers.push(header);
        }
    }
    dialect.headers.reverse();
    if let Some(field) = table.get("body") {
        let body = expand(&field.text()?, secrets).map_err(|problem| field.error(problem))?;
        let template = Template::parse(&body).map_err(|problem| field.error(problem))?;
        dialect.body = Some((template, encoding(&body, dialect)));
    }
    if let Some(field) = table.get("symbols") {
        read_symbols(field, &mut dialect.symbols)?;
    }
    if let Some(field) = table.get("moves") {
        let moves = field.table(&["item", "separator", "base"])?;
        if let Some(item) = moves.parse("item", Template::parse)? {
            dialect.move_item = item;
        }
        if let Some(separator) = moves.get("separator") {
            dialect.move_separator = separator.text()?;
        }
        // Beside a letter, numbers count from 1, as in A1.
        let is_lettered = dialect
            .move_item
            .slots()
            .any(|slot| matches!(slot, MoveSlot::Letter | MoveSlot::RowLetter));
        dialect.move_base = moves.parse("base", base)?.unwrap_or(is_lettered.into());
    }
    table.get("reply").map_or(Ok(()), |field| read_reply(field, dialect))
}

fn read_header(
    field: &Field<'_>,
    secrets: &mut Secrets,
) -> Result<(String, Template<Slot>), String> {
    let name = field.key.trim();
    let value = field.parse(|value| expand(value, secrets))?.trim().to_string();
    if HeaderName::try_from(name).is_err() || HeaderValue::try_from(&value).is_err() {
        return Err(field.error("a header's name is one word, and its value one line"));
    }
    if ["content-length", "transfer-encoding"].contains(&name.to_lowercase().as_str()) {
        return Err(field.error("the referee sets this header itself; leave it out"));
    }
    secrets.add(&format!("{name}: "), &value);
    // A token may hold braces, so an unknown name is no mistake here.
    let template = Template::lenient(&value);
    if template.slots().next().is_some() {
        for fixed in value.split(['{', '}']).step_by(2) {
            secrets.add("", fixed.trim());
        }
    }
    Ok((name.into(), template))
}

/// What the Content-Type header says, or else what the body looks like.
fn encoding(body: &str, dialect: &Dialect) -> Encoding {
    let declared =
        dialect.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
    let start: String = body.chars().filter(|c| !c.is_whitespace()).take(8).collect();
    let is_key = |key: &str| key.chars().all(|c| c.is_alphanumeric() || "_-[]".contains(c));
    match declared.map(|(_, value)| value.to_string().to_lowercase()) {
        Some(kind) if kind.contains("json") => Encoding::Json,
        Some(kind) if kind.contains("urlencoded") => Encoding::Form,
        Some(_) => Encoding::Text,
        None if ["{\"", "{}", "[", "\"", "{cells}", "{rows}"]
            .iter()
            .any(|json| start.starts_with(json)) =>
        {
            Encoding::Json
        }
        None if body.split_once('=').is_some_and(|(key, _)| is_key(key)) => Encoding::Form,
        None => Encoding::Text,
    }
}

fn read_symbols(field: &Field<'_>, symbols: &mut Symbols) -> Result<(), String> {
    let table = field.table(&["empty", "x", "o", "own", "opponent"])?;
    if let Some(empty) = table.get("empty") {
        symbols.empty = symbol(empty)?;
    }
    match ["x", "o", "own", "opponent"].map(|key| table.get(key)) {
        [None, None, None, None] => {}
        [Some(first), Some(second), None, None] | [None, None, Some(first), Some(second)] => {
            symbols.marks = [symbol(first)?, symbol(second)?];
            symbols.is_relative = table.get("own").is_some();
        }
        _ => return Err(field.error("give either `x` and `o`, or `own` and `opponent`")),
    }
    let [first, second] = &symbols.marks;
    if first == second || symbols.marks.contains(&symbols.empty) {
        return Err(field.error("the three symbols must differ"));
    }
    Ok(())
}

fn symbol(field: &Field<'_>) -> Result<Value, String> {
    let json = match field.value {
        value if value.is_str() => return field.text().map(Value::from),
        value if value.is_table() => {
            field.table(&["json"])?.get("json").map(Field::text).transpose()?
        }
        _ => Some(field.text()?),
    };
    (json.and_then(|json| serde_json::from_str(&json).ok()))
        .ok_or_else(|| field.error("write a string, a number, or JSON as in { json = \"null\" }"))
}

fn read_reply(field: &Field<'_>, dialect: &mut Dialect) -> Result<(), String> {
    let table =
        field.table(&["board", "cell", "layer", "row", "col", "pattern", "base", "error"])?;
    let pointer = |key: &str| {
        table.parse(key, |pointer| match pointer.is_empty() || pointer.starts_with('/') {
            true => Ok(pointer.to_string()),
            false => Err(format!(
                "a JSON pointer starts with a slash: \"/{}\"",
                pointer.replace('.', "/")
            )),
        })
    };
    let regex = |key: &str| {
        let compile = |field: &Field<'_>| {
            Regex::new(&field.text()?).map(Pattern).map_err(|error| field.error(error))
        };
        table.get(key).map(compile).transpose()
    };
    let point = (pointer("layer")?, pointer("row")?, pointer("col")?);
    match (pointer("board")?, pointer("cell")?, point, regex("pattern")?) {
        (None, None, (None, None, None), None) => {}
        (Some(board), None, (None, None, None), None) => dialect.selector = Selector::Board(board),
        (None, Some(cell), (None, None, None), None) => dialect.selector = Selector::Cell(cell),
        (None, None, (layer, Some(row), Some(col)), None) => {
            dialect.selector = Selector::Point { layer, row, col }
        }
        (None, None, (None, None, None), Some(pattern)) => {
            let has = |group: &str| pattern.0.capture_names().any(|name| name == Some(group));
            if !matches!(
                ["board", "cell", "row", "col"].map(has),
                [true, false, false, false]
                    | [false, true, false, false]
                    | [false, false, true, true]
            ) {
                return Err(field.error("the pattern needs a group named `board` or `cell`, or both `row` and `col`, as in (?<cell>\\d+)"));
            }
            dialect.selector = Selector::Pattern(pattern);
        }
        _ => {
            return Err(
                field.error("give just one of `board`, `cell`, `row` with `col`, and `pattern`")
            );
        }
    }
    dialect.reply_base = table.parse("base", base)?;
    dialect.error = regex("error")?.or(dialect.error.take());
    Ok(())
}

fn base(text: &str) -> Result<i64, String> {
    text.parse().ok().filter(|base| (0..=1).contains(base)).ok_or("write 0 or 1".into())
}

#[cfg(test)]
mod tests {
    use crate::spec::{Address, Roster};

    #[test]
    fn a_dialect_prints_as_the_keys_that_give_it() {
        let read = |keys: &str| {
            let roster =
                Roster::parse("", &format!("[[bot]]\naddress = 'http://h'\n{keys}"), "".into());
            let Address::Web(web) = roster.unwrap().bots.remove(0).address else { panic!() };
            web.dialect
        };
        for keys in [
            "method = 'put'\nbody = '{\"a\": {rows}}'\nreply = { row = '/0', col = '/1', base = 1 }",
            "symbols = { empty = { json = 'null' }, own = 1, opponent = \"'\" }\nreply = { board = '' }",
            "moves = { item = '{letter}{row}', separator = \"\\n\" }\nreply = { pattern = '(?<cell>\\d)', error = 'no' }",
        ] {
            assert_eq!(read(&read(keys).to_string()), read(keys));
            assert_ne!(read(keys), read(""));
        }
    }
}
