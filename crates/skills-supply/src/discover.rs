//! Finds the skills in a source.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use skills_core::{SkillName, format, layout};

use crate::{
    error::Result,
    files::{folders_above, join, split},
    lock::folder_name,
    tree::{Kind, Tree},
};

/// Skills below such a folder are samples or copies, and not what a source offers.
const ASIDE: [&str; 7] = ["build", "dist", "examples", "fixtures", "test", "testdata", "tests"];
/// A larger `SKILL.md` is refused later, by name.
const MAX_READ_BYTES: u64 = 4 << 20;

/// A skill in a source.
#[derive(Clone, Debug)]
pub(crate) struct Found {
    /// The name in its frontmatter, which is its key in a lock.
    pub(crate) key: String,
    /// The name of its folder once it is installed.
    pub(crate) name: SkillName,
    /// The path of its `SKILL.md` in the source.
    pub(crate) skill_path: String,
    /// Whether it comes when no skill is named.
    pub(crate) is_offered: bool,
}

impl Found {
    pub(crate) fn folder(&self) -> &str {
        split(&self.skill_path).0
    }

    /// Whether a person means it by `name`: that of its frontmatter, or of its folder.
    pub(crate) fn is_called(&self, name: &str) -> bool {
        folder_name(name).as_ref() == Some(&self.name) || split(self.folder()).1 == name
    }
}

/// The skills at and below `folder`, by name. One at the source's top may be called `top_name`.
///
/// Repositories often hold a copy of each skill for each agent. Of those, the one is taken that
/// is offered, in no hidden folder, and nearest to the top.
pub(crate) fn all(tree: &Tree, folder: &str, top_name: &str) -> Result<Vec<Found>> {
    let is_skill = |path: &&str| layout::is_skill_file(split(path).1);
    let mut paths: Vec<_> = tree.below(folder).map(|(path, _)| path).filter(is_skill).collect();
    paths.sort_by_key(|path| (path.starts_with('.'), path.split('/').count()));
    let skill_folders: BTreeSet<_> = paths.iter().map(|path| split(path).0).collect();
    let installed = installed_in(tree)?;

    let mut by_name = BTreeMap::<SkillName, Found>::new();
    for path in paths {
        let Some(mut found) = describe(tree, &join(folder, path), top_name)? else { continue };
        let own = split(path).0;
        if !own.is_empty() {
            let mut outer = folders_above(own).chain([""]);
            let is_bundled = outer.any(|outer| skill_folders.contains(outer));
            let is_aside = split(own).0.split('/').any(|name| ASIDE.contains(&name));
            let is_borrowed = own.starts_with('.') && installed.contains(&found.name);
            found.is_offered &= !is_bundled && !is_aside && !is_borrowed;
        } else {
            found.is_offered = true;
        }
        let earlier = by_name.get(&found.name);
        if earlier.is_none_or(|earlier| found.is_offered && !earlier.is_offered) {
            by_name.insert(found.name.clone(), found);
        }
    }
    Ok(by_name.into_values().collect())
}

/// The skill whose folder this is, if it is one's.
pub(crate) fn at(tree: &Tree, folder: &str, top_name: &str) -> Result<Option<Found>> {
    match tree.below(folder).find(|(path, _)| layout::is_skill_file(path)) {
        Some((file, _)) => describe(tree, &join(folder, file), top_name),
        None => Ok(None),
    }
}

fn describe(tree: &Tree, skill_path: &str, top_name: &str) -> Result<Option<Found>> {
    let Some(text) = read_text(tree, skill_path)? else { return Ok(None) };
    let frontmatter = format::frontmatter(&text).ok().flatten().unwrap_or_default();
    let of_folder = match split(split(skill_path).0).1 {
        "" => top_name,
        name => name,
    };
    let is_offered = frontmatter["metadata"]["internal"] != true;
    for key in frontmatter["name"].as_str().map(str::trim).into_iter().chain([of_folder]) {
        if let Some(name) = folder_name(key) {
            let skill_path = skill_path.to_owned();
            return Ok(Some(Found { key: key.to_owned(), name, skill_path, is_offered }));
        }
    }
    Ok(None)
}

/// The skills that the source's own lock names. Its authors use those, and did not write them.
fn installed_in(tree: &Tree) -> Result<BTreeSet<SkillName>> {
    let text = read_text(tree, "skills-lock.json")?.unwrap_or_default();
    let lock: Value = serde_json::from_str(&text).unwrap_or_default();
    let entries = lock["skills"].as_object().into_iter().flatten();
    Ok(entries.filter_map(|(key, _)| folder_name(key)).collect())
}

/// The text of a file if there is one, and an empty text if it is too large.
fn read_text(tree: &Tree, path: &str) -> Result<Option<String>> {
    match tree.resolve(path)?.and_then(|real| tree.get(&real)) {
        Some(item) if item.kind == Kind::Submodule => Ok(None),
        Some(item) if item.size > MAX_READ_BYTES => Ok(Some(String::new())),
        Some(item) => Ok(Some(format::decode(&tree.read(item)?).0.into_owned())),
        None => Ok(None),
    }
}
