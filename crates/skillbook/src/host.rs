//! For a host that has skills of its own: its folders, its plugins and its switches.

use std::{collections::HashSet, path::PathBuf, sync::Arc, time::Duration};

use skills_core::{
    BoxError, Catalog, Entry, Hidden, HiddenBy, Scan, Skill, SkillName, SkillSource, StoreError,
    async_trait,
};
use skills_loader::Folder;

use crate::{Error, Result, Skillbook, error::blocking};

type Switches = dyn Fn(&Entry) -> Switch + Send + Sync;

/// What a host adds to the default folders, and what it takes away.
///
/// [Named folders](crate::Builder::folder) take the place of its folders and plugins too.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct HostOptions {
    /// Its folders for all projects. They need not exist.
    pub user_folders: Vec<PathBuf>,
    /// Its folders in a project, such as `.codex/skills`.
    pub project_folders: Vec<PathBuf>,
    /// Its plugins' names, each with a folder. Their skills are called `plugin:name`.
    pub plugins: Vec<(String, PathBuf)>,
    /// How its user has set each skill. It may block.
    pub switches: Option<Arc<Switches>>,
    /// How long a turn waits for the state before it goes on without.
    pub patience: Option<Duration>,
    /// The most that it passes on of a tool's reply, in bytes. What is longer comes in pages.
    pub max_reply_bytes: Option<usize>,
}

/// How a skill is set in a host's own settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Switch {
    /// As its file says.
    On,
    /// Only a person may call it.
    UserOnly,
    /// Disabled.
    Off,
}

impl Skillbook {
    /// Tells when the skills in its folders change.
    #[cfg(feature = "watch")]
    pub async fn watch(&self) -> std::io::Result<skills_loader::Watcher> {
        let shelves = self.0.sources.shelves.iter();
        let folders = shelves.map(|shelf| shelf.cached(self.cache_dir()));
        skills_loader::Watcher::start(folders.collect::<Vec<_>>()).await
    }

    /// The catalog with the host's switches applied.
    pub(crate) async fn switched(&self, catalog: Catalog) -> Catalog {
        let Some(switches) = self.0.host.switches.clone() else { return catalog };
        blocking(move || apply(&*switches, catalog)).await.unwrap_or_default()
    }

    /// Work on the state, which fails once the host's patience has run out.
    pub(crate) async fn in_time<T, E: Into<Error>>(
        &self,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<T> {
        let Some(patience) = self.0.host.patience else { return work.await.map_err(Into::into) };
        let late = |_| StoreError::new(format!("the state did not answer in {patience:?}"));
        tokio::time::timeout(patience, work).await.map_err(late)?.map_err(Into::into)
    }
}

fn apply(switches: &Switches, catalog: Catalog) -> Catalog {
    let clashed = catalog.hidden().iter().filter(|hidden| hidden.by == HiddenBy::Clash);
    let loadable = catalog.entries().iter().chain(clashed.map(|hidden| &hidden.entry));
    let with = |switch| move |&(_, set): &(*const Skill, Switch)| set == switch;
    let set: Vec<_> = loadable.map(|entry| (Arc::as_ptr(&entry.skill), switches(entry))).collect();
    if set.iter().all(with(Switch::On)) {
        return catalog;
    }
    let all = |switch| set.iter().copied().filter(with(switch)).map(|(skill, _)| skill).collect();
    let (off, user_only): (HashSet<_>, HashSet<_>) = (all(Switch::Off), all(Switch::UserOnly));

    let (mut entries, mut hidden) = (Vec::new(), Vec::new());
    let listed = catalog.entries().iter().map(|entry| (entry, None));
    for (entry, by) in listed.chain(catalog.hidden().iter().map(|h| (&h.entry, Some(h.by)))) {
        let (skill, mut entry) = (Arc::as_ptr(&entry.skill), entry.clone());
        if user_only.contains(&skill) {
            entry.skill = Skill::clone(&entry.skill).for_users_only().into();
        }
        match off.contains(&skill).then_some(HiddenBy::Disabling).or(by) {
            Some(by) => hidden.push(Hidden { entry, by }),
            None => entries.push(entry),
        }
    }
    Catalog::new(entries, hidden, catalog.problems().to_vec())
}

/// A folder whose skills have a plugin's name before their own, so that none replaces another.
pub(crate) struct Plugin {
    pub(crate) name: String,
    pub(crate) folder: Folder,
}

#[async_trait]
impl SkillSource for Plugin {
    fn name(&self) -> &str {
        self.folder.name()
    }

    async fn scan(&self) -> Result<Scan, BoxError> {
        let mut scan = self.folder.scan().await?;
        for skill in &mut scan.skills {
            let name = SkillName::new(&format!("{}:{}", self.name, skill.name()))?;
            *skill = Skill::clone(skill).renamed(name).into();
        }
        Ok(scan)
    }
}
