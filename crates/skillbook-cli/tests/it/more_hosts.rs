//! Gemini CLI, OpenCode, Copilot CLI, Cursor and pi, by the events that each one sends.

mod copilot;
mod cursor;
mod gemini;
mod opencode;
mod pi;
mod setting_up;

use std::{io::Write, process::Stdio};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const HOSTS: [&str; 5] = ["gemini", "opencode", "copilot", "cursor", "pi"];
const DESCRIPTION: &str = "Use when a failed production deploy must be rolled back";
const BODY: &str = "Promote the last good tag.";
const MESSAGE: &str = "roll back the failed production deploy";
const ALWAYS_ON: &str = "Keep every answer short.";

/// One host, in a project that it trusts.
struct Agent {
    id: &'static str,
    sandbox: Sandbox,
    variables: Vec<(&'static str, String)>,
    sessions: u32,
}

impl Agent {
    fn new(id: &'static str) -> Self {
        let variables = ["GEMINI_CLI_TRUST_WORKSPACE", "SKILLBOOK_PI_TRUSTED"];
        let variables = variables.map(|name| (name, "true".to_owned())).to_vec();
        Self { id, sandbox: Sandbox::new(), variables, sessions: 0 }
    }

    /// Puts the skill `rollback` in a folder, and gives its file.
    fn skill(&self, folder: &str) -> String {
        self.skill_with(folder, &format!("name: rollback\ndescription: {DESCRIPTION}"))
    }

    fn skill_with(&self, folder: &str, frontmatter: &str) -> String {
        let file = format!("{folder}/rollback/SKILL.md");
        self.sandbox.write(&file, format!("---\n{frontmatter}\n---\n{BODY}\n"));
        self.path(&file)
    }

    fn always_on(&self) {
        let text = format!("---\ndescription: House style\nalways: true\n---\n{ALWAYS_ON}\n");
        self.sandbox.write("project/skills/style/SKILL.md", text);
    }

    fn settings(&self, file: &str, settings: Value) {
        self.sandbox.write(file, settings.to_string());
    }

    fn path(&self, path: &str) -> String {
        self.sandbox.path(path).to_str().unwrap().to_owned()
    }

    /// An event of the present session, in the host's own shape.
    fn event(&self, name: &str, details: Value) -> Value {
        let session = format!("s{}", self.sessions);
        let project = self.path("project");
        let mut event = match self.id {
            "copilot" => json!({"sessionId": session, "timestamp": 1, "cwd": project}),
            "cursor" => json!({
                "conversation_id": session,
                "generation_id": "g1",
                "model": "auto",
                "session_id": session,
                "hook_event_name": name,
                "cursor_version": "3.20.17",
                "workspace_roots": [project],
                "user_email": null,
                "transcript_path": null,
            }),
            _ => json!({"session_id": session, "cwd": project, "hook_event_name": name}),
        };
        event.as_object_mut().unwrap().extend(details.as_object().unwrap().clone());
        event
    }

