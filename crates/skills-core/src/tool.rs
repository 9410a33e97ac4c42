//! Verbs that a model can call.
//!
//! A model's mistake is a [`Reply`] that lets it recover. `Err` is for the host: the tool could
//! not run at all.

use std::sync::Arc;

use jiff::Timestamp;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{BoxError, Catalog, Entry, Ranker, SkillKey, Speaker, async_trait, text};

/// About 30,000 tokens of English: almost every real skill fits, and no file floods a conversation.
const DEFAULT_REPLY_BYTES: usize = 120_000;

/// A tool as a model sees it, before it takes any provider's shape.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spec {
    /// The name that the model calls.
    pub name: String,
    /// What it does and when to call it.
    pub description: String,
    /// The JSON Schema of its arguments: an object, with no references.
    pub schema: Value,
    /// What a call can do.
    pub effect: Effect,
    /// Who may call it.
    pub access: Access,
}

/// What a tool can do, for hosts that treat tools by their risk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It changes nothing.
    Reads,
    /// It only adds.
    Adds,
    /// It can replace or remove something.
    Destroys,
}

/// Who is offered a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Any speaker.
    Everyone,
    /// Speakers who [may write](Speaker::may_write).
    Writers,
}

impl Spec {
    /// A tool whose arguments are an `A`. The doc comments of its fields reach the model.
    pub fn new<A: JsonSchema>(
        name: &str,
        description: &str,
        effect: Effect,
        access: Access,
    ) -> Self {
        let settings = SchemaSettings::draft2020_12().with(|settings| {
            settings.inline_subschemas = true;
            settings.meta_schema = None;
        });
        let mut schema = settings.into_generator().into_root_schema_for::<A>();
        schema.remove("title");
        schema.remove("description");
        let description = description.trim().to_owned();
        Self { name: name.to_owned(), description, schema: schema.into(), effect, access }
    }

    /// Whether `speaker` may call the tool.
    pub fn is_open_to(&self, speaker: &Speaker) -> bool {
        self.access == Access::Everyone || speaker.may_write()
    }
}

/// What the host knows about a call. None of it comes from the model.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Context<'a> {
    /// Whose message the model is answering.
    pub speaker: &'a Speaker,
    /// The named agent that is calling, if it is not the default one.
    pub agent: Option<&'a str>,
    /// The skills as that agent sees them.
    pub catalog: &'a Catalog,
    /// A ranker over that catalog, if the host has one. Being borrowed, it runs on the caller's
    /// thread, so on an async runtime set [`shared_ranker`](Self::shared_ranker) too.
    pub ranker: Option<&'a dyn Ranker>,
    /// The same ranker, in a form that a tool can take to a thread that may block.
    pub shared_ranker: Option<&'a Arc<dyn Ranker>>,
    /// The time of the call.
    pub now: Timestamp,
    /// The skills that a person has called in this conversation. The model may read these, and
    /// their files, even if only a person can call them.
    pub called: &'a [SkillKey],
    /// The most that the host passes on of one reply, in bytes of a JSON string. The reading
    /// tools give what is longer in pages.
    pub max_reply_bytes: usize,
}

impl<'a> Context<'a> {
    /// A call by the default agent, with no ranker.
    pub fn new(speaker: &'a Speaker, catalog: &'a Catalog, now: Timestamp) -> Self {
        Self {
            speaker,
            agent: None,
            catalog,
            ranker: None,
            shared_ranker: None,
            now,
            called: &[],
            max_reply_bytes: DEFAULT_REPLY_BYTES,
        }
    }
}

/// A tool's answer to the model.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Reply {
    /// Whether the call did what was asked.
    pub ok: bool,
    /// The text for the model.
    pub content: String,
    /// The proposal that the change waits as, if it needs consent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<i64>,
    /// The skill whose body the reply holds, for the host to count as used.
    #[serde(skip)]
    pub loaded: Option<Entry>,
}

impl Reply {
    /// The call worked.
    pub fn ok(content: impl Into<String>) -> Self {
        Self { ok: true, content: content.into(), proposal: None, loaded: None }
    }

    /// The call did nothing. The text says why, and what to do instead.
    pub fn refused(content: impl Into<String>) -> Self {
        Self { ok: false, ..Self::ok(content) }
    }

    /// No skill has this name. Suggests near ones that a model may use.
    pub fn unknown_skill(catalog: &Catalog, name: &str) -> Self {
        let near = catalog.near(name, |entry| !entry.meta().user_only);
        let near: Vec<_> = near.iter().map(|entry| entry.label()).collect();
        let mut content = format!("No skill {:?}.", text::shorten(name, 80));
        if !near.is_empty() {
            content += &format!(" Closest: {}.", near.join(", "));
        }
        Self::refused(content)
    }
}

/// Something that a model can call. Most tools implement [`TypedTool`] instead.
///
/// A call must not block: a server runs many on one thread. Reading a skill's body or files can.
#[async_trait]
pub trait Tool: Send + Sync {
    /// Its name, description and arguments.
    fn spec(&self) -> Spec;

    /// Runs it with the arguments that the model sent.
    async fn call(&self, context: Context<'_>, arguments: Value) -> Result<Reply, BoxError>;
}

/// A [`Tool`] whose speaker and arguments are checked before it runs.
///
/// A `null` argument counts as left out, which is how strict schemas say so.
#[async_trait]
pub trait TypedTool: Send + Sync {
    /// The arguments.
    type Arguments: DeserializeOwned + JsonSchema + Send;
    /// The name that the model calls.
    const NAME: &'static str;
    /// What it does and when to call it.
    const DESCRIPTION: &'static str;
    /// What a call can do.
    const EFFECT: Effect;
    /// Who may call it.
    const ACCESS: Access;

    /// Runs it.
    async fn run(
        &self,
        context: Context<'_>,
        arguments: Self::Arguments,
    ) -> Result<Reply, BoxError>;
}

#[async_trait]
impl<T: TypedTool> Tool for T {
    fn spec(&self) -> Spec {
        Spec::new::<T::Arguments>(T::NAME, T::DESCRIPTION, T::EFFECT, T::ACCESS)
    }

    async fn call(&self, context: Context<'_>, arguments: Value) -> Result<Reply, BoxError> {
        if T::ACCESS == Access::Writers && !context.speaker.may_write() {
            return Ok(Reply::refused(format!(
                "Only an owner or admin may change the library, and the speaker is a {}.",
                context.speaker.role
            )));
        }
        let mut fields = match arguments {
            Value::Object(fields) => fields,
            Value::Null => serde_json::Map::new(),
            _ => return Ok(Reply::refused("The arguments must be a JSON object.")),
        };
        fields.retain(|_, value| !value.is_null());
        match serde_path_to_error::deserialize(Value::Object(fields)) {
            Ok(arguments) => self.run(context, arguments).await,
            Err(error) => {
                let cause = error.to_string();
                Ok(Reply::refused(format!("Invalid arguments: {}.", text::shorten(&cause, 400))))
            }
        }
    }
}
