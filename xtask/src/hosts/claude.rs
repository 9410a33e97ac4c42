//! Claude Code, against a mock of the Messages API.

use std::{
    fs,
    path::Path,
    sync::{
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc::{self, Sender},
    },
};

use anyhow::{Context, Result, ensure};
use scripted_model::{Reply, Server};
use serde_json::{Value, json};

use super::home::{ALWAYS_ON, DEBUGGING, Home, INVOICES, ROLLBACK, new_skill};

const SETTINGS: &str = "home/.claude/settings.json";
const POINTER: &str = "against the ledger (Load it with the Skill tool.)";

pub(super) fn check(target: &Path) -> Result<()> {
    recall_and_removal(&Claude::new(target)?).context("recall and removal")?;
    plugins(&Claude::new(target)?).context("plugins")?;
    calls_and_switches(&Claude::new(target)?).context("calls and switches")?;
    subagents(&Claude::new(target)?).context("subagents")?;
    lean_project(&Claude::new(target)?).context("a lean project")
}

/// A tool's name and input. `None` is the model's last word.
type Move = Option<(&'static str, Value)>;

struct Claude {
    home: Home,
    script: Sender<Move>,
}

impl Claude {
    fn new(target: &Path) -> Result<Self> {
        let (script, moves) = mpsc::channel();
        let api = Server::answering(move |request| match request.body["tools"].as_array() {
            Some(tools) if !tools.is_empty() => reply(moves.try_recv().ok().flatten()),
            _ if request.body["messages"].is_array() => reply(None),
            _ => Reply::error(404, "only the model is here"),
        });
        Ok(Self { home: Home::new(target, api)?, script })
    }

    fn run(&self, arguments: &[&str]) -> Result<String> {
        self.home.run(&self.home.host("claude"), arguments)
    }

    /// Sends a message in a new session, in which the model makes these moves.
    fn say(&self, message: &str, moves: &[Move]) -> Result<String> {
        self.say_with(&[], message, moves)
    }

    fn say_with(&self, options: &[&str], message: &str, moves: &[Move]) -> Result<String> {
        for next in moves {
            self.script.send(next.clone())?;
        }
        self.run(&[&["-p", message, "--allowedTools", "Skill,mcp__skillbook"], options].concat())
    }
}

fn load(name: &str) -> Move {
    Some(("Skill", json!({"skill": name})))
}

fn recall_and_removal(claude: &Claude) -> Result<()> {
    let home = &claude.home;
    // A path that the host's shell must be given in quotes.
    let state = home.path("it's state").to_string_lossy().into_owned();
    let ask = |arguments: &[&str]| home.ask(&[arguments, &["--state", &state]].concat());
    ask(&["setup", "claude"])?;

    // A skill that the host cannot load comes whole, and the server's tools work.
    home.skill("project/.agents/skills", &ROLLBACK)?;
    home.skill("home/.claude/skills", &INVOICES)?;
    let create = Some(("mcp__skillbook__skill_change", new_skill()));
    claude.say(ROLLBACK.message, &[load("invoices"), create])?;
    home.expect_sent(&[ROLLBACK.body, ALWAYS_ON, "waits for the owner's consent"], &[])?;
    ensure!(ask(&["review"])?["proposals"][0]["skill"] == "release", "no proposal waits");
    ensure!(ask(&["show", "invoices"])?["uses"] == 1, "the host's load was not counted");

    // Every word after a prompt's name arrives.
    claude.say("/mcp__skillbook__rollback version 1.2 of api", &[])?;
    home.expect_sent(&["ARGUMENTS: version 1.2 of api"], &[])?;

    // The person is told of the proposal, and the model is not. A mere reply brings no skill.
    let shown =
        claude.say_with(&["--verbose", "--output-format=stream-json"], "yes, go on", &[])?;
    ensure!(shown.contains("1 proposal to review"), "the person was not told of the proposal");
    home.expect_sent(&["yes, go on"], &["<recalled_skills>", "skillbook review"])?;

    // What the agent wrote is the host's to load, though the host reads another folder.
    let id = ask(&["review"])?["proposals"][0]["id"].to_string();
    ask(&["review", "approve", &id, "--yes"])?;
    // A bug report shares no word with the skill for it.
    home.skill("home/.claude/skills", &DEBUGGING)?;
    claude.say(DEBUGGING.message, &[load("release")])?;
    home.expect_sent(&["root cause (Load it with the Skill tool.)", "Sign it."], &[])?;

    ask(&["doctor"])?;
    home.ask(&["setup", "claude", "--remove"])?;
    claude.say(ROLLBACK.message, &[])?;
    home.expect_sent(&["- invoices"], &[ROLLBACK.body, ALWAYS_ON, "mcp__skillbook"])
}

/// Two plugins share a marketplace's folder, and a third has its one skill at its root.
fn plugins(claude: &Claude) -> Result<()> {
    let home = &claude.home;
    home.ask(&["setup", "claude"])?;
    let plugins = json!([
        {"name": "books", "source": "./", "strict": false, "skills": ["./skills/invoices"]},
        {"name": "ops", "source": "./", "strict": false, "skills": ["./skills/rollback"]},
        {"name": "bugs", "source": "./systematic-debugging"},
    ]);
    let market = json!({"name": "local", "owner": {"name": "test"}, "plugins": plugins});
    home.write("market/.claude-plugin/marketplace.json", &market.to_string())?;
    home.skill("market/skills", &INVOICES)?;
    home.skill("market/skills", &ROLLBACK)?;
    home.skill("market", &DEBUGGING)?;
    claude.run(&["plugin", "marketplace", "add", &home.path("market").to_string_lossy()])?;
    claude.run(&["plugin", "install", "books@local"])?;
    claude.run(&["plugin", "install", "bugs@local"])?;

    claude.say(INVOICES.message, &[load("books:invoices")])?;
    home.expect_sent(&["- books:invoices: ", POINTER, INVOICES.body], &[])?;
    claude.say(ROLLBACK.message, &[])?;
    home.expect_sent(&[], &["books:rollback", ROLLBACK.body])?;
    claude.say(DEBUGGING.message, &[load("bugs:systematic-debugging")])?;
    home.expect_sent(&["root cause (Load it with the Skill tool.)", DEBUGGING.body], &[])
}

fn calls_and_switches(claude: &Claude) -> Result<()> {
    let home = &claude.home;
    home.write(SETTINGS, r#"{"permissions": {"deny": ["Skill(roll *)"]}}"#)?;
    home.ask(&["setup", "claude"])?;
    home.skill("home/.claude/skills", &INVOICES)?;
    home.skill("home/.claude/skills", &ROLLBACK)?;

    // The host expands only an opening call, and the hook gives any other.
    claude.say("/invoices for March", &[])?;
    home.expect_sent(&[INVOICES.body], &["<recalled_skills>"])?;
    claude.say("look at March, then run /invoices", &[])?;
    home.expect_sent(&[INVOICES.body], &[])?;
    ensure!(home.uses("invoices")? == 2, "a call was not counted once");

    // What the host denies comes by no other way, and what Skillbook disables is not listed.
    home.ask(&["disable", "invoices"])?;
    let by_server = Some(("mcp__skillbook__load_skill", json!({"name": "rollback"})));
    claude.say(ROLLBACK.message, &[load("rollback"), by_server])?;
    home.expect_sent(&["blocked"], &[ROLLBACK.body, "<recalled_skills>", "- invoices"])?;

    // A package's skills come once the model has read one of its files.
    home.skill("project/packages/web/.claude/skills", &DEBUGGING)?;
    home.write("project/packages/web/save.ts", "export {}")?;
    let read = Some(("Read", json!({"file_path": home.path("project/packages/web/save.ts")})));
    claude.say("look around", &[read])?;
    claude.say_with(&["--continue"], DEBUGGING.message, &[])?;
    home.expect_sent(&["<recalled_skills>"], &[])
}

fn subagents(claude: &Claude) -> Result<()> {
    let home = &claude.home;
    home.ask(&["setup", "claude"])?;
    home.skill("project/.agents/skills", &INVOICES)?;
    home.skill("project/.agents/skills", &ROLLBACK)?;

    let task =
        json!({"description": "Books", "prompt": INVOICES.message, "run_in_background": false});
    let by_server = Some(("mcp__skillbook__load_skill", json!({"name": "rollback"})));
    claude.say("hand it over", &[Some(("Agent", task)), by_server, None])?;
    let has_all =
        |sent: String| [ALWAYS_ON, INVOICES.body, ROLLBACK.body].map(|it| sent.contains(it));
    let mut sent = home.api.requests().into_iter().map(|request| request.body.to_string());
    ensure!(sent.any(|it| has_all(it) == [true; 3]), "the subagent lacked a skill");
    ensure!(home.uses("rollback")? == 1, "the subagent's load was not counted once");

    // The main conversation never saw what the subagent loaded.
    home.expect_sent(&[], &[ROLLBACK.body])?;
    claude.say_with(&["--continue"], ROLLBACK.message, &[])?;
    home.expect_sent(&[ROLLBACK.body], &[])
}

/// A team's files, which find the program on `PATH`.
fn lean_project(claude: &Claude) -> Result<()> {
    let home = &claude.home;
    home.skill("project/.claude/skills", &INVOICES)?;
    home.skill("project/.claude/skills", &ROLLBACK)?;
    let settings = "{\n  \"skillListingBudgetFraction\": 0.050\n}\n";
    home.write("project/.claude/settings.json", settings)?;
    home.ask(&["setup", "claude", "--project", "--lean"])?;

    claude.say(INVOICES.message, &[load("invoices")])?;
    let present = [POINTER, INVOICES.body, r"- rollback\n", r"- simplify\n", "mcp__skillbook"];
    home.expect_sent(&present, &["must be rolled back"])?;

    home.ask(&["setup", "claude", "--project", "--remove"])?;
    let restored = fs::read_to_string(home.path("project/.claude/settings.json"))?;
    ensure!(restored == settings, "the settings became {restored}");
    Ok(())
}

/// A tool call, or else a last word.
pub(super) fn reply(call: Move) -> Reply {
    // The host takes two messages or calls with one id for the same.
    static REPLIES: AtomicUsize = AtomicUsize::new(0);
    let number = REPLIES.fetch_add(1, Relaxed);
    let (block, delta, stop_reason) = match call {
        Some((name, input)) => (
            json!({"type": "tool_use", "id": format!("toolu_{number}"), "name": name, "input": {}}),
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
    let id = format!("msg_{number}");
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
