//! The keys of a roster entry that describe HTTP requests.

use super::format;
use crate::protocol::chat::{Model, PROMPT_NAMES};
use crate::protocol::dialect::{Call, Dialect, Encoding, Slot, Template};
use crate::secrets::Secrets;
use crate::spec::fields::{Field, Fields, RosterError};
use crate::spec::{WebAddress, variables};
use crate::text::encode_for_url;
use hyper::header::{HeaderName, HeaderValue};
use std::collections::HashSet;

/// Those that give a bot a format of its own, with `format::KEYS`.
pub const REQUEST_KEYS: [&str; 5] = ["method", "query", "body", "new_game", "tell"];
pub const MODEL_KEYS: [&str; 3] = ["prompt", "system", "options"];

pub fn read(
    table: &Fields<'_>,
    web: &mut WebAddress,
    secrets: &mut Secrets,
) -> Result<(), RosterError> {
    let dialect = &mut web.dialect;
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

    let misplaced = match web.model {
        Some(_) => REQUEST_KEYS.iter().chain(&["reply"]).find_map(|key| table.get(key)),
        None => MODEL_KEYS.iter().find_map(|key| table.get(key)),
    };
    match (misplaced, &mut web.model) {
        (Some(field), Some(_)) => {
            Err(field.error("a chat model takes `prompt` and `options` instead"))
        }
        (Some(field), None) => {
            Err(field.error("this key is for a model at a chat+http:// address"))
        }
        (None, Some(model)) => read_model(table, model).and_then(|()| format::read(table, dialect)),
        (None, None) => read_requests(table, dialect, secrets),
    }
}

pub fn read_requests(
    table: &Fields<'_>,
    dialect: &mut Dialect,
    secrets: &mut Secrets,
) -> Result<(), RosterError> {
    format::read(table, dialect)?;
    if let Some(field) = table.get("new_game") {
        let call = field.table(&["method", "path", "body", "keep", "reply"])?;
        dialect.new_game = Some(read_call(&call, dialect, secrets)?);
    }
    if let Some(field) = table.get("tell") {
        let call = field.table(&["method", "path", "body"])?;
        dialect.tell = Some(read_call(&call, dialect, secrets)?);
    }
    dialect.method = table.parse("method", method)?;
    if let Some(field) = table.get("query") {
        let query = variables::expand_template(&field.text()?, Encoding::Form, secrets);
        dialect.query = Some(checked(query, field, dialect)?.map_text(encode_for_url));
    }
    dialect.body = read_body(table, dialect, secrets)?.or(dialect.body.take());
    Ok(())
}

fn method(text: &str) -> Result<&'static str, &'static str> {
    let known = ["GET", "POST", "PUT", "PATCH", "DELETE", "QUERY"];
    let method = known.iter().find(|known| known.eq_ignore_ascii_case(text));
    method.copied().ok_or("use one of: GET, POST, PUT, PATCH, DELETE, QUERY")
}

fn checked(
    template: Result<Template<Slot>, variables::VariableError>,
    field: &Field<'_>,
    dialect: &Dialect,
) -> Result<Template<Slot>, RosterError> {
    let kept: Vec<&str> = dialect.kept_names().collect();
    let template = template.map_err(|problem| field.error(problem))?;
    template.check(&kept).map(|()| template).map_err(|problem| field.error(problem))
}

fn read_body(
    table: &Fields<'_>,
    dialect: &Dialect,
    secrets: &mut Secrets,
) -> Result<Option<(Template<Slot>, Encoding)>, RosterError> {
    let Some(field) = table.get("body") else { return Ok(None) };
    let text = field.text()?;
    let whole = variables::expand(&text, secrets).map_err(|problem| field.error(problem))?;
    let encoding = encoding(&whole, dialect);
    let body = checked(variables::expand_template(&text, encoding, secrets), field, dialect)?;
    Ok(Some((body, encoding)))
}

fn read_call(
    table: &Fields<'_>,
    dialect: &mut Dialect,
    secrets: &mut Secrets,
) -> Result<Call, RosterError> {
    let mut call =
        Call { method: table.parse("method", method)?.unwrap_or("POST"), ..Call::default() };
    if let Some(field) = table.get("path") {
        let path = checked(variables::expand_path(&field.text()?, secrets), field, dialect)?;
        if !path.to_string().starts_with('/') {
            return Err(field.error("write a path on the bot's own server, such as \"/games\""));
        }
        call.path = Some(path.map_text(encode_for_url));
    }
    call.body = read_body(table, dialect, secrets)?;
    for field in table.get("keep").map(Field::entries).transpose()?.unwrap_or_default() {
        let placeholder = Template::<Slot>::lenient(&format!("{{{}}}", field.key));
        if placeholder.other_names().ne([field.key]) {
            return Err(
                field.error("name it with one word that is no placeholder already, such as `id`")
            );
        }
        call.keep.push((field.key.into(), field.parse(format::pointer)?));
    }
    if let Some(field) = table.get("reply") {
        call.replies = format::read_replies(field, dialect)?;
    }
    Ok(call)
}

fn read_model(table: &Fields<'_>, model: &mut Model) -> Result<(), RosterError> {
    model.prompt = table.parse("prompt", |prompt| Template::parse_with(prompt, &PROMPT_NAMES))?;
    model.system = table.parse("system", |text| Template::parse_with(text, &PROMPT_NAMES))?;
    for field in table.get("options").map(Field::entries).transpose()?.unwrap_or_default() {
        if ["model", "messages", "stream"].contains(&field.key) {
            return Err(field.error("the referee sets this field itself; leave it out"));
        }
        model.settings.push((field.key.into(), field.json()?));
    }
    Ok(())
}

fn read_header(
    field: &Field<'_>,
    secrets: &mut Secrets,
) -> Result<(String, Template<Slot>), RosterError> {
    let name = field.key.trim();
    // A token may hold braces, so an unknown name is no mistake here.
    let template = field.parse(|value| variables::expand_header(value, secrets))?;
    let value = template.to_string();
    if HeaderName::try_from(name).is_err() || HeaderValue::try_from(&value).is_err() {
        return Err(field.error("a header's name is one word, and its value one line"));
    }
    if ["content-length", "transfer-encoding"].contains(&name.to_lowercase().as_str()) {
        return Err(field.error("the referee sets this header itself; leave it out"));
    }
    secrets.add(&format!("{name}: "), &value);
    if !template.is_fixed() {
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
            "query = 'b={board}'\nsymbols = { separator = ',' }\nreply = [{ board = '/b', trailing = 1, symbols = { empty = '+' } }, { cell = '/t', pattern = '(?<cell>.)' }]",
            "moves = { item = '{letter}{row}', separator = \"\\n\" }\nreply = { pattern = '(?<cell>\\d)', error = 'no' }",
        ] {
            assert_eq!(read(&read(keys).keys("body")), read(keys));
            assert_ne!(read(keys), read(""));
        }
    }
}
