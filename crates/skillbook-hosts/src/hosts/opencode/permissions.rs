//! Which skills OpenCode's permissions deny to the model.

use std::path::PathBuf;

use glob::Pattern;
use serde_json::Value;
use skills_core::format;

use super::{FOLDER, config};
use crate::{
    View,
    settings::members,
    view::{frontmatter, read_skill_file},
};

/// The plugin sets this to the name of the agent that a message is for.
const AGENT_VARIABLE: &str = "SKILLBOOK_OPENCODE_AGENT";

/// The rules for the tool `skill`, of which the last that matches a name decides.
#[derive(Default)]
pub(super) struct Permissions {
    rules: Vec<Rule>,
}

struct Rule {
    names: String,
    is_denial: bool,
}

impl Permissions {
    /// The rules for all agents, and then those of the one that is at work.
    pub(super) fn read(view: &View, config: &Value) -> Self {
        let mut permissions = Self::default();
        permissions.add(config);
        if let Some(agent) = view.environment.variable(AGENT_VARIABLE).and_then(|it| it.to_str()) {
            permissions.add(&config["agent"][agent]);
            for bytes in agent_files(view, agent).iter().filter_map(|it| read_skill_file(it)) {
                permissions.add(&frontmatter(&format::decode(&bytes).0));
            }
        }
        permissions
    }

    pub(super) fn denies(&self, name: &str) -> bool {
        let last = self.rules.iter().rfind(|rule| matches(&rule.names, name));
        last.is_some_and(|rule| rule.is_denial)
    }

    fn add(&mut self, settings: &Value) {
        // The older way to take a tool away.
        if let Some(is_allowed) = settings["tools"]["skill"].as_bool() {
            self.rules.push(Rule { names: "*".to_owned(), is_denial: !is_allowed });
        }
        self.add_action("*", &settings["permission"]);
        for (_, rules) in members(&settings["permission"]).filter(|(it, _)| matches(it, "skill")) {
            self.add_action("*", rules);
            for (names, action) in members(rules) {
                self.add_action(names, action);
            }
        }
    }

    fn add_action(&mut self, names: &str, action: &Value) {
        if let Some(action) = action.as_str() {
            self.rules.push(Rule { names: names.to_owned(), is_denial: action == "deny" });
        }
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    Pattern::new(pattern).map_or(pattern == name, |pattern| pattern.matches(name))
}

/// The Markdown files that may define an agent.
fn agent_files(view: &View, agent: &str) -> Vec<PathBuf> {
    let mut folders = config::user_folders(&view.environment);
    folders.extend(view.project.iter().map(|directory| directory.join(FOLDER)));
    let file = format!("{agent}.md");
    folders
        .iter()
        .flat_map(|it| ["agent", "agents"].map(|name| it.join(name).join(&file)))
        .collect()
}
