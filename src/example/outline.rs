//! Picks the requests that make up a game, and puts placeholders where their values change.

use super::ExampleError;
use super::board::{self, Board, text};
use super::request::{Part, Place, Request, descend};
use super::sketch::{Sketch, is_slot, slot};
use crate::discovery::marks;
use crate::game::Size;
use crate::protocol::dialect::Symbols;
use crate::text::{in_json_pointer, pattern};
use regex::Regex;
use serde_json::{Value, json};
use std::sync::LazyLock;

static ID: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i:^_?id$|[_-]id$|uuid|^(game|session|match|room)_?(id|token|key|code)?$|^token$)|[a-z]I[dD]$",
    )
});
static ID_IN_PATH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[<{:$]|^\d+$|^[\w-]*\d[\w-]{4,}$|^[\w-]{4,}\d[\w-]*$|_ID$"));
static CELL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(player|human|user|last|make)?[_-]?(move|moves|cell|index|idx|position|pos|square|spot|field|box|tile|play|choice)_?(index|id|number)?$",
    )
});
static SET_UP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)new|start|reset|init|create|clear|/(games?|sessions?|match(es)?)/?$")
});

/// The requests of a game, as the example has them. All go to one server.
pub struct Outline {
    size: Size,
    /// It carries the board, or the opponent's move.
    turn: Request,
    set_up: Option<Request>,
    /// Those that may ask for the bot's move once it has been told the opponent's.
    follow_ups: Vec<Request>,
    /// In the requests, and then in their responses.
    boards: Vec<Board>,
    pub has_board: bool,
    pub has_move: bool,
}

impl Outline {
    pub fn of(mut requests: Vec<Request>, size: Size) -> Result<Outline, ExampleError> {
        requests.retain(|it| ["GET", "POST", "PUT", "PATCH"].contains(&&*it.method));
        let has_board = |it: &Request| !boards_in(it, size).is_empty();
        let is_turn = |it: &Request| has_board(it) || mark_move(&mut it.clone(), size, false);
        let (mut turns, others): (Vec<_>, Vec<_>) = requests.into_iter().partition(is_turn);
        let origin = only_server(&turns)?;
        // A page may also ask who has won, or send a board to begin with.
        let rank = |it: &Request| {
            let path = it.path_text().to_lowercase();
            let has = |words: &[&str]| words.iter().any(|word| path.contains(word));
            (
                has(&["check", "winner", "valid", "reset", "new", "start"]),
                !has_board(it),
                !has(&["ai", "bot", "comp", "best"]),
            )
        };
        turns.sort_by_cached_key(rank);
        let turn = turns[0].clone();
        let mut others: Vec<_> = others.into_iter().filter(|it| it.origin == origin).collect();
        let mut boards: Vec<Board> = turns.iter().flat_map(|it| boards_in(it, size)).collect();
        for request in &mut turns {
            descend(
                Place { key: "", part: Part::Json },
                &mut request.response,
                &mut |place, value| {
                    boards.extend(Board::of(place, value, size));
                },
            );
        }
        others.extend(turns.into_iter().skip(1).filter(|it| rank(it).0));
        let set_up = set_up(&others);
        others.retain(|it| Some(it.path_text()) != set_up.as_ref().map(Request::path_text));
        let (has_board, has_move) = (has_board(&turn), mark_move(&mut turn.clone(), size, false));
        Ok(Outline {
            size,
            set_up,
            follow_ups: follow_ups(others)?,
            boards,
            has_board,
            has_move,
            turn,
        })
    }

    pub fn has_set_up(&self) -> bool {
        self.set_up.is_some()
    }

    pub fn spellings(&self) -> Vec<Symbols> {
        let mut all = board::spellings(&self.boards);
        if !self.has_board {
            let usual = [
                json!(["", "X", "O"]),
                json!([0, 1, 2]),
                json!([0, 1, -1]),
                json!(["{cell}", "X", "O"]),
            ];
            all.extend(usual.map(|it| Symbols::new(it[0].clone(), [it[1].clone(), it[2].clone()])));
            // The opponent moves first, whatever its mark is called.
            let reversed = all.clone().into_iter().map(|mut it| {
                it.marks.reverse();
                it
            });
            all.extend(reversed);
        }
        all
    }

    /// With only the set-up call filled in, to see what that answers.
    pub fn bare_sketch(&self) -> Sketch {
        Sketch::new(self.turn.clone(), self.set_up.clone().or_else(|| self.home_page()))
    }

