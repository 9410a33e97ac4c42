//! A folder of skills on this machine.

mod cache;
mod files;
mod links;
mod stamp;
mod tree;
mod walk;

use std::{
    fmt, fs, io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    thread,
    time::SystemTime,
};

use skills_core::{BoxError, Problem, Scan, SkillSource, async_trait};

pub(crate) use self::files::{has_folder, read_skill};
use self::{cache::Cache, stamp::Root, tree::Dir, walk::Walk};
use crate::{
    confinement::{self, Confinement},
    disk,
};

/// How many folders deep a skill may lie below its root.
pub const MAX_DEPTH: usize = 32;

/// The skills in and below one directory.
///
/// Every scan looks at the files as they are, and reads again only those that changed. Clones
/// share what was read.
#[derive(Clone)]
pub struct Folder {
    path: PathBuf,
    is_optional: bool,
    confined_to: Option<Vec<PathBuf>>,
    cache_dir: Option<PathBuf>,
    clock: fn() -> SystemTime,
    /// What the last scan saw.
    known: Arc<Mutex<Option<Dir>>>,
}

impl Folder {
    /// A folder that should exist, and whose links may lead anywhere.
    ///
    /// A relative path starts from the process's working directory.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self {
            path: disk::absolute(path.as_ref()),
            is_optional: false,
            confined_to: None,
            cache_dir: None,
            clock: SystemTime::now,
            known: Arc::default(),
        }
    }

    /// Makes its absence no problem.
    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// Refuses every link, the folder's own path included, that does not end inside one of `roots`.
    /// A link to a file must also end at Markdown that is not hidden.
    pub fn confined(self, roots: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let roots = roots.into_iter().map(|root| disk::absolute(root.as_ref())).collect();
        Self { confined_to: Some(roots), known: Arc::default(), ..self }
    }

    /// Keeps what was read under `cache_dir`, for later processes. Folders can share one.
    ///
    /// The cache is disposable: missing, garbled or unwritable, it costs only time.
    pub fn cached(self, cache_dir: impl AsRef<Path>) -> Self {
        Self { cache_dir: Some(disk::absolute(cache_dir.as_ref())), known: Arc::default(), ..self }
    }

    /// Sets the clock that file times are compared with. It must be the file system's.
    ///
    /// A file that changed a moment ago could change again and keep its time, so it is read on
    /// every scan until this clock has moved on.
    pub fn with_clock(self, clock: fn() -> SystemTime) -> Self {
        Self { clock, ..self }
    }

    /// The absolute path, with its links left as they are.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The roots that its links must end in. There are none unless it is [confined](Self::confined).
    pub fn confined_to(&self) -> &[PathBuf] {
        self.confined_to.as_deref().unwrap_or_default()
    }

    /// Finds the skills, ordered by path, on the calling thread.
    pub fn scan_blocking(&self) -> Scan {
        self.survey().0
    }

    /// The scan, and the real directories that its links lead into.
    pub(crate) fn survey(&self) -> (Scan, Vec<PathBuf>) {
        match self.try_survey() {
            Ok(survey) => survey,
            Err(problem) => {
                let scan = Scan { skills: Vec::new(), problems: vec![problem.at(&self.path)] };
                (scan, Vec::new())
            }
        }
    }

    fn try_survey(&self) -> Result<(Scan, Vec<PathBuf>), Problem> {
        if !self.exists()? {
            return Ok(Default::default());
        }
        let confinement = self.confined_to.as_deref().map(Confinement::to).unwrap_or_default();
        let real = confinement.resolve(&self.path)?;
        let root = Root::open(&self.path, (self.clock)()).map_err(|e| disk::unreadable(&e))?;

        // A scan that panicked may have left the tree half updated.
        let mut known = self.known.lock().unwrap_or_else(|poisoned| {
            self.known.clear_poison();
            let mut known = poisoned.into_inner();
            *known = None;
            known
        });
        let cache = || Cache::new(self.cache_dir.as_ref()?, &self.path);
        let tree = known.get_or_insert_with(|| cache().and_then(|c| c.read()).unwrap_or_default());
        let found = Walk::new(root, real, confinement).run(tree);
        if found.has_changed
            && let Some(cache) = cache()
        {
            cache.write(tree);
        }
        Ok((Scan { skills: found.skills, problems: found.problems }, found.targets))
    }

    /// `false` only for an optional folder. The absence of any other is a problem.
    fn exists(&self) -> Result<bool, Problem> {
        use io::ErrorKind::{NotADirectory, NotFound};
        let cause = match fs::metadata(&self.path) {
            Ok(metadata) if metadata.is_dir() => return Ok(true),
            Ok(_) => "it is a file, not a folder of skills",
            Err(e) if matches!(e.kind(), NotFound | NotADirectory) && !self.path.is_symlink() => {
                "the folder does not exist"
            }
            Err(error) => return Err(confinement::unresolved(&self.path, &error)),
        };
        let help = "correct the path, or create the folder";
        if self.is_optional {
            Ok(false)
        } else {
            Err(Problem::error("missing-folder", cause, help))
        }
    }
}

#[async_trait]
impl SkillSource for Folder {
    fn name(&self) -> &str {
        self.path.to_str().unwrap_or("folder")
    }

    async fn scan(&self) -> Result<Scan, BoxError> {
        // Not on the runtime's blocking pool, whose shutdown would wait for a hung mount.
        let (sender, receiver) = tokio::sync::oneshot::channel();
        let folder = self.clone();
        thread::Builder::new().spawn(move || _ = sender.send(folder.scan_blocking()))?;
        Ok(receiver.await.map_err(|_| "the scan panicked")?)
    }
}

impl fmt::Debug for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Folder")
            .field("path", &self.path)
            .field("is_optional", &self.is_optional)
            .field("confined_to", &self.confined_to)
            .field("cache_dir", &self.cache_dir)
            .finish_non_exhaustive()
    }
}
