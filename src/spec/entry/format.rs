//! The keys that say how a position is written and where the move is: `symbols`, `moves`, `reply`.

use crate::protocol::dialect::{Dialect, MoveSlot, Pattern, Reply, Selector, Symbols, Template};
use crate::spec::fields::{Field, Fields, RosterError};
use regex::Regex;
use serde_json::Value;

pub const KEYS: [&str; 5] = ["symbols", "sides", "moves", "last_base", "reply"];
const MAX_REPLIES: usize = 8;

pub fn read(table: &Fields<'_>, dialect: &mut Dialect) -> Result<(), RosterError> {
    if let Some(field) = table.get("symbols") {
        read_symbols(field, &mut dialect.symbols)?;
    }
    if let Some(field) = table.get("sides") {
        let sides = field.table(&["x", "o"])?;
        let [Some(x), Some(o)] = ["x", "o"].map(|key| sides.get(key)) else {
            return Err(field.error("give both sides, as in { x = \"cross\", o = \"nought\" }"));
        };
        dialect.symbols.sides = Some([symbol(x)?, symbol(o)?]);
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
    dialect.last_base = table.parse("last_base", base)?.unwrap_or(dialect.last_base);
    if let Some(field) = table.get("reply") {
        dialect.replies = read_replies(field, dialect)?;
    }
    Ok(())
}

fn read_symbols(field: &Field<'_>, symbols: &mut Symbols) -> Result<(), RosterError> {
    let table = field.table(&["empty", "x", "o", "own", "opponent", "separator"])?;
    if let Some(separator) = table.get("separator") {
        symbols.separator = separator.text()?;
    }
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

fn symbol(field: &Field<'_>) -> Result<Value, RosterError> {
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

/// One table, or a list of them for a bot whose reply has several shapes. Sets the dialect's `error`.
pub fn read_replies(field: &Field<'_>, dialect: &mut Dialect) -> Result<Vec<Reply>, RosterError> {
    let fields = field.items().unwrap_or_else(|| vec![field.clone()]);
    if !(1..=MAX_REPLIES).contains(&fields.len()) {
        return Err(field.error(format!("give one table, or a list of up to {MAX_REPLIES}")));
    }
    fields.iter().map(|field| read_reply(field, dialect)).collect()
}

fn read_reply(field: &Field<'_>, dialect: &mut Dialect) -> Result<Reply, RosterError> {
    let selectors = ["board", "cell", "column", "layer", "row", "col", "pattern"];
    let table =
        field.table(&[&selectors[..], &["base", "error", "symbols", "trailing"]].concat())?;
    let at = |key: &str| table.parse(key, pointer);
    let regex = |key: &str| {
        let compile = |field: &Field<'_>| {
            Regex::new(&field.text()?).map(Pattern).map_err(|error| field.error(error))
        };
        table.get(key).map(compile).transpose()
    };
    let point = (at("layer")?, at("row")?, at("col")?);
    let selector = match ([at("board")?, at("cell")?, at("column")?], point, regex("pattern")?) {
        ([None, None, None], (None, None, None), None) => dialect.replies[0].selector.clone(),
        ([Some(board), None, None], (None, None, None), None) => Selector::Board(board),
        ([None, Some(cell), None], (None, None, None), None) => Selector::Cell(cell),
        ([None, None, Some(column)], (None, None, None), None) => Selector::Column(column),
        ([None, None, None], (layer, Some(row), Some(col)), None) => {
            Selector::Point { layer, row, col }
        }
        (
            [text, None, None] | [None, text, None] | [None, None, text],
            (None, None, None),
            Some(pattern),
        ) => {
            let has = |group: &str| pattern.0.capture_names().any(|name| name == Some(group));
            let moves = [has("board"), has("cell"), has("column"), has("row")];
            if moves.iter().filter(|&&has| has).count() != 1 || has("row") != has("col") {
                return Err(field.error("the pattern needs a group named `board` or `cell`, or both `row` and `col`, as in (?<cell>\\d+)"));
            }
            Selector::Pattern(text, pattern)
        }
        _ => {
            return Err(field.error(
                "give just one of `board`, `cell`, `row` with `col`, and `column`, or a `pattern`",
            ));
        }
    };
    let mut symbols = None;
    if let Some(field) = table.get("symbols") {
        read_symbols(field, symbols.insert(dialect.symbols.clone()))?;
    }
    dialect.error = regex("error")?.or(dialect.error.take());
    let trailing = table.parse("trailing", |text| text.parse().map_err(|_| "write a number"))?;
    Ok(Reply {
        selector,
        base: table.parse("base", base)?,
        symbols,
        trailing: trailing.unwrap_or(0),
    })
}

#[derive(Debug, thiserror::Error)]
#[error("a JSON pointer starts with a slash: \"/{}\"", .0.replace('.', "/"))]
pub struct NotAPointer(String);

pub fn pointer(text: &str) -> Result<String, NotAPointer> {
    if text.is_empty() || text.starts_with('/') {
        return Ok(text.into());
    }
    Err(NotAPointer(text.into()))
}

fn base(text: &str) -> Result<i64, &'static str> {
    text.parse().ok().filter(|base| (0..=1).contains(base)).ok_or("write 0 or 1")
}
