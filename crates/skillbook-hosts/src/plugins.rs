//! Which of the skills on disk a host has, and under which names.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use skills_core::{Skill, SkillName};

/// One folder of a plugin.
#[derive(Clone, Debug)]
pub(crate) struct PluginFolder {
    pub(crate) plugin: String,
    /// The plugin's own folder.
    pub(crate) root: PathBuf,
    pub(crate) folder: PathBuf,
    pub(crate) layout: Layout,
}

/// Where in a [`PluginFolder`] the host looks for skills.
#[derive(Clone, Debug)]
pub(crate) enum Layout {
    /// At any depth.
    Nested,
    /// In the folders directly inside it.
    Flat,
    /// The folder is itself the one skill, of this name.
    Single(String),
}

/// How a host's skills differ from all that a walk of its folders finds.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    /// The folders that are read for a plugin's sake.
    pub(crate) installed: Vec<PluginFolder>,
    /// Those of the plugins that lie among the skills of an ordinary folder.
    pub(crate) embedded: Vec<PluginFolder>,
    /// No other skill in these folders is served.
    pub(crate) left_out: Vec<PathBuf>,
}

impl Selection {
    /// What the host makes of a skill that was found by a walk of `source`.
    pub(crate) fn adapt(&self, source: &Path, skill: Arc<Skill>) -> Option<Arc<Skill>> {
        if let Some(plugin) = self.installed.iter().find(|plugin| plugin.folder == source) {
            return plugin.adopt(&skill);
        }
        if let Some(adopted) = self.embedded.iter().find_map(|plugin| plugin.adopt(&skill)) {
            return Some(adopted);
        }
        let Some(file) = skill.path() else { return Some(skill) };
        let is_left_out = self.left_out.iter().any(|folder| file.starts_with(folder));
        (!is_left_out).then_some(skill)
    }
}

impl PluginFolder {
    /// The skill as the plugin's, if the host finds it in this folder.
    fn adopt(&self, skill: &Skill) -> Option<Arc<Skill>> {
        let inside = skill.path()?.strip_prefix(&self.folder).ok()?;
        let is_at = |depth| inside.ends_with("SKILL.md") && inside.iter().count() == depth;
        let prefix = format!("{}:", self.plugin);
        let own_name = skill.name().strip_prefix(&prefix).unwrap_or(skill.name());
        let name = match &self.layout {
            Layout::Nested => own_name,
            Layout::Flat if is_at(2) => own_name,
            Layout::Single(name) if is_at(1) => name,
            _ => return None,
        };
        let name = SkillName::new(&(prefix + name)).ok()?;
        let mut skill = skill.clone().in_plugin(&self.root);
        if *skill.name() != name {
            skill = skill.renamed(name);
        }
        Some(Arc::new(skill))
    }
}
