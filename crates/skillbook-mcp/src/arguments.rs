//! What a person types after a prompt's name.

use rmcp::{
    RoleServer,
    model::{JsonObject, PromptArgument},
    service::RequestContext,
};
use serde_json::Value;

use crate::known_clients;

const FIRST: &str = "arguments";
/// How many words a client that splits them can pass on. It shows a name for each, as a hint.
const MAX_WORDS: usize = 32;
const MAY_BE_CUT: &str = "\n\nThe arguments may have been cut short on their way here. If they \
    seem incomplete, ask the user for the rest.";

/// One argument for the whole text, or one for each word: `arguments`, `2`, `3` and so on.
pub(crate) fn declared(context: &RequestContext<RoleServer>) -> Vec<PromptArgument> {
    let first = PromptArgument::new(FIRST).with_description("What to work on");
    let mut arguments = vec![first.with_required(false)];
    if known_clients::splits_arguments(context) {
        arguments.extend(further_names().map(PromptArgument::new));
    }
    arguments
}

fn further_names() -> impl Iterator<Item = String> {
    (2..=MAX_WORDS).map(|position| position.to_string())
}

/// The arguments of one request, put together again.
pub(crate) struct Given {
    pub(crate) text: String,
    fills_every_place: bool,
}

impl Given {
    /// What the model should know of them, to follow the skill's text.
    pub(crate) fn notice(&self) -> &'static str {
        if self.fills_every_place { MAY_BE_CUT } else { "" }
    }
}

impl From<&JsonObject> for Given {
    fn from(arguments: &JsonObject) -> Self {
        let names = std::iter::once(FIRST.to_owned()).chain(further_names());
        let words: Vec<_> =
            names.filter_map(|name| arguments.get(&name).and_then(Value::as_str)).collect();
        Self { text: words.join(" "), fills_every_place: words.len() == MAX_WORDS }
    }
}
