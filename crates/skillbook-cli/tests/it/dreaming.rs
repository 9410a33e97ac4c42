//! The dream, with a scripted model on loopback.

use std::{collections::BTreeMap, fs, path::PathBuf, process::Stdio, sync::mpsc};

use scripted_model::{Reply, Server};
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, each};

const SPRING: &str = "2024-03-01T12:00:00Z";
const WINTER: &str = "2024-12-01T12:00:00Z";
const AUTO: &str = "[consent]\ntools = 'auto'\ndream = 'auto'";
const RULE: &str = "Don't deploy a branch, because releases are tagged; instead deploy the tag.";
const STEPS: &str = "Tag the release with `git tag -s`, then push the tag to start the pipeline.";

/// Configures a model that gives each answer to the task with those words, and summarizes.
fn model(sandbox: &Sandbox, settings: &str, answers: &[(&'static str, Reply)]) -> Server {
    let answers = answers.to_vec();
    let server = Server::answering(move |request| {
        let task = request.texts("system").concat();
        let answer = answers.iter().find(|(words, _)| task.contains(words));
        answer.map_or(Reply::text("One line for the index"), |(_, reply)| reply.clone())
    });
    sandbox.configure(&format!(
        "{settings}\n[model]\nname = 'scripted'\nbase_url = '{}'",
        server.url()
    ));
    server
}

fn writes(name: &str, description: &str, body: &str) -> Reply {
    let skill =
        json!({"decision": "write", "name": name, "description": description, "body": body});
    Reply::text(skill.to_string())
}

fn lesson() -> (&'static str, Reply) {
    (
        "corrected more than once",
        writes("avoid-branch-deploys", "Use when deploying a service", RULE),
    )
}

fn merge(description: &str, body: &str) -> (&'static str, Reply) {
    ("seem to overlap", writes("release", description, body))
}

fn correct_in_two_sessions(sandbox: &Sandbox) {
    for (session, request, correction) in [
        ("monday", "Deploy the API", "That's wrong, we deploy from tags"),
        ("friday", "Put the fix live", "No, never deploy a branch, only a tag"),
    ] {
        sandbox.json(&["turn", "--session", session, request, "--now", WINTER]);
        sandbox.json(&["turn", "--session", session, correction, "--now", WINTER]);
    }
}

fn create(sandbox: &Sandbox, at: &str, skill: Value) {
    assert_eq!(
        sandbox.json(&["call", "skill_create", &skill.to_string(), "--now", at])["ok"],
        true
    );
}

/// Two agent-written skills that overlap, and perhaps one that nobody has used since spring.
fn twins(with_unused: bool) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.configure(AUTO);
    let fax =
        json!({"name": "fax", "description": "Use to fax", "body": "Dial.", "category": "office"});
    if with_unused {
        create(&sandbox, SPRING, fax);
    }
    for (name, description, body) in [
        ("release", "Use to tag and publish a release or canary rollout", STEPS),
        (
            "release-steps",
            "Use when tagging and publishing a release",
            &format!("{STEPS} Edit ops/notes.md."),
        ),
    ] {
        create(&sandbox, WINTER, json!({"name": name, "description": description, "body": body}));
    }
    sandbox
}

fn good_merge() -> (&'static str, Reply) {
    merge(
        "Use to tag and publish a release or canary rollout",
        &format!("{STEPS} Edit ops/notes.md."),
    )
}

/// The actions of one pass, in a dream in winter.
fn dream(sandbox: &Sandbox, kind: &str) -> Value {
    let report = sandbox.json(&["dream", "--now", WINTER]);
    report["actions"].as_array().unwrap().iter().filter(|a| a["kind"] == kind).cloned().collect()
}

/// Every folder, and every file with its bytes.
fn tree(sandbox: &Sandbox) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let (mut found, mut folders) = (BTreeMap::new(), vec![sandbox.path("project")]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            folders.extend(path.is_dir().then(|| path.clone()));
            found.insert(path.clone(), fs::read(path).ok());
        }
    }
    found
}

