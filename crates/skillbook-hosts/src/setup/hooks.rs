//! Hooks in the layout that Claude Code defined: for each event, a list of groups, each with a
//! matcher and a list of hooks.

use std::path::Path;

use serde_json::{Value, json};
use skillbook::Environment;
use skills_core::Problem;

use super::{hook_entry, quoting::Shell};
use crate::settings::{SettingsFile, elements, members};

/// The events that one host's hook is registered for.
pub(crate) struct Hooks {
    /// Each event's name, and the matcher that names the tools of interest.
    pub(crate) events: &'static [(&'static str, Option<&'static str>)],
    /// When the host gives up, in its own unit. The hook's own deadline must come first.
    pub(crate) timeout: u64,
    /// What runs a hook's line on Windows.
    pub(crate) windows_shell: fn(&Environment) -> Shell,
}

/// Where a file has one of Skillbook's hooks.
pub(crate) struct Registered {
    /// The position of its group in the event's list.
    pub(crate) group: usize,
    /// Its position in the group.
    pub(crate) position: usize,
    /// The hook as the file has it.
    pub(crate) hook: Value,
    /// That of its group.
    pub(crate) matcher: Option<String>,
    /// It is the only hook of its group.
    is_alone: bool,
}

impl Hooks {
    /// Leaves the file with one hook that runs `line` for each event, or with no hook of ours.
    pub(crate) fn edit(&self, file: &mut SettingsFile, line: Option<&str>) -> Result<(), Problem> {
        let settings = file.value()?;
        for (event, _) in members(&settings["hooks"]) {
            let is_wanted = line.is_some() && self.events.iter().any(|(name, _)| name == event);
            // From the last, so that the others stay in their places.
            for surplus in find(&settings, event).iter().skip(usize::from(is_wanted)).rev() {
                surplus.remove(file, event)?;
            }
        }
        let Some(line) = line else { return Ok(()) };
        for &(event, matcher) in self.events {
            self.register(file, event, matcher, line)?;
        }
        Ok(())
    }

    fn register(
        &self,
        file: &mut SettingsFile,
        event: &str,
        matcher: Option<&str>,
        line: &str,
    ) -> Result<(), Problem> {
        if let Some(old) = find(&file.value()?, event).first() {
            // In place where it can be, since Codex keeps its trust in every hook by position.
            if old.is_alone || matcher.is_none() || old.matcher.as_deref() == matcher {
                return old.update(file, event, matcher, line);
            }
            // The group's matcher is that of the user's other hooks too.
            old.remove(file, event)?;
        }
        let hook = json!({"type": "command", "command": line, "timeout": self.timeout});
        let group = match matcher {
            Some(matcher) => json!({"matcher": matcher, "hooks": [hook]}),
            None => json!({"hooks": [hook]}),
        };
        file.push(&["hooks", event], group)
    }
}

/// Whether the file has one of Skillbook's hooks.
pub(crate) fn are_in(file: &Path) -> bool {
    let settings = SettingsFile::open(file).and_then(|file| file.value()).unwrap_or_default();
    members(&settings["hooks"]).any(|(event, _)| !find(&settings, event).is_empty())
}

/// Skillbook's hooks for one event, in order.
pub(crate) fn find(settings: &Value, event: &str) -> Vec<Registered> {
    let mut found = Vec::new();
    for (group, entry) in elements(&settings["hooks"][event]).enumerate() {
        let is_alone = elements(&entry["hooks"]).count() == 1;
        for (position, hook) in elements(&entry["hooks"]).enumerate() {
            if hook_entry::is_ours(hook) {
                let hook = hook.clone();
                let matcher = entry["matcher"].as_str().map(str::to_owned);
                found.push(Registered { group, position, hook, matcher, is_alone });
            }
        }
    }
    found
}

impl Registered {
    fn update(
        &self,
        file: &mut SettingsFile,
        event: &str,
        matcher: Option<&str>,
        line: &str,
    ) -> Result<(), Problem> {
        let group = self.group.to_string();
        if let Some(matcher) = matcher {
            file.set(&["hooks", event, &group, "matcher"], matcher.into())?;
        }
        let position = self.position.to_string();
        hook_entry::set_line(file, &["hooks", event, &group, "hooks", &position], &self.hook, line)
    }

    fn remove(&self, file: &mut SettingsFile, event: &str) -> Result<(), Problem> {
        let group = self.group.to_string();
        if self.is_alone {
            return file.remove(&["hooks", event, &group]);
        }
        file.remove(&["hooks", event, &group, "hooks", &self.position.to_string()])
    }
}
