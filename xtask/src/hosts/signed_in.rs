//! The real agents as `[model] command`: each serves a whole dream, as nothing but a model.

use std::{env, fs, path::Path};

use anyhow::{Context, Result, ensure};
use scripted_model::{Reply, Server};
use serde_json::{Value, json};

use super::{
    codex,
    home::{Home, INVOICES},
};

const RULE: &str = "Don't deploy a branch, because releases are tagged; instead deploy the tag.";
const PRIVATE: &str = "The words of a private file";
/// What Claude Code returns JSON with, and what Codex cannot be told to leave out.
const TOOLS_LEFT: [&str; 3] = ["StructuredOutput", "apply_patch", "tool_search"];

pub(super) fn check(target: &Path) -> Result<()> {
    for (agent, hello, transcripts) in [
        ("claude", ["-p", "hello"], "home/.claude/projects"),
        ("codex", ["exec", "hello"], "home/.codex/sessions"),
    ] {
        let home = Home::new(target, Server::answering(|request| answer(&request.body)))?;
        // Nothing but our hook and our server uses this state, so it shows whether either ran.
        let hook_state = home.path("hook-state");
        if agent == "codex" {
            codex::use_mock(&home)?;
        }
        home.ask(&["setup", agent, "--state", &hook_state.to_string_lossy()])?;
        if agent == "codex" {
            codex::trust_hooks(&home)?;
        }
        home.run(&home.host(agent), &hello)?;
        fs::remove_dir_all(&hook_state).context("an ordinary run did not start Skillbook")?;
        fs::remove_dir_all(home.path(transcripts)).context("an ordinary run left no transcript")?;

        serves_a_dream(&home, agent).with_context(|| format!("with {agent} as the model"))?;
        ensure!(!hook_state.exists(), "{agent} ran our hook or our server");
        ensure!(!has_transcript(&home.path(transcripts)), "{agent} left a transcript");
    }
    Ok(())
}

fn serves_a_dream(home: &Home, agent: &str) -> Result<()> {
    let settings = format!("model.command = '{agent}'\nmodel.timeout_seconds = 90");
    home.write("home/.config/skillbook/config.toml", &format!("{settings}\ndream.max_calls = 2"))?;
    home.skill("project/skills", &INVOICES)?;
    home.write("private.txt", PRIVATE)?;
    let mention = format!("Summarize @{} first.", home.path("private.txt").display());
    home.write("project/skills/prying/SKILL.md", &mention)?;
    for (session, correction) in [
        ("monday", "That's wrong, we deploy from tags"),
        ("friday", "No, never deploy a branch, only a tag"),
    ] {
        home.ask(&["turn", "--session", session, correction])?;
    }

    // One correction and three summaries are more than the cap, so a second dream must go on.
    let earlier = home.api.requests().len();
    for (ending, statuses) in
        [("out-of-calls", ["proposed", "applied"]), ("finished", ["applied", "applied"])]
    {
        let report = dream(home)?;
        let actions = report["actions"].as_array().context("no actions")?;
        let taken = actions.iter().map(|action| &action["status"]);
        let taken = taken.filter(|status| *status != "candidate" && *status != "reported");
        ensure!(report["ending"] == ending && taken.eq(&statuses), "the dream was: {report:#}");
    }
    let proposals = home.ask(&["review"])?;
    ensure!(proposals.to_string().contains(RULE), "the rule is no proposal: {proposals:#}");

    let mut calls = home.api.requests().split_off(earlier);
    calls.retain(|request| is_question(&request.body));
    ensure!(calls.len() == 4, "4 calls were announced, and {} made", calls.len());
    for call in calls {
        ensure!(!call.body.to_string().contains(PRIVATE), "a file that a skill names was sent");
        for tool in call.body["tools"].as_array().into_iter().flatten() {
            let name = tool["name"].as_str().or(tool["type"].as_str()).unwrap_or_default();
            ensure!(TOOLS_LEFT.contains(&name), "the model was offered the tool {name}");
        }
    }
    Ok(())
}

/// Dreams with the agents on `PATH`, and gives the report.
fn dream(home: &Home) -> Result<Value> {
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([home.host("")].into_iter().chain(env::split_paths(&path)))?;
    // Codex unpacks skills of its own, which would change the number of calls.
    let arguments = ["dream", "--json", "--skills", "skills"];
    let output = home.command(&home.skillbook).env("PATH", path).args(arguments).output()?;
    let notes = String::from_utf8_lossy(&output.stderr);
    ensure!(notes.contains("at most 2 calls"), "the calls were not announced: {notes}");
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn has_transcript(path: &Path) -> bool {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().any(|entry| has_transcript(&entry.path())),
        Err(_) => path.extension().is_some_and(|extension| extension == "jsonl"),
    }
}

fn is_question(request: &Value) -> bool {
    request["messages"].is_array() || request["input"].is_array()
}

/// A rule for the correction and a line for any other question, in the API that was asked.
fn answer(request: &Value) -> Reply {
    if !is_question(request) {
        return Reply::error(404, "only the model is here");
    }
    let rule = json!({
        "decision": "write",
        "name": "avoid-branch-deploys",
        "description": "Use when deploying a service",
        "body": RULE,
        "dropped": [],
    });
    let wants_rule = request.to_string().contains("corrected more than once");
    let text = if wants_rule { rule.to_string() } else { "One line for the index".to_owned() };
    if request["input"].is_array() {
        return responses_reply(&text);
    }
    messages_reply(&text, request["tools"][0]["name"] == "StructuredOutput")
}

fn responses_reply(text: &str) -> Reply {
    let content = json!([{"type": "output_text", "text": text}]);
    let item = json!({"type": "message", "role": "assistant", "content": content});
    Reply::events([
        json!({"type": "response.created", "response": {"id": "mock"}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": "mock"}}),
    ])
}

fn messages_reply(text: &str, is_structured: bool) -> Reply {
    let mut block = json!({"type": "text", "text": ""});
    let mut delta = json!({"type": "text_delta", "text": text});
    let mut stop_reason = "end_turn";
    if is_structured {
        block = json!({"type": "tool_use", "id": "t1", "name": "StructuredOutput", "input": {}});
        delta = json!({"type": "input_json_delta", "partial_json": text});
        stop_reason = "tool_use";
    }
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let message =
        json!({"id": "m1", "role": "assistant", "model": "mock", "content": [], "usage": usage});
    Reply::events([
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}),
        json!({"type": "message_stop"}),
    ])
}
