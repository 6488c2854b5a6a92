//! Games that are left unplayed, because what went wrong is not the bot's own doing.

use crate::class::LOWEST;
use crate::support::*;
use serde_json::{Value, json};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// A model that takes the first legal move, behind a provider that may answer request n itself.
fn model(provider: impl Fn(usize) -> Option<Vec<u8>> + Send + Sync + 'static) -> String {
    let requests = AtomicUsize::new(0);
    let server = Server::http(move |request| {
        provider(requests.fetch_add(1, SeqCst)).unwrap_or_else(|| {
            let legal =
                request.body.split_once("legal moves").unwrap().1.split_once(": ").unwrap().1;
            let message = json!({"content": format!("Final Answer: {}", &legal[..3])});
            http_reply(200, &json!({"choices": [{"message": message}]}).to_string())
        })
    });
    format!("'m=chat+{}#model'", server.url())
}

fn error(status: u16, code: &str) -> Vec<u8> {
    http_reply(
        status,
        &json!({"error": {"code": code, "message": "Said by the provider"}}).to_string(),
    )
}

/// Runs `play` while it is broken and, after `mend`, again. The record is then that of a sound run.
fn assert_resumes(play: impl Fn() -> Referee, mend: impl FnOnce(), unplayed: u64, cause: &str) {
    let folder = Folder::new();
    let run = |record: &str| {
        play().arg("--seed=1").arg("--resume").arg("--record").arg(&folder.path(record))
    };
    let broken = run("r").arg("--format=json").run().expect(3).says(&[cause, "--resume"]).json();
    crate::schemas::validate("summary", &broken).unwrap();
    assert_eq!(faults(&broken), [""; 0]);
    let [left] = &broken["unplayed"].as_array().unwrap()[..] else { panic!("{broken}") };
    assert_eq!((&left["bot"], &left["count"]), (&json!("m"), &json!(unplayed)));
    assert!(left["cause"].as_str().unwrap().contains(cause), "{left}");
    assert_eq!(broken["games"].as_u64().unwrap() + unplayed, broken["scheduled_games"]);
    mend();
    let (resumed, whole) = (run("r").json(), run("whole").json());
    assert_eq!((&resumed["standings"], &resumed["unplayed"]), (&whole["standings"], &json!([])));
    let moves =
        |name| folder.games(name).iter().map(|it| it["moves"].clone()).collect::<Vec<Value>>();
    assert_eq!(moves("r"), moves("whole"));
}

#[test]
fn a_providers_lasting_error_leaves_only_its_models_games_for_a_resume() {
    let replies = [
        error(402, "payment"),
        error(429, "insufficient_quota"),
        error(500, "server"),
        error(200, "overloaded"),
        http_reply(200, "Said by the provider"),
    ];
    in_parallel(replies, |reply| {
        let last_sound = Arc::new(AtomicUsize::new(2));
        let limit = last_sound.clone();
        let bot = model(move |number| (number > limit.load(SeqCst)).then(|| reply.clone()));
        let field = format!("tournament {bot} builtin:first builtin:random --games 2 --grace 0s");
        // Its first game takes four moves, so that one is cut short.
        let mend = || last_sound.store(usize::MAX, SeqCst);
        assert_resumes(|| referee(&field), mend, 8, "Said by the provider");
    });
}

#[test]
fn a_providers_passing_error_is_asked_again() {
    in_parallel([408, 409, 429, 500, 504, 529, 200], |status| {
        let bot = model(move |number| [1, 2].contains(&number).then(|| error(status, "busy")));
        let (summary, waits) = summary_and_waits(referee(&format!("--x {bot} --o script:8,7")));
        assert_eq!(results(&summary, "m"), [1, 0, 0, 0], "{status}");
        assert!(waits >= 1 && summary["retries"] == json!([]), "{summary}");
    });
}

#[test]
fn a_providers_retry_after_is_obeyed_beyond_the_grace() {
    let times = Arc::new(Mutex::new(Vec::new()));
    let seen = times.clone();
    let bot = model(move |number| {
        seen.lock().unwrap().push(Instant::now());
        (number == 0)
            .then(|| "HTTP/1.1 429 Busy\r\nRetry-After: 2\r\nContent-Length: 0\r\n\r\n".into())
    });
    let summary = referee(&format!("--x {bot} --o script:8,7 --grace 100ms --timeout 1s")).json();
    assert_eq!(results(&summary, "m"), [1, 0, 0, 0]);
    let times = times.lock().unwrap();
    assert!(times[1] - times[0] >= Duration::from_secs(2));
}

