//! Brings one skill from what is installed to the version that is wanted.

use skills_core::{Skill, SkillName, layout};

use super::Planner;
use crate::{
    Error, Planned, Side, Status,
    discover::Found,
    error::{Result, refuse},
    fetch::Fetched,
    files::{self, Files},
    gate,
    lock::Locked,
    merge::merge,
    package::Package,
    source::Source,
};

/// A version of a skill, and what the lock should say once it is installed.
pub(super) struct Wanted {
    pub(super) key: String,
    pub(super) name: SkillName,
    pub(super) package: Package,
    pub(super) entry: Locked,
}

impl Wanted {
    pub(super) fn read(
        key: String,
        name: SkillName,
        source: &Source,
        fetched: &Fetched,
        found: &Found,
    ) -> Result<Self> {
        let package = Package::read(&fetched.tree, found.folder())?;
        let entry = Locked {
            source: source.clone(),
            skill_path: Some(found.skill_path.clone()),
            version: package.version(),
        };
        Ok(Self { key, name, package, entry })
    }

    /// Whether it is the version that `locked` names.
    fn is(&self, locked: &Locked) -> bool {
        self.entry.version == locked.version || self.package.is(&locked.version)
    }
}

impl Planner<'_> {
    /// Fills in `planned`, and updates the lock unless the skill is stopped.
    pub(super) fn reconcile(&mut self, wanted: &Wanted, planned: &mut Planned) -> Result<()> {
        let locked = self.lock.get(&wanted.key).ok();
        match self.folder.read(&wanted.name)? {
            Some(installed) => {
                planned.folder = installed.folder;
                self.bring_up_to_date(installed.files, wanted, locked.as_ref(), planned)?;
            }
            None => {
                planned.status = Status::Added;
                planned.after = wanted.package.files();
            }
        }
        if planned.status.writes_files() {
            planned.notes.extend(wanted.package.notes.iter().cloned());
            self.inspect(&wanted.name, planned)?;
        }
        if !planned.status.is_stopped() {
            self.record(wanted, locked.as_ref(), planned);
        }
        Ok(())
    }

    fn bring_up_to_date(
        &mut self,
        mine: Files,
        wanted: &Wanted,
        locked: Option<&Locked>,
        planned: &mut Planned,
    ) -> Result<()> {
        let theirs = wanted.package.files();
        let is_same_source = locked.is_some_and(|it| it.source.is_same_place(&wanted.entry.source));
        if !is_same_source && !self.request.replace {
            // A copy that was made by hand only lacks its entry in the lock.
            return check_is_copy(&mine, &theirs, locked);
        }
        let base = match locked {
            Some(locked) if wanted.is(locked) && !self.is_outdated_copy(&mine, wanted, locked) => {
                if !files::is_copy_of(&mine, &theirs) {
                    planned.notes.push("It has local edits, which stay.".to_owned());
                }
                return Ok(());
            }
            Some(locked) => self.base(&mine, wanted, locked)?,
            None => Some(mine.clone()),
        };

        let merged =
            merge(base.as_ref(), &mine, &theirs, self.request.prefer.unwrap_or(Side::Mine));
        planned.conflicts = merged.conflicts;
        if !planned.conflicts.is_empty() && self.request.prefer.is_none() {
            let reason = match base {
                Some(_) => "Your edits and the source's changes meet.",
                None => {
                    "The version that you installed is lost, so your edits cannot be told apart."
                }
            };
            planned.stop(Status::Conflict, reason);
            return Ok(());
        }
        planned.before = mine;
        planned.after = merged.files;
        planned.status = if planned.differences().is_empty() {
            Status::Unchanged
        } else if files::are_same(&planned.after, &theirs) {
            Status::Updated
        } else {
            Status::Merged
        };
        Ok(())
    }

    /// The version that the installed copy started from, if that can still be had.
    fn base(&mut self, mine: &Files, wanted: &Wanted, locked: &Locked) -> Result<Option<Files>> {
        let is_unedited = wanted.package.source_of(mine).is(&locked.version);
        if is_unedited || self.is_outdated_copy(mine, wanted, locked) {
            return Ok(Some(mine.clone()));
        }
        match self.locked_version(&wanted.name, locked) {
            Ok(package) => Ok(package.map(|package| package.files())),
            // A source that is being left behind may be gone, as may a branch.
            Err(Error::Refused(_)) if locked.source != wanted.entry.source => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Whether the copy is an unedited version other than the locked one. It is, after a pull that
    /// brings a colleague's lock, if git ignores the skills themselves.
    fn is_outdated_copy(&self, mine: &Files, wanted: &Wanted, locked: &Locked) -> bool {
        let copy = wanted.package.source_of(mine);
        !copy.is(&locked.version) && self.originals.has(&locked.source, &copy.version())
    }

    /// Reads and vets the files as they would be, merged ones too.
    fn inspect(&self, name: &SkillName, planned: &mut Planned) -> Result<()> {
        let Some(file) = files::skill_file(&planned.after) else {
            refuse!("Its SKILL.md is a symlink that cannot be followed. Tell its author.");
        };
        let (skill, repairs) = match Skill::parse(name.clone(), &file.bytes) {
            Ok(parsed) => parsed,
            Err(problem) => {
                refuse!("Its SKILL.md is unreadable: {}; {}.", problem.message, problem.help)
            }
        };
        planned.skill = Some(skill);
        for repair in repairs {
            planned.notes.push(format!("In its SKILL.md, {}.", repair.message));
        }
        for path in planned.after.keys().filter(|path| is_inner_skill(path)) {
            if planned.before.get(path) != planned.after.get(path) {
                planned.notes.push(format!("{path} will load as a skill of its own."));
            }
        }

        planned.findings = gate::new_findings(name, &planned.before, &planned.after);
        planned.needs_allow = gate::not_allowed(&planned.findings, &self.request.allow);
        if !planned.needs_allow.is_empty() {
            planned.stop(Status::Refused, "Vetting found something that could do harm.");
        }
        Ok(())
    }

    fn record(&mut self, wanted: &Wanted, locked: Option<&Locked>, planned: &mut Planned) {
        let Wanted { key, package, entry, .. } = wanted;
        // An entry that still holds keeps its spelling, which may be another program's.
        let still_holds = locked.is_some_and(|old| {
            let is_in_place = old.skill_path.is_none() || old.skill_path == entry.skill_path;
            old.source == entry.source && is_in_place && wanted.is(old)
        });
        if !still_holds {
            self.lock.set(key, entry);
            planned.changes_lock = true;
        }
        if planned.changes_lock || planned.status.writes_files() {
            self.to_keep.extend(self.originals.prepare(
                &entry.source,
                &entry.version,
                package.files(),
            ));
        }
    }
}

/// Refuses to overwrite a skill that only shares its name with the one that is wanted.
fn check_is_copy(mine: &Files, theirs: &Files, locked: Option<&Locked>) -> Result<()> {
    if !files::is_copy_of(mine, theirs) {
        let origin =
            locked.map_or("not from a known source".to_owned(), |it| format!("from {}", it.source));
        refuse!(
            "You have another skill of this name, {origin}. Rename that one, or pass --replace."
        );
    }
    Ok(())
}

/// Whether a scan of the library would take this file of a skill for another skill.
fn is_inner_skill(path: &str) -> bool {
    let (folder, name) = files::split(path);
    let outermost = folder.split('/').next().unwrap_or_default();
    let is_searched =
        !layout::is_support_folder(outermost) && !folder.split('/').any(layout::is_skipped_folder);
    layout::is_skill_file(name) && !folder.is_empty() && is_searched
}
