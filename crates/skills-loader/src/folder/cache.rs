//! Keeps a folder's tree between processes.
//!
//! A file is the fingerprint of the program that wrote it, and then a record for each directory,
//! parents first: a length, a checksum and the directory in `postcard`. Records keep the buffers
//! small. The file is replaced in one step and never synced: what a crash leaves fails a checksum.

use std::{
    cmp::Reverse,
    env,
    fs::{self, File},
    io::{self, BufReader, BufWriter, Read, Write},
    mem,
    path::{Path, PathBuf},
    sync::LazyLock,
    time::Duration,
};

use skills_core::Digest;

use super::tree::Dir;

const BUFFER_BYTES: usize = 64 << 10;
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
        let file = self.file.is_file().then(|| File::open(&self.file).ok())??;
        let mut input = BufReader::with_capacity(BUFFER_BYTES, file);
        (read_array(&mut input)? == self.build).then(|| read_dir(&mut input, &mut Vec::new()))?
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

        let mut output = BufWriter::with_capacity(BUFFER_BYTES, &mut file);
        output.write_all(&self.build)?;
        write_dir(tree, &mut output, &mut Vec::new())?;
        output.into_inner()?;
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

fn write_dir(dir: &Dir, output: &mut impl Write, record: &mut Vec<u8>) -> io::Result<()> {
    record.clear();
    *record =
        postcard::to_extend(&(dir, dir.dirs.len()), mem::take(record)).map_err(io::Error::other)?;
    output.write_all(&(record.len() as u64).to_le_bytes())?;
    output.write_all(&Digest::of(&record).to_bytes())?;
    output.write_all(record)?;
    dir.dirs.iter().try_for_each(|dir| write_dir(dir, output, record))
}

fn read_dir(input: &mut impl Read, record: &mut Vec<u8>) -> Option<Dir> {
    let length = u64::from_le_bytes(read_array(input)?);
    let checksum = read_array(input)?;
    record.clear();
    input.take(length).read_to_end(record).ok()?;
    if Digest::of(&record).to_bytes() != checksum {
        return None;
    }
    let (dir, below): (Dir, usize) = postcard::from_bytes(record).ok()?;
    let dirs = (0..below).map(|_| read_dir(input, record)).collect::<Option<_>>()?;
    Some(Dir { dirs, ..dir })
}

fn read_array<const N: usize>(input: &mut impl Read) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).ok().map(|()| bytes)
}
