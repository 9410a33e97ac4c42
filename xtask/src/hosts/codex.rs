//! Codex, against a mock of the Responses API.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::Path,
    process::Stdio,
    sync::mpsc,
};

use anyhow::{Context, Result, ensure};
use scripted_model::{Reply, Server};
use serde_json::{Value, json};

use super::home::{ALWAYS_ON, Home, INVOICES, ROLLBACK, new_skill};

const CONFIG: &str = "home/.codex/config.toml";
const SETTINGS: &str = r#"
model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { apps = false, plugins = false, remote_plugin = false }

[model_providers.mock]
name = "mock"
env_key = "MOCK_API_KEY"
wire_api = "responses"
"#;

pub(super) fn check(target: &Path) -> Result<()> {
    let (script, calls) = mpsc::channel();
    let api = Server::answering(move |request| match request.body["input"] {
        Value::Null => Reply::error(404, "only the model is here"),
        _ => reply(calls.try_recv().ok()),
    });
    let home = Home::new(target, api)?;
    use_mock(&home)?;
    // Otherwise the first turn need not wait for the server, and a write needs a person.
    let waits = "mcp_servers.skillbook.required=true";
    let allows = "mcp_servers.skillbook.tools.skill_change.approval_mode='approve'";
    let codex = home.host("codex");

    home.ask(&["setup", "codex"])?;
    ensure!(home.ask(&["doctor"])?["problems"][0]["code"] == "hook-untrusted", "no word of trust");
    trust_hooks(&home)?;
    ensure!(home.ask(&["doctor"])?["problems"] == json!([]), "the doctor missed the trust");

    // A skill that the host cannot load comes whole, and the server's tools work.
    home.skill("home/.claude/skills", &ROLLBACK)?;
    home.skill("project/.codex/skills", &INVOICES)?;
    script.send(("load_skill", json!({"name": "invoices"})))?;
    script.send(("skill_change", new_skill()))?;
    home.run(&codex, &["exec", "-c", waits, "-c", allows, ROLLBACK.message])?;
    home.expect_sent(
        &[ROLLBACK.body, ALWAYS_ON, INVOICES.body, "waits for the owner's consent"],
        &[],
    )?;
    ensure!(home.ask(&["review"])?["proposals"][0]["skill"] == "release", "no proposal waits");

    // Where its policy forbids questions, Codex declines them unseen. That is nobody's refusal.
    let mut unasked = new_skill();
    unasked["name"] = "unasked".into();
    script.send(("skill_change", unasked))?;
    let never_asks = "approval_policy='never'";
    home.run(&codex, &["exec", "-c", waits, "-c", allows, "-c", never_asks, "save it"])?;
    home.expect_sent(&["waits for the owner's consent"], &["refused the change"])?;

    // One of its own comes as a pointer.
    home.run(&codex, &["exec", INVOICES.message])?;
    home.expect_sent(&["against the ledger (Read it at "], &[INVOICES.body, ROLLBACK.body])?;

    home.ask(&["setup", "codex", "--remove"])?;
    home.run(&codex, &["exec", ROLLBACK.message])?;
    home.expect_sent(&[ROLLBACK.message], &[ROLLBACK.body, ALWAYS_ON, "mcp__skillbook"])
}

/// Makes the home's mock the provider.
pub(super) fn use_mock(home: &Home) -> Result<()> {
    home.write(CONFIG, &format!("{SETTINGS}base_url = {:?}\n", home.api.url()))
}

/// Records what a user's yes under `/hooks` records: the hash that Codex gives for each hook.
pub(super) fn trust_hooks(home: &Home) -> Result<()> {
    let mut command = home.command(&home.host("codex"));
    command.arg("app-server").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut server = command.spawn()?;
    let (mut input, output) = server.stdin.take().zip(server.stdout.take()).context("no pipes")?;
    let mut lines = BufReader::new(output).lines().map_while(Result::ok);
    let mut request = |method: &str, params: Value| {
        writeln!(input, "{}", json!({"id": method, "method": method, "params": params}))?;
        let mut messages =
            lines.by_ref().filter_map(|line| serde_json::from_str::<Value>(&line).ok());
        messages.find(|message| message["id"] == method).context("Codex did not answer")
    };
    request("initialize", json!({"clientInfo": {"name": "verify", "version": "1"}}))?;
    let listed = request("hooks/list", json!({"cwds": [home.path("project")]}))?;
    drop(input);
    server.wait()?;

    let mut config = fs::read_to_string(home.path(CONFIG))?;
    let hooks = listed["result"]["data"][0]["hooks"].as_array();
    for hook in hooks.with_context(|| format!("Codex lists no hooks: {listed}"))? {
        config +=
            &format!("\n[hooks.state.{}]\ntrusted_hash = {}\n", hook["key"], hook["currentHash"]);
    }
    home.write(CONFIG, &config)
}

/// A call of one of the server's tools, or else a last word.
fn reply(call: Option<(&str, Value)>) -> Reply {
    let item = match call {
        Some((name, arguments)) => json!({
            "type": "function_call",
            "call_id": name,
            "namespace": "mcp__skillbook",
            "name": name,
            "arguments": arguments.to_string(),
        }),
        None => json!({
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": "Done."}],
        }),
    };
    Reply::events([
        json!({"type": "response.created", "response": {"id": "mock"}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": "mock"}}),
    ])
}