    /// For a bot that is sent the board. `created` is the response to the set-up call, if that is made.
    pub fn sketch_with_board(&self, created: Option<&Value>) -> Sketch {
        let mut sketch =
            Sketch::new(self.turn.clone(), self.set_up.clone().filter(|_| created.is_some()));
        self.mark_board(&mut sketch.ask);
        sketch.is_second = mark_move(&mut sketch.ask, self.size, false);
        sketch.sides = mark_sides(&mut sketch.ask);
        sketch.keep = created.map(|it| self.mark_ids(&mut sketch.ask, it)).unwrap_or_default();
        sketch
    }

    /// For a server that keeps the game, likeliest first.
    pub fn kept_sketches(&self, created: &Value) -> Vec<Sketch> {
        let mut all: Vec<Sketch> = Vec::new();
        for follow_up in [None].into_iter().chain(self.follow_ups.iter().map(Some)) {
            for (last_base, is_transposed) in [(0, false), (0, true), (1, false), (1, true)] {
                let mut sketch = Sketch { last_base, is_second: true, ..self.bare_sketch() };
                self.mark_board(&mut sketch.ask);
                mark_move(&mut sketch.ask, self.size, is_transposed);
                sketch.keep = self.mark_ids(&mut sketch.ask, created);
                if let Some(mut ask) = follow_up.cloned() {
                    sketch.keep.extend(self.mark_ids(&mut ask, created));
                    sketch.tell = Some(std::mem::replace(&mut sketch.ask, ask));
                }
                if !all.contains(&sketch) {
                    all.push(sketch);
                }
            }
        }
        all
    }

    /// Many a server begins a game when its page is loaded, or when it sees no cookie.
    fn home_page(&self) -> Option<Request> {
        Request::new("GET", &self.turn.origin, Vec::new(), None)
    }

    fn mark_board(&self, request: &mut Request) {
        request.visit(&mut |place, value| {
            if let Some(board) = Board::of(place, value, self.size) {
                *value = slot(&board.template, board.is_string);
            }
        });
    }

    /// Puts a placeholder for each value that the set-up call gives. Returns their names and pointers.
    fn mark_ids(&self, request: &mut Request, created: &Value) -> Vec<(String, String)> {
        let (ids, mut keep) = (ids_in(created, ""), Vec::new());
        let recorded = self.set_up.as_ref().map_or(&Value::Null, |it| &it.response);
        let plain = |name: &str| name.replace(['_', '-'], "").to_lowercase();
        request.visit(&mut |place, value| {
            let given = text(value);
            let is_recorded =
                |pointer: &&String| recorded.pointer(pointer).is_some_and(|it| text(it) == given);
            let is_named = |pointer: &&String| {
                pointer.rsplit('/').next().is_some_and(|it| plain(it) == plain(place.key))
            };
            let pointer = match place.part {
                _ if !(value.is_string() || value.is_number()) || is_slot(&given) => None,
                Part::Path if !recorded.is_null() => ids.iter().find(is_recorded),
                Part::Path => ids.first().filter(|_| ID_IN_PATH.is_match(&given)),
                _ if !ID.is_match(place.key) => None,
                _ => (ids.iter().find(is_recorded).or(ids.iter().find(is_named)))
                    .or(ids.first().filter(|_| place.key != "token" && recorded.is_null())),
            };
            if let Some(pointer) = pointer {
                let at = ids.iter().position(|it| it == pointer).unwrap_or_default();
                let name = if at == 0 { "id".into() } else { format!("id{}", at + 1) };
                let is_string =
                    created.pointer(pointer).is_some_and(Value::is_string) || value.is_string();
                *value = slot(&format!("{{{name}}}"), is_string);
                keep.push((name, pointer.clone()));
            }
        });
        keep
    }
}

fn boards_in(request: &Request, size: Size) -> Vec<Board> {
    let mut boards = Vec::new();
    request.clone().visit(&mut |place, value| boards.extend(Board::of(place, value, size)));
    boards
}

/// Nothing is sent to a server on a guess.
fn only_server(turns: &[Request]) -> Result<String, ExampleError> {
    let first = &turns.first().ok_or(ExampleError::NoMove)?.origin;
    match turns.iter().find(|it| it.origin != *first) {
        Some(other) => Err(ExampleError::TwoServers(first.clone(), other.origin.clone())),
        None => Ok(first.clone()),
    }
}

