//! Who downloads a model, when, and where to.

use std::process::Command;

use scripted_model::{Reply, Server};
use serde_json::{Map, json};

use super::sandbox;
use crate::sandbox::{Run, Sandbox, each};

const CONFIG: &str = "home/.config/skillbook/config.toml";
const TINY: &str = "model = 'acme/tiny'\n";
const TINY_AND_ON: &str = "model = 'acme/tiny'\nsemantic = true\n";

/// Has a model of no layers and one word.
fn hub() -> Server {
    Server::answering(|request| match request.path.rsplit_once("/main/") {
        Some((_, "config.json")) => Reply::json(json!({
            "vocab_size": 1, "type_vocab_size": 1, "hidden_size": 2, "intermediate_size": 2,
            "num_hidden_layers": 0, "num_attention_heads": 1, "layer_norm_eps": 1e-12,
            "max_position_embeddings": 8,
        })),
        Some((_, "tokenizer.json")) => Reply::json(json!({"model": {
            "type": "WordPiece", "unk_token": "?", "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 9, "vocab": {"?": 0},
        }})),
        Some((_, "model.safetensors")) => Reply::raw(weights()),
        _ => Reply::error(404, "not found"),
    })
}

fn weights() -> Vec<u8> {
    let mut header = Map::new();
    let mut data = Vec::new();
    for (name, shape) in [
        ("word_embeddings.weight", &[1, 2][..]),
        ("token_type_embeddings.weight", &[1, 2]),
        ("position_embeddings.weight", &[8, 2]),
        ("LayerNorm.weight", &[2]),
        ("LayerNorm.bias", &[2]),
    ] {
        let start = data.len();
        data.extend(1_f32.to_le_bytes().repeat(shape.iter().product()));
        let tensor = json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
        header.insert(format!("embeddings.{name}"), tensor);
    }
    let header = serde_json::to_vec(&header).unwrap();
    [&(header.len() as u64).to_le_bytes(), &header[..], &data].concat()
}

fn command(sandbox: &Sandbox, hub: &Server, arguments: &[&str]) -> Command {
    let mut command = sandbox.command(arguments);
    command.env("HF_ENDPOINT", hub.url());
    command
}

#[test]
fn a_model_goes_to_hugging_faces_cache_and_serves_every_state() {
    for (variable, value, place) in [
        ("HF_HOME", "", "home/.cache/huggingface/hub"),
        ("XDG_CACHE_HOME", "~/caches", "home/caches/huggingface/hub"),
        ("HF_HOME", "~/hf", "home/hf/hub"),
        ("HF_HUB_CACHE", "models", "project/models"),
    ] {
        let sandbox = sandbox(TINY_AND_ON);
        let embed = |hub: &Server, state| {
            let mut command = command(&sandbox, hub, &["embed", "--state", state]);
            Run::of(command.env(variable, value)).assert_says(0, &[]);
        };
        embed(&hub(), "first");
        assert!(sandbox.path(place).join("models--acme--tiny").is_dir(), "{variable}");
        let unused = hub();
        embed(&unused, "second");
        assert!(unused.requests().is_empty());
    }
}

#[test]
fn offline_no_command_asks_the_hub() {
    let sandbox = sandbox(TINY_AND_ON);
    let hub = hub();
    let run = |arguments: &[&str], offline| {
        Run::of(command(&sandbox, &hub, arguments).env("HF_HUB_OFFLINE", offline))
    };
    run(&["embed"], "1").assert_says(1, &["HF_HUB_OFFLINE"]);
    run(&["recall", "roll back"], "TRUE").assert_says(0, &["HF_HUB_OFFLINE"]);
    run(&["turn", "--session", "s", "roll back"], "yes").assert_says(0, &["HF_HUB_OFFLINE"]);
    assert!(hub.requests().is_empty());
    run(&["embed"], "0").assert_says(0, &[]);
    run(&["embed"], "1").assert_says(0, &[]);
}

#[test]
fn the_token_is_the_variable_or_else_that_of_a_login() {
    for (variable, value, expected) in [
        ("HF_TOKEN", "", Some("Bearer saved")),
        ("HF_TOKEN", "given", Some("Bearer given")),
        ("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1", None),
    ] {
        let sandbox = sandbox(TINY_AND_ON);
        sandbox.write("home/.cache/huggingface/token", "saved\n");
        let hub = hub();
        Run::of(command(&sandbox, &hub, &["embed"]).env(variable, value)).assert_says(0, &[]);
        let request = hub.requests().remove(0);
        assert_eq!(request.headers.get("authorization").map(String::as_str), expected);
    }
}

#[test]
fn the_command_turn_waits_for_a_first_run_of_any_size() {
    let sandbox = sandbox(TINY_AND_ON);
    for number in 0..70 {
        sandbox.skill(&format!("skill-{number}"), "Use for a test.", "Do it.");
    }
    let hub = hub();
    let run = Run::of(&mut command(&sandbox, &hub, &["turn", "--session", "s", "roll back"]));
    run.assert_says(0, &["Embedding skills"]);
    assert!(!run.stderr.contains("words alone"), "{run:?}");
}

#[test]
fn setup_downloads_nothing_unasked() {
    let sandbox = sandbox(TINY);
    let hub = hub();
    let before = sandbox.read(CONFIG);
    for options in [&[][..], &["--semantic", "--dry-run"]] {
        let arguments = [&["setup", "claude"], options].concat();
        Run::of(&mut command(&sandbox, &hub, &arguments)).assert_says(0, &["embedding model"]);
    }
    assert!(hub.requests().is_empty());
    assert_eq!(sandbox.read(CONFIG), before);
}

#[test]
fn setup_with_the_flag_gets_the_model_and_changes_one_setting() {
    let sandbox = sandbox(&format!("{TINY}semantic = false # for now\n"));
    let setup = |hub: &Server| {
        Run::of(&mut command(&sandbox, hub, &["setup", "claude", "--semantic", "--json"]))
    };
    let before = sandbox.read(CONFIG);
    setup(&Server::queue([])).assert_says(1, &["could not download"]);
    assert_eq!(sandbox.read(CONFIG), before);

    let run = setup(&hub());
    run.assert_says(0, &["switched on"]);
    assert_eq!(run.json()["host"], "claude");
    assert_eq!(sandbox.read(CONFIG), before.replace("false", "true"));
    let doctor = sandbox.json(&["doctor"]);
    assert_eq!(doctor["semantic"], true);
    assert!(!each(&doctor["problems"], "code").contains(&"semantic-unavailable"));
}

#[cfg(unix)]
#[test]
fn on_a_terminal_setup_asks_until_it_is_decided() {
    use crate::terminal::Terminal;

    let sandbox = sandbox(TINY);
    let hub = hub();
    let setup = || Terminal::run(command(&sandbox, &hub, &["setup", "claude", "--no-learn"]));
    assert_eq!(setup().answer("[y/N]", "").exit_code(), 0);
    assert!(hub.requests().is_empty());

    assert_eq!(setup().answer("[y/N]", "y").exit_code(), 0);
    assert!(sandbox.read(CONFIG).contains("semantic = true"));

    // If it asked now, this would be a yes.
    sandbox.configure(&format!("[recall]\n{TINY}semantic = false"));
    assert_eq!(setup().press("y\n").exit_code(), 0);
    assert!(sandbox.read(CONFIG).contains("semantic = false"));
}
