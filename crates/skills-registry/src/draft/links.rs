//! Drafts that follow, or stop following, a folder of a repository.

use std::{
    collections::BTreeMap,
    fs,
    path::{Component, Path, PathBuf},
};

use skills_core::{Entry, Layer, Skill, SkillName, format, layout, text};
use walkdir::{DirEntry, WalkDir};

use super::{Drafter, place::slashed, warnings};
use crate::{
    error::{At, Result, refuse},
    folder,
    record::{Fact, Value},
};

impl Drafter {
    pub(super) fn link(&mut self, repo: &str, path: &str) -> Result<()> {
        let Some(repos) = self.config.repos_dir.clone() else {
            refuse!("Nothing can be linked, since the owner has set no `repos_dir`.");
        };
        let asked = Path::new(repo).join(path);
        let shown = format!("{:?}", text::shorten(&asked.to_string_lossy(), 200));
        let is_downward = |step| matches!(step, Component::Normal(_) | Component::CurDir);
        if repo.is_empty() || !asked.components().all(is_downward) {
            refuse!(
                "{shown} is outside the repositories folder. Give a repository and a path in it."
            );
        }
        let repos = dunce::canonicalize(&repos).at(&repos)?;
        let Ok(mut real) = dunce::canonicalize(repos.join(&asked)) else {
            refuse!("The repositories folder has no {shown}. Check the repository and the path.");
        };
        if real.is_file()
            && real.file_name().is_some_and(|f| layout::is_skill_file(&f.to_string_lossy()))
        {
            real.pop();
        }
        let Some(inside) =
            real.strip_prefix(&repos).ok().and_then(slashed).filter(|p| !p.is_empty())
        else {
            refuse!("{shown} leads outside the repositories folder, so it cannot be linked.");
        };
        let found = skills_below(&real);
        if found.is_empty() {
            refuse!(
                "There is no SKILL.md in or below {shown}. Name a skill's folder, or one above it."
            );
        }
        let key = Fact::Link(inside).within(&self.config.home);
        let is_from_here = |entry: &Entry| {
            self.snapshot.records.contains_key(&key)
                && entry.layer == Layer::Linked
                && is_below(entry, &real)
        };
        let (taken, new): (Vec<_>, Vec<_>) = found
            .keys()
            .cloned()
            .partition(|name| self.catalog.get(name).is_some_and(|e| !is_from_here(e)));
        if new.is_empty() {
            refuse!("The library already has {}, so there is nothing to link.", listed(&taken));
        }
        for name in &new {
            if let Some(skill) = read(name, &found[name]) {
                self.draft.warnings.extend(warnings::of_skill(&skill, None));
            }
        }
        let mut phrase = format!("link {}", listed(&new));
        if !taken.is_empty() {
            phrase += &format!(" (not {}, which the library already has)", listed(&taken));
        }
        self.draft.phrases.push(phrase);
        self.draft.skills.extend(new.iter().map(SkillName::to_string));
        self.set(key, Some(Value::Except(taken)));
        Ok(())
    }

    pub(super) fn unlink(&mut self, name: &str) -> Result<()> {
        let entry = self.find(name)?;
        let snapshot = self.snapshot.clone();
        let repos = self.config.repos_dir.clone();
        for (key, value) in snapshot.records.iter().filter(|_| entry.layer == Layer::Linked) {
            let (Fact::Link(path), Value::Except(except), Some(repos)) = (&key.fact, value, &repos)
            else {
                continue;
            };
            let folder = repos.join(path);
            if is_below(&entry, &folder) && !except.contains(entry.name()) {
                let except = [except.as_slice(), std::slice::from_ref(entry.name())].concat();
                let has_more = skills_below(&folder).keys().any(|name| !except.contains(name));
                self.set(key.clone(), has_more.then_some(Value::Except(except)));
            }
        }
        if self.draft.plan.is_empty() {
            refuse!("{} is a {} skill, not a linked one.", entry.label(), entry.layer);
        }
        self.does("unlink", entry.name());
        self.draft.plan.departures.push((entry.key(), None));
        Ok(())
    }
}

fn is_below(entry: &Entry, folder: &Path) -> bool {
    let real = dunce::canonicalize(folder);
    let is_below =
        |path: &Path| path.starts_with(folder) || real.is_ok_and(|r| path.starts_with(r));
    entry.path().is_some_and(is_below)
}

/// The skills in and below `root`, each with its Markdown file.
fn skills_below(root: &Path) -> BTreeMap<SkillName, PathBuf> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_support =
            layout::is_support_folder(&name) && entry.path().parent().is_some_and(folder::is_skill);
        entry.depth() == 0 || !(is_support || layout::is_skipped_folder(&name))
    };
    let entries = WalkDir::new(root).into_iter().filter_entry(is_searched).flatten();
    let files = entries.filter(|entry| layout::is_skill_file(&entry.file_name().to_string_lossy()));
    let named = |file: DirEntry| {
        let name = file.path().parent()?.file_name()?.to_str()?.parse().ok()?;
        Some((name, file.into_path()))
    };
    files.filter_map(named).collect()
}

/// The skill in a file, unless the loader would refuse that too.
fn read(name: &SkillName, file: &Path) -> Option<Skill> {
    let metadata = file.metadata().ok()?;
    if !metadata.is_file() || metadata.len() > format::MAX_FILE_BYTES as u64 {
        return None;
    }
    let (skill, _) = Skill::parse(name.clone(), &fs::read(file).ok()?).ok()?;
    Some(skill)
}

fn listed(names: &[SkillName]) -> String {
    match names.split_at_checked(10) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
