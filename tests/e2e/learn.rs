//! `referee learn`.

use crate::search::json_bot;
use crate::support::*;
use serde_json::{Value, json};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

/// `URL` in the example stands for the server.
fn learn(server: &Server, example: &str, folder: &Folder) -> Output {
    let example = folder.write("example", example.replace("URL", &server.url()));
    referee(&format!("learn {example} --name ada --save {}", folder.path("r.toml"))).run()
}

fn play(folder: &Folder, options: &str) -> Referee {
    referee(&format!(
        "--x builtin:perfect --o ada --games 8 {options} --roster {}",
        folder.path("r.toml")
    ))
}

/// Returns the entry.
fn assert_learnt(server: &Server, example: &str, options: &str) -> String {
    let folder = Folder::new();
    let entry = learn(server, example, &folder).expect(0).stdout;
    assert_eq!(entry, folder.read("r.toml"));
    assert_eq!(results(&play(&folder, options).json(), "ada"), [0, 8, 0, 0], "{entry}");
    entry
}

#[test]
fn a_nested_body_is_learnt_with_its_words_and_the_side_that_it_names() {
    let server = json_bot(|_, body| {
        let board = board_of(&body["game"]["layout"], json!(["free", "cat", "dog"]))?;
        let me = if body["game"]["player"] == "X" { 'O' } else { 'X' };
        let cell = best_cell(&board, me);
        (body["level"] == 3).then(|| json!({"data": {"at": [cell / 3 + 1, cell % 3 + 1]}}))
    });
    let rows = json!([["cat", "free", "free"], ["free", "dog", "free"], ["free", "free", "cat"]]);
    let body = json!({"level": 3, "game": {"layout": rows, "player": "X"}});
    assert_learnt(
        &server,
        &format!("# Use\n\n```\n$ curl URL/m \\\n  -d '{body}'\n```\n"),
        "--swap",
    );
}

#[test]
fn a_board_in_the_path_is_learnt_from_stdin() {
    let server = json_bot(|request, _| {
        let (board, me) = request.target.strip_prefix("/api/")?.split_once('/')?;
        Some(json!({"best": best_cell(&board.replace('-', " "), me.parse().ok()?)}))
    });
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &format!("echo curl {}/api/X--------/O | referee learn -", server.url())]);
    Referee(shell)
        .env("PATH", &path_with_referee())
        .run()
        .expect(0)
        .says(&["/api/{board}/{me}", "empty = \"-\""]);
}

#[test]
fn secrets_are_saved_as_variables_and_never_shown() {
    let server = json_bot(|request, body| {
        let is_let_in = request.header("Authorization").or(request.header("authorization"))
            == Some("Bearer sesame1")
            && request.query("key") == "sesame 2"
            && body["password"] == "sesame\"3"
            && request.headers.iter().any(|line| line.ends_with("login=sesame4"));
        is_let_in.then_some(json!(best_cell(&board_of(&body["b"], json!([0, 1, 2]))?, 'O')))
    });
    let example = r#"curl 'URL/m?key=sesame%202' -H 'Authorization: Bearer sesame1' -b login=sesame4 \
        -H 'sec-ch-ua: "Browser"' --data-raw '{"b":[1,0,0,0,0,0,0,0,0],"password":"sesame\"3"}'"#;
    let folder = Folder::new();
    let output = learn(&server, example, &folder).expect(0);
    let all = [output.stdout, output.stderr, folder.read("r.toml")].concat();
    assert!(!all.contains("sesame") && !all.contains("sec-ch"), "{all}");
    let variables = [
        ("AUTHORIZATION", "Bearer sesame1"),
        ("KEY", "sesame 2"),
        ("PASSWORD", "sesame\"3"),
        ("COOKIE", "login=sesame4"),
    ];
    let run = variables
        .iter()
        .fold(play(&folder, "--swap"), |run, (name, value)| run.env(&format!("ADA_{name}"), value));
    assert_eq!(results(&run.json(), "ada"), [0, 8, 0, 0]);

    let refused = learn(&json_bot(|_, body| Some(body.clone())), example, &Folder::new()).expect(1);
    assert!(!refused.stderr.contains("sesame"), "{}", refused.stderr);
}

