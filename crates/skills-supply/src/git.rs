//! Fetches with the user's own `git`, so that their credentials and settings apply.

mod objects;
mod progress;
mod proxy;
mod scratch;

use std::{
    cell::RefCell,
    fs::{self, File},
    io,
    path::PathBuf,
    process::{Command, Stdio},
    sync::Arc,
};

use skills_core::text;

use self::{objects::ObjectReader, progress::Ended, scratch::Scratch};
use crate::{
    Config, Error, Monitor,
    error::{At, Result, refuse},
    source::Remote,
};

/// Git sets these for its hooks. They would point our commands at the user's own repository.
const OTHER_REPOSITORY: [&str; 9] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];
/// How many of a skill's latest versions are searched for the one that a lock names.
const MAX_VERSIONS: &str = "--max-count=1000";

/// A bare repository of our own, with one fetched commit. It is removed when it is dropped.
pub(crate) struct Repository {
    program: PathBuf,
    remote: Remote,
    monitor: Arc<dyn Monitor>,
    /// What the remote was asked for, to get `tip`.
    refspecs: Vec<String>,
    tip: String,
    /// Before `scratch`, so that its process has ended when the folder is removed.
    objects: RefCell<Option<ObjectReader>>,
    scratch: Scratch,
}

impl Repository {
    /// Fetches a branch, a tag or a commit, or else the default branch, without its history.
    pub(crate) fn fetch(config: &Config, remote: &Remote, reference: Option<&str>) -> Result<Self> {
        let reference = reference.unwrap_or("HEAD");
        let mut repository = Self {
            program: config.git.clone(),
            remote: remote.clone(),
            monitor: Arc::clone(&config.monitor),
            refspecs: vec![reference.to_owned()],
            tip: String::new(),
            objects: RefCell::default(),
            scratch: Scratch::new(config.cache_dir.as_deref())?,
        };
        // With no template, it gets no hooks.
        repository.run(&["init", "--quiet", "--bare", "--template="])?;
        let fetched = repository.fetch_tip(reference)?;
        let commit = format!("{fetched}^{{commit}}");
        repository.tip = match repository.run(&["rev-parse", "--verify", "--quiet", &commit]) {
            Ok(id) => id.trim().to_owned(),
            Err(Error::Refused(_)) => return Err(repository.lacks(reference)),
            Err(error) => return Err(error),
        };
        Ok(repository)
    }

    pub(crate) fn tip(&self) -> &str {
        &self.tip
    }

    pub(crate) fn progress(&self, line: &str) {
        self.monitor.progress(line);
    }

    /// The commits that changed `folder`, newest first. The first call fetches the history.
    pub(crate) fn commits_of(&self, folder: &str) -> Result<Vec<String>> {
        if self.scratch.path().join("shallow").exists() {
            self.monitor.fetching(&format!("the history of {}", self.remote));
            self.check(self.try_fetch(&["--unshallow"])?)?;
        }
        let mut arguments = vec!["rev-list", "--full-history", MAX_VERSIONS, &self.tip, "--"];
        if !folder.is_empty() {
            arguments.push(folder);
        }
        Ok(self.run(&arguments)?.lines().map(str::to_owned).collect())
    }

    pub(crate) fn read_object(&self, id: &str, size: u64) -> Result<Vec<u8>> {
        let mut objects = self.objects.borrow_mut();
        let reader = match &mut *objects {
            Some(reader) => reader,
            None => objects.insert(ObjectReader::start(self.command()).at(&self.program)?),
        };
        reader.read(id, size).at(&self.program)
    }

    /// The output of a command that stays on this machine.
    pub(crate) fn run(&self, arguments: &[&str]) -> Result<String> {
        self.output(self.command().args(arguments))
    }

    pub(crate) fn run_with_input(&self, arguments: &[&str], input: &str) -> Result<String> {
        // Through a file, since git would fill the pipe of its answers while we still write.
        let path = self.scratch.path().join("input");
        fs::write(&path, input).at(&path)?;
        self.output(self.command().args(arguments).stdin(File::open(&path).at(&path)?))
    }

    /// Gives the name by which git knows what it fetched.
    fn fetch_tip<'a>(&mut self, reference: &'a str) -> Result<&'a str> {
        self.monitor.fetching(&self.remote.to_string());
        let mut ended = self.try_fetch(&["--depth=1"])?;
        // A plain web server can only hand over everything.
        if !ended.is_success && ended.said.contains("does not support shallow") {
            ended = self.try_fetch(&[])?;
        }
        let is_commit = reference.len() >= 4 && reference.bytes().all(|b| b.is_ascii_hexdigit());
        if !ended.is_success && is_commit {
            // No server knows a commit by a shortened id, and some hand out none by its full one.
            self.refspecs =
                vec!["refs/heads/*:refs/heads/*".into(), "refs/tags/*:refs/tags/*".into()];
            return self.check(self.try_fetch(&[])?).map(|()| reference);
        }
        if !ended.is_success && ended.said.contains("couldn't find remote ref") {
            return Err(self.lacks(reference));
        }
        self.check(ended).map(|()| "FETCH_HEAD")
    }

    fn try_fetch(&self, options: &[&str]) -> Result<Ended> {
        let mut fetch = self.command();
        fetch.args(["fetch", "--progress", "--no-tags", "--no-recurse-submodules"]).args(options);
        fetch.arg("--").arg(self.remote.private_url()).args(&self.refspecs);
        fetch.envs(proxy::variable(self.remote.url()));
        if !self.monitor.may_prompt() {
            fetch.env("GIT_TERMINAL_PROMPT", "0");
        }
        let ended = progress::run(fetch, &self.remote, &*self.monitor).at(&self.program)?;
        if self.monitor.is_cancelled() { Err(Error::Cancelled) } else { Ok(ended) }
    }

    fn check(&self, ended: Ended) -> Result<()> {
        if !ended.is_success {
            refuse!(
                "git could not fetch {}: {}. Check the address, and that `git clone` can reach it.",
                self.remote,
                cause(&ended.said)
            );
        }
        Ok(())
    }

    fn lacks(&self, reference: &str) -> Error {
        let remote = &self.remote;
        Error::Refused(match reference {
            "HEAD" => format!("{remote} is empty, or has no default branch. Name one after a #."),
            _ => format!("{remote} has no branch, tag or commit {reference:?}. Check the name."),
        })
    }

    fn output(&self, command: &mut Command) -> Result<String> {
        let output = match command.output() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                refuse!("{} is fetched with git, which is not on PATH. Install git.", self.remote)
            }
            output => output.at(&self.program)?,
        };
        if self.monitor.is_cancelled() {
            return Err(Error::Cancelled);
        }
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            refuse!("git cannot read what it fetched from {}: {}.", self.remote, cause(&said));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn command(&self) -> Command {
        let mut git = Command::new(&self.program);
        for variable in OTHER_REPOSITORY {
            git.env_remove(variable);
        }
        git.env("GIT_DIR", self.scratch.path()).current_dir(self.scratch.path());
        // Its messages are read, so they must not be translated.
        git.env("LC_ALL", "C").stdin(Stdio::null());
        // Maintenance would go on in the background, in a folder that is about to be removed.
        git.args(["--literal-pathspecs", "-c", "gc.auto=0", "-c", "maintenance.auto=false"]);
        git
    }
}

/// Git's complaint on one line, without the general advice that follows a blank one.
fn cause(said: &str) -> String {
    let complaint = said.trim().split("\n\n").next().unwrap_or_default();
    let line = text::one_line(&complaint.replace("fatal: ", ""));
    text::shorten(line.trim_end_matches('.'), 400).into_owned()
}
