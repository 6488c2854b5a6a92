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
    assert!(table.contains("Bad moves") && table.contains("50.0%"), "{table}");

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
