//! Holds a skill's file, and its place, to the Agent Skills specification.

use skills_core::{Entry, Problem, spec};

pub(super) fn lint(entry: &Entry, bytes: &[u8]) -> Vec<Problem> {
    let mut problems = Vec::from_iter(layout(entry));
    problems.extend(spec::check(entry.name(), bytes));
    problems
}

fn layout(entry: &Entry) -> Option<Problem> {
    let file = entry.path()?.file_name()?;
    (file != "SKILL.md" && file != "skill.md").then(|| {
        let help = format!("move it to {}/SKILL.md", entry.name());
        Problem::error("spec-layout", "other agents look only for files named SKILL.md", help)
    })
}
