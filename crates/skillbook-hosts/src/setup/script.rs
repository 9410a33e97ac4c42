//! A file of Skillbook's own that a host runs in place of hook commands.

use std::path::Path;

use serde::{Deserialize, Serialize};
use skills_core::Problem;

use super::{Diagnosis, Part, Plan};
use crate::settings::SettingsFile;

/// How such a file starts.
const MARK: &str = "// Written by `skillbook setup";
/// How the one line starts that differs from the template.
const DECLARATION: &str = "const SETUP = ";

pub(crate) struct Script {
    pub(crate) template: &'static str,
}

/// The value of `SETUP`.
#[derive(Deserialize, Serialize)]
struct Values {
    command: Vec<String>,
    lean: bool,
}

impl Script {
    /// Adds the step that writes it to `path`, or that deletes it.
    pub(crate) fn set_up(&self, plan: &mut Plan, path: &Path) -> Result<(), Problem> {
        let lean = plan.setup().lean && !plan.setup().remove;
        let was_lean = read_values(plan.file(path)?.text()).is_some_and(|old| old.lean);
        let values = plan.command(Part::Hook).map(|command| Values { command, lean });
        plan.edit(Part::Hook, path, |file| {
            let is_ours = file.text().starts_with(MARK);
            match values {
                Some(values) if is_ours || file.text().is_empty() => {
                    file.replace(Some(self.text(&values)));
                }
                Some(_) => {
                    let cause = "Skillbook did not write this file, and needs its name";
                    return Err(Problem::error("host-settings", cause, "rename it").at(path));
                }
                None if is_ours => file.replace(None),
                None => {}
            }
            Ok(())
        })?;
        if lean || was_lean {
            plan.add_step(Part::Lean, path, lean != was_lean, !lean);
        }
        Ok(())
    }

    /// Whether the file at `path` is one that Skillbook wrote.
    pub(crate) fn is_at(path: &Path) -> bool {
        SettingsFile::open(path).is_ok_and(|file| read_values(file.text()).is_some())
    }

    /// Looks for it at `path`.
    pub(crate) fn check(&self, diagnosis: &mut Diagnosis, path: &Path) {
        let Ok(file) = SettingsFile::open(path) else { return };
        let Some(values) = read_values(file.text()) else { return };
        let Some(program) = values.command.first() else { return };
        diagnosis.found_hook(program, path);
        if !file.text().lines().eq(self.text(&values).lines()) {
            let cause = "this file was edited, or is from another version of Skillbook";
            let problem = Problem::warning("hook-outdated", cause, diagnosis.remedy(path));
            diagnosis.problems.push(problem.at(path));
        }
    }

    fn text(&self, values: &Values) -> String {
        // JSON is JavaScript, so no option can end its string.
        let declaration = format!("{DECLARATION}{};", serde_json::json!(values));
        let mut text = String::new();
        for line in self.template.lines() {
            text.push_str(if line.starts_with(DECLARATION) { &declaration } else { line });
            text.push('\n');
        }
        text
    }
}

fn read_values(text: &str) -> Option<Values> {
    let json = text.strip_prefix(MARK)?.lines().find_map(|line| line.strip_prefix(DECLARATION))?;
    serde_json::from_str(json.strip_suffix(';')?).ok()
}
