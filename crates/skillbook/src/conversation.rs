//! A conversation with a model, for a host that has no agent framework.

mod transcript;

use std::{fmt, sync::Arc};

use skills_context::{Injection, InjectionOptions};
use skills_core::{
    Cause, Entry, Model, Recalled, Speaker, async_trait,
    model::{Message, ToolCall},
    tool::{Reply, Spec},
};

pub use self::transcript::{Answer, Step};
pub(crate) use self::transcript::{Tools, Transcript};
use crate::{Result, Session, TurnOptions, error::blocking, feedback};

/// A [`Session`] and a model, with the messages between them.
///
/// An error, or a dropped future, leaves it usable. A message that the model never answered is
/// forgotten, and the skills that were recalled for it go with the next one.
pub struct Conversation {
    session: Session,
    transcript: Transcript,
    options: TurnOptions,
    /// Fetched once, so that it stays the same even while the state is down.
    prompt: Option<String>,
    /// The latest memory block, and the id of the speaker that it is about.
    memory: Option<(String, String)>,
}

impl Conversation {
    /// A conversation with no messages. If the session was used before, its skills may come again.
    pub fn new(session: Session, model: Arc<dyn Model>) -> Self {
        let transcript = Transcript::new(model);
        Self { session, transcript, options: TurnOptions::default(), prompt: None, memory: None }
    }

    /// Lets the model call tools this many times over for one message. The default is 16.
    #[must_use]
    pub fn max_rounds(mut self, rounds: usize) -> Self {
        self.transcript.max_rounds = rounds;
        self
    }

    /// Uses these options for each turn.
    #[must_use]
    pub fn options(self, options: TurnOptions) -> Self {
        Self { options, ..self }
    }

    /// Tells `watcher` of each step as it happens, those of an answer that then fails included.
    #[must_use]
    pub fn watch(mut self, watcher: impl Fn(Step<'_>) + Send + Sync + 'static) -> Self {
        self.transcript.watcher = Box::new(watcher);
        self
    }

    /// Its session.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// The messages so far, without the memory block.
    pub fn messages(&self) -> &[Message] {
        self.transcript.messages()
    }

    /// Sends a message with its turn's context, and runs the model's calls until it answers.
    pub async fn say(&mut self, speaker: &Speaker, message: &str) -> Result<Answer> {
        self.begin(Some(speaker)).await?;
        let turn = self.session.turn_with(speaker, message, &self.options).await?;
        self.transcript.attach(&turn.context);
        (self.transcript.watcher)(Step::Turn(&turn));
        self.memory = Some((speaker.id.clone(), turn.memory));
        Ok(Answer { skills: turn.skills, ..self.ask(speaker, message).await? })
    }

    /// Gives the model a skill with the next message, on a person's word. So it may be one that
    /// models cannot load. `false` means that it is unavailable here, and was not given.
    pub async fn load(&mut self, entry: &Entry) -> Result<bool> {
        self.begin(None).await?;
        let name = entry.name().to_string();
        let catalog = [entry.clone()].into_iter().collect();
        let text = blocking(move || {
            let named = [Recalled { name, score: 1.0, cause: Cause::Mention }];
            Injection::render(&catalog, &named, InjectionOptions::default()).text
        })
        .await?;
        if !text.is_empty() {
            self.transcript.attach(&text);
            // A use that goes uncounted is no reason to withhold the skill.
            let _ = self.session.loaded(entry).await;
        }
        Ok(!text.is_empty())
    }

    /// Records a thumb on the latest answer, with a note that may be empty.
    ///
    /// The model hears of a thumbs up with the next message. After a thumbs down it answers again
    /// now, with all its tools.
    #[cfg(feature = "feedback")]
    pub async fn rate(
        &mut self,
        speaker: &Speaker,
        thumb: crate::Thumb,
        note: &str,
    ) -> Result<Option<Answer>> {
        if self.messages().is_empty() {
            let cause = "there is no answer to rate yet";
            let help = "send a message first";
            return Err(skills_core::Problem::error("no-answer", cause, help).into());
        }
        let context = self.session.rate(speaker, thumb, note).await?.context;
        if thumb == crate::Thumb::Up {
            self.transcript.attach(&context);
            return Ok(None);
        }
        self.ask(speaker, &context).await.map(Some)
    }

    /// Forgets the messages, as when they no longer fit the model. Skills may then come again.
    pub async fn clear(&mut self) -> Result<()> {
        self.transcript.clear();
        self.session.compacted().await
    }

    /// Squares the session with an empty conversation, and fetches the prompt for its first speaker.
    async fn begin(&mut self, speaker: Option<&Speaker>) -> Result<()> {
        if self.prompt.is_some() {
            return Ok(());
        }
        if self.transcript.is_blank() {
            let log = self.session.log().await;
            if log.is_ok_and(|log| log.revision > 0) {
                // A state that cannot be written is reported by the turn.
                let _ = self.session.compacted().await;
            }
        }
        if let Some(speaker) = speaker {
            self.prompt = Some(self.session.prompt_for(speaker).await?.text);
        }
        Ok(())
    }

    async fn ask(&mut self, speaker: &Speaker, message: &str) -> Result<Answer> {
        let memory = self.memory.as_ref().filter(|(about, _)| *about == speaker.id);
        let memory = memory.map_or("", |(_, block)| block);
        let prompt = self.prompt.as_deref().unwrap_or_default();
        let answer =
            self.transcript.ask(prompt, memory, message, &(&self.session, speaker)).await?;
        // An answer that goes unrecorded is no reason to withhold it.
        let _ = feedback::note_answer(&self.session, &answer.text).await;
        Ok(answer)
    }
}

#[async_trait]
impl Tools for (&Session, &Speaker) {
    fn specs(&self) -> Vec<Spec> {
        self.0.tools(self.1)
    }

    async fn run(&self, call: &ToolCall) -> Result<Reply> {
        self.0.call(self.1, &call.name, call.arguments.clone()).await
    }
}

impl fmt::Debug for Conversation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Conversation").field("session", &self.session).finish_non_exhaustive()
    }
}
