//! Codex, against a mock of the Responses API.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::Path,
    process::Stdio,
    sync::mpsc::{self, Sender},
};

use anyhow::{Context, Result, ensure};
use scripted_model::{Reply, Server};
use serde_json::{Value, json};

use super::home::{ALWAYS_ON, Home, INVOICES, ROLLBACK, new_skill};

const CONFIG: &str = "home/.codex/config.toml";
const POINTER: &str = "against the ledger (Read it at ";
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

/// Otherwise the first turn need not wait for the server, and a write needs a person.
const WITH_SERVER: [&str; 4] = [
    "-c",
    "mcp_servers.skillbook.required=true",
    "-c",
    "mcp_servers.skillbook.tools.skill_change.approval_mode='approve'",
];

pub(super) fn check(target: &Path) -> Result<()> {
    recall_and_removal(&Codex::new(target)?).context("recall and removal")?;
    calls_and_switches(&Codex::new(target)?).context("calls and switches")?;
    lean_project(&Codex::new(target)?).context("a lean project")
}

/// A tool's name and arguments.
type Move = (&'static str, Value);

struct Codex {
    home: Home,
    script: Sender<Move>,
}

impl Codex {
    fn new(target: &Path) -> Result<Self> {
        let (script, moves) = mpsc::channel();
        let api = Server::answering(move |request| match request.body["input"] {
            Value::Null => Reply::error(404, "only the model is here"),
            _ => reply(moves.try_recv().ok()),
        });
        let home = Home::new(target, api)?;
        use_mock(&home)?;
        Ok(Self { home, script })
    }

    /// Sends a message, to which the model makes these moves.
    fn say(&self, options: &[&str], message: &str, moves: &[Move]) -> Result<()> {
        for next in moves {
            self.script.send(next.clone())?;
        }
        let arguments = [&["exec"], options, &[message]].concat();
        self.home.run(&self.home.host("codex"), &arguments).map(drop)
    }
}

fn recall_and_removal(codex: &Codex) -> Result<()> {
    let home = &codex.home;
    let first_problem = || anyhow::Ok(home.ask(&["doctor"])?["problems"][0]["code"].clone());
    home.ask(&["setup", "codex"])?;
    ensure!(first_problem()? == "hook-untrusted", "no word of trust");
    trust_hooks(home)?;
    ensure!(first_problem()?.is_null(), "the doctor missed the trust");

    // A skill that the host cannot load comes whole, and the server's tools work.
    home.skill("home/.claude/skills", &ROLLBACK)?;
    home.skill("project/.codex/skills", &INVOICES)?;
    let moves = [("load_skill", json!({"name": "invoices"})), ("skill_change", new_skill())];
    codex.say(&WITH_SERVER, ROLLBACK.message, &moves)?;
    let present = [ROLLBACK.body, ALWAYS_ON, INVOICES.body, "waits for the owner's consent"];
    home.expect_sent(&present, &[])?;
    ensure!(home.ask(&["review"])?["proposals"][0]["skill"] == "release", "no proposal waits");

    // The server's load was this conversation's, and is no other's.
    codex.say(&["resume", "--last"], INVOICES.message, &[])?;
    home.expect_sent(&[INVOICES.message], &[POINTER, "skillbook review"])?;
    codex.say(&[], INVOICES.message, &[])?;
    home.expect_sent(&[POINTER], &[INVOICES.body, ROLLBACK.body])?;

    // Where its policy forbids questions, Codex declines them unseen. That is nobody's refusal.
    let mut unasked = new_skill();
    unasked["name"] = "unasked".into();
    let never_asks = [&WITH_SERVER[..], &["-c", "approval_policy='never'"]].concat();
    codex.say(&never_asks, "save it", &[("skill_change", unasked)])?;
    home.expect_sent(&["waits for the owner's consent"], &["refused the change"])?;

    home.ask(&["setup", "codex", "--memory"])?;
    ensure!(first_problem()? == "hook-untrusted", "the doctor missed that the hooks changed");
    home.ask(&["setup", "codex", "--remove"])?;
    codex.say(&[], ROLLBACK.message, &[])?;
    home.expect_sent(&[ROLLBACK.message], &[ROLLBACK.body, ALWAYS_ON, "mcp__skillbook"])
}

fn calls_and_switches(codex: &Codex) -> Result<()> {
    let home = &codex.home;
    home.ask(&["setup", "codex"])?;
    trust_hooks(home)?;
    home.skill("project/.agents/skills", &INVOICES)?;

    // The host expands only `$name`, and the hook gives any other call.
    codex.say(&[], "look at March, then run $invoices", &[])?;
    home.expect_sent(&[INVOICES.body], &["<recalled_skills>"])?;
    codex.say(&[], "look at March, then run /invoices", &[])?;
    home.expect_sent(&[INVOICES.body, "invoices/SKILL.md"], &[])?;

    // The pointer's file loads, and that is a use, wherever the shell runs.
    let file = home.path("project/.agents/skills/invoices/SKILL.md");
    let read =
        json!({"cmd": format!("sed -n 1,80p {}", file.display()), "workdir": home.path("tmp")});
    codex.say(&["--sandbox=danger-full-access"], INVOICES.message, &[("exec_command", read)])?;
    home.expect_sent(&[POINTER, INVOICES.body], &[])?;
    ensure!(home.uses("invoices")? == 3, "a call or a read was not counted once");

    home.ask(&["disable", "invoices"])?;
    codex.say(&[], "hello", &[])?;
    home.expect_sent(&[], &["invoices/SKILL.md"])
}

/// A team's files, which find the program on `PATH`.
fn lean_project(codex: &Codex) -> Result<()> {
    let home = &codex.home;
    home.skill("project/.agents/skills", &INVOICES)?;
    home.skill("project/.agents/skills", &ROLLBACK)?;
    home.ask(&["setup", "codex", "--project", "--lean"])?;
    trust_hooks(home)?;
    ensure!(home.ask(&["doctor"])?["problems"] == json!([]), "the doctor missed the trust");

    codex.say(&WITH_SERVER, INVOICES.message, &[])?;
    home.expect_sent(&[POINTER, "mcp__skillbook"], &["rollback"])?;
    codex.say(&[], "run $rollback", &[])?;
    home.expect_sent(&[ROLLBACK.body], &[])
}

/// Makes the home's mock the provider, and trusts the project.
pub(super) fn use_mock(home: &Home) -> Result<()> {
    let project = json!(fs::canonicalize(home.path("project"))?);
    let trust = format!("[projects.{project}]\ntrust_level = 'trusted'");
    home.write(CONFIG, &format!("{SETTINGS}base_url = {:?}\n\n{trust}\n", home.api.url()))
}

/// Trusts the hooks, and has the first turn wait for the server.
pub(super) fn admit_skillbook(home: &Home) -> Result<()> {
    let table = "[mcp_servers.skillbook]\n";
    let config = fs::read_to_string(home.path(CONFIG))?;
    home.write(CONFIG, &config.replace(table, &format!("{table}required = true\n")))?;
    trust_hooks(home)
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

/// A call of the shell or of one of the server's tools, or else a last word.
pub(super) fn reply(call: Option<Move>) -> Reply {
    let item = match call {
        Some((name, arguments)) => json!({
            "type": "function_call",
            "call_id": name,
            "namespace": (name != "exec_command").then_some("mcp__skillbook"),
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
