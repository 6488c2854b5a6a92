//! Language models behind a chat-completions endpoint.

use crate::schemas::{assert_valid_record, validate};
use crate::support::*;
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};

/// Gives these replies in order. "429" stands for that status, and one that ends in … is cut short.
fn model(replies: &'static [&str]) -> (Server, Arc<Mutex<Vec<Request>>>) {
    let requests = Arc::<Mutex<Vec<Request>>>::default();
    let seen = requests.clone();
    let server = Server::http(move |request| {
        let mut seen = seen.lock().unwrap();
        let reply = replies[seen.len()];
        seen.push(request.clone());
        let reason = if reply.ends_with('…') { "length" } else { "stop" };
        let completion = json!({
            "choices": [{"message": {"content": reply}, "finish_reason": reason}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 7},
        });
        http_reply(if reply == "429" { 429 } else { 200 }, &completion.to_string())
    });
    (server, requests)
}

fn messages(request: &Request) -> Vec<String> {
    let body: Value = serde_json::from_str(&request.body).unwrap();
    assert_eq!(body["model"], "org/small");
    let messages = body["messages"].as_array().unwrap().iter();
    messages.map(|message| message["content"].as_str().unwrap().into()).collect()
}

#[test]
fn the_last_explicit_answer_counts_and_a_bad_one_is_asked_for_again() {
    let (server, requests) = model(&[
        "429",
        "Final Answer: 1,1\nNo, wait: 0,0 looks weak too.\n**Final Answer: (2, 0)**",
        "I like 1,1 and also 2,2.",
        "Final Answer: 2,1",
        "Final Answer: 1,2…",
        "Final Answer: 0,0",
        "<think>Final Answer: 1,1</think> final answer: 2,2.",
    ]);
    let folder = Folder::new();
    let run = format!("--x 'm=chat+{}#org/small' --o builtin:first --retries 2", server.url());
    let summary = referee(&run).arg("--record").arg(&folder.path("r")).json();
    let game = &folder.games("r")[0];
    assert_eq!((&game["moves"], &game["result"]), (&json!([6, 0, 7, 1, 8]), &json!("x")));
    assert_eq!(game["messages"][2], "Final Answer: 2,1");
    assert_eq!(game["retries"][0]["reply"], "I like 1,1 and also 2,2.");
    let tokens = json!({"prompt": 600, "completion": 42});
    let expected = json!([{"name": "m", "replies": 6, "bad_moves": 3, "tokens": tokens}]);
    assert_eq!(summary["models"], expected);
    validate("summary", &summary).unwrap();
    assert_valid_record(&folder.read("r"));
    let table = referee("report").arg(&folder.path("r")).run().stdout;
    assert!(table.contains(" Bad ") && table.contains("50.0%"), "{table}");

    let requests = requests.lock().unwrap();
    assert_eq!(requests[0].target, "/v1/chat/completions");
    assert!(messages(&requests[2])[0].contains("0,1 0,2 1,0 1,1 1,2 2,1 2,2"));
    let last = messages(&requests[6]);
    assert!(last.len() == 5 && last[4].contains("not accepted"), "{last:?}");
}

