//! The model-and-tools loop, and the messages that it leaves.

use std::sync::Arc;

use skills_core::{
    Model, async_trait,
    model::{Message, Request, ToolCall},
    tool::{Reply, Spec},
};

use crate::{Error, Result, Turn};

const MAX_ROUNDS: usize = 16;
const INTERRUPTED: &str = include_str!("interrupted.md");
const OUT_OF_ROUNDS: &str = include_str!("out_of_rounds.md");

/// What a model made of one message.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Answer {
    /// What it said last, which may be nothing.
    pub text: String,
    /// The skills that were recalled for the message.
    pub skills: Vec<String>,
    /// The calls that were run for it, in order.
    pub calls: Vec<(ToolCall, Reply)>,
    /// It was still calling tools when its rounds ran out. A next message lets it go on.
    pub is_unfinished: bool,
}

/// Something that happened on the way to an [`Answer`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Step<'a> {
    /// This goes to the model with the message.
    Turn(&'a Turn),
    /// The model said this beside its tool calls.
    Said(&'a str),
    /// This call is about to run.
    Calling(&'a ToolCall),
    /// This call has run.
    Called(&'a ToolCall, &'a Reply),
}

/// What the model can call: a session's tools, or stand-ins for them.
#[async_trait]
pub(crate) trait Tools: Sync {
    fn specs(&self) -> Vec<Spec>;
    async fn run(&self, call: &ToolCall) -> Result<Reply>;
}

/// At every `await`, its messages are ones that a provider accepts: each call has a result.
pub(crate) struct Transcript {
    model: Arc<dyn Model>,
    messages: Vec<Message>,
    /// Context that the session counts as given, and that the model has yet to see.
    unsent: String,
    pub(super) max_rounds: usize,
    pub(super) watcher: Box<dyn Fn(Step<'_>) + Send + Sync>,
}

impl Transcript {
    pub(crate) fn new(model: Arc<dyn Model>) -> Self {
        Self {
            model,
            messages: Vec::new(),
            unsent: String::new(),
            max_rounds: MAX_ROUNDS,
            watcher: Box::new(|_| {}),
        }
    }

    pub(super) fn messages(&self) -> &[Message] {
        &self.messages
    }

    pub(super) fn is_blank(&self) -> bool {
        self.messages.is_empty() && self.unsent.is_empty()
    }

    pub(super) fn clear(&mut self) {
        self.messages.clear();
        self.unsent.clear();
    }

    /// Puts `context` before the next message that the model answers.
    pub(crate) fn attach(&mut self, context: &str) {
        self.unsent = paragraphs([&self.unsent, context]);
    }

    /// `memory` is sent with `message` but never kept, so a request holds only the latest block.
    pub(crate) async fn ask(
        &mut self,
        system: &str,
        memory: &str,
        message: &str,
        tools: &dyn Tools,
    ) -> Result<Answer> {
        let mut request = Request::default();
        request.system = system.to_owned();
        request.tools = tools.specs();
        request.messages.clone_from(&self.messages);
        request.messages.push(Message::User(paragraphs([&self.unsent, memory, message])));
        let mut response = self.model.complete(&request).await.map_err(Error::Model)?;
        // Only now, so that a failed request leaves the context for the next message.
        let context = std::mem::take(&mut self.unsent);
        self.messages.push(Message::User(paragraphs([&context, message])));

        let mut answer = Answer::default();
        let mut rounds = 0;
        loop {
            let is_last = response.tool_calls.is_empty() || rounds == self.max_rounds;
            let first_result = self.messages.len() + 1;
            // Each call gets a result at once, in case this future is dropped before it has run.
            let stand_in = if is_last { OUT_OF_ROUNDS } else { INTERRUPTED }.trim_end();
            self.messages.push(Message::Assistant(response.clone()));
            self.messages.extend(response.tool_calls.iter().map(|call| result(call, stand_in)));
            if is_last {
                let is_unfinished = !response.tool_calls.is_empty();
                return Ok(Answer { text: response.text, is_unfinished, ..answer });
            }

            if !response.text.trim().is_empty() {
                (self.watcher)(Step::Said(&response.text));
            }
            for (position, call) in (first_result..).zip(response.tool_calls) {
                (self.watcher)(Step::Calling(&call));
                let reply = tools.run(&call).await?;
                self.messages[position] = result(&call, &reply.content);
                (self.watcher)(Step::Called(&call, &reply));
                answer.calls.push((call, reply));
            }
            rounds += 1;
            request.messages.extend_from_slice(&self.messages[request.messages.len()..]);
            response = self.model.complete(&request).await.map_err(Error::Model)?;
        }
    }
}

fn result(call: &ToolCall, content: &str) -> Message {
    Message::ToolResult { call: call.clone(), content: content.to_owned() }
}

fn paragraphs<const N: usize>(texts: [&str; N]) -> String {
    let texts = texts.into_iter().map(str::trim_end).filter(|text| !text.is_empty());
    texts.collect::<Vec<_>>().join("\n\n")
}
