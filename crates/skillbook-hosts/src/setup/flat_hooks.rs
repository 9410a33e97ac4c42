//! Hooks in the layout of Cursor and Copilot CLI: a version, and for each event a list of commands.

use std::path::Path;

use serde_json::{Value, json};
use skills_core::Problem;

use super::{Diagnosis, hook_entry, quoting::Shell};
use crate::settings::{SettingsFile, elements, members};

/// When the host gives up. The hook's own deadline must come first.
const TIMEOUT_SECONDS: u64 = 10;

/// The events that one host's hook is registered for.
pub(crate) struct FlatHooks {
    /// Each event's name, and the matcher that names the tools of interest.
    pub(crate) events: &'static [(&'static str, Option<&'static str>)],
    /// What the host calls a hook's timeout.
    pub(crate) timeout_key: &'static str,
    /// What runs a hook's line on Windows.
    pub(crate) windows_shell: Shell,
}

impl FlatHooks {
    /// Leaves the file with one hook that runs `line` for each event, or with no hook of ours.
    pub(crate) fn edit(&self, file: &mut SettingsFile, line: Option<&str>) -> Result<(), Problem> {
        let settings = file.value()?;
        for (event, _) in members(&settings["hooks"]) {
            let is_wanted = line.is_some() && self.events.iter().any(|(name, _)| name == event);
            // From the last, so that the others stay in their places.
            for (position, _) in find(&settings, event).iter().skip(usize::from(is_wanted)).rev() {
                file.remove(&["hooks", event, &position.to_string()])?;
            }
        }
        let Some(line) = line else {
            // Without `hooks`, the host would call the file invalid.
            if file.is_changed() && file.value()?["hooks"].is_null() {
                file.set(&["hooks"], json!({}))?;
            }
            return Ok(());
        };
        if settings["version"].is_null() {
            file.set(&["version"], 1.into())?;
        }
        for &(event, matcher) in self.events {
            self.register(file, event, matcher, line)?;
        }
        Ok(())
    }

    /// Whether the file at `path` has one of them.
    pub(crate) fn are_in(&self, path: &Path) -> bool {
        let settings = SettingsFile::open(path).and_then(|file| file.value()).unwrap_or_default();
        self.events.iter().any(|(event, _)| !find(&settings, event).is_empty())
    }

    /// Looks for the hooks in the file at `path`.
    pub(crate) fn check(&self, diagnosis: &mut Diagnosis, path: &Path) {
        let settings = diagnosis.settings(path);
        let mut missing = Vec::new();
        for &(event, _) in self.events {
            match find(&settings, event).first() {
                Some((_, hook)) => diagnosis.check_hook(hook, self.windows_shell, path),
                None => missing.push(event),
            }
        }
        if !missing.is_empty() && missing.len() < self.events.len() {
            let cause = format!("there is no hook for {}", missing.join(" or "));
            let problem = Problem::warning("hook-incomplete", cause, diagnosis.remedy(path));
            diagnosis.problems.push(problem.at(path));
        }
    }

    fn register(
        &self,
        file: &mut SettingsFile,
        event: &str,
        matcher: Option<&str>,
        line: &str,
    ) -> Result<(), Problem> {
        if let Some((position, hook)) = find(&file.value()?, event).first() {
            return hook_entry::set_line(
                file,
                &["hooks", event, &position.to_string()],
                hook,
                line,
            );
        }
        let mut hook = json!({"type": "command", "command": line});
        hook[self.timeout_key] = TIMEOUT_SECONDS.into();
        if let Some(matcher) = matcher {
            hook["matcher"] = matcher.into();
        }
        file.push(&["hooks", event], hook)
    }
}

/// Skillbook's hooks for one event, each with its position.
fn find<'a>(settings: &'a Value, event: &str) -> Vec<(usize, &'a Value)> {
    let hooks = elements(&settings["hooks"][event]).enumerate();
    hooks.filter(|(_, hook)| hook_entry::is_ours(hook)).collect()
}
