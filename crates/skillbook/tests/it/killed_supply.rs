//! Kills a process at each step of an add and of an update.

use std::{
    collections::BTreeMap,
    env, fs,
    io::{self, BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::atomic::{AtomicUsize, Ordering},
};

use skillbook::{Environment, Role, Skillbook, Speaker, State, skills_supply::Request};
use tracing::{Event, Metadata, Subscriber, span};

const ROOT: &str = "SKILLBOOK_TEST_ROOT";
const STEP: &str = "SKILLBOOK_TEST_STEP";
const STOPPED: &str = "stopped at its step";

/// The files of the project, the lock among them, and the number of changes in history.
type Outcome = (BTreeMap<PathBuf, String>, usize);

#[tokio::test]
async fn an_add_is_whole_or_absent() {
    kill_at_each_step("killed_supply::an_add_is_whole_or_absent", false).await;
}

#[tokio::test]
async fn an_update_is_whole_or_absent() {
    kill_at_each_step("killed_supply::an_update_is_whole_or_absent", true).await;
}

async fn kill_at_each_step(test: &str, is_update: bool) {
    let request = if is_update { Request::update() } else { Request::add("../shelf") };
    if let (Some(root), Ok(step)) = (env::var_os(ROOT), env::var(STEP)) {
        let countdown = Countdown(AtomicUsize::new(step.parse().unwrap()));
        tracing::subscriber::set_global_default(countdown).unwrap();
        return apply(Path::new(&root), request).await;
    }

    let unharmed = prepare(is_update).await;
    let before = outcome(unharmed.path()).await;
    apply(unharmed.path(), request).await;
    let after = outcome(unharmed.path()).await;

    let mut finished = Vec::new();
    for step in 0.. {
        let root = prepare(is_update).await;
        if !kill_at(step, test, root.path()) {
            break;
        }
        let found = outcome(root.path()).await;
        assert!(found == before || found == after, "after a kill at step {step}: {found:#?}");
        finished.push(found == after);
        if found == after {
            open(root.path()).await.changes().undo(&owner(), None).await.unwrap();
            assert_eq!(outcome(root.path()).await.0, before.0, "undone after step {step}");
        }
    }
    // Each file is staged and then moved, so there are many steps, on both sides of the commit.
    assert!(finished.len() >= 8 && !finished[0] && finished[7], "{finished:?}");
}

/// Two skills to add, or to update with a merge, a new file and a removed one.
async fn prepare(is_update: bool) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    fs::create_dir_all(root.path().join("project/.git")).unwrap();
    write("shelf/backup/SKILL.md", "Dump it.\n");
    write("shelf/deploy/SKILL.md", "Build.\n\nTag.\n");
    write("shelf/deploy/old/notes.md", "Old.\n");
    if is_update {
        apply(root.path(), Request::add("../shelf")).await;
        write("project/.agents/skills/deploy/SKILL.md", "Build twice.\n\nTag.\n");
        write("shelf/backup/SKILL.md", "Dump it daily.\n");
        write("shelf/deploy/SKILL.md", "Build.\n\nSign.\n");
        write("shelf/deploy/new/notes.md", "New.\n");
        fs::remove_dir_all(root.path().join("shelf/deploy/old")).unwrap();
    }
    root
}

fn owner() -> Speaker {
    Speaker::new("owner", Role::Owner)
}

async fn open(root: &Path) -> Skillbook {
    let environment = Environment::new(root.join("project")).with_home(root.join("home"));
    let builder = Skillbook::builder().environment(environment);
    builder.state(State::Folder(root.join("state"))).open().await.unwrap()
}

async fn apply(root: &Path, request: Request) {
    let book = open(root).await;
    let preview = book.supply().preview(&owner(), request).await.unwrap();
    book.supply().apply(&owner(), preview).await.unwrap();
}

/// What is there once anybody has listed the skills.
async fn outcome(root: &Path) -> Outcome {
    let book = open(root).await;
    book.catalog().await;

    let mut files = BTreeMap::new();
    let mut folders = vec![root.join("project")];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            match fs::read_to_string(&path) {
                Ok(text) => drop(files.insert(path.strip_prefix(root).unwrap().to_owned(), text)),
                Err(_) => folders.push(path),
            }
        }
    }
    let registry = book.changes().registry();
    assert!(registry.unfinished().await.unwrap().is_empty());
    (files, registry.history(None).await.unwrap().len())
}

/// Runs `test` in another process. `false` if that had no such step, and ran to its end.
fn kill_at(step: usize, test: &str, root: &Path) -> bool {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", test]).env(ROOT, root).env(STEP, step.to_string());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let has_stopped = lines.any(|line| line.unwrap().ends_with(STOPPED));
    if has_stopped {
        child.kill().unwrap();
    }
    assert_eq!(child.wait().unwrap().success(), !has_stopped);
    has_stopped
}

/// Hangs at one of the events by which the registry marks its steps.
struct Countdown(AtomicUsize);

impl Subscriber for Countdown {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target().starts_with("skills_registry")
    }

    fn event(&self, event: &Event<'_>) {
        if self.enabled(event.metadata()) && self.0.fetch_sub(1, Ordering::SeqCst) == 0 {
            writeln!(io::stdout(), "{STOPPED}").expect("the test is listening");
            io::stdin().read_line(&mut String::new()).unwrap();
        }
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}