fn set_up(others: &[Request]) -> Option<Request> {
    let named = others.iter().filter(|it| SET_UP.is_match(&it.path_text()));
    let rank =
        |it: &&Request| (it.method == "GET", it.path_text().contains(|c: char| c.is_ascii_digit()));
    named.min_by_key(rank).cloned()
}

fn follow_ups(mut others: Vec<Request>) -> Result<Vec<Request>, ExampleError> {
    static ASKS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)(\b|_)(ai|bot|cpu)|comput|move"));
    static LOOKS: LazyLock<Regex> = LazyLock::new(|| pattern("(?i)stat|board|game"));
    static SETTING: LazyLock<Regex> = LazyLock::new(|| pattern("(?i)difficulty|level|mode"));
    if let Some(setting) =
        others.iter().find(|it| SETTING.is_match(&it.path_text()) && it.method != "GET")
    {
        return Err(ExampleError::Setting(setting.path_text()));
    }
    let asks = |it: &Request| ASKS.is_match(&it.path_text());
    others.retain(|it| asks(it) || (it.method == "GET" && LOOKS.is_match(&it.path_text())));
    others.sort_by_key(|it| !asks(it));
    others.dedup_by_key(|it| it.path_text());
    others.truncate(2);
    Ok(others)
}

/// The pointers of the values that name something, outermost first.
fn ids_in(value: &Value, pointer: &str) -> Vec<String> {
    let (mut own, mut inner) = (Vec::new(), Vec::new());
    for (key, value) in value.as_object().into_iter().flatten() {
        let pointer = format!("{pointer}/{}", in_json_pointer(key));
        inner.extend(ids_in(value, &pointer));
        own.extend(
            (ID.is_match(key) && (value.is_string() || value.is_number())).then_some(pointer),
        );
    }
    [own, inner].concat()
}

/// Returns whether the request carries the opponent's move. `is_transposed`: `x` is the column.
fn mark_move(request: &mut Request, size: Size, is_transposed: bool) -> bool {
    let [first, second] =
        if is_transposed { ["{last_col}", "{last_row}"] } else { ["{last_row}", "{last_col}"] };
    let is_small = |value: &Value| text(value).parse().is_ok_and(|it: usize| it <= size.cells());
    let mut is_found = false;
    if let [.., before, row, col] = &mut request.path[..]
        && CELL.is_match(&text(before))
        && is_small(row)
        && is_small(col)
    {
        (*row, *col, is_found) = (slot(first, true), slot(second, true), true);
    }
    request.visit(&mut |place, value| {
        if let Some([row, col]) = value.as_array_mut().map(Vec::as_mut_slice)
            && CELL.is_match(place.key)
            && is_small(row)
            && is_small(col)
        {
            (*row, *col, is_found) =
                (slot(first, row.is_string()), slot(second, col.is_string()), true);
        }
        let name = match &*place.key.to_lowercase() {
            _ if !is_small(value) => return,
            "row" | "r" => "{last_row}",
            "col" | "column" | "c" => "{last_col}",
            "x" | "i" => first,
            "y" | "j" => second,
            key if CELL.is_match(key) => "{last}",
            _ => return,
        };
        (*value, is_found) = (slot(name, value.is_string()), true);
    });
    is_found
}

/// Returns how the sides are written, if the request names one. Which is meant is found by playing.
fn mark_sides(request: &mut Request) -> Option<[Value; 2]> {
    static SIDE: LazyLock<Regex> = LazyLock::new(|| {
        pattern("(?i)player|turn|mark|symbol|side|piece|^(ai|bot|me|computer|human|opponent)$")
    });
    static OPPONENT: LazyLock<Regex> =
        LazyLock::new(|| pattern("(?i)human|opponent|user|enemy|^player_?(symbol|mark)"));
    let mut first: Option<([Value; 2], Value, bool)> = None;
    request.visit(&mut |place, value| {
        let is_letter = marks::words().take(2).flatten().any(|mark| mark == *value);
        let pair = board::usual_pairs().find(|pair| pair.contains(value));
        let Some(pair) = pair.filter(|_| is_letter || SIDE.is_match(place.key)) else { return };
        let (pair, mark, is_own) =
            first.get_or_insert_with(|| (pair, value.clone(), !OPPONENT.is_match(place.key)));
        if pair.contains(value) {
            *value = slot(
                if (value == mark) == *is_own { "{me}" } else { "{opponent}" },
                value.is_string(),
            );
        }
    });
    first.map(|(pair, ..)| pair)
}
