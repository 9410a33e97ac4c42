//! Codex's folders and switches.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::Deserialize;
use serde_json::Value;
use skillbook::Switch;
use skills_core::{Entry, format};

use super::{Codex, plugins};
use crate::{
    Host, View,
    settings::elements,
    shell,
    view::{frontmatter, split_plugin},
};

const MAX_METADATA_BYTES: u64 = 64 << 10;

pub(super) fn read(view: &mut View) {
    let own = Path::new(".codex").join("skills");
    let shared = Path::new(".agents").join("skills");
    view.own_folders.extend(view.environment.home().map(|home| home.join(&shared)));
    for directory in &view.project {
        view.own_folders.push(directory.join(&own));
        view.own_folders.push(directory.join(&shared));
    }
    view.options.project_folders.push(own);

    let Some(folder) = Codex.folder(&view.environment) else { return };
    view.add_user_folder(folder.join("skills"), ".codex/skills");
    let config = view.settings(&folder.join("config.toml"));
    plugins::add(view, &folder, &config);
    if config["skills"]["bundled"]["enabled"] == false
        && let Some(bundled) = super::bundled_folder(&view.environment)
    {
        view.leave_out(bundled);
    }

    let tables = elements(&config["skills"]["config"]);
    let rules: Vec<_> =
        tables.map(|table| Rule::new(table, &folder, view.environment.home())).collect();
    view.options.switches = Some(Arc::new(move |entry| switch(&rules, entry)));
}

/// It finds a skill in a category's folder, but skips one that has no `description`.
pub(super) fn can_load(view: &View, entry: &Entry) -> bool {
    let (_, name) = split_plugin(entry);
    let in_category = Path::new(entry.category().unwrap_or_default()).join(name);
    !entry.meta().description_inferred
        && (view.has_copy(entry, in_category) || view.has_copy(entry, name))
}

/// It expands a `$name` anywhere in the message, unless two of its skills have that name.
pub(super) fn expands(view: &View, entry: &Entry, message: &str) -> bool {
    let name = name_of(entry);
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-:".contains(c);
    let mut calls =
        message.split('$').skip(1).filter_map(|rest| rest.split(|c| !is_in_name(c)).next());
    if !calls.any(|called| called == name) {
        return false;
    }
    let folders = view.own_folders.iter().map(|folder| folder.join(entry.name().as_str()));
    let namesakes: HashSet<_> = folders.filter_map(|it| dunce::canonicalize(it).ok()).collect();
    namesakes.len() <= 1 && can_load(view, entry)
}

/// It knows a skill by its frontmatter's name, and not by its folder's.
pub(super) fn name_of(entry: &Entry) -> String {
    let keys = frontmatter(entry.text());
    match (split_plugin(entry), keys["name"].as_str()) {
        ((Some(plugin), _), Some(name)) => format!("{plugin}:{name}"),
        ((None, _), Some(name)) => name.to_owned(),
        (_, None) => entry.name().to_string(),
    }
}

fn switch(rules: &[Rule], entry: &Entry) -> Switch {
    let last_rule = rules.iter().rfind(|rule| rule.names(entry) || rule.leads_to(entry));
    if last_rule.is_some_and(|rule| !rule.is_enabled) {
        Switch::Off
    } else if policy(entry).is_some_and(|policy| !policy.allow_implicit_invocation) {
        Switch::UserOnly
    } else {
        Switch::On
    }
}

/// One `[[skills.config]]` table.
struct Rule {
    name: Option<String>,
    /// The real path of a skill's folder.
    folder: Option<PathBuf>,
    is_enabled: bool,
}

impl Rule {
    fn new(table: &Value, base: &Path, home: Option<&Path>) -> Self {
        let path =
            table["path"].as_str().map(|path| base.join(shell::with_home(path.as_ref(), home)));
        Self {
            name: table["name"].as_str().map(str::to_owned),
            folder: path.and_then(|path| real_folder(&path)),
            is_enabled: table["enabled"] != false,
        }
    }

    fn names(&self, entry: &Entry) -> bool {
        let Some(name) = &self.name else { return false };
        // Reading every skill's frontmatter would be slow.
        let bare = name.rsplit(':').next().unwrap_or(name);
        let may_be_same =
            *entry.name() == **name || entry.meta().aliases.iter().any(|alias| alias == bare);
        may_be_same && name_of(entry) == *name
    }

    fn leads_to(&self, entry: &Entry) -> bool {
        let (Some(ruled), Some(own)) = (&self.folder, entry.folder()) else { return false };
        // Finding the real path of every skill would be slow.
        let may_be_same = ruled.file_name() == own.file_name() || own.is_symlink();
        may_be_same && dunce::canonicalize(own).is_ok_and(|own| own == *ruled)
    }
}

/// It heeds only the path of a skill's file, and not that of its folder.
fn real_folder(file: &Path) -> Option<PathBuf> {
    let real = dunce::canonicalize(file).ok().filter(|real| real.is_file())?;
    real.parent().map(Path::to_owned)
}

/// A skill's `agents/openai.yaml`.
#[derive(Deserialize)]
struct Metadata {
    policy: Policy,
}

#[derive(Deserialize)]
struct Policy {
    allow_implicit_invocation: bool,
}

fn policy(entry: &Entry) -> Option<Policy> {
    let file = entry.folder()?.join("agents").join("openai.yaml");
    let found = file.metadata().ok()?;
    if !found.is_file() || found.len() > MAX_METADATA_BYTES {
        return None;
    }
    let bytes = fs::read(file).ok()?;
    let metadata: Metadata = serde_yaml::from_str(&format::decode(&bytes).0).ok()?;
    Some(metadata.policy)
}
