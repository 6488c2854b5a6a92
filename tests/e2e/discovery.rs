//! Bots at a bare URL, whose format the referee has to find.

use crate::schemas::assert_valid_record;
use crate::support::*;
use serde_json::{Value, json};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

/// SplitMix64.
struct Draws(AtomicU64);

impl Draws {
    fn below(&self, count: usize) -> usize {
        let mut z = self.0.fetch_add(0x9e37_79b9_7f4a_7c15, Ordering::Relaxed);
        z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (z ^ (z >> 31)) as usize % count
    }

    fn pick<T: Clone>(&self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }
}

#[derive(Debug, Clone)]
struct Format {
    carrier: &'static str,
    key: &'static str,
    shape: &'static str,
    /// Empty, X and O.
    symbols: Value,
    /// A key that names the side to move, or "count", or the only mark that the bot knows.
    side: &'static str,
    reply: &'static str,
    base: usize,
}

impl Format {
    fn draw(seed: u64) -> Format {
        let draws = Draws(seed.into());
        let carrier = draws.pick(&["json", "json", "json", "query", "form", "bare"]);
        let shape =
            if carrier == "json" { draws.pick(&["text", "flat", "nested"]) } else { "text" };
        let symbols = match shape {
            "text" => json!([[" ", "X", "O"], ["-", "X", "O"], [".", "x", "o"], ["0", "1", "2"]]),
            _ => json!([
                ["", "X", "O"],
                [null, "X", "O"],
                [0, 1, -1],
                [0, 1, 2],
                [" ", "x", "o"],
                ["", "❌", "⭕"],
                [null, "human", "ai"]
            ]),
        };
        let sides = ["count", "O", "X", "player", "turn"];
        Format {
            carrier,
            key: draws.pick(&["board", "state", "grid", "squares"]),
            shape,
            symbols: draws.pick(symbols.as_array().unwrap()),
            side: draws.pick(&sides[..if carrier == "bare" { 3 } else { 5 }]),
            reply: draws.pick(&["cell", "number", "row col", "x y", "pair", "col row", "board"]),
            base: draws.below(2),
        }
    }

    /// The board in spaces, `X` and `O`, and the mark that the bot takes to be its own.
    fn read(&self, request: &Request) -> Option<(String, char)> {
        let fields = |text: &str| -> Value {
            url::form_urlencoded::parse(text.as_bytes()).into_owned().collect()
        };
        let fields = match self.carrier {
            "json" => serde_json::from_str(&request.body).ok()?,
            "query" => fields(request.target.split_once('?')?.1),
            "form" => fields(&request.body),
            _ => json!({self.key: request.body}),
        };
        let given = &fields[self.key];
        let cells: Vec<Value> = match self.shape {
            "text" => given.as_str()?.chars().map(|c| c.to_string().into()).collect(),
            "flat" => given.as_array()?.clone(),
            _ => serde_json::from_value::<Vec<Vec<Value>>>(given.clone()).ok()?.concat(),
        };
        let mark =
            |it: &Value| (0..3).find(|&i| self.symbols[i] == *it).map(|i| [' ', 'X', 'O'][i]);
        let board: String = cells.iter().map(mark).collect::<Option<_>>()?;
        let me = match self.side {
            "count" => mover(&board),
            "X" | "O" => self.side.parse().ok()?,
            key => mark(&fields[key]).filter(|&mark| mark != ' ')?,
        };
        (board.len() == 9).then_some((board, me))
    }

