//! Counts a file once, however many sources reach it.

use std::{path::PathBuf, sync::Arc};

use foldhash::{HashMap, HashSet};
use skills_core::{Scan, Skill};

use crate::parallel;

/// Leaves each file to the last of `scans` that has it.
pub(crate) fn drop_repeats<'a>(scans: impl Iterator<Item = &'a mut Scan>) {
    let on_disk = |scan: &&mut Scan| scan.skills.iter().any(|skill| skill.path().is_some());
    let scans: Vec<_> = scans.filter(on_disk).collect();
    if scans.len() < 2 {
        return;
    }
    // The disk is asked only about content that two sources both have.
    let mut first_source = HashMap::default();
    let mut shared = HashSet::default();
    for (source, scan) in scans.iter().enumerate() {
        for digest in scan.skills.iter().map(|skill| skill.digest()) {
            if *first_source.entry(digest).or_insert(source) != source {
                shared.insert(digest);
            }
        }
    }
    let identify = |skills: &mut [Arc<Skill>]| -> Vec<_> {
        skills.iter().map(|s| shared.contains(&s.digest()).then(|| Identity::of(s))?).collect()
    };
    let mut seen = HashSet::default();
    for Scan { skills, problems } in scans.into_iter().rev() {
        let mut identities = parallel::chunks(skills, identify).into_iter().flatten();
        let is_repeat = |_: &mut _| identities.next().flatten().is_some_and(|id| !seen.insert(id));
        let repeats: Vec<_> = skills.extract_if(.., is_repeat).collect();
        let paths: HashSet<_> = repeats.iter().filter_map(|skill| skill.path()).collect();
        problems.retain(|problem| !paths.contains(&*problem.path));
    }
}

/// What two paths share if they lead to one directory entry.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    /// Quick to find, but hard links share it, and those are skills of their own.
    #[cfg(unix)]
    Inode(u64, u64),
    RealPath(PathBuf),
}

impl Identity {
    fn of(skill: &Skill) -> Option<Self> {
        let path = skill.path()?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            let file = path.metadata().ok()?;
            if file.nlink() == 1 {
                return Some(Self::Inode(file.dev(), file.ino()));
            }
        }
        dunce::canonicalize(path).ok().map(Self::RealPath)
    }
}
