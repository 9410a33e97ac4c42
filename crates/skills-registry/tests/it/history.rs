use serde_json::json;
use skills_core::Authorship;
use skills_registry::Policy;

use crate::library::{Library, assert_refused, but, skill};

#[tokio::test]
async fn each_undo_goes_one_change_back_byte_for_byte() {
    let library = Library::new();
    library.write("skills/ops/deploy/skill.md", b"\xef\xbb\xbfShip.\r\n");
    library.write("skills/ops/deploy/assets/logo.png", b"\x89PNG\0\xff");
    library.write("skills/ops/deploy/.env.example", "");
    library.write("skills/flat.md", "Flat.");
    std::fs::create_dir(library.path("skills/ops/deploy/empty")).unwrap();
    #[cfg(unix)]
    {
        use std::os::unix::fs::{PermissionsExt, symlink};
        symlink("../../../gone", library.path("skills/ops/deploy/link")).unwrap();
        let script = library.path("skills/ops/deploy/.env.example");
        std::fs::set_permissions(script, PermissionsExt::from_mode(0o750)).unwrap();
    }
    let mut disks = Vec::new();
    for (tool, arguments) in [
        ("skill_create", but(skill("new"), "category", "a/b")),
        ("skill_update", json!({"name": "deploy", "body": "Tag."})),
        ("skill_delete", json!({"name": "deploy"})),
        ("skill_delete", json!({"name": "flat"})),
    ] {
        disks.push(library.disk());
        library.ok(tool, arguments).await;
    }
    assert!(!library.path("skills/ops").exists());

    while let Some(disk) = disks.pop() {
        library.undo(None).await.unwrap();
        assert_eq!(library.disk(), disk);
    }
    assert_refused(library.undo(None).await, "nothing to undo");
    assert_eq!(library.catalog().await["deploy"].notes.authorship, Authorship::Person);
}

#[tokio::test]
async fn an_earlier_change_is_undone_by_id_and_redone_by_undoing_that() {
    let library = Library::new();
    library.create("first").await;
    library.create("second").await;
    library.undo(Some(1)).await.unwrap();
    assert!(!library.path("skills/first").exists() && library.path("skills/second").exists());
    assert_refused(library.undo(Some(1)).await, "already undone");
    assert_refused(library.undo(Some(99)).await, "no change 99");

    library.undo(Some(3)).await.unwrap();

    assert_eq!(library.catalog().await["first"].notes.authorship, Authorship::Agent);
    let history = library.registry.history(Some("first")).await.unwrap();
    let history: Vec<_> = history.iter().map(|c| (c.id, c.status.as_str(), c.undoes)).collect();
    assert_eq!(history, [(4, "applied", Some(3)), (3, "undone", Some(1)), (1, "applied", None)]);
    assert!(library.registry.diff(3).await.unwrap().contains("\n-name: first\n"));
}

#[tokio::test]
async fn an_undo_never_overwrites_a_later_edit() {
    let library = Library::new();
    library.create("deploy").await;
    library.write("skills/deploy/notes.txt", "Added by hand.");
    let before = library.disk();
    assert_refused(library.undo(None).await, "has changed since");
    assert_eq!(library.disk(), before);
}

#[tokio::test]
async fn two_projects_share_nothing() {
    let ours = Library::new();
    let theirs = Library::on(ours.store.clone(), "theirs", |config| config.tools = Policy::Ask);
    ours.create("deploy").await;
    theirs.write("skills/deploy/SKILL.md", ours.read("skills/deploy/SKILL.md"));
    let proposal = theirs.call("skill_delete", json!({"name": "deploy"})).await.proposal.unwrap();

    assert!(theirs.registry.history(Some("deploy")).await.unwrap().is_empty());
    assert_eq!(theirs.catalog().await["deploy"].notes.authorship, Authorship::Person);
    assert_refused(theirs.undo(Some(1)).await, "no change 1");
    assert!(ours.registry.proposals().await.unwrap().is_empty());
    assert_refused(ours.approve(proposal).await, "no proposal");
}
