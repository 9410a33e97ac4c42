//! A model's labels and sample prompts, and what it may be sent.

use std::{fs, path::Path};

use scripted_model::{Reply, Server};
use serde_json::{Value, json};

use super::{Claude, ODD_REQUEST, learn, lessons, library, recalled};
use crate::sandbox::Sandbox;

/// Configures a model that gives these labels and these samples to whatever it is asked.
fn model(sandbox: &Sandbox, labels: Value, samples: Value) -> Server {
    let reply = format!("Here:\n```json\n{}\n```", json!({"labels": labels, "samples": samples}));
    let server = Server::answering(move |_| Reply::text(reply.clone()));
    sandbox.configure(&format!("[model]\nname = 'scripted'\nbase_url = '{}'", server.url()));
    server
}

#[test]
fn only_valid_answers_become_lessons_and_they_are_marked() {
    let sandbox = library();
    let mut session = Claude::new(&sandbox, "a");
    session.says("tally the gecko receipts").loads("invoices");
    session.says("not answered").says("given a made-up skill").says("rename it").says(ODD_REQUEST);
    // The latest message comes first.
    let labels = json!([
        {"message": 1, "skills": ["deploy"]},
        {"message": 2, "skills": []},
        {"message": 3, "skills": ["teleport"]},
        {"message": 5, "skills": []},
        {"message": 9, "skills": ["deploy"]},
    ]);
    let prompts = ["the vendor billed us twice", "/invoices now please", "yes"];
    let server = model(&sandbox, labels, json!([{"skill": "invoices", "prompts": prompts}]));

    sandbox.run(&["learn", "--dry-run"]).assert_says(0, &["2 calls", "5 messages", "2 skills"]);
    sandbox.json(&["learn", "--yes", "--no-model"]);
    sandbox.json(&["learn", "--yes", "--max-calls", "0"]);
    assert!(server.requests().is_empty());

    learn(&sandbox);
    let expected = [
        &format!("model-labelled: {ODD_REQUEST}"),
        "model-labelled: rename it",
        "model-labelled: tally the gecko receipts",
        "model-written: the vendor billed us twice",
    ];
    assert_eq!(lessons(&sandbox), expected);
    assert_eq!(recalled(&sandbox, ODD_REQUEST), ["deploy"]);
    assert_eq!(recalled(&sandbox, "tally the gecko receipts"), ["invoices"]);
    assert_eq!(recalled(&sandbox, "a vendor billed twice"), ["invoices"]);
    sandbox.run(&["learn", "--dry-run"]).assert_says(0, &["2 messages", "for 1 skill."]);
}

#[test]
fn calls_are_capped_and_a_model_that_talks_nonsense_is_given_up_on() {
    let sandbox = library();
    for id in ["a", "b", "c"] {
        let mut session = Claude::new(&sandbox, id);
        for number in 0..20 {
            session.says(&format!("request {id} {number}"));
        }
    }
    let server = model(&sandbox, "none".into(), Value::Null);
    sandbox.run(&["learn", "--yes", "--max-calls", "1"]).assert_says(0, &["not the JSON"]);
    assert_eq!(server.requests().len(), 1);
    assert_eq!(learn(&sandbox)["calls"], 2);
    assert!(lessons(&sandbox).is_empty());
}

#[test]
fn a_token_in_a_transcript_is_nowhere_in_the_state_the_caches_the_report_or_a_request() {
    let sandbox = library();
    let secret = "Zq8Xv3Lm9Tb2Wc7Hd4Ks6Np1Rg5Yf0Ja8Ue3";
    let token = format!("ghp_{secret}");
    for id in ["a", "b", "c"] {
        let mut session = Claude::new(&sandbox, id);
        session.says(&format!("ship the wombat {id} with {token}")).loads("deploy");
        session.calls("Bash", json!({"command": format!("TOKEN={token} make")}), false);
        session.loads(&token);
        session.says(&format!("No, deploy the tag and not the branch, using {token}"));
        // The cut of a long message falls in the middle of it.
        session.says(&format!("{} {token} {}", "log ".repeat(295), "more ".repeat(400)));
    }
    let labels: Vec<_> = (1..=9).map(|n| json!({"message": n, "skills": ["deploy"]})).collect();
    let server = model(&sandbox, labels.into(), json!([]));

    let mut seen = String::new();
    let commands: [&[&str]; 6] = [
        &["learn", "--yes"],
        &["replay"],
        &["dream"],
        &["report"],
        &["feedback", "list"],
        &["state", "export", "-"],
    ];
    for command in commands {
        let run = sandbox.run(command);
        assert_eq!(run.code, 0, "{run:#?}");
        seen += &(run.stdout + &run.stderr);
    }
    let sent: String = server.requests().iter().map(|request| request.body.to_string()).collect();
    assert!(sent.contains("wombat") && sent.contains("[redacted]"));
    fs::remove_dir_all(sandbox.path("home/.claude")).unwrap();
    let stored = contents(&sandbox.path(""));
    assert!(stored.contains("wombat"));
    for (place, text) in [("output", seen), ("requests", sent), ("files", stored)] {
        assert!(!text.to_lowercase().contains(&secret[..8].to_lowercase()), "it is in the {place}");
    }
}

/// Every file in a folder and below it.
fn contents(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| contents(&entry.unwrap().path())).collect(),
        Err(_) => String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned(),
    }
}

#[test]
fn the_very_same_request_in_three_sessions_is_found_by_the_dream() {
    let sandbox = library();
    let _server = model(&sandbox, json!([{"message": 1, "skills": []}]), json!([]));
    let request = "Refresh the fixtures: stop the worker, dump the tables, then scrub the emails";
    for (session, found) in [("mon", 0), ("tue", 0), ("wed", 1)] {
        Claude::new(&sandbox, session).says(request).says(request);
        learn(&sandbox);
        let actions = &sandbox.json(&["dream", "--dry-run"])["actions"];
        let kinds = crate::sandbox::each(actions, "kind");
        assert_eq!(kinds.iter().filter(|kind| **kind == "repetition").count(), found, "{session}");
    }
}
