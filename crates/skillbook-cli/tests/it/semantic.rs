//! Semantic recall: getting its model, and doing without.

#[cfg(feature = "semantic")]
mod download;

use scripted_model::{Reply, Server};

use crate::sandbox::{Run, Sandbox};

fn sandbox(settings: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.skill("rollback", "Use when a deploy must be rolled back.", "Revert the tag.");
    sandbox.configure(&format!("[recall]\n{settings}"));
    sandbox
}

fn cause_or_no_feature(cause: &str) -> &str {
    if cfg!(feature = "semantic") { cause } else { "lacks the feature `semantic`" }
}

#[test]
fn without_the_model_each_command_says_so_once_and_ranks_by_words() {
    let sandbox = sandbox("semantic = true");
    let hub = Server::answering(|_| Reply::error(503, "down").header("retry-after", "0"));
    let run =
        |arguments: &[&str]| Run::of(sandbox.command(arguments).env("HF_ENDPOINT", hub.url()));
    for command in [&["recall"][..], &["turn", "--session", "s"], &["why", "rollback"]] {
        let run = run(&[command, &["roll back the deploy"]].concat());
        run.assert_says(0, &[cause_or_no_feature("status 503")]);
        assert_eq!(run.stderr.matches("recall goes by words alone").count(), 1);
        assert!(run.stdout.contains("rollback"), "{run:?}");
    }
    assert_ne!(run(&["embed"]).code, 0);
}

#[test]
fn a_model_folder_is_found_from_the_file_that_names_it() {
    let sandbox = sandbox("semantic = true\nmodel = './minilm'");
    sandbox.write("home/.config/skillbook/minilm/config.json", r#"{"model_type": "mpnet"}"#);
    let run = sandbox.run(&["recall", "roll back the deploy"]);
    run.assert_says(0, &[cause_or_no_feature("asks for model_type \"mpnet\"")]);
}

#[test]
fn embed_says_how_to_turn_semantic_recall_on() {
    let run = sandbox("").run(&["embed"]);
    assert!(run.code != 0 && run.stderr.contains("set `semantic = true`"), "{run:?}");
}

#[test]
fn doctor_says_that_the_model_is_missing_and_does_not_get_it() {
    let hub = Server::queue([]);
    let doctor = |settings| {
        Run::of(sandbox(settings).command(&["doctor", "--json"]).env("HF_ENDPOINT", hub.url()))
    };
    assert_eq!(doctor("semantic = false").json()["problems"], serde_json::json!([]));
    let problem = &doctor("semantic = true").json()["problems"][0];
    assert_eq!(problem["code"], "semantic-unavailable");
    let message = problem["message"].as_str().unwrap();
    assert!(message.contains(cause_or_no_feature("not downloaded yet")), "{message}");
    assert!(hub.requests().is_empty());
}