/// Its games have ids. It counts from 1, and if `waits` it moves only when asked to.
fn keeper(waits: bool) -> Server {
    let games = Mutex::new(Vec::<String>::new());
    json_bot(move |request, body| {
        let mut games = games.lock().unwrap();
        if request.target == "/games" {
            games.push(" ".repeat(9));
            return Some(json!({"game": {"id": format!("g{}", games.len() + 9_999)}}));
        }
        let (id, action) = request.target.strip_prefix("/games/g")?.split_once('/')?;
        let board = games.get_mut(id.parse::<usize>().ok()?.checked_sub(10_000)?)?;
        if action == "move" {
            let [row, col] =
                ["row", "col"].map(|key| body[key].as_u64().filter(|it| (1..=3).contains(it)));
            let cell = (row? * 3 + col? - 4) as usize;
            *board = (board.as_bytes()[cell] == b' ').then(|| with_mark(board, cell, 'X'))?;
            if waits {
                return Some(json!({"ok": true}));
            }
        }
        let cell = best_cell(board, 'O');
        *board = with_mark(board, cell, 'O');
        Some(json!({"free": board.matches(' ').count(), "answer": cell + 1}))
    })
}

#[test]
fn a_server_that_keeps_the_game_is_learnt_from_a_readme() {
    let readme = "curl -X POST URL/games\ncurl URL/games/<id>/move -d '{\"row\": 2, \"col\": 2}'\n\
        curl -X DELETE URL/games/<id>\ncurl -X POST URL/games/<id>/ai\n";
    in_parallel([false, true], |waits| {
        let entry = assert_learnt(&keeper(waits), readme, "");
        assert_eq!(entry.contains("tell ="), waits, "{entry}");
    });
}

fn har_entry(url: &str, body: Value, reply: Value) -> Value {
    let request = json!({"method": "POST", "url": url, "headers": [{"name": ":authority", "value": "h"}], "postData": {"text": body.to_string()}});
    json!({"request": request, "response": {"status": 200, "content": {"text": reply.to_string()}}})
}

#[test]
fn a_har_file_is_learnt_without_a_request_to_any_other_server() {
    let calls = Arc::new(AtomicUsize::new(0));
    let count = calls.clone();
    let other = json_bot(move |_, _| Some(json!(count.fetch_add(1, Ordering::Relaxed))));
    let entries = [
        har_entry(&format!("{}/session/start", other.url()), json!({"page": 1}), json!({"id": 1})),
        har_entry("URL/games", json!({}), json!({"game": {"id": "first"}})),
        har_entry("URL/games/first/move", json!({"row": 1, "col": 1}), json!({"answer": 5})),
    ];
    assert_learnt(&keeper(false), &json!({"log": {"entries": entries}}).to_string(), "");
    let both = format!("curl URL/m -d cell=4\ncurl {}/m -d cell=4", other.url());
    learn(&keeper(false), &both, &Folder::new()).expect(2).says(&["keep those of one server"]);
    assert_eq!(calls.load(Ordering::Relaxed), 0);
}

#[test]
fn an_example_that_gives_no_entry_is_refused_with_the_cause() {
    let server = json_bot(|_, _| Some(json!({"move": 4})));
    for (example, code, cause) in [
        ("Just words.", 2, "no curl command"),
        ("{\"log\": ", 2, "not a whole HAR file"),
        ("curl URL/health", 2, "no request with a board or a move"),
        ("curl URL/m?b=X-------- -H \"Authorization: Bearer $TOKEN\"", 2, "$TOKEN"),
        ("curl URL/level -d to=hard\ncurl URL/m -d cell=4", 2, "/level"),
        ("curl URL/m?b=X--------", 1, "no entry made from the example"),
    ] {
        let folder = Folder::new();
        learn(&server, example, &folder).expect(code).says(&[cause]);
        assert!(!std::path::Path::new(&folder.path("r.toml")).exists());
    }
}
