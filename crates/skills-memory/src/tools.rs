//! The three tools. Each takes the speaker from the host, so none can name another's memory.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use skills_core::{
    BoxError, Tool, async_trait, secrets,
    text::{counted, defuse, one_line, shorten},
    tool::{Access, Context, Effect, Reply, TypedTool},
};
use unicode_normalization::UnicodeNormalization;

use crate::{Added, Fact, Kind, Memory, Record, fact::MAX_CHARS, quote::Quoted};

const MAX_FOUND: usize = 20;
const MAX_LISTED_AS_FORGOTTEN: usize = 100;
const MIN_CHARS_TO_REMOVE: usize = 3;

impl Memory {
    /// `memory_add`, `memory_search` and `memory_remove`, each on the caller's own memory.
    pub fn tools(&self) -> Vec<Arc<dyn Tool>> {
        vec![
            Arc::new(Add(self.clone())),
            Arc::new(Search(self.clone())),
            Arc::new(Remove(self.clone())),
        ]
    }
}

struct Add(Memory);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AddArguments {
    /// One short statement that stands alone, such as "Is allergic to peanuts".
    fact: String,
    /// core: stable and about the speaker, shown on every turn. note: found only by searching. event: shown until its date has passed.
    #[schemars(extend("enum" = ["core", "note", "event"]))]
    kind: String,
    /// For an event only: its day, as YYYY-MM-DD.
    date: Option<String>,
}

#[async_trait]
impl TypedTool for Add {
    type Arguments = AddArguments;
    const NAME: &'static str = "memory_add";
    const DESCRIPTION: &'static str = include_str!("text/memory_add.md");
    const EFFECT: Effect = Effect::Adds;
    const ACCESS: Access = Access::Everyone;

    async fn run(&self, context: Context<'_>, arguments: AddArguments) -> Result<Reply, BoxError> {
        let date = arguments.date.as_deref().map(str::trim).filter(|date| !date.is_empty());
        let kind = Kind::parse(&arguments.kind.trim().to_lowercase(), date);
        let fact = match kind.and_then(|kind| Fact::new(&arguments.fact, kind)) {
            Ok(fact) => fact,
            Err(error) => return Ok(Reply::refused(defuse(&format!("Not stored: {error}.")))),
        };
        if !secrets::find(fact.text()).is_empty() {
            return Ok(Reply::refused(
                "Not stored: the fact holds what looks like a credential. Say where it is kept instead.",
            ));
        }
        let outcome = match self.0.add(&context.speaker.id, &fact, context.now).await? {
            Added::New => "Remembered",
            Added::Known => "Already remembered",
            Added::Reclassified => "Already remembered, and now changed to",
        };
        let mut content = format!("{outcome}: {}", describe(&fact));
        let today = self.0.today(context.now);
        if fact.kind().date().is_some_and(|date| date < today) {
            content += &format!("\nToday is {today}, so only memory_search will show it.");
        }
        Ok(Reply::ok(content))
    }
}

struct Search(Memory);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SearchArguments {
    /// A few keywords. A fact needs only one of them to match.
    query: String,
}

#[async_trait]
impl TypedTool for Search {
    type Arguments = SearchArguments;
    const NAME: &'static str = "memory_search";
    const DESCRIPTION: &'static str = include_str!("text/memory_search.md");
    const EFFECT: Effect = Effect::Reads;
    const ACCESS: Access = Access::Everyone;

    async fn run(
        &self,
        context: Context<'_>,
        arguments: SearchArguments,
    ) -> Result<Reply, BoxError> {
        let query = one_line(&shorten(arguments.query.trim(), MAX_CHARS));
        if query.is_empty() {
            return Ok(Reply::refused("The query is empty. Give a few keywords."));
        }
        let found = self.0.search(&context.speaker.id, &query).await?;
        if found.is_empty() {
            return Ok(Reply::ok("No fact matches. Try other words for the same thing."));
        }
        Ok(Reply::ok(list("Found", &found, MAX_FOUND)))
    }
}

struct Remove(Memory);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RemoveArguments {
    /// The fact, or some whole words of it, in any letter case. There are no wildcards.
    text: String,
}

#[async_trait]
impl TypedTool for Remove {
    type Arguments = RemoveArguments;
    const NAME: &'static str = "memory_remove";
    const DESCRIPTION: &'static str = include_str!("text/memory_remove.md");
    const EFFECT: Effect = Effect::Destroys;
    const ACCESS: Access = Access::Everyone;

    async fn run(
        &self,
        context: Context<'_>,
        arguments: RemoveArguments,
    ) -> Result<Reply, BoxError> {
        let text = one_line(&arguments.text);
        if text.nfc().count() < MIN_CHARS_TO_REMOVE {
            return Ok(Reply::refused(
                "Nothing was forgotten: text under three characters could match almost any fact. \
                 Quote more of the one you mean.",
            ));
        }
        Ok(match self.0.remove(&context.speaker.id, &text).await? {
            Quoted::Facts(removed) => Reply::ok(list("Forgot", &removed, MAX_LISTED_AS_FORGOTTEN)),
            Quoted::Fragment(near) if near.is_empty() => Reply::refused(
                "Nothing was forgotten: no fact contains that text. Find its wording with memory_search.",
            ),
            Quoted::Fragment(near) => Reply::refused(list(
                "Nothing was forgotten: quote whole words. That text is only part of a word in",
                &near,
                MAX_FOUND,
            )),
        })
    }
}

fn list(verb: &str, records: &[Record], limit: usize) -> String {
    let mut content = format!("{verb} {}", counted(records.len(), "fact"));
    if records.len() > limit {
        content += &format!(", of which these are the first {limit}");
    }
    content.push(':');
    content
        .extend(records.iter().take(limit).map(|found| format!("\n- {}", describe(&found.fact))));
    content
}

fn describe(fact: &Fact) -> String {
    format!("[{}] {}", fact.kind(), defuse(fact.text()))
}
