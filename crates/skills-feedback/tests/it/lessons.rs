use skills_core::{
    Digest, Role, Speaker,
    journal::{Event, SessionLog},
};
use skills_feedback::{
    LessonStore, Listener, MemoryStore, Redacted, Thumb, conformance,
    lesson::{self, Origin, Teacher},
};

use crate::world::{NOW, key, owner, session};

const ASK: &str = "Push the blog live";

fn pushed(name: &str) -> Event {
    Event::Injected { skill: key(name), digest: Digest::of(name) }
}

fn loaded(name: &str) -> Event {
    Event::Loaded { skill: key(name), digest: Digest::of(name) }
}

fn guest() -> Speaker {
    Speaker::new("guest", Role::Member)
}

#[derive(Default)]
struct Chat(MemoryStore);

impl Chat {
    async fn say(&self, speaker: &Speaker, message: &str) {
        let chat = session("chat");
        let listener = Listener::new(&self.0, &chat, NOW);
        listener.message(speaker, message, &[]).await.expect("a store in memory");
    }

    async fn load(&self, name: &str) {
        let chat = session("chat");
        Teacher::new(&self.0, &chat).used(&[key(name)]).await.expect("a store in memory");
    }

    /// A thumb on a turn that had these events.
    async fn rate(&self, speaker: &Speaker, thumb: Thumb, events: &[Event]) {
        let chat = session("chat");
        let log = SessionLog { revision: 0, events: [&[Event::Turn], events].concat() };
        let rated = Listener::new(&self.0, &chat, NOW).rate(speaker, thumb, "", &[]).await;
        let thumb = rated.expect("a store in memory").feedback;
        Teacher::new(&self.0, &chat).rated(&thumb, &log).await.expect("a store in memory");
    }

    /// Each lesson as `origin: text -> skills`.
    async fn lessons(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for lesson in lesson::all(&self.0).await.expect("a store in memory") {
            let skills: Vec<_> = lesson.skills.iter().map(ToString::to_string).collect();
            lines.push(format!(
                "{}: {} -> {}",
                lesson.origin.as_str(),
                lesson.text,
                skills.join(" ")
            ));
        }
        lines
    }
}

#[tokio::test]
async fn the_memory_store_keeps_the_contract() {
    conformance::lessons(&MemoryStore::default()).await.unwrap();
    conformance::history(&MemoryStore::default()).await.unwrap();
}

#[tokio::test]
async fn a_load_teaches_unless_a_member_asked_or_the_message_says_nothing() {
    let chat = Chat::default();
    for (speaker, message) in
        [(guest(), ASK), (owner(), "Yes, go ahead"), (owner(), "/deploy"), (owner(), "It\n  fails")]
    {
        chat.say(&speaker, message).await;
        chat.load("deploy").await;
    }
    assert_eq!(chat.lessons().await, ["use: It\n  fails -> deploy"]);
}

#[tokio::test]
async fn the_latest_thumb_of_a_writer_says_what_a_message_needed() {
    let chat = Chat::default();
    let turn = [pushed("blog"), loaded("deploy")];
    chat.say(&owner(), ASK).await;
    chat.rate(&guest(), Thumb::Up, &turn).await;
    assert!(chat.lessons().await.is_empty());
    chat.rate(&owner(), Thumb::Up, &turn).await;
    assert_eq!(chat.lessons().await, ["thumb: Push the blog live -> blog deploy"]);
    chat.rate(&owner(), Thumb::Down, &turn).await;
    chat.load("blog").await;
    assert_eq!(chat.lessons().await, ["thumb: Push the blog live -> "]);
}

#[tokio::test]
async fn a_thumbs_down_on_what_recall_did_not_push_only_takes_the_lesson_away() {
    for turn in [vec![loaded("deploy")], vec![loaded("deploy"), pushed("deploy")]] {
        let chat = Chat::default();
        chat.say(&owner(), ASK).await;
        chat.load("deploy").await;
        chat.rate(&owner(), Thumb::Down, &turn).await;
        assert!(chat.lessons().await.is_empty());
    }
}

#[tokio::test]
async fn a_thumb_blames_no_request_for_what_another_message_was_given() {
    let chat = Chat::default();
    chat.say(&owner(), ASK).await;
    chat.rate(&owner(), Thumb::Up, &[pushed("blog"), Event::Turn]).await;
    chat.say(&owner(), "No, that's the wrong branch").await;
    chat.rate(&owner(), Thumb::Up, &[pushed("branches")]).await;
    chat.rate(&owner(), Thumb::Down, &[pushed("branches")]).await;
    assert!(chat.lessons().await.is_empty());
}

#[tokio::test]
async fn a_message_that_is_kept_only_as_prompts_is_one_lesson() {
    let (chat, id) = (Chat::default(), session("chat"));
    let listener = Listener::new(&chat.0, &id, NOW);
    chat.say(&owner(), "Bake some bread").await;
    listener.recalled(&[key("oven")]).await.unwrap();
    chat.say(&owner(), ASK).await;
    listener.missed(&[key("blog"), key("deploy")]).await.unwrap();
    assert_eq!(chat.lessons().await, ["use: Push the blog live -> blog deploy"]);

    chat.rate(&owner(), Thumb::Up, &[loaded("blog")]).await;
    assert_eq!(chat.lessons().await, ["thumb: Push the blog live -> blog"]);
    assert_eq!(chat.0.lessons().await.unwrap()[0].origin, Origin::Thumb);
}

#[test]
fn an_excerpt_keeps_its_lines_and_both_ends_and_no_credential() {
    let tidy = Redacted::excerpt("\nError:\r\n\n\n\tat  main\u{1b}[0m\0\ntoken=abc\n");
    assert_eq!(tidy.as_str(), "Error:\n\n at main [0m\ntoken=[redacted]");

    for lines in [500, 50_000] {
        let log = "épuisé at line 1\n".repeat(lines);
        let long = Redacted::excerpt(&format!("Look:\n{log}password=hunter2 so why?"));
        assert_eq!(long.chars().count(), 2000);
        assert!(long.starts_with("Look:\n") && long.ends_with("password=[redacted] so why?"));
    }

    let split = format!("{}password=hunter2{}end", " ".repeat(20_000), " ".repeat((16 << 10) - 12));
    assert!(!Redacted::excerpt(&split).contains("hunter2"));
}