#[test]
fn a_mistyped_path_and_a_proxys_refusal_lose_no_game() {
    for (status, cause) in [(404, "check the path"), (407, "proxy")] {
        let broken = Arc::new(AtomicUsize::new(1));
        let is_broken = broken.clone();
        let server = Server::http(move |request| match is_broken.load(SeqCst) {
            1 => http_reply(status, ""),
            _ => http_reply(200, &play_first(&request.board())),
        });
        let address = if status == 404 { server.url() } else { "http://bot.invalid".into() };
        let play = || {
            referee(&format!("--x m={address} --o builtin:random --games 4"))
                .env("http_proxy", &server.url())
        };
        assert_resumes(play, || broken.store(0, SeqCst), 4, cause);
    }
}

#[test]
fn a_bot_that_is_really_broken_still_forfeits() {
    let (gone, failing) =
        (Server::http(|_| http_reply(404, "")), Server::http(|_| http_reply(500, "")));
    let field =
        format!("tournament a={} b={} c=exec:./absent builtin:first", gone.url(), failing.url());
    let summary = referee(&field).json();
    assert_eq!((results(&summary, "first"), &summary["unplayed"]), ([6, 0, 0, 0], &json!([])));
    let sometimes = Server::http(|request| match request.board().trim() {
        "" => http_reply(200, &play_first(&request.board())),
        _ => http_reply(404, ""),
    });
    let summary = referee(&format!("--x m={} --o builtin:first", sometimes.url())).json();
    assert_eq!(faults(&summary), ["m http-status 1"]);
}

/// A folder whose `bin` is the whole PATH, and lacks the tool `lua` until it is installed.
struct Machine(Folder);

impl Machine {
    fn new() -> Machine {
        let machine = Machine(Folder::new());
        machine.0.write("bin/other", "");
        machine.link("sh", "sh");
        machine.link("tr", "tr");
        machine
    }

    fn link(&self, name: &str, tool: &str) {
        let link = self.0.path(&format!("bin/{name}"));
        std::os::unix::fs::symlink(which::which(tool).unwrap(), link).unwrap();
    }

    fn referee(&self, arguments: &str) -> Referee {
        let mut command = referee(&format!("{arguments} --roster r.toml --no-sandbox"));
        command.0.current_dir(self.0.path(""));
        command.env("PATH", &self.0.path("bin"))
    }
}

#[test]
fn a_tool_that_is_not_installed_loses_no_game() {
    let entries = [
        "address = 'board+exec:lua bot.sh'",
        "address = 'board+exec:sh run.sh'",
        "address = 'board+exec:sh bot.sh'\nbuild = 'lua -n bot.sh'",
        "address = 'board+exec:sh bot.sh'\nbuild = 'sh -c \"lua -n bot.sh\"'",
    ];
    in_parallel(entries, |entry| {
        let machine = Machine::new();
        machine.0.write("bot.sh", LOWEST);
        machine.0.write("run.sh", "lua bot.sh");
        machine.0.write("r.toml", format!("[[bot]]\nname = 'm'\n{entry}"));
        let play = || machine.referee("tournament m builtin:first builtin:random");
        assert_resumes(play, || machine.link("lua", "sh"), 4, "which is not installed");
    });
}

#[test]
fn a_bot_cannot_excuse_itself_with_a_tool_that_is_there_or_unheard_of() {
    let machine = Machine::new();
    machine.link("lua", "sh");
    machine.0.write("bot.sh", "echo 'lua: not found; mine: not found' >&2; exit 127");
    machine.0.write("r.toml", "[[bot]]\nname = 'm'\naddress = 'board+exec:sh bot.sh'");
    assert_eq!(faults(&machine.referee("--x m --o builtin:first").json()), ["m disconnected 1"]);
}

#[test]
fn a_student_whose_interpreter_is_missing_gets_no_grade_and_keeps_their_feedback() {
    let machine = Machine::new();
    machine.0.write("in/ann/bot.lua", LOWEST);
    machine.0.write("pages/ann.html", "earlier");
    let entries = "[[bot]]\neach = 'in/*/bot.lua'\naddress = 'board+exec:lua {file}'\n\
        [[bot]]\naddress = 'builtin:perfect'";
    machine.0.write("r.toml", entries);
    let grades = machine.referee("grade --feedback pages --format json").run().expect(3).json();
    assert_eq!(grades["grades"].as_array().unwrap().len(), 1);
    assert_eq!(
        (&grades["unplayed"][0]["bot"], &grades["unplayed"][0]["count"]),
        (&json!("ann"), &json!(4520))
    );
    assert_eq!(machine.0.read("pages/ann.html"), "earlier");
    machine.referee("audit ann").run().expect(3).says(&["not installed"]);
}
