use serde_json::json;
use skills_core::{Scope, tool::Context};
use skills_registry::{Action, Outcome};

use crate::library::{Library, NOW, assert_refused, but};

#[tokio::test]
async fn an_agent_sees_what_it_carries() {
    let mut library = Library::new();
    library.create("deploy").await;
    library.ok("agent_create", json!({"name": "coder", "skills": ["deploy"]})).await;
    library.agent = Some("coder");
    library.create("review").await;
    let offered = async |library: &Library| {
        library.catalog().await.offered().map(|entry| entry.name().to_string()).collect::<Vec<_>>()
    };
    assert_eq!(offered(&library).await, ["deploy", "writing-skills"]);

    let swap = json!({"agent": "coder", "add": ["review"], "remove": ["deploy"]});
    library.ok("agent_skills", swap).await;
    assert_eq!(offered(&library).await, ["review", "writing-skills"]);

    library.perform(Action::RemoveAgent { name: "coder".into() }).await.unwrap();
    assert_eq!(offered(&library).await.len(), 3);
    library.ok("agent_create", json!({"name": "coder"})).await;
    assert_eq!(offered(&library).await, ["writing-skills"]);
}

#[tokio::test]
async fn agent_tools_refuse_the_whole_call() {
    let library = Library::new();
    library.create("deploy").await;
    library.ok("agent_create", json!({"name": "coder"})).await;
    for (arguments, reason) in [
        (json!({"name": "new", "skills": ["deploy", "nope"]}), "No skill \"nope\""),
        (json!({"name": "coder"}), "already exists"),
        (json!({"name": "default"}), "already exists"),
        (json!({"name": "../x"}), "lowercase"),
    ] {
        library.refused("agent_create", arguments, reason).await;
    }
    let add = || json!({"agent": "coder", "add": ["deploy"]});
    for (arguments, reason) in [
        (but(add(), "agent", "codr"), "Existing: coder"),
        (but(add(), "add", ["deploy", "nope"]), "No skill"),
        (but(add(), "remove", ["nope"]), "No skill"),
        (but(add(), "remove", ["deploy"]), "both added and removed"),
        (but(add(), "remove", ["writing-skills"]), "cannot be removed"),
        (json!({"agent": "coder"}), "Name a skill"),
    ] {
        library.refused("agent_skills", arguments, reason).await;
    }
}

#[tokio::test]
async fn without_the_skills_addon_an_agent_is_created_bare() {
    let library = Library::new();
    let (tool, catalog) =
        (library.registry.tools_without_skills(None).remove(0), library.catalog().await);
    let call = |arguments| tool.call(Context::new(&library.speaker, &catalog, NOW), arguments);
    assert!(!call(json!({"name": "coder", "skills": []})).await.unwrap().ok);
    assert!(call(json!({"name": "coder"})).await.unwrap().ok);
    assert!(library.registry.snapshot().await.unwrap().agents().contains_key("coder"));
}

#[tokio::test]
async fn a_group_is_replaced_whole_and_its_skills_outlive_it() {
    let library = Library::new();
    library.create("deploy").await;
    library.create("review").await;
    let group = || json!({"name": "ops", "description": "é".repeat(200), "skills": ["deploy"]});
    library.ok("skill_group_set", group()).await;
    library.ok("skill_group_set", but(group(), "skills", ["review"])).await;
    assert_eq!(library.registry.snapshot().await.unwrap().groups()["ops"].skills, ["review"]);

    library.refused("skill_group_set", but(group(), "description", "x".repeat(201)), "200").await;
    library.refused("skill_group_set", but(group(), "skills", ["nope"]), "No skill").await;
    library.refused("skill_group_set", but(group(), "name", "a\0b"), "lowercase").await;
    library.refused("skill_group_delete", json!({"name": "opz"}), "Existing: ops").await;

    library.ok("skill_group_delete", json!({"name": "ops"})).await;
    assert!(library.catalog().await["review"].notes.groups.is_empty());
    library.undo(None).await.unwrap();
    assert_eq!(library.catalog().await["review"].notes.groups, ["ops"]);
}

#[tokio::test]
async fn a_deleted_skill_leaves_every_list_until_that_is_undone() {
    let library = Library::new();
    library.create("deploy").await;
    library.create("review").await;
    library.ok("agent_create", json!({"name": "coder", "skills": ["deploy"]})).await;
    library
        .ok("skill_group_set", json!({"name": "g", "description": "G", "skills": ["deploy"]}))
        .await;
    library.ok("skill_delete", json!({"name": "deploy"})).await;
    let snapshot = library.registry.snapshot().await.unwrap();
    assert!(
        snapshot.agents()["coder"].skills.is_empty() && snapshot.groups()["g"].skills.is_empty()
    );

    library.ok("agent_skills", json!({"agent": "coder", "add": ["review"]})).await;
    library.ok("skill_group_delete", json!({"name": "g"})).await;
    library.undo(Some(5)).await.unwrap();

    let snapshot = library.registry.snapshot().await.unwrap();
    assert_eq!(snapshot.agents()["coder"].skills, ["deploy", "review"]);
    assert!(snapshot.groups().is_empty());
}

#[tokio::test]
async fn a_name_is_disabled_for_the_user_or_for_one_project() {
    let ours = Library::new();
    let theirs = Library::on(ours.store.clone(), "theirs", |_| {});
    let name = || "writing-skills".to_owned();
    let count =
        async |library: &Library| library.registry.snapshot().await.unwrap().disabled().count();

    ours.perform(Action::Disable { name: name(), scope: Scope::named("project") }).await.unwrap();
    assert_eq!((count(&ours).await, count(&theirs).await), (1, 0));
    ours.perform(Action::Disable { name: name(), scope: Scope::USER }).await.unwrap();
    assert_eq!((count(&ours).await, count(&theirs).await), (2, 1));

    let enable = Action::Enable { name: name(), scope: None };
    ours.perform(enable.clone()).await.unwrap();
    assert_eq!((count(&ours).await, count(&theirs).await), (0, 0));
    assert_eq!(ours.perform(enable).await.unwrap(), Outcome::Unchanged);
    assert_refused(
        ours.perform(Action::Enable { name: "nope".into(), scope: None }).await,
        "No skill",
    );
}
