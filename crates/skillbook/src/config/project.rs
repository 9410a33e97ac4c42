//! What a project's own file may not do. It arrives with a clone, so what oversteps is left out
//! with a warning, and the rest holds.

use std::path::{Component, Path};

use skills_core::Problem;
use toml::{
    Table, Value,
    de::{DeTable, DeValue},
};

use super::keys;
use crate::sources::real_path;

/// A project may shape only its own prompt and recall. A new key is closed to it until it is
/// listed here.
const OPEN_TO_PROJECTS: &[&str] = &[
    "disabled",
    "folders",
    "builtin_dir",
    "repos_dir",
    "timezone",
    "write_to",
    "addons",
    "addons.skills",
    "addons.memory",
    "prompt",
    "prompt.role",
    "prompt.budget",
    "prompt.style",
    "recall",
    "recall.limit",
    "recall.budget",
    "recall.window",
    "recall.eagerness",
];
const HELP: &str = "set it in your own configuration, or in a file given with --config";

/// The bounds on one project's file.
pub(super) struct Project<'a> {
    pub(super) root: &'a Path,
    /// The user's own settings.
    pub(super) of_user: &'a Table,
}

impl Project<'_> {
    /// Takes out the keys that the project cannot set, and gives a warning for each.
    pub(super) fn remove_forbidden(&self, table: &mut DeTable<'_>, text: &str) -> Vec<Problem> {
        let known = keys::known();
        let mut objections = Vec::new();
        self.filter(table, "", &known, &mut objections);
        objections.sort();
        let warning =
            |(offset, cause): (usize, String)| ignored(cause).on_line(keys::line_at(text, offset));
        objections.into_iter().map(warning).collect()
    }

    /// Filters a table whose keys are known by `prefix`, and notes each removal with its offset.
    fn filter(
        &self,
        table: &mut DeTable<'_>,
        prefix: &str,
        known: &[String],
        objections: &mut Vec<(usize, String)>,
    ) {
        for (key, mut value) in std::mem::take(table) {
            let name = format!("{prefix}{key}");
            // An unknown key stays, to be reported with the nearest known one.
            if known.contains(&name) {
                if let Some(reason) = self.objection(&name, value.get_ref()) {
                    objections.push((key.span().start, format!("`{name}` is ignored: {reason}")));
                    continue;
                }
                if let DeValue::Table(inner) = value.get_mut() {
                    self.filter(inner, &format!("{name}."), known, objections);
                }
            }
            table.insert(key, value);
        }
    }

    /// A warning if the project cannot name this path.
    pub(super) fn admit_path(&self, path: &Path) -> Result<(), Problem> {
        let real = real_path(path);
        let climbs = real.components().any(|step| step == Component::ParentDir);
        if real.starts_with(self.root) && !climbs {
            return Ok(());
        }
        Err(ignored(format!("{} is ignored: it is outside the project", real.display())))
    }

    /// A warning if the project's file is a link that must not be followed.
    pub(super) fn admit_file(&self, path: &Path) -> Result<(), Problem> {
        self.admit_path(path)?;
        // An error would quote a file such as `.env`.
        if real_path(path).extension().is_none_or(|extension| extension != "toml") {
            return Err(ignored("the file is ignored: it is a link to no TOML file".to_owned()));
        }
        Ok(())
    }

    fn objection(&self, key: &str, value: &DeValue<'_>) -> Option<&'static str> {
        if !OPEN_TO_PROJECTS.contains(&key) {
            return Some("a project's own file cannot set it, since it arrives with a clone");
        }
        let is_off = value.as_bool() == Some(false)
            || value.as_integer().is_some_and(|number| number.as_str() == "0");
        (self.is_switched_off(key) && !is_off)
            .then_some("a project cannot switch on what your own configuration switches off")
    }

    /// A limit or a budget of zero is a switch too.
    fn is_switched_off(&self, key: &str) -> bool {
        let Some((table, key)) = key.split_once('.') else { return false };
        let value = self.of_user.get(table).and_then(|table| table.get(key));
        matches!(value, Some(Value::Boolean(false) | Value::Integer(0)))
    }
}

fn ignored(cause: String) -> Problem {
    Problem::warning("untrusted-key", cause, HELP)
}
