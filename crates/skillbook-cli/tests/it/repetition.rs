//! Skills that the dream drafts from repetition, with a scripted model on loopback.

use scripted_model::{Reply, Server};
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, each};

const REQUESTS: [&str; 3] = [
    "Refresh the fixtures: stop the worker, run `make dump-fixtures`, then scrub the emails",
    "stop the worker first, refresh the fixtures with make dump-fixtures and scrub all emails",
    "fixtures are stale. Stop the worker, make dump-fixtures, scrub emails, refresh done",
];
const STEPS: &str = "1. Halt the worker.\n2. Run `make dump-fixtures`.\n3. Remove email addresses.";

/// A good answer that used no skill makes a lesson of its message.
fn ask(sandbox: &Sandbox, session: &str, message: &str) {
    sandbox.json(&["turn", "--session", session, message]);
    sandbox.json(&["feedback", "up", "--session", session]);
}

fn asked_thrice() -> Sandbox {
    let sandbox = Sandbox::new();
    for (session, message) in ["mon", "tue", "wed"].into_iter().zip(REQUESTS) {
        ask(&sandbox, session, message);
    }
    sandbox
}

/// The actions of a dream whose model drafts this body, under automatic consent.
fn dream(sandbox: &Sandbox, body: &str) -> Value {
    let description = "Use when the test fixtures are out of date";
    let draft = json!({
        "decision": "write", "name": "refresh-fixtures", "description": description, "body": body,
    });
    let server = Server::queue([Reply::text(draft.to_string())]);
    let model = format!("[model]\nname = 'scripted'\nbase_url = '{}'", server.url());
    sandbox.configure(&format!("consent.dream = 'auto'\n{model}"));
    sandbox.json(&["dream"])["actions"].clone()
}

#[test]
fn it_takes_three_sessions_and_more_than_a_few_words() {
    let sandbox = Sandbox::new();
    let found = || sandbox.json(&["dream", "--dry-run"])["actions"].clone();
    for (session, message) in ["mon", "tue", "tue"].into_iter().zip(REQUESTS) {
        ask(&sandbox, session, message);
    }
    for session in ["thu", "fri", "sat"] {
        ask(&sandbox, session, &format!("run the tests on {session}"));
    }
    ask(&sandbox, "sun", "Rename the worker queue, update its dashboard and alert thresholds");
    assert_eq!(found(), json!([]));

    ask(&sandbox, "wed", &format!("{}, please", REQUESTS[0]));
    assert_eq!(each(&found(), "reason"), ["a request with no skill, made in 3 sessions"]);
}

#[test]
fn the_draft_is_a_proposal_that_cites_its_messages_by_id() {
    let sandbox = asked_thrice();
    let actions = dream(&sandbox, STEPS);
    assert_eq!(each(&actions, "kind"), ["repetition"]);
    assert_eq!(each(&actions, "status"), ["proposed"], "{actions}");
    sandbox.json(&["review", "approve", &actions[0]["id"].to_string(), "--yes"]);

    let skill = sandbox.read("project/.agents/skills/refresh-fixtures/SKILL.md");
    let (_, ids) = skill.split_once(&format!("{STEPS}\n\nDrafted from lessons ")).unwrap();
    let command: Vec<_> =
        ["feedback", "lessons"].into_iter().chain(ids.split_whitespace()).collect();
    assert_eq!(each(&sandbox.json(&command)["lessons"], "text"), REQUESTS);
    sandbox.run(&[&command[..], &["--role", "member"]].concat()).assert_says(1, &["Only an owner"]);
    sandbox.json(&["feedback", "forget"]);
    sandbox.run(&command).assert_says(1, &["no lesson"]);
}

#[test]
fn a_rejected_draft_does_not_return_with_a_fourth_request() {
    let sandbox = asked_thrice();
    let id = dream(&sandbox, STEPS)[0]["id"].to_string();
    sandbox.json(&["review", "reject", &id]);
    ask(&sandbox, "thu", &format!("{}, please", REQUESTS[0]));
    assert_eq!(dream(&sandbox, STEPS), json!([]));
}

#[test]
fn a_draft_that_quotes_or_invents_is_rejected() {
    let sandbox = asked_thrice();
    for (body, fault) in [(REQUESTS[1], "it quotes lesson"), ("Run `rm -rf db`.", "it invents")] {
        let actions = dream(&sandbox, body);
        assert!(actions[0]["detail"].as_str().unwrap().contains(fault), "{actions}");
    }
    assert_eq!(sandbox.json(&["review"])["proposals"], json!([]));
}
