//! All that a turn needs of the registry, read at once.

use std::{
    collections::{BTreeMap, HashMap},
    path::PathBuf,
    sync::Arc,
};

use serde::Serialize;
use skills_core::{
    Authorship, Digest, Entry, Layer, Notes, Scan, Scope, Skill, SkillKey, SkillName,
};

use crate::{
    Config, folder,
    record::{Fact, Key, Records, Value, decode},
    store::Record,
};

/// The name under which the default agent keeps its own skills.
pub const DEFAULT_AGENT: &str = "default";
/// The skill that every agent carries.
pub(crate) const ALWAYS_CARRIED: &str = "writing-skills";

/// The registry's records at one moment. None of its methods does I/O.
#[derive(Debug, Default)]
pub struct Snapshot {
    pub(crate) revision: i64,
    pub(crate) records: Records,
    /// The write folder as it was given, and with its symlinks resolved.
    folders: Vec<PathBuf>,
    other_folders: Vec<PathBuf>,
    stored: Vec<StoredSkills>,
    links: Vec<Link>,
    groups: BTreeMap<String, Group>,
    agents: BTreeMap<String, Agent>,
    listed: HashMap<SkillName, Memberships>,
}

/// The lists that one skill is on, by name.
#[derive(Clone, Debug, Default)]
struct Memberships {
    groups: Vec<String>,
    carriers: Vec<String>,
}

/// The skills that the store holds for one scope: the shared ones, or one agent's own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StoredSkills {
    /// [`Layer::Database`] or [`Layer::Agent`].
    pub layer: Layer,
    /// Their scope.
    pub scope: Scope,
    /// The agent whose own they are, which is also their category.
    pub owner: Option<String>,
    /// The skills, by name.
    pub scan: Scan,
}

/// The former name of [`StoredSkills`].
#[deprecated(note = "renamed to `StoredSkills`")]
pub type Shelf = StoredSkills;

/// A followed folder of a repository. Whoever scans it must keep its symlinks inside `repos_dir`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Link {
    /// The folder: one skill's, or one with skills below it.
    pub path: PathBuf,
    /// The scope of its skills.
    pub scope: Scope,
    /// Skills in it that were unlinked, and must be left out of its scan.
    pub except: Vec<SkillName>,
}

/// A named set of skills, which only filters listings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// Its name.
    pub name: String,
    /// Its scope.
    pub scope: Scope,
    /// What it is for.
    pub description: String,
    /// Its skills, sorted.
    pub skills: Vec<SkillName>,
}

/// An agent that was created by name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Agent {
    /// Its name.
    pub name: String,
    /// Its scope.
    pub scope: Scope,
    /// What it carries besides `writing-skills` and its own skills, sorted.
    pub skills: Vec<SkillName>,
}

impl Snapshot {
    /// The shared skills in the store, and those of `agent`, from low to high.
    pub fn stored_skills(&self, agent: Option<&str>) -> impl Iterator<Item = &StoredSkills> {
        let agent = agent.unwrap_or(DEFAULT_AGENT);
        self.stored.iter().filter(move |stored| stored.owner.as_ref().is_none_or(|o| o == agent))
    }

    /// The former name of [`stored_skills`](Self::stored_skills).
    #[deprecated(note = "renamed to `stored_skills`")]
    pub fn shelves(&self, agent: Option<&str>) -> impl Iterator<Item = &StoredSkills> {
        self.stored_skills(agent)
    }

    /// Every agent's own skills, by agent and name.
    pub fn own_skills(&self) -> Vec<Entry> {
        let mut entries = BTreeMap::new();
        for stored in self.stored.iter().filter(|stored| stored.owner.is_some()) {
            for skill in &stored.scan.skills {
                let mut entry = Entry::new(skill.clone(), stored.layer);
                entry.scope = stored.scope.clone();
                entries.insert((&stored.owner, skill.name()), entry);
            }
        }
        entries.into_values().collect()
    }

    /// The followed folders, from low to high. There are none without a `repos_dir`.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The disabled names, each with the scope whose list it is on.
    pub fn disabled(&self) -> impl Iterator<Item = (&SkillName, &Scope)> {
        self.records.keys().filter_map(|key| match &key.fact {
            Fact::Disabled(name) => Some((name, &key.scope)),
            _ => None,
        })
    }

    /// The groups, by name.
    pub fn groups(&self) -> &BTreeMap<String, Group> {
        &self.groups
    }

    /// The agents that were created by name.
    pub fn agents(&self) -> &BTreeMap<String, Agent> {
        &self.agents
    }

