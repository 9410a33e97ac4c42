//! A request, in the form that an agent's program takes.

use serde_json::Value;
use skills_core::model::{Message, Request};

/// Instructions and one message.
pub(super) struct Question<'a> {
    pub(super) system: &'a str,
    message: &'a str,
    pub(super) schema: Option<&'a Value>,
}

impl<'a> Question<'a> {
    /// `None` for a request that has tools, or earlier messages.
    pub(super) fn of(request: &'a Request) -> Option<Self> {
        let [Message::User(message)] = request.messages.as_slice() else { return None };
        let schema = request.answer_schema.as_ref();
        request.tools.is_empty().then_some(Self { system: &request.system, message, schema })
    }

    /// The message, after a line that keeps one that starts with `/` from being run as a command.
    pub(super) fn input(&self) -> String {
        format!("The input:\n\n{}", self.message)
    }

    /// The instructions, for an agent that cannot be given the schema in another way.
    pub(super) fn system_with_schema(&self) -> String {
        match self.schema {
            Some(schema) => format!("{}\n\nAnswer with JSON in this schema: {schema}", self.system),
            None => self.system.to_owned(),
        }
    }
}
