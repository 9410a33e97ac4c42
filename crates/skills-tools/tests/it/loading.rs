use serde_json::json;

use crate::{call, library};

#[tokio::test]
async fn a_skill_comes_with_its_description_arguments_and_resources() {
    let arguments = json!({"name": "git-workflow", "arguments": "topic", "resource": null});
    let reply = call(&library(), "load_skill", arguments).await;
    insta::assert_snapshot!(reply.content);
    assert_eq!(reply.loaded.unwrap().name(), "git-workflow");
}

#[tokio::test]
async fn case_separators_and_a_typo_are_forgiven() {
    for name in ["Git Workflow", "git_workflow", "git-workflwo"] {
        assert!(call(&library(), "load_skill", json!({"name": name})).await.ok, "{name}");
    }
    let reply = call(&library(), "load_skill", json!({"name": "git-flow"})).await;
    assert_eq!(
        (reply.ok, &*reply.content),
        (false, "No skill \"git-flow\". Closest: git-workflow.")
    );
}

#[tokio::test]
async fn a_resource_is_served_only_as_text_from_inside_the_skill() {
    let read = async |path: &str| {
        call(&library(), "load_skill", json!({"name": "git-workflow", "resource": path})).await
    };
    let reply = read("./references/branches.md").await;
    assert!(reply.content == "Name a branch for its ticket.\n" && reply.loaded.is_none());

    for (path, cause) in [
        ("../wipe/SKILL.md", "outside the skill's folder"),
        ("/etc/hostname", "outside the skill's folder"),
        ("references/flow.gif", "is not text"),
        ("branches.md", "- references/branches.md"),
    ] {
        let reply = read(path).await;
        assert!(!reply.ok && reply.content.contains(cause), "{}", reply.content);
        assert!(reply.content.contains(path));
    }
}

#[tokio::test]
async fn a_skill_for_people_only_is_in_no_tool() {
    let reply = call(&library(), "load_skill", json!({"name": "wipe"})).await;
    assert!(!reply.ok && !reply.content.contains("Erase it"));
    for (tool, arguments) in
        [("skill_list", json!({})), ("skill_search", json!({"query": "branch"}))]
    {
        let content = call(&library(), tool, arguments).await.content;
        assert!(content.contains("git-workflow") && !content.contains("wipe"), "{content}");
    }
}

#[tokio::test]
async fn wrong_arguments_are_an_answer() {
    let reply = call(&library(), "load_skill", json!({"skill": "git-workflow"})).await;
    assert!(!reply.ok && reply.content.contains("expected one of `name`"), "{}", reply.content);
}
