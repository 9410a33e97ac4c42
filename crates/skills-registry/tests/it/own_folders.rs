//! Skills in the user's other folders.

use serde_json::json;
use skills_core::{Authorship, Change, Edit, Origin, Scope};
use skills_registry::{Action, OtherFolder};

use crate::{
    bundles::import,
    library::{Library, assert_refused},
};

fn library() -> Library {
    let library = Library::with(|config| {
        config.other_folders = vec![OtherFolder::new(config.folder.with_file_name("other"))];
    });
    library.write("other/notes/SKILL.md", "Old.");
    library
}

#[tokio::test]
async fn a_tool_always_asks_and_a_person_need_not() {
    let library = library();
    let before = library.disk();
    for (tool, arguments) in [
        ("skill_edit", json!({"name": "notes", "old": "Old", "new": "New"})),
        ("skill_update", json!({"name": "notes", "body": "New."})),
        ("skill_write_file", json!({"name": "notes", "resource": "a.md", "content": "x"})),
        ("skill_delete", json!({"name": "notes"})),
    ] {
        assert!(library.call(tool, arguments).await.proposal.is_some(), "{tool}");
    }
    assert_eq!(library.disk(), before);

    library.approve(1).await.unwrap();
    assert_eq!(library.read("other/notes/SKILL.md"), "New.");
    assert_eq!(library.registry.history(None).await.unwrap()[0].scope, Scope::USER);
    library.perform(Action::Delete { name: "notes".into() }).await.unwrap();
    assert!(!library.path("other/notes").exists());
}

#[tokio::test]
async fn an_import_does_not_replace_them() {
    let library = library();
    library.write("notes.md", "New.");
    import(&library, "notes.md").await.unwrap();
    assert_eq!(library.read("other/notes/SKILL.md"), "Old.");
    assert_eq!(library.read("skills/notes/SKILL.md"), "New.");
}

#[tokio::test]
async fn a_hosts_own_skills_and_what_symlinks_lead_to_stay_read_only() {
    let library = library();
    library.write("other/.system/shipped/SKILL.md", "Theirs.");
    assert_eq!(library.catalog().await["shipped"].notes.authorship, Authorship::ReadOnly);
    library.refused("skill_delete", json!({"name": "shipped"}), "read-only").await;
    #[cfg(unix)]
    {
        library.write("away/far/SKILL.md", "Far.");
        std::os::unix::fs::symlink(library.path("away/far"), library.path("other/far")).unwrap();
        library.refused("skill_update", json!({"name": "far", "body": "x"}), "symlink").await;
    }
}

#[tokio::test]
async fn one_change_writes_one_folder() {
    let library = library();
    library.create("deploy").await;
    let catalog = library.catalog().await;
    let edits = ["notes", "deploy"].map(|name| Edit::Delete {
        name: catalog[name].name().clone(),
        base: catalog[name].digest(),
        successor: None,
    });
    assert_refused(library.submit(Change::new(Origin::Dream, "", edits.into())).await, "Split it");
}
