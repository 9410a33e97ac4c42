//! What ranking is given to read, which no public method shows.
#![allow(clippy::unwrap_used, reason = "a fixture that cannot be built is a failed test")]

use std::fs;

use serde_json::json;
use skills_core::{Role, Scope, Speaker};
use skills_feedback::{Thumb, store::Forget};
use skills_sql::Existing;
use tempfile::TempDir;

use crate::{Config, Environment, Example, Skillbook, State, feedback::previous_message};

const OWN_WORDS: &str = "kick the wombat\nout the door";

struct Machine(TempDir);

impl Machine {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        for folder in ["skills", "a/.git", "b/.git"] {
            fs::create_dir_all(root.path().join(folder)).unwrap();
        }
        fs::write(root.path().join("skills/deploy.md"), "Use when deploying a release.").unwrap();
        Self(root)
    }

    async fn open(&self, project: &str, config: Config) -> Skillbook {
        Skillbook::builder()
            .config(config)
            .environment(Environment::new(self.0.path().join(project)))
            .folder(self.0.path().join("skills"))
            .state(State::Folder(self.0.path().join("state")))
            .open()
            .await
            .unwrap()
    }
}

fn owner() -> Speaker {
    Speaker::new("ada", Role::Owner)
}

/// Each lesson as `origin: text -> number of skills`.
async fn lessons(book: &Skillbook) -> Vec<String> {
    let lessons = book.learning().lessons().await.unwrap().into_iter();
    lessons
        .map(|it| format!("{}: {} -> {}", it.origin.as_str(), it.text, it.skills.len()))
        .collect()
}

async fn say_and_load(book: &Skillbook, message: &str) {
    let session = book.session(message).await.unwrap();
    session.turn(&owner(), message).await.unwrap();
    assert!(session.call(&owner(), "load_skill", json!({"name": "deploy"})).await.unwrap().ok);
}

#[tokio::test]
async fn another_project_sees_a_lesson_with_the_key_that_its_skill_has_there() {
    let machine = Machine::new();
    let here = machine.open("a", Config::default()).await;
    let there = machine.open("b", Config::default()).await;
    here.learning().teach(&owner(), [Example::new(OWN_WORDS, ["deploy"])]).await.unwrap();

    let [lesson] = &there.learning().lessons().await.unwrap()[..] else { panic!() };
    assert_eq!(lesson.skills, [there.catalog().await["deploy"].key()]);
    assert_eq!(&lesson.scope, here.records().scope());
    assert!(
        here.records().scope() != there.records().scope() && *here.records().scope() != Scope::USER
    );
}

#[tokio::test]
async fn a_load_or_a_call_teaches_and_a_push_does_not() {
    let machine = Machine::new();
    let book = machine.open("a", Config::default()).await;
    let session = book.session("chat").await.unwrap();
    assert_eq!(previous_message(&session).await.unwrap(), None);
    assert_eq!(session.turn(&owner(), "deploy the release").await.unwrap().skills, ["deploy"]);
    assert!(lessons(&book).await.is_empty());
    assert_eq!(book.learning().store().prompts(book.records().scopes()).await.unwrap(), []);
    session.rate(&owner(), Thumb::Down, "").await.unwrap();

    say_and_load(&book, OWN_WORDS).await;
    let session = book.session("call").await.unwrap();
    session.turn(&owner(), "/deploy the\nzeppelin").await.unwrap();
    assert_eq!(previous_message(&session).await.unwrap().unwrap(), "/deploy the\nzeppelin");
    assert_eq!(
        lessons(&book).await,
        [
            "thumb: deploy the release -> 0",
            "use: kick the wombat\nout the door -> 1",
            "use: /deploy the\nzeppelin -> 1"
        ]
    );

    let mut config = Config::default();
    config.feedback.keep_prompts = false;
    let private = machine.open("a", config).await;
    assert_eq!(lessons(&private).await, ["thumb: deploy the release -> 0"]);
    assert_ne!(
        private.learning().lessons_version().await.unwrap(),
        book.learning().lessons_version().await.unwrap()
    );
}

#[tokio::test]
async fn whatever_erases_lessons_changes_their_version_and_removes_their_index() {
    for way in ["speaker", "feedback", "lessons", "thumb", "import"] {
        let machine = Machine::new();
        let book = machine.open("a", Config::default()).await;
        let mut empty = Vec::new();
        book.maintenance().database().export(&mut empty).await.unwrap();
        say_and_load(&book, OWN_WORDS).await;
        let before = book.learning().lessons_version().await.unwrap();
        let index = book.library().cache_dir().unwrap().join("lessons");
        fs::create_dir_all(&index).unwrap();
        fs::write(index.join("index"), "wombat").unwrap();

        let session = book.session(OWN_WORDS).await.unwrap();
        let project = Forget::Scopes(vec![book.records().scope().clone()]);
        match way {
            "speaker" => assert_eq!(book.records().erase_speaker("ada").await.unwrap().lessons, 1),
            "feedback" => {
                assert_eq!(book.learning().forget(&owner(), &project).await.unwrap().prompts, 1);
            }
            "lessons" => assert_eq!(book.learning().forget_lessons(&owner()).await.unwrap(), 1),
            "thumb" => drop(session.rate(&owner(), Thumb::Down, "").await.unwrap()),
            _ => assert_eq!(
                book.maintenance().import_state(&empty[..], Existing::Replace).await.unwrap(),
                0
            ),
        }
        assert!(lessons(&book).await.is_empty(), "{way}");
        // A thumb asks for no erasure, and must not cost the other lessons their vectors.
        assert_eq!(index.exists(), way == "thumb", "{way}");
        assert_ne!(book.learning().lessons_version().await.unwrap(), before, "{way}");
    }
}
