//! Cursor, both the editor and its command-line agent.

mod setup;

use std::path::PathBuf;

use serde_json::{Value, json};
use skillbook::{Environment, Switch};
use skills_core::{Entry, Problem};

use super::standard;
use crate::{
    Host, View,
    hook::{Answer, Event, EventKind, Start, protocol},
    setup::{Diagnosis, Plan},
};

const FOLDER: &str = ".cursor";

#[derive(Debug)]
pub(super) struct Cursor;

impl Host for Cursor {
    fn id(&self) -> &'static str {
        "cursor"
    }

    fn name(&self) -> &'static str {
        "Cursor"
    }

    fn folder(&self, environment: &Environment) -> Option<PathBuf> {
        Some(environment.home()?.join(FOLDER))
    }

    /// Its only switch is `disable-model-invocation`, which holds in every host.
    fn read_settings(&self, view: &mut View) {
        for name in [".grok", ".codex", ".claude", ".agents", FOLDER] {
            standard::add_home_folder(view, name);
            standard::add_project_folder(view, name);
        }
        standard::set_switches(view, |_| Switch::On);
    }

    /// Its model reads the file, so a pointer loads whatever the frontmatter is like.
    fn can_load(&self, view: &View, entry: &Entry) -> bool {
        standard::has_only_copy(view, entry)
    }

    fn has_sent(&self, input: &Value) -> bool {
        input.get("cursor_version").is_some()
    }

    /// They get Cursor's own events, under Cursor's names.
    fn runs_claude_hooks(&self, _of_project: bool) -> bool {
        true
    }

    fn opens_with_message(&self) -> bool {
        true
    }

    fn has_users_hook(&self, environment: &Environment) -> bool {
        self.folder(environment).is_some_and(|folder| setup::has_hook(&folder))
    }

    fn read_event(&self, input: &Value) -> Result<Option<Event>, Problem> {
        let kind = match protocol::event_name(input)? {
            "sessionStart" => Some(EventKind::Start(Start::Opened)),
            "beforeSubmitPrompt" => protocol::message(input),
            "postToolUse" => tool_use(input),
            "preCompact" => Some(EventKind::Compacting),
            _ => None,
        };
        let text = |value: &Value| value.as_str().map(str::to_owned);
        Ok(kind.map(|kind| Event {
            session: text(&input["conversation_id"]).or_else(|| text(&input["session_id"])),
            subagent: text(&input["parent_tool_call_id"]),
            // A user's hook runs in the folder of its settings.
            directory: input["workspace_roots"][0].as_str().map(PathBuf::from),
            ..Event::new(kind)
        }))
    }

    /// It shows the user a hook's text only if the hook blocks the message.
    fn write_answer(&self, _: &Value, answer: &Answer) -> Option<Value> {
        (!answer.context.is_empty()).then(|| json!({"additional_context": answer.context}))
    }

    fn set_up(&self, plan: &mut Plan) -> Result<(), Problem> {
        setup::set_up(plan)
    }

    fn diagnose(&self, environment: &Environment) -> Diagnosis {
        setup::diagnose(environment)
    }
}

fn tool_use(input: &Value) -> Option<EventKind> {
    match input["tool_name"].as_str()? {
        "Read" => standard::file_read(&input["tool_input"]["file_path"]),
        "Shell" => {
            protocol::shell_reads(&input["tool_input"]["command"], &input["tool_input"]["cwd"])
        }
        _ => None,
    }
}