    /// Fills in `pinned`, `uncarried`, `authorship`, `groups` and `carriers`, as `agent` sees
    /// them. An agent that was never created carries everything, like the default one.
    pub fn annotate(&self, agent: Option<&str>, entry: &Entry, notes: &mut Notes) {
        let is_own = entry.layer == Layer::Agent;
        let listed = self.listed.get(entry.name()).filter(|_| !is_own);
        let memberships = listed.cloned().unwrap_or_default();
        notes.groups = memberships.groups;
        notes.carriers = memberships.carriers;
        if entry.name() == ALWAYS_CARRIED {
            notes.carriers = self.agents.keys().cloned().collect();
        }
        let is_left_out = |agent: &str| {
            self.agents.contains_key(agent) && !notes.carriers.iter().any(|name| name == agent)
        };
        notes.uncarried = !is_own && agent.is_some_and(is_left_out);
        notes.pinned = self.is_pinned(entry.key());
        notes.authorship = if !self.is_writable(entry) {
            Authorship::ReadOnly
        } else if self.is_agent_written(entry.key(), entry.digest()) {
            Authorship::Agent
        } else {
            Authorship::Person
        };
    }

    fn is_writable(&self, entry: &Entry) -> bool {
        let Some(file) = entry.path().filter(|_| !is_stored(entry)) else {
            return is_stored(entry);
        };
        let is_in_other = self.other_folders.iter().any(|other| folder::is_users(other, file));
        self.folders.iter().any(|folder| file.starts_with(folder))
            || (is_in_other && matches!(entry.layer, Layer::Project | Layer::User))
    }

    pub(crate) fn is_pinned(&self, skill: SkillKey) -> bool {
        self.records.contains_key(&Key::pinned(skill))
    }

    pub(crate) fn is_agent_written(&self, skill: SkillKey, digest: Digest) -> bool {
        self.records.get(&Key::written(skill)) == Some(&Value::Digest(digest))
    }

    /// Blocks. Records of a later release are passed over, and so left as they are.
    pub(crate) fn build(config: &Config, revision: i64, stored: Vec<Record>) -> Self {
        let records = stored.into_iter().filter_map(|Record { scope, key, value }| {
            Some((Key { scope, fact: decode(&key).ok()? }, decode(&value).ok()?))
        });
        let records: Records = records.collect();
        let folders =
            [config.folder.clone()].into_iter().chain(dunce::canonicalize(&config.folder));
        let mut snapshot = Self { revision, folders: folders.collect(), ..Self::default() };
        for other in &config.other_folders {
            snapshot.other_folders.push(other.path.clone());
            snapshot.other_folders.extend(dunce::canonicalize(&other.path));
        }
        for scope in config.scopes() {
            for (key, value) in records.iter().filter(|(key, _)| key.scope == scope) {
                snapshot.add(config, key, value);
            }
        }
        for group in snapshot.groups.values() {
            for skill in &group.skills {
                snapshot.listed.entry(skill.clone()).or_default().groups.push(group.name.clone());
            }
        }
        for agent in snapshot.agents.values() {
            for skill in &agent.skills {
                snapshot.listed.entry(skill.clone()).or_default().carriers.push(agent.name.clone());
            }
        }
        Self { records, ..snapshot }
    }

    /// Records come in the order of [`Fact`], so a list precedes its items.
    fn add(&mut self, config: &Config, key: &Key, value: &Value) {
        let scope = key.scope.clone();
        match (key.fact.clone(), value.clone()) {
            (Fact::Skill { owner, name }, Value::Skill { category, files }) => {
                let category = owner.clone().or(category).unwrap_or_default();
                let place =
                    PathBuf::from(format!("database:{}", crate::tree::join(&category, &name)));
                let scan = self.scan_for(scope, owner);
                match Skill::parse(name, &files.source().unwrap_or_default()) {
                    Ok((skill, problems)) => {
                        scan.skills
                            .push(Arc::new(skill.with_category(&category).with_files(files)));
                        scan.problems.extend(problems.into_iter().map(|found| found.at(&place)));
                    }
                    Err(problem) => scan.problems.push(problem.at(place)),
                }
            }
            (Fact::Link(path), Value::Except(except)) => {
                let path = config.repos_dir.as_ref().map(|repos| repos.join(path));
                self.links.extend(path.map(|path| Link { path, scope, except }));
            }
            (Fact::Group(name), Value::Description(description)) => {
                let group = Group { name: name.clone(), scope, description, skills: Vec::new() };
                self.groups.insert(name, group);
            }
            (Fact::Agent(name), _) => {
                self.agents.insert(name.clone(), Agent { name, scope, skills: Vec::new() });
            }
            (Fact::Member { group, skill }, _) => {
                self.groups.entry(group).and_modify(|group| group.skills.push(skill));
            }
            (Fact::Carried { agent, skill }, _) => {
                self.agents.entry(agent).and_modify(|agent| agent.skills.push(skill));
            }
            _ => {}
        }
    }

    /// Records come sorted, so the scan that a skill belongs in is the last one, or a new one.
    fn scan_for(&mut self, scope: Scope, owner: Option<String>) -> &mut Scan {
        if self.stored.last().is_none_or(|last| last.scope != scope || last.owner != owner) {
            let layer = if owner.is_some() { Layer::Agent } else { Layer::Database };
            self.stored.push(StoredSkills { layer, scope, owner, scan: Scan::default() });
        }
        let last = self.stored.len() - 1;
        &mut self.stored[last].scan
    }
}

/// Whether the skill lives in the store, and not in a file.
pub(crate) fn is_stored(entry: &Entry) -> bool {
    matches!(entry.layer, Layer::Database | Layer::Agent)
}
