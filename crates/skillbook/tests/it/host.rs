//! A folder of skills, and a model that answers from a script.

use std::{
    collections::VecDeque,
    fs,
    sync::{Arc, Mutex},
};

use serde_json::Value;
use skillbook::{Builder, Environment, Role, Skillbook, Speaker, State};
use skills_core::{
    BoxError, Model, async_trait,
    model::{Message, Request, Response, ToolCall},
};
use tempfile::TempDir;

/// A message that recalls `rollback`.
pub(crate) const ROLL_BACK: &str = "roll back the broken deploy";
pub(crate) const ROLLBACK_BODY: &str = "Redeploy the last good image.";
pub(crate) const MINUTES_BODY: &str = "List decisions first.";

/// Has the skills `rollback` and `minutes`.
pub(crate) struct SkillFolder(pub(crate) TempDir);

impl SkillFolder {
    pub(crate) fn new() -> Self {
        let library = Self(TempDir::new().unwrap());
        library.put("rollback", "description: Use to roll back a broken deploy", ROLLBACK_BODY);
        library.put("minutes", "description: Use to write the minutes of a meeting", MINUTES_BODY);
        library
    }

    pub(crate) fn put(&self, name: &str, frontmatter: &str, body: &str) {
        let folder = self.0.path().join(name);
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("SKILL.md"), format!("---\n{frontmatter}\n---\n{body}\n")).unwrap();
    }

    pub(crate) fn builder(&self) -> Builder {
        let builder = Skillbook::builder().environment(Environment::new(&self.0));
        builder.folder(&self.0).state(State::Memory)
    }

    pub(crate) async fn open(&self) -> Skillbook {
        self.builder().open().await.unwrap()
    }
}

pub(crate) fn owner() -> Speaker {
    Speaker::new("ada", Role::Owner)
}

#[derive(Clone)]
pub(crate) enum Line {
    Gives(Response),
    Fails,
    Hangs,
}

pub(crate) fn says(text: &str) -> Line {
    Line::Gives(Response::new(text, Vec::new()))
}

pub(crate) fn calls(tool: &str, arguments: Value) -> Line {
    Line::Gives(Response::new("", vec![ToolCall::new("call_0", tool, arguments)]))
}

/// Fails once its lines have run out.
pub(crate) struct Script {
    lines: Mutex<VecDeque<Line>>,
    requests: Mutex<Vec<Request>>,
    pub(crate) hanging: tokio::sync::Notify,
}

impl Script {
    pub(crate) fn new(lines: impl IntoIterator<Item = Line>) -> Arc<Self> {
        let (requests, hanging) = Default::default();
        Arc::new(Self { lines: Mutex::new(lines.into_iter().collect()), requests, hanging })
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// The messages of the latest request, as text.
    pub(crate) fn last_sent(&self) -> Vec<String> {
        let text = |message| match message {
            Message::User(text) | Message::ToolResult { content: text, .. } => text,
            Message::Assistant(response) => response.text,
            other => panic!("{other:?}"),
        };
        self.requests().pop().unwrap().messages.into_iter().map(text).collect()
    }

    /// How often `text` stands in the messages of the latest request.
    pub(crate) fn times_sent(&self, text: &str) -> usize {
        self.last_sent().concat().matches(text).count()
    }
}

#[async_trait]
impl Model for Script {
    async fn complete(&self, request: &Request) -> Result<Response, BoxError> {
        self.requests.lock().unwrap().push(request.clone());
        let line = self.lines.lock().unwrap().pop_front();
        match line {
            Some(Line::Gives(response)) => Ok(response),
            Some(Line::Fails) | None => Err("the model is down".into()),
            Some(Line::Hangs) => {
                self.hanging.notify_one();
                std::future::pending().await
            }
        }
    }
}
