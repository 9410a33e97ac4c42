//! Runs what was built, in an empty home folder, and compares it with what was declared.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use skills_core::{Problem, Severity};
use xshell::{Shell, TempDir, cmd};

use super::Distribution;

const SKILL: &str =
    "---\ndescription: Use when a zeppelin must be moored in a gale\n---\nTie it.\n";
const MESSAGE: &str = "moor the zeppelin in this gale";

/// The keys that the program's `list`, `check` and `recall` print.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Findings {
    packages: Vec<String>,
    disabled: Vec<Named>,
    problems: Vec<Problem>,
    hits: Vec<Named>,
}

#[derive(Debug, Deserialize)]
struct Named {
    name: String,
    category: Option<String>,
}

pub(super) fn of_program(
    shell: &Shell,
    distribution: &Distribution,
    plugins: &[String],
    program: &Path,
) -> Result<()> {
    let home = home(shell)?;
    let run = |command: xshell::Cmd<'_>| findings(command.arg("--json"), home.path());
    let _there = shell.push_dir(home.path());
    let mut found = run(cmd!(shell, "{program} list"))?;
    found.hits = run(cmd!(shell, "{program} recall {MESSAGE}"))?.hits;
    if let embedded @ [_, ..] = &distribution.skills[..] {
        found.problems.extend(run(cmd!(shell, "{program} check {embedded...}"))?.problems);
    }
    judge(distribution, plugins, &found)
}

pub(super) fn of_library(
    shell: &Shell,
    distribution: &Distribution,
    plugins: &[String],
    probe: &Path,
) -> Result<()> {
    let home = home(shell)?;
    let skills = home.path().join("skills");
    let embedded = &distribution.skills;
    let found = findings(cmd!(shell, "{probe} {skills} {MESSAGE} {embedded...}"), home.path())?;
    judge(distribution, plugins, &found)
}

fn home(shell: &Shell) -> Result<TempDir> {
    let home = shell.create_temp_dir()?;
    shell.write_file(home.path().join("skills/mooring/SKILL.md"), SKILL)?;
    Ok(home)
}

fn findings(command: xshell::Cmd<'_>, home: &Path) -> Result<Findings> {
    let folders =
        ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "APPDATA", "LOCALAPPDATA"];
    let command =
        command.envs(["HOME", "USERPROFILE"].into_iter().chain(folders).map(|v| (v, home)));
    let output = command.ignore_status().output()?;
    serde_json::from_slice(&output.stdout).with_context(|| {
        format!("what was built fails: {}", String::from_utf8_lossy(&output.stderr))
    })
}

fn judge(distribution: &Distribution, plugins: &[String], found: &Findings) -> Result<()> {
    let mut faults = Vec::new();
    for plugin in plugins.iter().filter(|plugin| !found.packages.contains(plugin)) {
        faults.push(format!(
            "the plug-in {plugin} registered no source: the linker dropped it, or it calls \
             neither ship_skills! nor register_source!"
        ));
    }
    let embedded = found.packages.iter().filter(|name| **name == distribution.package()).count();
    if embedded != distribution.skills.len() {
        faults.push(format!(
            "{embedded} of {} skill folders are embedded",
            distribution.skills.len()
        ));
    }
    for name in &distribution.disabled {
        let is_it = |skill: &Named| {
            let qualified = skill.category.as_ref().map(|above| format!("{above}/{}", skill.name));
            skill.name == *name || qualified.as_ref() == Some(name)
        };
        if !found.disabled.iter().any(is_it) {
            faults.push(format!("`disabled` names {name}, but there is no such skill"));
        }
    }
    for problem in &found.problems {
        if problem.severity == Severity::Error || problem.code == "no-skills" {
            faults.push(problem.to_string());
        } else {
            eprintln!("warning: {problem}");
        }
    }
    if !found.hits.iter().any(|hit| hit.name == "mooring") {
        faults.push(format!("recall did not find the skill that {MESSAGE:?} asks for"));
    }
    ensure!(faults.is_empty(), "[{}] failed its trial:\n{}", distribution.name, faults.join("\n"));
    Ok(())
}
