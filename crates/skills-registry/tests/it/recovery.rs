//! Changes that a writer left pending. Those of really killed writers are tested in `skills-sql`.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use std::{fs, path::PathBuf};

use serde_json::json;
use skills_core::Digest;
use skills_registry::{Status, Store, store::Commit};

use crate::{bundles::import, library::Library};

/// An import of two files, of which only `SKILL.md` was moved into place. It is change 1.
async fn interrupted() -> Library {
    let library = Library::new();
    for file in ["SKILL.md", "run.sh"] {
        library.write(&format!("skills/deploy/{file}"), "Old.");
        library.write(&format!("in/deploy/{file}"), "New.");
    }
    import(&library, "in/deploy").await.unwrap();
    library.write("skills/deploy/run.sh", "Old.");
    let commit = Commit { statuses: vec![(1, Status::Pending, None)], ..Commit::default() };
    library.store.lock().await.unwrap().commit(commit).await.unwrap();
    library
}

/// A file here keeps the change from being staged, even for a user whom no permission binds.
fn stage(library: &Library) -> PathBuf {
    library.path(&format!("skills/.skillbook-{}", Digest::of("deploy/SKILL.md\ndeploy/run.sh")))
}

async fn told(library: &Library) -> Vec<String> {
    let unfinished = library.registry.unfinished().await.unwrap();
    unfinished.iter().map(|it| it.problem().code.into_owned()).collect()
}

#[tokio::test]
async fn what_cannot_be_written_now_stays_pending_until_it_can() {
    let library = interrupted().await;
    fs::write(stage(&library), "").unwrap();

    assert_eq!(told(&library).await, ["change-unfinished"]);
    let edit = json!({"name": "deploy", "old": "New", "new": "Newer"});
    library.refused("skill_edit", edit, "half done").await;
    library.create("unrelated").await;

    fs::remove_file(stage(&library)).unwrap();
    assert_eq!(told(&library).await, [""; 0]);
    assert_eq!(library.read("skills/deploy/run.sh"), "New.");
}

#[tokio::test]
async fn a_rollback_is_told_once_it_is_whole() {
    let library = interrupted().await;
    library.write("skills/deploy/run.sh", "Edited by hand.");
    fs::write(stage(&library), "").unwrap();
    assert_eq!(told(&library).await, ["change-unfinished"]);

    fs::remove_file(stage(&library)).unwrap();
    assert_eq!(told(&library).await, ["change-rolled-back"]);
    assert_eq!(library.read("skills/deploy/SKILL.md"), "Old.");
    assert_eq!(library.read("skills/deploy/run.sh"), "Edited by hand.");
    assert!(library.registry.diff(1).await.unwrap().contains("+New."));
}

#[tokio::test]
async fn a_process_that_cannot_see_the_folder_leaves_the_change_alone() {
    let library = interrupted().await;
    fs::rename(library.path("skills"), library.path("unmounted")).unwrap();
    Library::on(library.store.clone(), "elsewhere", |_| {}).create("unrelated").await;
    fs::rename(library.path("unmounted"), library.path("skills")).unwrap();

    assert_eq!(told(&library).await, [""; 0]);
    assert_eq!(library.read("skills/deploy/run.sh"), "New.");
}

#[tokio::test]
async fn a_reader_names_a_living_writer_and_does_not_wait_for_it() {
    let library = interrupted().await;
    let _writer = library.store.lock().await.unwrap();

    let problem = library.registry.unfinished().await.unwrap()[0].problem();

    assert!(problem.message.contains(&format!("process {}", std::process::id())), "{problem}");
    assert_eq!(library.read("skills/deploy/run.sh"), "Old.");
}
