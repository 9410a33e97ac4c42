//! Keeps a folder's tree between processes.
//!
//! A file is the fingerprint of the program that wrote it, a checksum, and the tree in `postcard`.
//! It is replaced in one step and never synced: whatever a crash leaves fails the checksum.

use std::{
    cmp::Reverse,
    env, fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::LazyLock,
    time::Duration,
};

use skills_core::Digest;

use super::tree::Dir;

const MAX_FILES: usize = 256;
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// The path and the build of this program. Another build may read the same file differently.
static PROGRAM: LazyLock<Option<(PathBuf, [u8; 16])>> = LazyLock::new(|| {
    let path = env::current_exe().ok()?;
    let file = path.metadata().ok()?;
    let build = format!("{} {} {:?}", env!("CARGO_PKG_VERSION"), file.len(), file.modified().ok()?);
    Some((path, Digest::of(build).to_bytes()))
});

pub(super) struct Cache {
    dir: PathBuf,
    file: PathBuf,
    build: [u8; 16],
}

impl Cache {
    pub(super) fn new(cache_dir: &Path, root: &Path) -> Option<Self> {
        let (program, build) = PROGRAM.as_ref()?;
        let key = [program, root].map(|path| path.as_os_str().as_encoded_bytes()).join(&0);
        let dir = cache_dir.join("catalog");
        Some(Self { file: dir.join(format!("{}.tree", Digest::of(key))), dir, build: *build })
    }

    pub(super) fn read(&self) -> Option<Dir> {
        let bytes = self.file.is_file().then(|| fs::read(&self.file).ok())??;
        let (checksum, tree) = bytes.strip_prefix(&self.build)?.split_first_chunk()?;
        (*checksum == Digest::of(tree).to_bytes()).then(|| postcard::from_bytes(tree).ok())?
    }

    pub(super) fn write(&self, tree: &Dir) {
        if let Err(error) = self.try_write(tree) {
            tracing::debug!(file = %self.file.display(), %error, "cannot write the catalog cache");
        }
    }

    fn try_write(&self, tree: &Dir) -> io::Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.dir)?;
        let mut file = tempfile::Builder::new().suffix(".tree").tempfile_in(&self.dir)?;

        let tree = postcard::to_stdvec(tree).map_err(io::Error::other)?;
        file.write_all([self.build, Digest::of(&tree).to_bytes()].as_flattened())?;
        file.write_all(&tree)?;
        file.persist(&self.file)?;
        self.prune()
    }

    /// Removes the files that were written longest ago, and with them what crashes left behind.
    fn prune(&self) -> io::Result<()> {
        let paths = fs::read_dir(&self.dir)?.flatten().map(|entry| entry.path());
        let ours = paths.filter(|path| path.extension().is_some_and(|ending| ending == "tree"));
        let dated = ours.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path)));
        let mut files: Vec<_> = dated.collect();
        files.sort_by_key(|(written, _)| Reverse(*written));
        let now = self.file.metadata()?.modified()?;
        for (rank, (written, path)) in files.iter().enumerate() {
            if rank >= MAX_FILES || now.duration_since(*written).is_ok_and(|age| age > MAX_AGE) {
                // Another process may be pruning too.
                _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}