#[test]
fn a_correction_made_twice_prevents_the_mistake_in_a_new_session() {
    let sandbox = Sandbox::new();
    sandbox.skill("standup", "Use when writing the daily status update", "List blockers.");
    let _model = model(&sandbox, "", &[lesson()]);
    correct_in_two_sessions(&sandbox);

    let action = &dream(&sandbox, "anti-pattern")[0];
    assert_eq!(action["status"], "proposed");
    assert_eq!(dream(&sandbox, "anti-pattern"), json!([]), "it is waiting");
    let context = |session: &str, message: &str| {
        sandbox.json(&["turn", "--session", session, message])["context"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(context("early", "Deploy the billing service"), "");

    sandbox.json(&["review", "approve", &action["id"].to_string(), "--yes"]);
    let file = sandbox.read("project/.agents/skills/anti-patterns/avoid-branch-deploys/SKILL.md");
    assert!(file.ends_with("Learned from feedback #1, #2.\n"), "{file}");
    let related = context("next week", "Deploy the billing service");
    assert!(related.contains("<constraint") && related.contains(RULE), "{related}");
    assert!(!context("other", "Write my daily status update").contains(RULE));
    let prompt = sandbox.run(&["prompt"]).stdout;
    assert!(prompt.contains("One line for the index") && !prompt.contains("avoid-"), "{prompt}");
}

#[test]
fn what_was_rejected_is_not_proposed_again() {
    let sandbox = twins(false);
    let _model = model(&sandbox, "", &[lesson(), good_merge()]);
    correct_in_two_sessions(&sandbox);
    sandbox.json(&["dream", "--now", WINTER]);
    let waiting = sandbox.json(&["review"]);
    assert_eq!(waiting["proposals"].as_array().unwrap().len(), 2);
    for proposal in waiting["proposals"].as_array().unwrap() {
        sandbox.json(&["review", "reject", &proposal["id"].to_string()]);
    }

    correct_in_two_sessions(&sandbox);
    sandbox.skill("release", "Use to tag and publish a release or canary rollout", STEPS);
    assert_eq!((dream(&sandbox, "anti-pattern"), dream(&sandbox, "merge")), (json!([]), json!([])));
}

#[test]
fn one_undo_after_a_dream_restores_the_folder_byte_for_byte() {
    let sandbox = twins(true);
    create(
        &sandbox,
        WINTER,
        json!({"name": "hotfix", "description": "Use for urgent bugs", "body": "Branch.", "see_also": ["release-steps"]}),
    );
    sandbox.json(&[
        "call",
        "skill_group_set",
        r#"{"name": "ops", "description": "Ops", "skills": ["release-steps"]}"#,
    ]);
    correct_in_two_sessions(&sandbox);
    let _model = model(&sandbox, AUTO, &[lesson(), good_merge()]);
    let before = tree(&sandbox);
    sandbox.json(&["dream", "--dry-run", "--now", WINTER]);
    assert_eq!(tree(&sandbox), before);

    let mut report = sandbox.json(&["dream", "--now", WINTER]);
    report["actions"].as_array_mut().unwrap().retain(|action| action["id"].is_number());
    assert_eq!(each(&report["actions"], "kind"), ["prune", "anti-pattern", "merge"]);
    assert_eq!(each(&report["actions"], "status"), ["applied"; 3]);
    assert_eq!(sandbox.json(&["show", "release-steps"])["name"], "release");
    assert_eq!(sandbox.json(&["show", "hotfix"])["see_also"], json!(["release"]));
    let group = sandbox.run(&["call", "skill_list", r#"{"group": "ops"}"#]).stdout;
    assert!(group.contains("release") && !group.contains("release-steps"), "{group}");

    sandbox.json(&["undo"]);
    assert_eq!(tree(&sandbox), before);
    sandbox.json(&["dream", "--now", WINTER]);
    assert_eq!(tree(&sandbox), before, "what was undone is not done again");
}

#[test]
fn a_skill_that_a_person_put_a_file_in_is_only_reported() {
    let sandbox = twins(true);
    let cover = "project/.agents/skills/office/fax/assets/cover.bin";
    sandbox.write(cover, [0, 159, 13, 10]).configure("consent.dream = 'auto'");

    let report = sandbox.json(&["dream", "--now", WINTER]);

    let first = &report["actions"][0];
    assert!(first["kind"] == "prune" && first["status"] == "reported", "{report}");
    assert!(sandbox.path(cover).exists());
}

#[test]
fn a_skill_that_is_kept_up_carried_or_named_is_not_pruned() {
    let sandbox = Sandbox::new();
    sandbox.configure(AUTO);
    for name in ["carried", "forgotten", "instructed", "referred", "updated", "guide"] {
        let description = format!("Use for {name}");
        create(&sandbox, SPRING, json!({"name": name, "description": description, "body": name}));
    }
    let call = |at: &str, tool: &str, arguments: Value| {
        assert_eq!(sandbox.json(&["call", tool, &arguments.to_string(), "--now", at])["ok"], true);
    };
    let reference =
        json!({"name": "guide", "resource": "references/next.md", "content": "Run `referred`."});
    call(SPRING, "skill_write_file", reference);
    call(SPRING, "agent_create", json!({"name": "coder", "skills": ["carried"]}));
    call(WINTER, "skill_update", json!({"name": "updated", "body": "Anew."}));
    sandbox.write("project/AGENTS.md", "Before a release, load `instructed`.");

    let report = sandbox.json(&["dream", "--now", WINTER]);

    let actions = report["actions"].as_array().unwrap().iter();
    let archived = actions.filter(|it| it["kind"] == "prune" && it["status"] == "applied");
    assert_eq!(archived.map(|it| &it["skills"][0]).collect::<Vec<_>>(), ["forgotten"]);
}

#[test]
fn a_bad_reply_changes_nothing_and_is_reported() {
    let sandbox = twins(false);
    let turn = sandbox.json(&["turn", "--session", "s1", "a canary rollout"]);
    assert_eq!(turn["skills"], json!(["release"]));
    sandbox.json(&["call", "load_skill", r#"{"name": "release"}"#, "--session", "s1"]);
    let before = tree(&sandbox);
    let forgetful =
        merge("Use to tag and publish a release", &format!("{STEPS} Edit ops/notes.md."));
    for (reply, why) in [
        (Reply::text("{oops"), "not the JSON"),
        (Reply::text(r#"{"delete": ["*"]}"#), "not the JSON"),
        (writes("other", "Use it", STEPS), "instead of release"),
        (merge("Use to publish a release or canary rollout", STEPS).1, "loses `ops/notes.md`"),
        (forgetful.1, "would no longer recall it"),
        (Reply::error(400, "no such model"), "the model failed"),
    ] {
        let _model = model(&sandbox, AUTO, &[("seem to overlap", reply)]);
        let action = &dream(&sandbox, "merge")[0];
        assert!(action["detail"].as_str().is_some_and(|d| d.contains(why)), "{why}: {action}");
        assert_eq!(tree(&sandbox), before);
    }
}

#[test]
fn without_a_model_it_prunes_and_reports_and_if_idle_it_waits_for_quiet() {
    let sandbox = twins(true);
    sandbox.json(&["turn", "--session", "s1", "Hello", "--now", "2024-12-01T11:55:00Z"]);
    sandbox.run(&["dream", "--if-idle", "--now", WINTER]).assert_says(0, &["not idle"]);
    assert!(sandbox.path("project/.agents/skills/office/fax").exists());

    let run = sandbox.run(&["dream", "--if-idle", "--now", "2024-12-01T12:05:00Z"]);
    run.assert_says(0, &["need a model", "skillbook undo"]);
    assert!(run.stdout.contains("release, release-steps"), "{run:?}");
    assert!(!sandbox.path("project/.agents/skills/office/fax").exists());
}

#[test]
fn only_one_dream_runs_and_a_turn_in_another_process_stops_it() {
    let sandbox = twins(false);
    let (asked, is_asked) = mpsc::channel();
    let server = Server::answering(move |_| {
        asked.send(()).unwrap();
        Reply::hang()
    });
    sandbox.configure(&format!("[model]\nname = 'scripted'\nbase_url = '{}'", server.url()));
    let first = sandbox
        .command(&["dream", "--json", "--now", WINTER])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    is_asked.recv().unwrap();

    assert_eq!(sandbox.json(&["dream", "--now", WINTER])["ending"], "already-running");
    sandbox.json(&["turn", "--session", "s1", "Good morning"]);
    let report: Value = serde_json::from_slice(&first.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(report["ending"], "stopped");

    let _model = model(&sandbox, AUTO, &[good_merge()]);
    assert_eq!(dream(&sandbox, "merge")[0]["status"], "applied");
}