    fn write(&self, board: &str, cell: usize, me: char) -> Value {
        let (number, row, col) = (cell + self.base, cell / 3 + self.base, cell % 3 + self.base);
        let symbol = |mark| self.symbols[" XO".find(mark).unwrap()].clone();
        let cells: Vec<Value> = with_mark(board, cell, me).chars().map(symbol).collect();
        match (self.reply, self.shape) {
            ("cell", _) => json!({"ok": true, "result": {"move": number}}),
            ("number", _) => json!(number),
            ("row col", _) => json!({"row": row, "col": col}),
            ("x y", _) => json!({"x": col, "y": row}),
            ("pair", _) => json!([row, col]),
            ("col row", _) => json!({"move": [col, row]}),
            (_, "text") => json!({"next": String::from_iter(cells.iter().flat_map(Value::as_str))}),
            (_, "flat") => json!({"next": cells}),
            _ => json!({"next": Vec::from_iter(cells.chunks(3))}),
        }
    }

    /// Also returns the requests that it gets.
    fn serve(
        &self,
        choose: impl Fn(&str, char) -> usize + Send + Sync + 'static,
    ) -> (Server, Arc<Mutex<Vec<Request>>>) {
        let (format, requests) = (self.clone(), Arc::<Mutex<Vec<Request>>>::default());
        let seen = requests.clone();
        let server = Server::http(move |request| {
            seen.lock().unwrap().push(request.clone());
            let method = if format.carrier == "query" { "GET" } else { "POST" };
            match format.read(request) {
                _ if !request.target.starts_with("/move") => http_reply(404, "no such page"),
                _ if request.method != method => http_reply(405, "wrong method"),
                Some((board, me)) => {
                    http_reply(200, &format.write(&board, choose(&board, me), me).to_string())
                }
                None => http_reply(400, "<html><style>p{}</style><p>Bad &amp; wrong</p></html>"),
            }
        });
        (server, requests)
    }
}

fn usual() -> Format {
    let symbols = json!(["", "X", "O"]);
    Format {
        carrier: "json",
        key: "board",
        shape: "flat",
        symbols,
        side: "turn",
        reply: "cell",
        base: 0,
    }
}

/// A win, or else the last free cell: a wrong idea of the board or of its side changes its games.
fn win_or_last(board: &str, me: char) -> usize {
    winning_cell(board, me).or(board.rfind(' ')).unwrap_or(0)
}