#[test]
fn a_roster_gives_the_prompt_and_the_key_and_prose_forfeits() {
    let (server, requests) = model(&["The centre, 4, is best. So 1,1"]);
    let folder = Folder::new();
    let entry = format!(
        "[[bot]]\nname = 'm'\naddress = 'chat+{}#org/small'\nprompt = 'Play {{me}}: {{legal_moves}}'\n\
         options = {{ temperature = 0 }}\nheaders = {{ Authorization = 'Bearer ${{KEY}}' }}",
        server.url()
    );
    let run =
        referee("--x m --o builtin:first --retries 0 --roster").arg(&folder.write("r.toml", entry));
    assert_eq!(faults(&run.env("KEY", "sesame").json()), ["m malformed 1"]);
    let request = &requests.lock().unwrap()[0];
    assert_eq!(messages(request), ["Play X: 0,0 0,1 0,2 1,0 1,1 1,2 2,0 2,1 2,2"]);
    assert_eq!(request.header("Authorization"), Some("Bearer sesame"));
    assert!(request.body.contains(r#""temperature":0"#));
}

#[test]
fn the_record_keeps_the_whole_exchange_with_a_reasoning_model() {
    let seen = Arc::<Mutex<Vec<Request>>>::default();
    let requests = seen.clone();
    let server = Server::http(move |request| {
        seen.lock().unwrap().push(request.clone());
        let message = json!({
            "content": [{"type": "text", "text": "Final "}, {"type": "text", "text": "Answer: 1,1"}],
            "reasoning_content": format!("First, sesame. {}At last.", "Hm. ".repeat(40_000)),
        });
        http_reply(
            200,
            &json!({"model": "small-0125", "choices": [{"message": message}]}).to_string(),
        )
    });
    let folder = Folder::new();
    let entry = format!(
        "[[bot]]\nname = 'm'\naddress = 'chat+{}/v1beta/openai/#org/small'\nsystem = 'You are {{me}}.'\n\
         options = {{ reasoning = {{ effort = 'low' }}, stop = ['END'] }}\n\
         headers = {{ Authorization = 'Bearer ${{KEY}}' }}",
        server.url().trim_end_matches('/')
    );
    let run = referee("--x m --o builtin:first --retries 1 --record").arg(&folder.path("r"));
    run.arg("--roster").arg(&folder.write("r.toml", entry)).env("KEY", "sesame").json();

    let request = &requests.lock().unwrap()[0];
    assert_eq!(request.target, "/v1beta/openai/chat/completions");
    let body: Value = serde_json::from_str(&request.body).unwrap();
    assert_eq!(body["messages"][0], json!({"role": "system", "content": "You are X."}));
    assert_eq!((&body["reasoning"], &body["stop"]), (&json!({"effort": "low"}), &json!(["END"])));

    let game = &folder.games("r")[0];
    assert_eq!(game["moves"], json!([4, 0]));
    let transcript = game["logs"][0].as_str().unwrap();
    for part in ["\"effort\":\"low\"", "You are X.", "Your legal moves", "At last.", "small-0125"] {
        assert!(transcript.contains(part), "{part}");
    }
    assert_eq!(transcript.matches("Hm. ").count(), 40_000);
    let of_the_forfeit = game["faults"][0]["log"].as_str().unwrap();
    assert_eq!(of_the_forfeit.matches("Final Answer: 1,1").count(), 2);
    assert!(!folder.read("r").contains("sesame"));
    assert_valid_record(&folder.read("r"));
}

#[test]
fn a_budget_stops_between_games_and_the_run_resumes() {
    let (server, requests) = model(&["no move"; 5]);
    let folder = Folder::new();
    let run = |options: &str| {
        let players = format!("--x 'm=chat+{}#org/small' --o builtin:first", server.url());
        referee(&format!("{players} --retries 0 --games 5 {options} --record"))
            .arg(&folder.path("r"))
    };
    // Each game takes one reply of 107 tokens.
    run("--budget 200").run().expect(3).says(&["214 tokens", "--budget", "--resume"]);
    assert_eq!((requests.lock().unwrap().len(), folder.games("r").len()), (2, 2));
    run("--budget 200 --resume").run().expect(3).says(&["214 tokens"]);
    assert_eq!(run("--budget 500 --resume").json()["games"], 5);
    assert_eq!(requests.lock().unwrap().len(), 5);
}

#[test]
fn a_budget_holds_across_a_resume_where_the_provider_counts_no_tokens() {
    let reply = json!({"choices": [{"message": {"content": "no move"}}]}).to_string();
    let (server, folder) = (Server::http(move |_| http_reply(200, &reply)), Folder::new());
    let players = format!("--x 'm=chat+{}#org/small' --o builtin:first", server.url());
    let run = format!("{players} --retries 0 --games 5 --budget 10 --resume --record");
    for _ in 0..2 {
        referee(&run).arg(&folder.path("r")).run().expect(3).says(&["--budget is 10"]);
        assert_eq!(folder.games("r").len(), 1);
    }
}

#[test]
fn an_audit_of_a_model_says_first_how_many_requests_it_takes() {
    let (server, requests) = model(&["Final Answer: 0,0"; 21]);
    let audit = referee(&format!("audit 'chat+{}#org/small' --max-positions 7", server.url()));
    audit.run().says(&["up to 21 requests"]);
    assert_eq!(requests.lock().unwrap().len(), 21);
}

#[test]
fn a_model_is_graded_on_a_sample_with_an_interval_and_its_tokens() {
    let (server, requests) = model(&["Final Answer: 1,1"; 200]);
    let grade = referee(&format!("grade 'chat+{}#org/small' --seed 1 --format json", server.url()));
    let graded = grade.run().expect(0).says(&["up to 200 requests"]).json();
    let grade = &graded["grades"][0];
    assert_eq!(requests.lock().unwrap().len(), 200);
    assert_eq!(grade["tokens"], json!({"prompt": 20_000, "completion": 1400}));
    let [low, score, high] =
        [&grade["interval"][0], &grade["score"], &grade["interval"][1]].map(Value::as_f64);
    assert!(low < score && score < high && low.is_some(), "{grade}");
}
