//! Makes one catalog of several scans: repeats, shadowing, the disabled list, requirements.

use std::{
    collections::BTreeSet,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use foldhash::{HashMap, HashSet};
use skills_core::{
    Catalog, Entry, Hidden, HiddenBy, Layer, MachineProbe, Problem, Scan, Scope, Skill,
};

use super::drop_repeats;

/// A scan with the standing of its source.
pub(crate) struct Layered {
    pub(crate) layer: Layer,
    pub(crate) scope: Scope,
    pub(crate) scan: Scan,
}

/// Skills that are treated apart, each by its name or as `category/name`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lists {
    pub(crate) disabled: BTreeSet<String>,
    pub(crate) assumed_available: BTreeSet<String>,
}

/// `scans` go from low to high. Without a machine, every skill counts as available.
pub(crate) fn merge(
    mut scans: Vec<Layered>,
    lists: &Lists,
    machine: Option<&dyn MachineProbe>,
) -> Catalog {
    drop_repeats(scans.iter_mut().map(|from| &mut from.scan));
    let mut problems: Vec<_> = scans.iter_mut().flat_map(|s| s.scan.problems.drain(..)).collect();
    // Folders that overlap report the same faults.
    let mut seen = HashSet::default();
    problems.retain(|p| seen.insert((p.path.clone(), p.line, p.message.clone())));

    // The sort is stable, so within a name the highest source is first, in its own order.
    let ranked =
        scans.iter().rev().flat_map(|from| from.scan.skills.iter().map(move |s| (s, from)));
    let mut skills: Vec<_> = ranked.collect();
    skills.sort_by(|a, b| a.0.name().cmp(b.0.name()));

    let machine = machine.map(|machine| MemoisedProbe { machine, programs: Mutex::default() });
    let mut entries = Vec::with_capacity(skills.len());
    let mut hidden = Vec::new();
    for namesakes in skills.chunk_by(|a, b| a.0.name() == b.0.name()) {
        let mut listed = None;
        for &(skill, from) in namesakes {
            let mut entry = Entry::new(Arc::clone(skill), from.layer);
            entry.scope = from.scope.clone();
            if let Some(machine) = &machine
                && !is_on(&lists.assumed_available, skill)
            {
                entry.availability = skill.meta().requires.check(machine);
            }
            let by = if !std::ptr::eq(from, namesakes[0].1) {
                HiddenBy::Shadowing
            } else if is_on(&lists.disabled, skill) {
                HiddenBy::Disabling
            } else if let Some(first) = listed {
                problems.push(clash(first, skill));
                HiddenBy::Clash
            } else {
                listed = Some(skill);
                entries.push(entry);
                continue;
            };
            hidden.push(Hidden { entry, by });
        }
    }
    Catalog::new(entries, hidden, problems)
}

fn is_on(list: &BTreeSet<String>, skill: &Skill) -> bool {
    !list.is_empty() && (list.contains(&**skill.name()) || list.contains(&*skill.qualified_name()))
}

fn clash(listed: &Skill, other: &Skill) -> Problem {
    let place =
        |skill: &Skill| skill.path().map_or((*skill.qualified_name()).into(), PathBuf::from);
    let name = other.name();
    let message = format!("the name `{name}` is taken by {}", place(listed).display());
    let help = if listed.category() == other.category() {
        "rename one of them".to_owned()
    } else {
        let category = other.category().unwrap_or(".");
        format!("rename one of them; until then, this one loads as `{category}/{name}`")
    };
    Problem::warning("name-clash", message, help).at(place(other))
}

/// Searches `PATH` once for each program. It lives for one load, so the next sees what changed.
struct MemoisedProbe<'a> {
    machine: &'a dyn MachineProbe,
    programs: Mutex<HashMap<String, bool>>,
}

impl MachineProbe for MemoisedProbe<'_> {
    fn has_program(&self, name: &str) -> bool {
        let mut programs = self.programs.lock().unwrap_or_else(PoisonError::into_inner);
        *programs.entry(name.to_owned()).or_insert_with(|| self.machine.has_program(name))
    }

    fn has_variable(&self, name: &str) -> bool {
        self.machine.has_variable(name)
    }

    fn os(&self) -> &str {
        self.machine.os()
    }
}