    /// What `skillbook hook` prints with these options. It must succeed, and report nothing.
    fn hook(&self, options: &[&str], event: &Value) -> String {
        let mut command = self.sandbox.command(&[&["hook"], options].concat());
        // Cursor runs a user's hooks outside the project.
        command.current_dir(self.path("home")).envs(self.variables.clone());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(event.to_string().as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
        assert!(!String::from_utf8_lossy(&output.stderr).contains("error"), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// The text that the host would give its model.
    fn send(&self, name: &str, details: Value) -> String {
        let output = self.hook(&["--host", self.id], &self.event(name, details));
        if output.is_empty() {
            return output;
        }
        let answer: Value = serde_json::from_str(&output).unwrap();
        let context = match self.id {
            "copilot" => &answer["additionalContext"],
            "cursor" => &answer["additional_context"],
            _ => &answer["hookSpecificOutput"]["additionalContext"],
        };
        context.as_str().unwrap_or_else(|| panic!("{answer}")).to_owned()
    }

    fn say(&self, message: &str) -> String {
        let name = match self.id {
            "gemini" => "BeforeAgent",
            "cursor" => "beforeSubmitPrompt",
            _ => "UserPromptSubmit",
        };
        self.send(name, json!({"prompt": message}))
    }

    /// What the usual message brings in a new session.
    fn recall(&mut self) -> String {
        self.sessions += 1;
        self.say(MESSAGE)
    }

    fn compact(&self) -> String {
        let name = match self.id {
            "gemini" => "PreCompress",
            "cursor" => "preCompact",
            "pi" => "PostCompact",
            _ => "PreCompact",
        };
        self.send(name, json!({"trigger": "manual"}))
    }

    fn use_tool(&self, tool: &str, arguments: Value) {
        let details = json!({"tool_name": tool, "tool_input": arguments});
        match self.id {
            "copilot" => {
                self.send("", json!({"toolName": tool, "toolArgs": arguments, "toolResult": {}}))
            }
            "gemini" => self.send("AfterTool", details),
            "cursor" => self.send("postToolUse", details),
            _ => self.send("PostToolUse", details),
        };
    }

    fn uses(&self) -> u64 {
        self.sandbox.json(&["show", "rollback"])["uses"].as_u64().unwrap()
    }
}

#[track_caller]
fn assert_has(context: &str, text: &str) {
    assert!(context.contains(text), "{text:?} is not in {context:?}");
}

#[test]
fn nothing_comes_twice_until_the_conversation_is_compacted() {
    for agent in HOSTS.map(Agent::new) {
        agent.skill("project/skills");
        agent.always_on();
        for _ in 0..2 {
            let context = agent.say(MESSAGE);
            assert_has(&context, BODY);
            assert_has(&context, ALWAYS_ON);
            assert_eq!(agent.say(MESSAGE), "", "{}", agent.id);
            assert_eq!(agent.compact(), "", "{}", agent.id);
        }
    }
}

#[test]
fn always_on_skills_and_recalled_ones_share_one_limit() {
    let agent = Agent::new("cursor");
    let long = "Every step is checked twice. ".repeat(200);
    agent.sandbox.write("project/skills/style/SKILL.md", format!("---\nalways: true\n---\n{long}"));
    let text = format!("---\ndescription: {DESCRIPTION}\n---\n{long}");
    agent.sandbox.write("project/skills/rollback/SKILL.md", text);
    let context = agent.say(MESSAGE);
    assert_has(&context, "Every step");
    assert_has(&context, "rollback");
    assert!(context.len() < 9000, "{}", context.len());
}

#[test]
fn a_skill_that_is_called_by_name_comes_although_the_host_has_it() {
    for agent in HOSTS.map(Agent::new) {
        agent.skill("project/.agents/skills");
        assert_has(&agent.say("use $rollback please"), "rollback");
    }
}

#[test]
fn a_load_counts_by_any_tool() {
    for (id, read, path_key, shell) in [
        ("gemini", "read_file", "file_path", "run_shell_command"),
        ("opencode", "read", "filePath", "bash"),
        ("copilot", "view", "path", "bash"),
        ("cursor", "Read", "file_path", "Shell"),
        ("pi", "read", "path", "bash"),
    ] {
        let mut agent = Agent::new(id);
        let file = agent.skill("project/.agents/skills");
        agent.use_tool(read, json!({path_key: file}));
        assert_eq!(agent.say(MESSAGE), "", "{id} holds it already");
        agent.sessions += 1;
        agent.use_tool(shell, json!({"command": "ls .agents/skills/rollback/SKILL.md"}));
        agent.sessions += 1;
        agent.use_tool(shell, json!({"command": "cat .agents/skills/rollback/SKILL.md"}));
        assert_eq!(agent.uses(), 2, "{id}");
    }
}

#[test]
fn a_tool_is_named_only_for_a_skill_that_it_would_load() {
    for (id, tool) in [("gemini", "activate_skill"), ("opencode", "skill"), ("copilot", "skill")] {
        let mut agent = Agent::new(id);
        agent.skill("project/.agents/skills");
        assert_has(&agent.recall(), &format!("(Load it with the {tool} tool.)"));

        for frontmatter in [
            format!("description: {DESCRIPTION}"),
            format!("name: undo\ndescription: {DESCRIPTION}"),
            format!("name: rollback\ndescription: Urgent: {DESCRIPTION}"),
        ] {
            agent.skill_with("project/.agents/skills", &frontmatter);
            assert_has(&agent.recall(), BODY);
        }
        // The host might take the project's for the one that Skillbook means.
        agent.skill("home/.agents/skills");
        assert_has(&agent.recall(), BODY);
    }
}

#[test]
fn a_skill_that_is_newer_than_the_session_comes_whole() {
    for mut agent in ["gemini", "opencode", "copilot"].map(Agent::new) {
        agent.skill_with("project/.agents/skills", "description: Use for nothing");
        assert_eq!(agent.say("yes, go on"), "");
        agent.skill("project/.agents/skills");
        assert_has(&agent.say(MESSAGE), BODY);
        assert_has(&agent.recall(), "Load it with the");
    }
}

#[test]
fn a_file_that_the_model_may_not_read_is_loaded_through_the_server() {
    for id in HOSTS {
        let mut agent = Agent::new(id);
        let text = format!("---\ndescription: {DESCRIPTION}\n---\n{}", BODY.repeat(1000));
        agent.sandbox.write("home/.config/skillbook/skills/rollback/SKILL.md", text);
        let how = if ["cursor", "pi"].contains(&id) { "Read it at " } else { "Load it with `" };
        assert_has(&agent.recall(), how);
    }
}

#[test]
fn bad_input_gives_the_model_nothing() {
    let sandbox = Sandbox::new();
    for id in HOSTS {
        for input in ["", "[]", "{}", "{\"prompt\": 1", "{\"hook_event_name\": 7}"] {
            let run = sandbox.run_with_input(&["hook", "--host", id], input);
            run.assert_says(0, &["not a hook's event"]);
            assert_eq!(run.stdout, "", "{id}: {input}");
        }
    }
}
