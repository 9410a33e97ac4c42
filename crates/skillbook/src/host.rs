//! For a host that has skills of its own: its folders, its plugins and its switches.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use skills_core::{
    BoxError, Catalog, Entry, Hidden, HiddenBy, MachineProbe, Scan, Skill, SkillName, SkillSource,
    StoreError, async_trait,
};
use skills_loader::{Environment, Folder};

use crate::{Error, Result, Skillbook, error::blocking};

type Switches = dyn Fn(&Entry) -> Switch + Send + Sync;
pub(crate) type Adapt = dyn Fn(&Path, Arc<Skill>) -> Option<Arc<Skill>> + Send + Sync;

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
    /// How long a turn waits for each answer of the state, before it goes on without the state.
    pub state_timeout: Option<Duration>,
    /// The old name of [`state_timeout`](Self::state_timeout), which wins if both are set.
    #[deprecated(note = "renamed to `state_timeout`")]
    pub patience: Option<Duration>,
    /// The most that it passes on of a tool's reply, in bytes. What is longer comes in pages.
    pub max_reply_bytes: Option<usize>,
    /// Is given each skill with the folder that it was found in, before namesakes are compared.
    /// It may change the skill or leave it out, and must not block.
    #[doc(hidden)]
    pub adapt: Option<Arc<Adapt>>,
    /// It withholds variables from this process, so one that a skill requires cannot be checked.
    pub withholds_variables: bool,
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

impl HostOptions {
    #[expect(deprecated, reason = "the old name keeps working")]
    fn timeout(&self) -> Option<Duration> {
        self.state_timeout.or(self.patience)
    }

    /// What skills' requirements are checked against.
    pub(crate) fn machine(&self, environment: Environment) -> Arc<dyn MachineProbe> {
        if self.withholds_variables {
            return Arc::new(WithAllVariables(environment));
        }
        Arc::new(environment)
    }
}

impl Skillbook {
    /// The catalog with the host's switches applied.
    pub(crate) async fn with_host_switches(&self, catalog: Catalog) -> Catalog {
        let Some(switches) = self.0.host.switches.clone() else { return catalog };
        blocking(move || apply(&*switches, catalog)).await.unwrap_or_default()
    }

    /// Waits for `work` on the state, but no longer than the host's `state_timeout`.
    pub(crate) async fn in_time<T, E: Into<Error>>(
        &self,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<T> {
        let Some(limit) = self.0.host.timeout() else { return work.await.map_err(Into::into) };
        match tokio::time::timeout(limit, work).await {
            Ok(result) => result.map_err(Into::into),
            Err(_) => Err(StoreError::new(format!("the state did not answer in {limit:?}")).into()),
        }
    }
}

/// Hides the skills that are switched off, and marks those that only a person may call.
fn apply(switches: &Switches, catalog: Catalog) -> Catalog {
    // Each switch is read once, since that may block.
    let listed: Vec<Switch> = catalog.entries().iter().map(switches).collect();
    let mut unlisted = Vec::new();
    for hidden in catalog.hidden() {
        // The loser of a clash can still be loaded as `category/name`. No other hidden skill can.
        let is_loadable = hidden.by == HiddenBy::Clash;
        unlisted.push(if is_loadable { switches(&hidden.entry) } else { Switch::On });
    }
    if listed.iter().chain(&unlisted).all(|switch| *switch == Switch::On) {
        return catalog;
    }

    let mut entries = Vec::new();
    let mut hidden = Vec::new();
    for (entry, switch) in catalog.entries().iter().zip(listed) {
        match switch {
            Switch::On => entries.push(entry.clone()),
            Switch::UserOnly => entries.push(for_users_only(entry)),
            Switch::Off => hidden.push(disabled(entry)),
        }
    }
    for (already, switch) in catalog.hidden().iter().zip(unlisted) {
        hidden.push(match switch {
            Switch::On => already.clone(),
            Switch::UserOnly => Hidden { entry: for_users_only(&already.entry), by: already.by },
            Switch::Off => disabled(&already.entry),
        });
    }
    Catalog::new(entries, hidden, catalog.problems().to_vec())
}

fn for_users_only(entry: &Entry) -> Entry {
    let mut entry = entry.clone();
    entry.skill = Arc::new(Skill::clone(&entry.skill).for_users_only());
    entry
}

fn disabled(entry: &Entry) -> Hidden {
    Hidden { entry: entry.clone(), by: HiddenBy::Disabling }
}

/// A requirement that cannot be checked does not block.
struct WithAllVariables(Environment);

impl MachineProbe for WithAllVariables {
    fn has_program(&self, name: &str) -> bool {
        self.0.has_program(name)
    }

    fn has_variable(&self, _name: &str) -> bool {
        true
    }

    fn os(&self) -> &str {
        self.0.os()
    }
}

/// A folder's skills, as the host has them.
pub(crate) struct HostFolder {
    pub(crate) folder: Folder,
    /// What stands before each skill's name, so that no plugin's skill replaces another's.
    pub(crate) plugin: Option<String>,
    pub(crate) adapt: Option<Arc<Adapt>>,
}

#[async_trait]
impl SkillSource for HostFolder {
    fn name(&self) -> &str {
        self.folder.name()
    }

    async fn scan(&self) -> Result<Scan, BoxError> {
        let mut scan = self.folder.scan().await?;
        if let Some(plugin) = &self.plugin {
            for skill in &mut scan.skills {
                let name = SkillName::new(&format!("{plugin}:{}", skill.name()))?;
                *skill = Skill::clone(skill).renamed(name).into();
            }
        }
        if let Some(adapt) = &self.adapt {
            let found = scan.skills.into_iter();
            scan.skills = found.filter_map(|skill| adapt(self.folder.path(), skill)).collect();
        }
        Ok(scan)
    }
}
