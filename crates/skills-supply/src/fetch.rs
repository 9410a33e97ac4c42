//! Opens each source once, and finds earlier versions of a skill in it.

use std::{collections::HashMap, rc::Rc};

use skills_core::SkillName;

use crate::{
    Config, Error,
    discover::{self, Found},
    error::{Result, refuse},
    git::Repository,
    lock::Locked,
    package::Package,
    source::Source,
    tree::{self, Tree},
};

pub(crate) struct Fetcher<'a> {
    config: &'a Config,
    /// With the failures, so that a host which is down is waited for only once.
    opened: HashMap<Source, Result<Rc<Fetched>, String>>,
}

/// A source as it is now.
pub(crate) struct Fetched {
    pub(crate) tree: Tree,
    /// What a skill at its top is called, if its frontmatter does not say.
    pub(crate) top_name: String,
    repository: Option<Rc<Repository>>,
}

impl<'a> Fetcher<'a> {
    pub(crate) fn new(config: &'a Config) -> Self {
        Self { config, opened: HashMap::new() }
    }

    pub(crate) fn open(&mut self, source: &Source) -> Result<Rc<Fetched>> {
        if let Some(earlier) = self.opened.get(source) {
            return earlier.clone().map_err(Error::Refused);
        }
        let fetched = self.fetch(source).map(Rc::new);
        let to_keep = fetched.as_ref().map(Rc::clone).map_err(Error::to_string);
        self.opened.insert(source.clone(), to_keep);
        fetched
    }

    fn fetch(&self, source: &Source) -> Result<Fetched> {
        let top_name = source.name();
        match source {
            Source::Git { remote, reference } => {
                let repository =
                    Rc::new(Repository::fetch(self.config, remote, reference.as_deref())?);
                let tree = tree::commit::open(&repository, repository.tip())?;
                Ok(Fetched { tree, top_name, repository: Some(repository) })
            }
            Source::Local(path) if !path.exists() => {
                refuse!("Its source, {source}, is gone. Add the skill from where it is now.")
            }
            Source::Local(path) if path.is_dir() => {
                Ok(Fetched { tree: tree::folder::open(path)?, top_name, repository: None })
            }
            Source::Local(path) => {
                Ok(Fetched { tree: tree::archive::open(path)?, top_name, repository: None })
            }
        }
    }
}

impl Fetched {
    /// Where a locked skill is now. Its author may have moved it, or changed its name.
    pub(crate) fn locate(&self, name: &SkillName, locked: &Locked) -> Result<Option<Found>> {
        let in_place = match locked.folder()? {
            Some(folder) => discover::at(&self.tree, &folder, &self.top_name)?,
            None => None,
        };
        if in_place.as_ref().is_some_and(|found| found.name == *name) {
            return Ok(in_place);
        }
        let all = discover::all(&self.tree, "", &self.top_name)?;
        Ok(all.into_iter().find(|found| found.name == *name).or(in_place))
    }

    /// The very version that a lock names. A lock has no commit, so that is searched by its hash.
    pub(crate) fn version(&self, name: &SkillName, locked: &Locked) -> Result<Option<Package>> {
        let now_at = self.locate(name, locked)?.map(|found| found.folder().to_owned());
        if let Some(folder) = &now_at
            && let Some(package) = read_if_locked(&self.tree, folder, locked)?
        {
            return Ok(Some(package));
        }
        let (Some(repository), Some(folder)) = (&self.repository, locked.folder()?.or(now_at))
        else {
            return Ok(None);
        };
        // What a symlink leads to changes in commits that leave the skill's own folder alone.
        let changed = if locked.version.linked_hash.is_some() { "" } else { &folder };
        let commits = repository.commits_of(changed)?;
        for (done, commit) in commits.iter().enumerate() {
            repository.progress(&format!("Searching versions: {done}/{}", commits.len()));
            let tree = tree::commit::open(repository, commit)?;
            if let Some(package) = read_if_locked(&tree, &folder, locked)? {
                return Ok(Some(package));
            }
        }
        Ok(None)
    }
}

fn read_if_locked(tree: &Tree, folder: &str, locked: &Locked) -> Result<Option<Package>> {
    match Package::read(tree, folder) {
        Ok(package) => Ok(Some(package).filter(|package| package.is(&locked.version))),
        // A version that is past a limit hides no other.
        Err(Error::Refused(_)) => Ok(None),
        Err(error) => Err(error),
    }
}
