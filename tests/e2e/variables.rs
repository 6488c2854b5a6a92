//! `${NAME}` in a roster, and the entries that `check --save` writes.

use crate::support::*;
use base64::prelude::{BASE64_STANDARD, Engine};
use std::sync::{Arc, Mutex};

/// A sound bot, and the requests that it has had.
fn recording_bot() -> (Server, Arc<Mutex<Vec<Request>>>) {
    let requests = Arc::new(Mutex::new(Vec::new()));
    let seen = requests.clone();
    let server = Server::http(move |request| {
        seen.lock().unwrap().push(request.clone());
        http_reply(200, &play_first(&request.board()))
    });
    (server, requests)
}

fn play(roster: &str) -> Referee {
    referee("--x a --o builtin:first --roster").arg(roster)
}

#[test]
fn a_value_arrives_unchanged_wherever_it_stands() {
    let values = ["ab+cd/ef==", "abc#d&e?f@g:h", "a\\n\"b' c%41", "{board}!"];
    in_parallel(values, |value| {
        let (folder, (bot, requests)) = (Folder::new(), recording_bot());
        let entry = format!(
            "[[bot]]\nname = 'a'\naddress = 'http://u:${{V}}@127.0.0.1:{}/${{V}}?in=${{V}}'\n\
             query = 'board={{board}}&added=${{V}}'\nheaders = {{ X-Own = '${{V}}' }}\n",
            bot.port
        );
        for body in [r#"{"v": "${V}"}"#, "v=${V}"] {
            let roster = folder.write("r.toml", format!("{entry}body = '{body}'"));
            let summary = play(&roster).env("V", value).json();
            assert_eq!(results(&summary, "a"), [1, 0, 0, 0], "{value}");
            let request = requests.lock().unwrap().pop().unwrap();
            let in_body = match serde_json::from_str::<serde_json::Value>(&request.body) {
                Ok(json) => json["v"].as_str().unwrap().to_string(),
                Err(_) => {
                    url::form_urlencoded::parse(request.body.as_bytes()).next().unwrap().1.into()
                }
            };
            let path = request.target[1..].split('?').next().unwrap();
            let path = percent_encoding::percent_decode_str(path).decode_utf8().unwrap().into();
            let basic = request.header("Authorization").unwrap().strip_prefix("Basic ").unwrap();
            let user = String::from_utf8(BASE64_STANDARD.decode(basic).unwrap()).unwrap();
            let header = request.header("X-Own").unwrap().into();
            let arrived = [
                in_body,
                path,
                request.query("in"),
                request.query("added"),
                user[2..].into(),
                header,
            ];
            assert_eq!(arrived, [value; 6]);
        }
    });
}

#[test]
fn a_value_may_be_a_whole_address_or_its_host() {
    let (folder, (bot, requests)) = (Folder::new(), recording_bot());
    let host = format!("127.0.0.1:{}", bot.port);
    for (address, value) in [
        ("${V}", format!("http://{host}/move?level=1")),
        ("${V}/move?level=1", format!("http://{host}")),
        ("http://${V}/move?level=1", host.clone()),
    ] {
        let roster = folder.write("r.toml", format!("[[bot]]\nname = 'a'\naddress = '{address}'"));
        play(&roster).env("V", &value).run().expect(0);
        assert!(requests.lock().unwrap().pop().unwrap().target.starts_with("/move?level=1&board="));
    }
}

#[test]
fn a_password_that_would_be_taken_for_a_host_is_refused_and_not_shown() {
    for password in ["12/secret", "/secret", "p@ss/secret", "12?secret", "12#secret"] {
        let run = referee(&format!("--x 'http://user:{password}@127.0.0.1:1/' --o builtin:first"));
        assert!(!run.expect_refusal(&["%2F"]).stderr.contains("secret"));
    }
}

#[test]
fn a_saved_entry_holds_variables_and_plays_once_they_are_set() {
    let (folder, (bot, requests)) = (Folder::new(), recording_bot());
    let roster = folder.path("r.toml");
    let address = format!("a=http://u:made-up@127.0.0.1:{}/?key=made-up&level=3", bot.port);
    let saved = referee("check --save").arg(&roster).arg(&address).run().expect(0);
    assert!(!saved.says(&["A_PASSWORD", "A_KEY"]).stderr.contains("made-up"));
    assert!(!folder.read("r.toml").contains("made-up"));
    referee("check b=builtin:first --save").arg(&roster).run().expect(0);

    play(&roster).env("A_PASSWORD", "made-up").env("A_KEY", "made-up").run().expect(0);
    let request = requests.lock().unwrap().pop().unwrap();
    assert_eq!([request.query("key"), request.query("level")], ["made-up", "3"]);
    assert_eq!(request.header("Authorization"), Some("Basic dTptYWRlLXVw"));
}

#[test]
fn entries_that_are_saved_at_once_are_all_kept_and_run_from_any_folder() {
    let folder = Folder::new();
    folder.write("bot.sh", crate::class::LOWEST);
    folder.write("rosters/other", "");
    in_parallel(["a", "b", "c", "d", "e", "f"], |name| {
        let mut check =
            referee(&format!("check '{name}=board+exec:sh bot.sh' --save rosters/r.toml"));
        check.0.current_dir(folder.path(""));
        check.run().expect(0);
    });
    let summary = referee("tournament --roster").arg(&folder.path("rosters/r.toml")).json();
    assert_eq!((summary["games"].as_u64(), faults(&summary)), (Some(30), vec![]));
}

#[test]
fn a_roster_that_an_entry_would_spoil_is_left_as_it_is() {
    let (folder, roster) = (Folder::new(), "bot = [{ address = 'builtin:first' }]\n");
    let save = referee("check a=builtin:first --save").arg(&folder.write("r.toml", roster));
    save.expect_refusal(&["would spoil the roster"]);
    assert_eq!(folder.read("r.toml"), roster);
}
