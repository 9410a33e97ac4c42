//! A host's own evidence, and its own ranker.

use serde_json::json;
use skillbook::skills_recall::{Evidence, Finding, Query};
use skills_core::{Catalog, Entry, Hit, Ranker, SkillName};

use crate::host::{MINUTES_BODY, ROLL_BACK, SkillFolder, owner};

struct Calendar;

impl Evidence for Calendar {
    fn name(&self) -> &str {
        "calendar"
    }

    fn find(&self, _: &Query, _: &Catalog) -> Vec<Finding> {
        vec![Finding::new("minutes", 10.0, "a meeting has just ended")]
    }
}

#[tokio::test]
async fn a_hosts_evidence_brings_a_skill_beside_those_of_the_words() {
    let folder = SkillFolder::new();
    let book = folder.builder().evidence(Calendar).open().await.unwrap();
    let mut skills =
        book.session("chat").await.unwrap().turn(&owner(), ROLL_BACK).await.unwrap().skills;
    skills.sort();
    assert_eq!(skills, ["minutes", "rollback"]);
}

struct Always(SkillName);

impl Ranker for Always {
    fn rank(&self, _: &str, _: usize, _: &(dyn Fn(&Entry) -> bool + Sync)) -> Vec<Hit> {
        vec![Hit { name: self.0.clone(), score: 0.9 }]
    }
}

#[tokio::test]
async fn a_hosts_ranker_serves_turns_and_the_search_tool() {
    let folder = SkillFolder::new();
    let builder =
        folder.builder().ranker(|index| Always(index.catalog()["minutes"].name().clone()));
    let session = builder.open().await.unwrap().session("chat").await.unwrap();
    let turn = session.turn(&owner(), ROLL_BACK).await.unwrap();
    assert!(turn.skills == ["minutes"] && turn.context.contains(MINUTES_BODY), "{turn:?}");
    let found = session.call(&owner(), "skill_search", json!({"query": ROLL_BACK})).await.unwrap();
    assert!(found.content.contains("minutes") && !found.content.contains("rollback"), "{found:?}");
}
