use serde_json::json;
use skills_core::{Change, Digest, Edit, Entry, Origin, SkillName};
use skills_registry::{Action, Outcome, Policy};

use crate::library::{Library, assert_refused};

async fn dreaming(skills: &[&str]) -> Library {
    let library = Library::with(|config| config.dream = Policy::Auto);
    for name in skills {
        library.create(name).await;
    }
    library
}

fn name(name: &str) -> SkillName {
    name.parse().expect("a valid name")
}

fn create(skill: &str) -> Edit {
    let text = format!("---\nname: {skill}\ndescription: Use for both\n---\nBoth.\n");
    Edit::Create { name: name(skill), category: None, text }
}

fn delete(entry: &Entry, successor: Option<&str>) -> Edit {
    Edit::Delete {
        name: entry.name().clone(),
        base: entry.digest(),
        successor: successor.map(name),
    }
}

fn dream(edits: impl Into<Vec<Edit>>) -> Change {
    Change::new(Origin::Dream, "They overlap.", edits.into())
}

#[tokio::test]
async fn groups_carriers_and_pins_follow_a_merge_and_come_back() {
    let library = dreaming(&["a", "b"]).await;
    library.ok("agent_create", json!({"name": "coder", "skills": ["a", "b"]})).await;
    library.ok("skill_group_set", json!({"name": "g", "description": "G", "skills": ["b"]})).await;
    library.perform(Action::Pin { name: "a".into(), pinned: true }).await.unwrap();
    let (disk, old) = (library.disk(), library.catalog().await);

    let merge = [create("ab"), delete(&old["a"], Some("ab")), delete(&old["b"], Some("ab"))];
    library.submit(dream(merge)).await.unwrap();

    let notes = library.catalog().await["ab"].notes.clone();
    assert!(notes.pinned && notes.groups == ["g"] && notes.carriers == ["coder"], "{notes:?}");
    library.undo(None).await.unwrap();
    let now = library.catalog().await;
    assert_eq!((&now["a"].notes, &now["b"].notes), (&old["a"].notes, &old["b"].notes));
    assert_eq!(library.registry.snapshot().await.unwrap().agents()["coder"].skills, ["a", "b"]);
    assert_eq!(library.disk(), disk);
}

#[tokio::test]
async fn one_bad_edit_refuses_the_whole_change() {
    let library = dreaming(&["a", "pinned"]).await;
    library.perform(Action::Pin { name: "pinned".into(), pinned: true }).await.unwrap();
    let (disk, catalog) = (library.disk(), library.catalog().await);
    let update = |base, text: &str| Edit::Update { name: name("a"), base, text: text.into() };
    let (a, base) = (&catalog["a"], catalog["a"].digest());
    let mut nested = create("inner");
    if let Edit::Create { category, .. } = &mut nested {
        *category = Some("new".into());
    }
    for (bad, reason) in [
        (update(Digest::of("older"), a.text()), "has changed since"),
        (update(base, "No frontmatter."), "no description"),
        (update(base, &a.text().replace("name: a", "name: b")), "permanent"),
        (update(base, &a.text().replace("Use for", "Use: for")), "cannot be a skill"),
        (delete(&catalog["writing-skills"], None), "read-only"),
        (delete(&catalog["pinned"], None), "never pruned"),
        (delete(a, Some("nowhere")), "No skill"),
        (delete(a, Some("a")), "cannot be a successor"),
        (create("new"), "twice"),
        (nested, "inside it"),
    ] {
        assert_refused(library.submit(dream([create("new"), bad])).await, reason);
        assert_eq!(library.disk(), disk);
    }
}

#[tokio::test]
async fn a_persons_file_is_only_ever_proposed_and_only_once() {
    let library = dreaming(&["a"]).await;
    library.write("skills/a/SKILL.md", "Edited by hand.");
    let mut prune = dream([delete(&library.catalog().await["a"], None)]);
    prune.topic = Some("prune a".into());

    assert!(matches!(library.submit(prune.clone()).await, Ok(Outcome::Proposed { .. })));
    assert_refused(library.submit(prune).await, "already waiting");
    assert!(library.registry.settled_topics().await.unwrap().contains("prune a"));
}

#[tokio::test]
async fn one_undo_reverts_a_whole_batch() {
    let library = dreaming(&["a", "b"]).await;
    let (disk, catalog) = (library.disk(), library.catalog().await);
    for edit in [delete(&catalog["a"], None), create("parent"), create("edited")] {
        let mut change = dream([edit]);
        change.batch = Some("tonight".into());
        library.submit(change).await.unwrap();
    }
    library.write("skills/edited/SKILL.md", "Edited by hand.");

    let undone = library.undo(None).await.unwrap();

    assert_eq!((undone.reverted.len(), undone.refusals.len()), (2, 1));
    assert_eq!(library.read("skills/edited/SKILL.md"), "Edited by hand.");
    std::fs::remove_dir_all(library.path("skills/edited")).unwrap();
    assert_eq!(library.disk(), disk);
}

#[tokio::test]
async fn a_file_beside_the_markdown_makes_a_prune_ask_and_a_later_pin_stops_it() {
    let library = dreaming(&["a"]).await;
    library.write("skills/a/.notes", "Mine.");
    let prune = dream([delete(&library.catalog().await["a"], None)]);
    let Ok(Outcome::Proposed { id, .. }) = library.submit(prune).await else { panic!() };

    library.perform(Action::Pin { name: "a".into(), pinned: true }).await.unwrap();
    assert_refused(library.approve(id).await, "is pinned");
    assert_eq!(library.read("skills/a/.notes"), "Mine.");
}
