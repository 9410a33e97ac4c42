//! Claude Code, against a mock of the Messages API.

use std::{path::Path, sync::mpsc};

use anyhow::{Result, ensure};
use scripted_model::{Reply, Server};
use serde_json::{Value, json};

use super::home::{ALWAYS_ON, DEBUGGING, Home, INVOICES, ROLLBACK, new_skill};

pub(super) fn check(target: &Path) -> Result<()> {
    let (script, calls) = mpsc::channel();
    let api = Server::answering(move |request| match request.body["tools"].as_array() {
        Some(tools) if !tools.is_empty() => reply(calls.try_recv().ok()),
        _ if request.body["messages"].is_array() => reply(None),
        _ => Reply::error(404, "only the model is here"),
    });
    let home = Home::new(target, api)?;
    let claude = |arguments: &[&str]| home.run(&home.host("claude"), arguments);
    let say = |message| claude(&["-p", message, "--allowedTools", "Skill,mcp__skillbook"]);

    // A path that the host's shell must be given in quotes.
    let state = home.path("it's state").to_string_lossy().into_owned();
    home.ask(&["setup", "claude", "--state", &state])?;
    let ask = |arguments: &[&str]| home.ask(&[arguments, &["--state", &state]].concat());

    // A skill that the host cannot load comes whole, and the server's tools work.
    home.skill("project/.agents/skills", &ROLLBACK)?;
    home.skill("home/.claude/skills", &INVOICES)?;
    script.send(("Skill", json!({"skill": "invoices"})))?;
    script.send(("mcp__skillbook__skill_change", new_skill()))?;
    say(ROLLBACK.message)?;
    home.expect_sent(&[ROLLBACK.body, ALWAYS_ON, "waits for the owner's consent"], &[])?;
    ensure!(ask(&["review"])?["proposals"][0]["skill"] == "release", "no proposal waits");
    ensure!(ask(&["show", "invoices"])?["uses"] == 1, "the host's load was not counted");

    // Every word after a prompt's name arrives.
    say("/mcp__skillbook__rollback version 1.2 of api")?;
    home.expect_sent(&["ARGUMENTS: version 1.2 of api"], &[])?;

    // A plugin's skill comes as a pointer.
    let plugins = json!([{"name": "books", "source": "./books"}]);
    let market = json!({"name": "local", "owner": {"name": "test"}, "plugins": plugins});
    home.write("market/.claude-plugin/marketplace.json", &market.to_string())?;
    home.write("market/books/.claude-plugin/plugin.json", r#"{"name": "books"}"#)?;
    std::fs::rename(home.path("home/.claude/skills"), home.path("market/books/skills"))?;
    claude(&["plugin", "marketplace", "add", &home.path("market").to_string_lossy()])?;
    claude(&["plugin", "install", "books@local"])?;
    say(INVOICES.message)?;
    let pointer = "against the ledger (Load it with the Skill tool.)";
    home.expect_sent(&["- books:invoices: ", pointer], &[INVOICES.body, ROLLBACK.body])?;

    // A bug report shares no word with the skill for it, and a mere reply brings nothing.
    home.skill("home/.claude/skills", &DEBUGGING)?;
    say(DEBUGGING.message)?;
    home.expect_sent(&["root cause (Load it with the Skill tool.)"], &[])?;
    say("yes, go on")?;
    home.expect_sent(&["yes, go on"], &["<recalled_skills>"])?;

    ask(&["doctor"])?;
    home.ask(&["setup", "claude", "--remove"])?;
    say(ROLLBACK.message)?;
    home.expect_sent(&["books:invoices"], &[ROLLBACK.body, ALWAYS_ON, "mcp__skillbook"])
}

/// A tool call, or else a last word.
fn reply(call: Option<(&str, Value)>) -> Reply {
    let (block, delta, stop_reason) = match call {
        Some((name, input)) => (
            json!({"type": "tool_use", "id": format!("toolu_{name}"), "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            "tool_use",
        ),
        None => (
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": "Done."}),
            "end_turn",
        ),
    };
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let id = format!("msg_{}", block["name"].as_str().unwrap_or("last"));
    let message =
        json!({"id": id, "role": "assistant", "model": "mock", "content": [], "usage": usage});
    Reply::events([
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}),
        json!({"type": "message_stop"}),
    ])
}
