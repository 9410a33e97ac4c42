//! Small files that one run of the hook leaves for a later one, for the server or for `doctor`.
//!
//! They are in the cache and not in the state, since they are needed before the skills are opened
//! or when the state fails. Losing one costs little, so no error is reported.

use std::{
    fs::{self, DirBuilder, OpenOptions},
    io::{self, Write},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use skills_core::{
    Digest, Problem,
    text::{one_line, shorten},
};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// How long a note outlasts its last change.
const LIFETIME: Duration = DAY.saturating_mul(30);

/// What a note is about.
#[derive(Clone, Copy)]
pub(super) enum Topic<'a> {
    /// The conversation that made the tool call of this id.
    Call(&'a str),
    /// The skill folders of the packages that this session has worked in, one on each line.
    Packages(&'a str),
    /// The host's folders that did not exist when this session began, one on each line.
    MissingFolders(&'a str),
    /// Empty, and written when this session began.
    Start(&'a str),
    Failure,
}

/// The hook's notes. Each method blocks.
#[derive(Clone, Debug)]
pub struct Notes {
    folder: PathBuf,
}

impl Notes {
    /// Those in Skillbook's cache folder.
    pub fn new(cache: &Path) -> Self {
        Self { folder: cache.join("hook") }
    }

    /// Leaves the cause of a failure for [`recent_failure`](Self::recent_failure). Hosts hide
    /// what a hook prints, and it must not fail the user's message.
    pub fn record_failure(&self, cause: &str) {
        self.write(Topic::Failure, &shorten(&one_line(cause), 1000));
    }

    /// The hook's last failure, if that was less than a day ago.
    pub fn recent_failure(&self) -> Option<Problem> {
        let file = self.file(Topic::Failure);
        let minutes = age(&file).filter(|age| *age < DAY)?.as_secs() / 60;
        let cause = fs::read_to_string(&file).ok()?;
        let message = format!("the hook added nothing, {minutes} min ago: {cause}");
        let help = "mend the cause; this is shown for a day, or until you delete the file";
        Some(Problem::warning("hook-failed", message, help).at(file))
    }

    pub(super) fn read(&self, topic: Topic) -> Option<String> {
        fs::read_to_string(self.file(topic)).ok()
    }

    pub(super) fn written_at(&self, topic: Topic) -> Option<SystemTime> {
        self.file(topic).metadata().ok()?.modified().ok()
    }

    pub(super) fn write(&self, topic: Topic, text: &str) {
        let _ = self.create_folder().and_then(|()| fs::write(self.file(topic), text));
    }

    /// Hooks run side by side, so a line is appended in one write.
    pub(super) fn append(&self, topic: Topic, line: &str) {
        let _ = self.create_folder().and_then(|()| {
            let mut file = OpenOptions::new().create(true).append(true).open(self.file(topic))?;
            file.write_all(format!("{line}\n").as_bytes())
        });
    }

    pub(super) fn remove(&self, topic: Topic) {
        let _ = fs::remove_file(self.file(topic));
    }

    pub(super) fn remove_old(&self) {
        for note in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if age(&note.path()).is_some_and(|age| age > LIFETIME) {
                let _ = fs::remove_file(note.path());
            }
        }
    }

    /// A host's id may hold any character, so only its digest is in the name.
    fn file(&self, topic: Topic) -> PathBuf {
        self.folder.join(match topic {
            Topic::Call(id) => format!("call-{}", Digest::of(id)),
            Topic::Packages(session) => format!("packages-{}", Digest::of(session)),
            Topic::MissingFolders(session) => format!("missing-{}", Digest::of(session)),
            Topic::Start(session) => format!("start-{}", Digest::of(session)),
            Topic::Failure => "failure".to_owned(),
        })
    }

    fn create_folder(&self) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.folder)
    }
}

fn age(file: &Path) -> Option<Duration> {
    Some(file.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}
