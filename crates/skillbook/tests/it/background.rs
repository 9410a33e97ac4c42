//! What goes on while a host keeps running: summaries after a save, and the dream's timer.

use std::sync::Arc;

use serde_json::json;
use skillbook::{
    Config, Environment, Role, Skillbook, Speaker, State,
    skills_feedback::dream::{Ending, Status},
    skills_registry::Policy,
};
use skills_core::{
    BoxError, Model, async_trait,
    model::{Request, Response},
};
use tempfile::TempDir;
use tokio::sync::{Notify, mpsc};

const SUMMARY: &str = "Sends a fax, when paper is required";

/// A model that answers only when it is told to.
#[derive(Default)]
struct Held {
    is_asked: Notify,
    may_answer: Notify,
}

#[async_trait]
impl Model for Held {
    async fn complete(&self, _: &Request) -> Result<Response, BoxError> {
        self.is_asked.notify_one();
        self.may_answer.notified().await;
        Ok(Response::new(SUMMARY, Vec::new()))
    }
}

async fn open(folder: &TempDir, model: &Arc<Held>) -> Result<(Skillbook, Speaker), BoxError> {
    let mut config = Config::default();
    (config.consent.tools, config.dream.idle_seconds) = (Policy::Auto, 0);
    let builder = Skillbook::builder().environment(Environment::new(folder)).config(config);
    let book = builder.folder(folder).state(State::Memory).model(model.clone()).open().await?;
    Ok((book, Speaker::new("ada", Role::Owner)))
}

#[tokio::test]
async fn a_save_does_not_wait_for_its_summary() -> Result<(), BoxError> {
    let (folder, model) = (TempDir::new()?, Arc::default());
    let (book, owner) = open(&folder, &model).await?;
    let skill = json!({"name": "fax", "description": "Use to fax", "body": "Dial."});
    assert!(book.session("chat").await?.call(&owner, "skill_create", skill).await?.ok);

    model.is_asked.notified().await;
    let saved = book.catalog().await["fax"].clone();
    assert_eq!(saved.summary(), "Use to fax");

    model.may_answer.notify_one();
    while book.catalog().await["fax"].summary() != SUMMARY {}
    assert_eq!(book.catalog().await["fax"].digest(), saved.digest());
    Ok(())
}

#[tokio::test]
async fn the_timer_dreams_when_idle_and_stops_in_the_middle_of_a_call() -> Result<(), BoxError> {
    let (folder, model) = (TempDir::new()?, Arc::<Held>::default());
    std::fs::write(folder.path().join("fax.md"), "Use to fax.")?;
    std::fs::write(folder.path().join("telex.md"), "Use to cable.")?;
    let (book, owner) = open(&folder, &model).await?;
    let (reports, mut heard) = mpsc::unbounded_channel();
    let timer = book.learning().dream_timer(owner, move |report| drop(reports.send(report)));

    model.is_asked.notified().await;
    model.may_answer.notify_one();
    model.is_asked.notified().await;
    timer.stop().await;

    let report = heard.recv().await.ok_or("no report")??;
    assert_eq!(report.ending, Ending::Stopped);
    assert_eq!(report.actions.iter().filter(|action| action.status == Status::Applied).count(), 1);
    Ok(())
}
