//! Brings what a cache lacks of a model, checks it, and only then puts it in its place.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use ring::digest::{Context, SHA256};
use skills_core::BoxError;

use super::{
    Hub, Progress,
    remote::Remote,
    repository::{MAIN, Repository},
};
use crate::embeddings::{
    EmbeddingError, SentenceModel,
    folder::{CONFIG, Folder, OPTIONAL, TOKENIZER, WEIGHTS},
};

struct Download<'a> {
    repository: &'a Repository<'a>,
    remote: Remote<'a>,
    /// A commit, unless the hub does not tell them.
    revision: String,
    staging: PathBuf,
}

/// The folder of the finished model. The caller holds the repository's lock.
pub(super) fn run(
    hub: &Hub,
    repository: &Repository,
    progress: Progress,
) -> Result<PathBuf, BoxError> {
    let remote = Remote::new(hub, repository.name)?;
    // All files come from one commit, even if the model is updated meanwhile.
    let revision = match repository.revision() {
        Some(revision) => revision,
        None => remote.describe(MAIN, CONFIG)?.commit.unwrap_or_else(|| MAIN.to_owned()),
    };
    let staging = repository.staging(&revision);
    let download = Download { repository, remote, revision, staging };

    let outcome = download.stage_all(progress).and_then(|()| download.publish());
    let can_resume = outcome.as_ref().is_err_and(|error| download.can_resume_after(error));
    if !can_resume {
        let _ = fs::remove_dir_all(&download.staging);
        repository.remove_if_empty();
    }
    outcome
}

impl Download<'_> {
    fn stage_all(&self, progress: Progress) -> Result<(), BoxError> {
        if self.revision == MAIN {
            // What a killed run left may be of another commit.
            let _ = fs::remove_dir_all(&self.staging);
        }
        self.stage(CONFIG, &mut |_, _| {})?;
        for file in OPTIONAL {
            match self.stage(file, &mut |_, _| {}) {
                Err(error) if is_absent(&error) && self.repository.pinned.is_none() => {}
                outcome => outcome?,
            }
        }
        // A model that cannot be run is refused before its large files are fetched.
        Folder::read(&self.staging)?;
        self.stage(TOKENIZER, &mut |_, _| {})?;
        self.stage(WEIGHTS, progress)?;
        SentenceModel::open(&self.staging)?;
        Ok(())
    }

    fn stage(&self, file: &'static str, progress: Progress) -> Result<(), BoxError> {
        let target = self.staging.join(file);
        let checksum = self.checksum(file)?;
        let is_right = |path: &Path| match &checksum {
            Some(checksum) => sha256(path).is_ok_and(|found| found == *checksum),
            None => path.is_file(),
        };

        // Another client may have fetched this one.
        let cached = self.repository.snapshot(&self.revision).join(file);
        if is_right(&cached) {
            return Ok(link_or_copy(&cached, &target)?);
        }
        if checksum.is_some() && is_right(&target) {
            return Ok(());
        }
        let partial = self.staging.join(format!("{file}.part"));
        self.remote.get(&self.revision, file, &partial, progress)?;
        if !is_right(&partial) {
            fs::remove_file(&partial)?;
            return Err(EmbeddingError::file(&target, "it has the wrong checksum").into());
        }
        Ok(fs::rename(partial, target)?)
    }

    fn checksum(&self, file: &str) -> Result<Option<String>, BoxError> {
        match self.repository.pinned.and_then(|pinned| pinned.file(file)) {
            Some((_, sha256)) => Ok(Some(sha256.to_owned())),
            None if [TOKENIZER, WEIGHTS].contains(&file) => {
                Ok(self.remote.describe(&self.revision, file)?.sha256)
            }
            None => Ok(None),
        }
    }

    fn publish(&self) -> Result<PathBuf, BoxError> {
        let snapshot = self.repository.snapshot(&self.revision);
        for file in OPTIONAL.into_iter().chain([CONFIG, TOKENIZER, WEIGHTS]) {
            let staged = self.staging.join(file);
            let target = snapshot.join(file);
            if !staged.exists() {
                write(&self.repository.absence_mark(&self.revision, file), "")?;
            } else if !target.exists() || sha256(&target)? != sha256(&staged)? {
                create_parent(&target)?;
                fs::rename(staged, target)?;
            }
        }
        if self.repository.commit.is_none() {
            write(&self.repository.main_ref(), &self.revision)?;
        }
        Ok(snapshot)
    }

    /// Whether it was the transfer that failed, and not what it brought.
    fn can_resume_after(&self, error: &BoxError) -> bool {
        self.revision != MAIN && !error.is::<EmbeddingError>()
    }
}

fn is_absent(error: &BoxError) -> bool {
    matches!(error.downcast_ref(), Some(EmbeddingError::NotOnHub { status: 404, .. }))
}

fn link_or_copy(from: &Path, to: &Path) -> io::Result<()> {
    create_parent(to)?;
    let _ = fs::remove_file(to);
    if fs::hard_link(fs::canonicalize(from)?, to).is_err() {
        fs::copy(from, to)?;
    }
    Ok(())
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    create_parent(path)?;
    fs::write(path, text)
}

fn create_parent(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))
}

/// In hexadecimal.
fn sha256(path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?;
    let mut hash = Context::new(&SHA256);
    let mut buffer = vec![0; 1 << 16];
    while let count @ 1.. = file.read(&mut buffer)? {
        hash.update(&buffer[..count]);
    }
    Ok(hash.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect())
}
