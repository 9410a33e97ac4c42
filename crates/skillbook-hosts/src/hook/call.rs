//! One call of the hook: what came in, and the shape of what goes out.

use std::io::BufRead;

use serde_json::Value;
use skillbook::Environment;
use skills_core::Problem;

use super::{Answer, Event, input};
use crate::{Host, hosts};

/// One call of the hook by a host.
#[derive(Debug)]
pub struct Call {
    host: &'static dyn Host,
    /// The hook is registered with Claude Code, and `host` runs it too.
    is_borrowed: bool,
    input: Value,
    event: Event,
}

impl Call {
    /// Reads one JSON document, and gives `None` if Skillbook has nothing to do for it.
    ///
    /// Without a `host`, or with one whose hooks others run too, the document shows who sent it.
    /// Reading stops at the document's end, so the input need not ever close. This blocks.
    ///
    /// # Errors
    ///
    /// If the input is not one of the host's events.
    pub fn read(
        input: impl BufRead,
        host: Option<&'static dyn Host>,
    ) -> Result<Option<Self>, Problem> {
        let input = input::read(input)?;
        let sender = sender(&input);
        let is_claudes = host.is_some_and(|named| named.id() == hosts::DEFAULT.id());
        let is_borrowed = is_claudes && sender.runs_claude_hooks(true);
        let host = host.filter(|_| !is_borrowed).unwrap_or(sender);
        let Some(event) = host.read_event(&input)? else { return Ok(None) };
        Ok(Some(Self { host, is_borrowed, input, event }))
    }

    /// The host that made it.
    pub fn host(&self) -> &'static dyn Host {
        self.host
    }

    /// What happened.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// The hook's own environment, moved to the directory that the host works in.
    pub fn environment(&self, of_hook: Environment) -> Environment {
        match self.host.project_directory(&of_hook).as_ref().or(self.event.directory.as_ref()) {
            Some(directory) => of_hook.with_working_dir(directory),
            None => of_hook,
        }
    }

    /// Whether another of Skillbook's hooks answers this same event. This blocks.
    ///
    /// A host's own hook comes before Claude Code's, and the user's before the project's.
    pub fn is_left_to_another(&self, environment: &Environment, is_projects_hook: bool) -> bool {
        if !self.is_borrowed {
            return is_projects_hook && self.host.has_users_hook(environment);
        }
        let runs_users =
            self.host.runs_claude_hooks(false) && hosts::DEFAULT.has_users_hook(environment);
        (is_projects_hook && runs_users) || self.host.diagnose(environment).has_hook
    }

    /// The document to give the host, if there is anything to say.
    pub fn output(&self, answer: &Answer) -> Option<Value> {
        self.host.write_answer(&self.input, answer)
    }
}

fn sender(input: &Value) -> &'static dyn Host {
    let known = hosts::ALL.iter().copied().find(|host| host.has_sent(input));
    known.unwrap_or(hosts::DEFAULT)
}
