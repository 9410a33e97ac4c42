//! Chooses the skills that a request is about, and the version that each should have.

mod reconcile;

use skills_core::{SkillName, text};

use self::reconcile::Wanted;
use crate::{
    Config, Error, LockEdit, Plan, Planned, Request, Status,
    discover::{self, Found},
    error::{Result, refuse},
    fetch::{Fetched, Fetcher},
    installed,
    lock::{self, Lock, Locked},
    originals::{Original, Originals},
    package::Package,
    request::Goal,
    source::{Address, Source},
};

/// How many names an error lists.
const MAX_NAMED: usize = 30;

/// Fetches what `request` needs, and works out what it would change. Nothing in a source is run,
/// and what was fetched is gone from the disk when this returns. This blocks.
///
/// A skill that cannot be had is [refused](Status::Refused), and does not stop the others. `Err`
/// is for a source, a lock file or a name that is of no use at all.
pub fn plan(config: &Config, request: &Request) -> Result<Plan, Error> {
    let mut planner = Planner {
        config,
        request,
        lock: Lock::read(&config.lock_file)?,
        folder: installed::Folder::scan(&config.folder),
        fetcher: Fetcher::new(config),
        originals: Originals(config.cache_dir.as_deref()),
        to_keep: Vec::new(),
    };
    let skills = match &request.goal {
        Goal::Add { source } => planner.add(source)?,
        Goal::Restore => planner.each_locked(Planner::restore)?,
        Goal::Update => planner.each_locked(Planner::update)?,
    };
    Ok(Plan { skills, lock: planner.lock.into_edit(), originals: planner.to_keep })
}

/// The lock file without the skill whose folder has this name, if it names one. This blocks.
pub fn unlock(config: &Config, name: &SkillName) -> Result<Option<LockEdit>, Error> {
    let mut lock = Lock::read(&config.lock_file)?;
    if let Some(key) = lock.key_of(name).cloned() {
        lock.remove(&key);
    }
    Ok(lock.into_edit())
}

struct Planner<'a> {
    config: &'a Config,
    request: &'a Request,
    lock: Lock,
    folder: installed::Folder,
    fetcher: Fetcher<'a>,
    originals: Originals<'a>,
    to_keep: Vec<Original>,
}

/// A skill that the lock names.
struct LockedSkill {
    key: String,
    name: SkillName,
    entry: Locked,
}

