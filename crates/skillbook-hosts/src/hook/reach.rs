//! How the skills within a conversation's reach differ from those of its directory.

use std::{
    path::{Path, PathBuf},
    time::SystemTime,
};

use super::{Event, EventKind, Notes, Start, notes::Topic};
use crate::{View, shell};

/// Where a package keeps skills. A plain `skills` folder may well hold its source code.
const PACKAGE_FOLDERS: [&str; 2] = [".claude/skills", ".agents/skills"];
/// Each is looked for on the disk, and a pasted log may hold thousands.
const MAX_NAMED_PATHS: usize = 32;

/// Fits `view` to the conversation that `event` is of. This blocks.
pub(super) fn adjust(view: &mut View, event: &Event, notes: Option<&Notes>) {
    let has_skill_tool = view.host.skill_tool().is_some();
    view.may_lack_skill_tool = has_skill_tool && event.subagent.is_some();

    let mut packages = package_folders(view, event);
    if let Some(notes) = notes
        && let Some(session) = &event.session
    {
        packages = with_earlier_packages(packages, notes, session);
        if has_skill_tool {
            forget_late_folders(view, event, notes, session);
        }
        if view.host.scans_once() && view.scanned.is_none() {
            view.scanned = start_of_session(event, notes, session);
        }
        if event.greets_user() {
            notes.remove_old();
        }
    }
    // A session may be taken up again in another project.
    packages.retain(|folder| folder.starts_with(view.root()));
    view.options.project_folders.extend(packages);
}

/// The skill folders of a monorepo's packages that the event has to do with.
fn package_folders(view: &View, event: &Event) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for path in paths_of(event) {
        let path = view.environment.resolve(shell::with_home(path, view.environment.home()));
        // A file that is yet to be written still lies in its package.
        let Some(real) = path.ancestors().find_map(|it| dunce::canonicalize(it).ok()) else {
            continue;
        };
        let Ok(inside) = real.strip_prefix(view.root()) else { continue };
        let mut directory = view.root().to_owned();
        // What is installed or hidden, such as another worktree, is no package of the project.
        for step in inside.iter().take_while(|step| !is_foreign(&step.to_string_lossy())) {
            directory.push(step);
            for folder in PACKAGE_FOLDERS.map(|name| directory.join(name)) {
                if !view.project.contains(&directory)
                    && !folders.contains(&folder)
                    && folder.is_dir()
                {
                    folders.push(folder);
                }
            }
        }
    }
    folders
}

fn is_foreign(folder: &str) -> bool {
    folder.starts_with('.') || ["node_modules", "site-packages", "vendor", "venv"].contains(&folder)
}

fn paths_of(event: &Event) -> Vec<&Path> {
    let mut paths = Vec::from_iter(event.directory.as_deref());
    match &event.kind {
        EventKind::FilesRead(files) => paths.extend(files.iter().map(PathBuf::as_path)),
        EventKind::FileWritten(file) => paths.push(file),
        EventKind::Message(message) => {
            let words = message.split(|c: char| c.is_whitespace() || "`'\"()<>,@".contains(c));
            let named = words.filter(|word| word.contains('/') && word.len() <= 1024);
            let named = named.map(|word| Path::new(word.trim_end_matches(['.', ':', '?', '!'])));
            paths.extend(named.take(MAX_NAMED_PATHS));
        }
        _ => {}
    }
    paths
}

/// Once a session has worked in a package, it keeps that package's skills.
fn with_earlier_packages(found: Vec<PathBuf>, notes: &Notes, session: &str) -> Vec<PathBuf> {
    let mut packages = paths_in(notes, Topic::Packages(session));
    for folder in found {
        if !packages.contains(&folder) {
            notes.append(Topic::Packages(session), &folder.to_string_lossy());
            packages.push(folder);
        }
    }
    packages
}

/// A host's tool learns of a new skill, but only in a folder that was there when the host started.
fn forget_late_folders(view: &mut View, event: &Event, notes: &Notes, session: &str) {
    let topic = Topic::MissingFolders(session);
    if event.greets_user() && event.kind != EventKind::Start(Start::Cleared) {
        let missing = view.own_folders.iter().filter(|folder| !folder.exists());
        let lines: Vec<_> = missing.map(|folder| folder.to_string_lossy()).collect();
        notes.write(topic, &lines.join("\n"));
    }
    let missing = paths_in(notes, topic);
    view.own_folders.retain(|folder| !missing.contains(folder));
}

/// When the session began, or else when its first event came.
fn start_of_session(event: &Event, notes: &Notes, session: &str) -> Option<SystemTime> {
    let topic = Topic::Start(session);
    let is_first = notes.written_at(topic).is_none();
    if is_first || event.greets_user() {
        notes.write(topic, "");
        // Not every host has an event for the start.
        notes.remove_old();
    }
    notes.written_at(topic)
}

fn paths_in(notes: &Notes, topic: Topic) -> Vec<PathBuf> {
    notes.read(topic).unwrap_or_default().lines().map(PathBuf::from).collect()
}
