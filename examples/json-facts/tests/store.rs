use std::{fs, path::Path, sync::Arc};

use json_facts::JsonFacts;
use serde_json::json;
use skillbook::{Environment, Role, Skillbook, Speaker, State};
use skills_core::BoxError;

async fn open(folder: &Path) -> skillbook::Result<Skillbook> {
    Skillbook::builder()
        .environment(Environment::new(folder))
        .state(State::Memory)
        .fact_store(Arc::new(JsonFacts::new(folder)))
        .open()
        .await
}

#[tokio::test]
async fn the_store_keeps_the_contract() -> Result<(), BoxError> {
    let folder = tempfile::tempdir()?;
    skills_memory::conformance::store(&JsonFacts::new(folder.path())).await?;
    Ok(())
}

#[tokio::test]
async fn a_fact_outlasts_its_skillbook_until_the_speaker_is_erased() -> Result<(), BoxError> {
    let folder = tempfile::tempdir()?;
    let speaker = Speaker::new("u1", Role::Member);
    let monday = open(folder.path()).await?.session("monday").await?;
    monday.call(&speaker, "memory_add", json!({"fact": "Is vegan", "kind": "core"})).await?;

    let book = open(folder.path()).await?;
    let turn = book.session("tuesday").await?.turn(&speaker, "plan a dinner").await?;
    assert!(turn.memory.contains("Is vegan"));

    assert_eq!(book.records().erase_speaker("u1").await?.facts, 1);
    assert!(!fs::read_to_string(folder.path().join("facts.json"))?.contains("vegan"));
    Ok(())
}