impl Planner<'_> {
    fn add(&mut self, text: &str) -> Result<Vec<Planned>> {
        let address = Address::parse(text, &self.config.working_dir)?;
        let source = &address.source;
        let fetched = self.fetcher.open(source)?;
        let mut skills = Vec::new();
        for found in self.choose(&address, &fetched)? {
            let mut planned = Planned::new(&found.name, source.to_string());
            if matches!(source, Source::Git { remote, .. } if remote.has_credentials()) {
                let note = "The URL's credentials are not stored. Updates need git to know them.";
                planned.notes.push(note.to_owned());
            }
            let key = self.lock.key_of(&found.name).unwrap_or(&found.key).clone();
            let outcome = Wanted::read(key, found.name.clone(), source, &fetched, &found)
                .and_then(|wanted| self.reconcile(&wanted, &mut planned));
            skills.push(self.conclude(planned, outcome)?);
        }
        Ok(skills)
    }

    /// The skills of a source that the request names, or else those that it offers.
    fn choose(&self, address: &Address, fetched: &Fetched) -> Result<Vec<Found>> {
        let Address { source, folder, skill } = address;
        let place =
            if folder.is_empty() { source.to_string() } else { format!("{folder} of {source}") };
        let Some(folder) = fetched.tree.resolve(folder)? else {
            refuse!("{place} is a symlink that leads out of the source. Name a folder inside it.");
        };
        let mut all = discover::all(&fetched.tree, &folder, &fetched.top_name)?;
        if all.is_empty() {
            refuse!("There is no SKILL.md in {place}, so it has no skill. Check the path.");
        }
        let offer = listed(all.iter().map(|found| found.name.as_str()));
        let names: Vec<_> = self.request.skills.iter().chain(skill).collect();
        if let Some(name) = names.iter().find(|name| !all.iter().any(|it| it.is_called(name))) {
            refuse!("There is no skill {name:?} in {place}. It has: {offer}.");
        }
        if names.is_empty() {
            all.retain(|found| found.is_offered);
        } else {
            all.retain(|found| names.iter().any(|name| found.is_called(name)));
        }
        if all.is_empty() {
            refuse!("{place} has only samples and internal skills. Name one of them: {offer}.");
        }
        Ok(all)
    }

    /// Takes `step` for each of the lock's skills that the request is about.
    fn each_locked(
        &mut self,
        step: fn(&mut Self, LockedSkill, &mut Planned) -> Result<()>,
    ) -> Result<Vec<Planned>> {
        let mut skills = Vec::new();
        for key in self.locked_keys()? {
            let mut planned = Planned::new(&text::one_line(&key), String::new());
            let outcome = self.locked_skill(key).and_then(|skill| {
                planned = Planned::new(&skill.name, skill.entry.source.to_string());
                step(self, skill, &mut planned)
            });
            skills.push(self.conclude(planned, outcome)?);
        }
        skills.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(skills)
    }

    fn locked_keys(&self) -> Result<Vec<String>> {
        let lock_file = self.config.lock_file.display();
        let mut keys: Vec<_> = self.lock.keys().cloned().collect();
        if keys.is_empty() && matches!(self.request.goal, Goal::Restore) {
            refuse!("{lock_file} is missing or names no skill. Name a source, such as owner/repo.");
        }
        let names = &self.request.skills;
        let is_called = |key: &str, name: &str| lock::folder_name(key) == lock::folder_name(name);
        for name in names {
            if !keys.iter().any(|key| is_called(key, name)) {
                let known = if keys.is_empty() {
                    "none".into()
                } else {
                    listed(keys.iter().map(String::as_str))
                };
                refuse!(
                    "{lock_file} has no skill {name:?}, so its source is unknown. It has: {known}."
                );
            }
        }
        keys.retain(|key| names.is_empty() || names.iter().any(|name| is_called(key, name)));
        Ok(keys)
    }

    fn locked_skill(&self, key: String) -> Result<LockedSkill> {
        let Some(name) = lock::folder_name(&key) else {
            refuse!("No folder can have this name. Remove its entry from the lock file.");
        };
        if let Some(first) = self.lock.key_of(&name).filter(|first| **first != key) {
            refuse!(
                "It would share a folder with {first:?}. Remove one of them from the lock file."
            );
        }
        Ok(LockedSkill { entry: self.lock.get(&key)?, key, name })
    }

    fn restore(&mut self, skill: LockedSkill, planned: &mut Planned) -> Result<()> {
        let LockedSkill { key, name, entry } = skill;
        if let Some(installed) = self.folder.read(&name)?
            && Package::of(installed.files).is(&entry.version)
        {
            return Ok(());
        }
        let Some(package) = self.locked_version(&name, &entry)? else {
            refuse!(
                "{} no longer has the version that the lock names. `skillbook update {name}` takes \
                 the one that it has now.",
                entry.source
            );
        };
        self.reconcile(&Wanted { key, name, package, entry }, planned)
    }

    fn update(&mut self, skill: LockedSkill, planned: &mut Planned) -> Result<()> {
        let LockedSkill { key, name, entry } = skill;
        // Somebody may have removed it on purpose.
        if !self.folder.has(&name) && self.request.skills.is_empty() {
            planned.notes.push("It is not installed. `skillbook add` restores it.".to_owned());
            return Ok(());
        }
        let source = &entry.source;
        let fetched = self.fetcher.open(source)?;
        let Some(found) = fetched.locate(&name, &entry)? else {
            refuse!(
                "{source} no longer has it. Delete the skill, or keep it as your own by removing its \
                 entry from the lock file."
            );
        };
        self.reconcile(&Wanted::read(key, name, source, &fetched, &found)?, planned)
    }

    /// The version that a lock names: from the cache, or else from its source.
    fn locked_version(&mut self, name: &SkillName, locked: &Locked) -> Result<Option<Package>> {
        match self.originals.read(&locked.source, &locked.version) {
            Some(files) => Ok(Some(Package::of(files))),
            None => self.fetcher.open(&locked.source)?.version(name, locked),
        }
    }

    /// One skill's failure becomes its refusal, so that it hides no other skill.
    fn conclude(&self, mut planned: Planned, outcome: Result<()>) -> Result<Planned> {
        if self.config.monitor.is_cancelled() {
            return Err(Error::Cancelled);
        }
        self.config.monitor.progress(&format!("Checked {}", planned.name));
        if let Err(error) = outcome {
            planned.stop(Status::Refused, error.to_string());
        }
        Ok(planned)
    }
}

fn listed<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = names.len().saturating_sub(MAX_NAMED);
    let named = text::one_line(&names.take(MAX_NAMED).collect::<Vec<_>>().join(", "));
    if more == 0 { named } else { format!("{named} and {more} more") }
}

#[cfg(test)]
mod tests;
