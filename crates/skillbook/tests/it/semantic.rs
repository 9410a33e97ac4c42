//! Semantic recall, with an embedder that knows one topic.

use std::{fs, sync::Arc};

use serde_json::json;
use skillbook::{Environment, Progress, Role, Skillbook, Speaker, State, Turn};
use skills_core::{BoxError, Embedder};
use tempfile::TempDir;

struct Outages;

impl Embedder for Outages {
    fn id(&self) -> &str {
        "outages"
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, BoxError> {
        let vector = |text: &&str| match text {
            _ if text.contains("crash the model") => Err("out of memory".into()),
            _ if text.contains("rolled back") || text.contains("broke") => Ok(vec![1.0, 0.0, 0.0]),
            _ if text.contains("Chore") => Ok(vec![0.0, 1.0, 0.0]),
            _ => Ok(vec![0.0, 0.0, 1.0]),
        };
        texts.iter().map(vector).collect()
    }
}

/// A library of `rollback` and this many other skills.
async fn library(others: usize) -> (Skillbook, TempDir) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("rollback.md"), "Use when a deploy must be rolled back.").unwrap();
    for number in 0..others {
        fs::write(folder.path().join(format!("chore-{number}.md")), "Chore of the day.").unwrap();
    }
    let builder = Skillbook::builder().environment(Environment::new(&folder)).folder(&folder);
    (builder.state(State::Memory).embedder(Arc::new(Outages)).open().await.unwrap(), folder)
}

/// The first turn of a new session, and its notice about semantic recall.
async fn turn(book: &Skillbook, session: &str, message: &str) -> (Vec<String>, Option<String>) {
    let session = book.session(session).await.unwrap();
    let speaker = Speaker::new("u1", Role::Owner);
    let Turn { skills, problems, .. } = session.turn(&speaker, message).await.unwrap();
    let notice = problems.into_iter().find(|problem| problem.code == "semantic-unavailable");
    (skills, notice.map(|notice| notice.message))
}

#[tokio::test]
async fn a_turn_does_not_wait_for_the_first_run() {
    let (book, _folder) = library(100).await;
    let (skills, notice) = turn(&book, "a", "roll back the deploy").await;
    assert_eq!(skills, ["rollback"]);
    assert!(notice.unwrap().contains("there is no vector yet"));

    let (sender, reports) = std::sync::mpsc::channel();
    let total =
        book.embeddings().embed(move |progress| sender.send(progress).unwrap()).await.unwrap();
    assert_eq!(total, book.catalog().await.entries().len());
    assert_eq!(reports.iter().last(), Some(Progress::Embedding { done: total, total }));
    assert_eq!(turn(&book, "b", "production broke").await, (vec!["rollback".into()], None));
    assert_eq!(book.embeddings().embed(|_| {}).await.unwrap(), 0);
}

#[tokio::test]
async fn an_edit_is_embedded_in_passing() {
    let (book, folder) = library(100).await;
    book.embeddings().embed(|_| {}).await.unwrap();
    fs::remove_file(folder.path().join("rollback.md")).unwrap();
    fs::write(folder.path().join("revert.md"), "Use when a release is rolled back.").unwrap();
    assert_eq!(turn(&book, "a", "production broke").await, (vec!["revert".into()], None));
}

#[tokio::test]
async fn a_model_that_fails_leaves_the_words() {
    let (book, _folder) = library(1).await;
    let (skills, notice) = turn(&book, "a", "roll back the deploy, crash the model").await;
    assert_eq!(skills, ["rollback"]);
    assert_eq!(notice.unwrap(), "recall goes by words alone: out of memory");
}

#[tokio::test]
async fn the_search_tool_ranks_by_meaning_too() {
    let (book, _folder) = library(1).await;
    let (session, speaker) = (book.session("a").await.unwrap(), Speaker::new("u1", Role::Owner));
    let reply = session.call(&speaker, "skill_search", json!({"query": "broke"})).await.unwrap();
    assert!(reply.content.contains("rollback") && !reply.content.contains("chore"), "{reply:?}");
}
