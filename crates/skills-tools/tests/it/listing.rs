use serde_json::json;
use skills_core::{Catalog, Skill};

use crate::call;

fn numbered(count: usize) -> Catalog {
    let skill = |n| Skill::from_text(&format!("s{n:03}"), &format!("Task {n}.")).unwrap();
    (0..count).map(skill).collect::<Catalog>().annotated(|entry, notes| {
        if entry.name() == "s007" {
            notes.groups.push("spies".to_owned());
            notes.carriers.push("scout".to_owned());
            notes.uncarried = true;
        }
    })
}

#[tokio::test]
async fn pages_cover_the_library_once() {
    let first = call(&numbered(70), "skill_list", json!({})).await.content;
    assert!(first.ends_with("20 more: call again with cursor \"s049\"."), "{first}");
    let second = call(&numbered(70), "skill_list", json!({"cursor": "s049"})).await.content;
    assert_eq!((first.matches("\n- ").count(), second.matches("\n- ").count()), (50, 20));
    assert!(second.contains("- s050") && !second.contains("cursor"));
}

#[tokio::test]
async fn a_group_or_words_filter_the_list() {
    for filter in [json!({"group": "spies"}), json!({"query": "TASK s007"})] {
        assert_eq!(
            call(&numbered(70), "skill_list", filter).await.content,
            "1 skill in all.\n- s007 (user; groups: spies; carried by scout): Task 7."
        );
    }
    let reply = call(&numbered(70), "skill_list", json!({"group": "spy"})).await;
    assert!(!reply.ok && reply.content.ends_with("Groups: spies."));
}

#[tokio::test]
async fn search_without_a_ranker_puts_most_words_first() {
    let reply =
        call(&numbered(70), "skill_search", json!({"query": "task s012", "limit": 2})).await;
    assert_eq!(reply.content, "- s012: Task 12.\n- s000: Task 0.");
    assert!(!call(&numbered(1), "skill_search", json!({"query": " "})).await.ok);
}
