//! A library, a host that only takes notes, and a model that follows a script.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use skills_core::{
    Authorship, BoxError, Catalog, Change, Edit, Entry, Layer, Model, Role, Scope, SessionKey,
    Skill, SkillKey, SkillName, Speaker, async_trait,
    model::{Message, Request, Response},
};
use skills_feedback::{
    Listener, MemoryStore, Thumb,
    dream::{Action, Closed, Dream, DreamHost, Options, Report, Status, Submitted},
};

pub(crate) const TIME_OUT: &str = "(no answer)";
pub(crate) const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);

pub(crate) fn days_ago(days: i64) -> Option<Timestamp> {
    Some(NOW - SignedDuration::from_hours(days * 24))
}

pub(crate) fn owner() -> Speaker {
    Speaker::new("owner", Role::Owner)
}

pub(crate) fn key(name: &str) -> SkillKey {
    SkillKey::new(Scope::USER, name.parse().expect("a valid name"))
}

pub(crate) fn session(id: &str) -> SessionKey {
    SessionKey { scope: Scope::USER, id: id.into() }
}

/// An agent-written skill that has a summary. `head` is its description, then any other keys.
pub(crate) fn skill(name: &str, head: &str, body: &str) -> Entry {
    written(name, &format!("---\nname: {name}\ndescription: {head}\n---\n\n{body}\n"), "")
}

pub(crate) fn written(name: &str, text: &str, category: &str) -> Entry {
    let skill = Skill::from_text(name, text).expect("a valid skill").with_category(category);
    let mut entry = Entry::new(skill, Layer::User);
    entry.notes.authorship = Authorship::Agent;
    entry.notes.summary = Some("A summary".into());
    entry
}

pub(crate) fn reply(name: &str, description: &str, body: &str) -> String {
    json!({"decision": "write", "name": name, "description": description, "body": body}).to_string()
}

#[derive(Default)]
pub(crate) struct World {
    pub(crate) skills: Vec<Entry>,
    pub(crate) store: MemoryStore,
    pub(crate) options: Options,
    pub(crate) closed: Closed,
    /// The agent wakes up once the model was asked this often.
    pub(crate) wakes_after: Option<usize>,
    pub(crate) changes: Mutex<Vec<Change>>,
    pub(crate) requests: Mutex<Vec<Request>>,
    script: Mutex<VecDeque<String>>,
}

impl World {
    pub(crate) fn of(skills: impl IntoIterator<Item = Entry>) -> Self {
        Self { skills: skills.into_iter().collect(), ..Self::default() }
    }

    pub(crate) async fn say(
        &self,
        speaker: &Speaker,
        id: &str,
        messages: &[&str],
        skills: &[&str],
    ) {
        let (session, in_play) = (session(id), skills.iter().map(|s| key(s)).collect::<Vec<_>>());
        for message in messages {
            let listener = Listener::new(&self.store, &session, NOW);
            listener.message(speaker, message, &in_play).await.expect("a store in memory");
        }
    }

    pub(crate) async fn thumb_down(&self, skill: &str, note: &str) {
        let session = session("rated");
        let listener = Listener::new(&self.store, &session, NOW);
        listener.rate(&owner(), Thumb::Down, note, &[key(skill)]).await.expect("a store in memory");
    }

    /// Dreams with a model that gives these replies, or without one if there are none.
    pub(crate) async fn dream(&self, replies: &[&str]) -> Report {
        *self.script.lock().expect("no panic") = replies.iter().map(ToString::to_string).collect();
        let catalog: Catalog = self.skills.iter().cloned().collect();
        let dream = Dream::new(&self.store, self, Scope::USER).options(self.options.clone());
        let dream = dream.model((!replies.is_empty()).then_some(self));
        dream.run(Arc::new(catalog)).await.expect("a store in memory")
    }

    /// The one action that the reply was asked for.
    pub(crate) async fn answer(&self, reply: &str) -> Action {
        let mut report = self.dream(&[reply]).await;
        report
            .actions
            .retain(|action| !matches!(action.status, Status::Reported | Status::Candidate));
        assert_eq!((report.calls, report.actions.len()), (1, 1), "{report:#?}");
        report.actions.remove(0)
    }

    /// Why the reply was turned down.
    pub(crate) async fn refusal(&self, reply: &str) -> String {
        let action = self.answer(reply).await;
        assert!(matches!(action.status, Status::Rejected | Status::Failed), "{action:?}: {reply}");
        assert_eq!(self.changes(), []);
        action.detail.expect("a reason")
    }

    pub(crate) fn changes(&self) -> Vec<Change> {
        self.changes.lock().expect("no panic").clone()
    }

    /// The latest request and the latest change, for a snapshot.
    pub(crate) fn transcript(&self) -> String {
        let request = self.requests.lock().expect("no panic").pop().expect("a request");
        let [Message::User(question)] = &request.messages[..] else { panic!("{request:?}") };
        let mut parts = vec![request.system, question.clone()];
        if let Some(change) = self.changes().pop() {
            parts.push(change.reason);
            parts.extend(change.edits.into_iter().map(|edit| match edit {
                Edit::Create { name, category, text } => {
                    format!("create {name} in {category:?}\n{text}")
                }
                Edit::Update { name, text, .. } => format!("update {name}\n{text}"),
                Edit::Delete { name, successor, .. } => format!("delete {name} for {successor:?}"),
                _ => unreachable!(),
            }));
        }
        parts.join("\n=====\n")
    }
}

#[async_trait]
impl Model for World {
    async fn complete(&self, request: &Request) -> Result<Response, BoxError> {
        self.requests.lock().expect("no panic").push(request.clone());
        let reply = self.script.lock().expect("no panic").pop_front();
        Ok(Response::new(reply.filter(|reply| reply != TIME_OUT).ok_or("timed out")?, Vec::new()))
    }
}

#[async_trait]
impl DreamHost for World {
    fn now(&self) -> Timestamp {
        NOW
    }

    async fn should_stop(&self) -> bool {
        self.wakes_after.is_some_and(|calls| self.requests.lock().expect("no panic").len() >= calls)
    }

    async fn closed(&self) -> Result<Closed, BoxError> {
        Ok(self.closed.clone())
    }

    /// A message recalls the skills that have its last word.
    async fn rehearse(
        &self,
        change: &Change,
        skill: &SkillName,
        prompts: &[String],
    ) -> Result<bool, BoxError> {
        let before =
            self.skills.iter().find(|entry| entry.name() == skill).ok_or("no such skill")?;
        let Edit::Update { text: after, .. } = &change.edits[0] else { return Ok(true) };
        let mut words = prompts.iter().filter_map(|prompt| prompt.rsplit(' ').next());
        Ok(words.all(|word| !before.text().contains(word) || after.contains(word)))
    }

    async fn submit(&self, change: Change) -> Result<Submitted, BoxError> {
        let outcome = if change.needs_review { Submitted::Proposed } else { Submitted::Applied };
        self.changes.lock().expect("no panic").push(change);
        Ok(outcome(1))
    }
}