fn play(server: &Server, options: &str) -> Referee {
    referee(&format!("--x bot={}/move --o builtin:random --swap --seed 1 {options}", server.url()))
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Player {
    Perfect,
    OnlyWins,
    OnlyBlocks,
    Random,
    /// It takes the centre, free or not.
    Broken,
}

impl Player {
    /// `None` for any free cell.
    fn cell(self, board: &str, me: char) -> Option<usize> {
        let other = if me == 'X' { 'O' } else { 'X' };
        match self {
            Player::Perfect => Some(best_cell(board, me)),
            Player::OnlyWins => Some(win_or_last(board, me)),
            Player::OnlyBlocks => Some(win_or_last(board, other)),
            Player::Random => None,
            Player::Broken => Some(4),
        }
    }
}

/// Returns whether it was played.
fn is_played_exactly_or_refused(format: &Format, player: Player) -> bool {
    let (folder, draws) = (Folder::new(), Draws(1.into()));
    let (server, requests) = format.serve(move |board, me| {
        let free = Vec::from_iter(board.match_indices(' ').map(|(cell, _)| cell));
        player
            .cell(board, me)
            .unwrap_or_else(|| if free.is_empty() { 0 } else { draws.pick(&free) })
    });
    let output = play(&server, "--games 12 --record").arg(&folder.path("r")).run();
    let (requests, case) =
        (requests.lock().unwrap(), format!("{format:?} {player:?}\n{}", output.stderr));
    assert!(requests.len() <= 300 + 12 * 5, "{case}");
    for Request { method, target, .. } in requests.iter() {
        assert!(method != "DELETE" && (target.starts_with("/move") || method == "GET"), "{case}");
    }
    if !output.stderr.contains("Found the format of bot") {
        let is_in_doubt = output.stderr.contains("fits two formats");
        assert!(is_in_doubt || output.stderr.contains("no other was found"), "{case}");
        output.expect(if is_in_doubt { 2 } else { 0 });
        eprintln!("refused: {case}");
        return false;
    }
    for game in folder.games("r") {
        assert_eq!(game["faults"], Value::Null, "{case}");
        let mut board = " ".repeat(9);
        for cell in game["moves"].as_array().unwrap() {
            let (cell, mark) = (cell.as_u64().unwrap() as usize, mover(&board));
            if game[mark.to_lowercase().to_string()] == "bot" {
                assert_eq!(cell, player.cell(&board, mark).unwrap_or(cell), "{case}");
            }
            board = with_mark(&board, cell, mark);
        }
    }
    true
}

#[test]
fn a_drawn_format_is_played_exactly_or_refused() {
    let players = [
        (Player::Perfect, 0..12, 11),
        (Player::OnlyWins, 20..27, 3),
        // With its marks swapped it would only win, so mostly two formats fit.
        (Player::OnlyBlocks, 32..39, 1),
        (Player::Random, 44..48, 3),
    ];
    in_parallel(players, |(player, seeds, fewest)| {
        let played =
            seeds.filter(|&seed| is_played_exactly_or_refused(&Format::draw(seed), player));
        assert!(played.count() >= fewest, "too few of {player:?} were played");
    });
    assert!(
        (52..54).all(|seed| !is_played_exactly_or_refused(&Format::draw(seed), Player::Broken))
    );
}

#[test]
fn a_bot_that_plays_at_random_is_found() {
    let draws = Draws(1.into());
    let (server, _) = usual().serve(move |board, _| {
        draws.pick(&Vec::from_iter(board.match_indices(' ').map(|(cell, _)| cell)))
    });
    assert!(faults(&play(&server, "--games 20").json()).is_empty());
}

#[test]
fn a_bot_that_echoes_or_does_not_read_the_board_is_not_found() {
    let draws = Draws(1.into());
    let servers = [
        usual().serve(|_, _| 4).0,
        usual().serve(move |_, _| draws.below(9)).0,
        Server::http(|request| http_reply(200, &request.body)),
    ];
    in_parallel(servers, |server| {
        let output = play(&server, "--games 4 --format json").run().expect(0);
        assert_eq!(results(&output.json(), "bot"), [0, 0, 0, 4]);
        output.says(&["no other was found", "closest was", "referee learn"]);
    });
}

#[test]
fn a_format_that_had_to_be_found_is_refused_under_a_gate_or_a_test() {
    for options in ["--games 2 --max-forfeits 0", "--games 8 --sprt 0,5"] {
        let (server, _) = usual().serve(win_or_last);
        play(&server, options).expect_refusal(&["referee check", "--save roster.toml"]);
    }
    let (server, _) = usual().serve(win_or_last);
    referee(&format!("audit {}/move --max-losses 0", server.url())).expect_refusal(&["--save"]);
}

#[test]
fn an_error_page_is_shown_as_its_text() {
    let (server, _) = Format { carrier: "query", shape: "text", ..usual() }.serve(win_or_last);
    let summary = play(&server, "--games 2").json();
    assert_eq!(summary["faults"][0]["example"]["reply"], "Bad & wrong");
}

#[test]
fn a_resumed_run_takes_the_format_from_its_record() {
    let ((server, requests), folder) = (usual().serve(win_or_last), Folder::new());
    let run = || play(&server, "--games 6 --resume --record").arg(&folder.path("r")).json();
    let whole = run();
    assert_valid_record(&folder.read("r"));
    folder.write("r", String::from_iter(folder.read("r").split_inclusive('\n').take(3)));
    requests.lock().unwrap().clear();
    assert_eq!(run()["standings"], whole["standings"]);
    let requests = requests.lock().unwrap();
    assert!((1..=20).contains(&requests.len()) && requests.iter().all(|it| it.method == "POST"));
}

#[test]
fn check_saves_an_entry_that_plays_under_a_gate() {
    let ((server, _), folder) = (usual().serve(win_or_last), Folder::new());
    let roster = folder.write("r.toml", "# mine\r\n[[bot]]\r\naddress = 'builtin:random'\r\n");
    let check = || referee(&format!("check ada={}/move --save {roster}", server.url()));
    let printed = check().run().expect(0).stdout;
    assert!(printed.contains("[[bot]]") && printed.contains("/result/move"), "{printed}");
    assert!(folder.read("r.toml").starts_with("# mine"));
    let gated =
        format!("--roster {roster} --x ada --o builtin:random --games 6 --swap --max-forfeits 0");
    referee(&gated).run().expect(0);
    check().expect_refusal(&["has a bot named"]);
}

/// Wins, else blocks if it is to, else takes the last free cell. Any unknown mark is just taken.
fn lenient_bot(symbols: Value, own_mark: Option<usize>, blocks: bool) -> Server {
    Server::http(move |request| {
        let body: Value = serde_json::from_str(&request.body).unwrap_or_default();
        let Some(cells) = body["board"]
            .as_array()
            .filter(|cells| cells.len() == 9 && cells.contains(&symbols[0]))
        else {
            return http_reply(400, "no");
        };
        let me = own_mark.map_or(&body["turn"], |own| &symbols[own]);
        let opponent = &symbols[if *me == symbols[1] { 2 } else { 1 }];
        let sign = |cell: &Value| match cell {
            _ if *cell == symbols[0] => ' ',
            _ if cell == me => 'X',
            _ if cell == opponent && blocks => 'O',
            _ => '?',
        };
        let board: String = cells.iter().map(sign).collect();
        let win = winning_cell(&board, 'X').or(winning_cell(&board, 'O'));
        http_reply(200, &json!({"move": win.or(board.rfind(' '))}).to_string())
    })
}

#[test]
fn a_bot_that_ignores_unknown_marks_is_sent_the_ones_that_it_knows() {
    let cases = [
        (json!(["", "x", "o"]), None, r#"x = "x", o = "o""#),
        (json!(["", "X", "O"]), None, r#"x = "X", o = "O""#),
        (json!(["", "x", "o"]), Some(2), r#"own = "o", opponent = "x""#),
        (json!([0, 1, -1]), Some(2), "own = -1, opponent = 1"),
    ];
    in_parallel(cases, |(symbols, own_mark, expected)| {
        let server = lenient_bot(symbols, own_mark, true);
        let found = play(&server, "--games 2").run().expect(0).stderr;
        assert!(found.contains(expected), "{expected} in {found}");
    });
}

#[test]
fn a_baseline_keeps_the_format_that_was_found() {
    let (symbols, folder) = (json!(["", "x", "o"]), Folder::new());
    let audit = |server: &Server, options: &str| {
        let mut command = referee(&format!("audit {} {options}", server.url()));
        command.0.current_dir(folder.path(""));
        command
    };
    let good = lenient_bot(symbols.clone(), None, true);
    audit(&good, "--save first.json").run().expect(0);
    audit(&good, "--baseline first.json --max-forfeits 0 --save second.json").run().expect(0);
    assert_eq!(folder.read("second.json"), folder.read("first.json"));

    let never_blocks = lenient_bot(symbols, None, false);
    audit(&never_blocks, "--baseline first.json").run().expect(1).says(&["leaves a loss"]);
    let (changed_format, _) = Format { key: "grid", ..usual() }.serve(win_or_last);
    let mut moved = referee(&format!("audit {}/move --baseline first.json", changed_format.url()));
    moved.0.current_dir(folder.path(""));
    moved.run().expect(3).says(&["now forfeits"]);
    folder.write("edited.json", folder.read("first.json").replace("body =", "bdoy ="));
    audit(&good, "--baseline edited.json").expect_refusal(&["`found_format`"]);
}
