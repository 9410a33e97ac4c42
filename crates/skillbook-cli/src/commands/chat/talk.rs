//! Acts on each line of a chat, and shows what comes of it.

use std::{
    collections::HashSet,
    io,
    ops::ControlFlow,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use anyhow::{Result, bail, ensure};
use serde::Serialize;
use serde_json::{Value, json};
use skillbook::{Answer, Conversation, Speaker, Step, Thumb};
use skills_core::{
    Catalog,
    text::{one_line, shorten},
};

use crate::{
    app::App,
    commands::{list, show},
    output,
};

const HELP: &str = include_str!("help.txt");
/// How much of a call's arguments, or of its refusal, is shown.
const SHOWN_CHARS: usize = 120;

pub(super) struct Talk {
    conversation: Conversation,
    speaker: Speaker,
    wants_json: bool,
    log: Log,
}

/// One line, and what came of it.
#[derive(Default, Serialize)]
struct Exchange {
    message: String,
    answer: Option<String>,
    /// Those that were recalled, loaded or listed.
    skills: Vec<String>,
    calls: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

/// Shared with the watcher, so that a call is known even if its answer then fails.
#[derive(Clone, Default)]
struct Log(Arc<Mutex<Logged>>);

#[derive(Default)]
struct Logged {
    past: Vec<Exchange>,
    current: Exchange,
    /// Every turn has the library's problems again.
    shown_problems: HashSet<String>,
}

impl Talk {
    pub(super) fn new(conversation: Conversation, app: &App) -> Self {
        let log = Log::default();
        let watcher = log.clone();
        let conversation = conversation.watch(move |step| watcher.lock().step(step));
        Self { conversation, speaker: app.speaker(), wants_json: app.json, log }
    }

    /// A line that fails is reported, and the chat goes on. Only failing to print ends it.
    pub(super) async fn line(&mut self, line: &str) -> Result<ControlFlow<()>> {
        let line = line.trim();
        match line {
            "" => return Ok(ControlFlow::Continue(())),
            "/quit" | "/exit" => return Ok(ControlFlow::Break(())),
            _ => {}
        }
        let error = match self.act(line).await {
            Err(error) if error.is::<io::Error>() => return Err(error),
            result => result.err().map(|error| format!("{error:#}")),
        };
        error.as_deref().inspect(|error| output::error(error));
        let mut log = self.log.lock();
        let current = std::mem::take(&mut log.current);
        log.past.push(Exchange { message: line.to_owned(), error, ..current });
        Ok(ControlFlow::Continue(()))
    }

    /// Prints the JSON document, and tells whether every line succeeded.
    pub(super) fn finish(self) -> io::Result<bool> {
        let turns = &self.log.lock().past;
        let ok = turns.iter().all(|turn| turn.error.is_none());
        if self.wants_json {
            let session = &self.conversation.session().key().id;
            let answer = turns.iter().rev().find_map(|turn| turn.answer.as_ref());
            output::json(&json!({"ok": ok, "session": session, "answer": answer, "turns": turns}))?;
        }
        Ok(ok)
    }

    async fn act(&mut self, line: &str) -> Result<()> {
        match first_word(line) {
            ("/help", _) => output::note(HELP.trim_end()),
            ("/up", note) => self.rate(Thumb::Up, note).await?,
            ("/down", note) => self.rate(Thumb::Down, note).await?,
            ("/skill" | "/skills", "") => self.list().await?,
            ("/skill", rest) => self.load(rest).await?,
            ("/clear", "") => {
                self.conversation.clear().await?;
                output::note("Cleared.");
            }
            (word, _) => {
                // A word with more in it, such as `/etc/hosts`, is no command.
                let is_name = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || c == '-');
                if let Some(name) = word.strip_prefix('/').filter(is_name) {
                    let is_skill = self.catalog().await.resolve(name).is_some();
                    ensure!(is_skill, "{word} is no command or skill; /help and /skill list them");
                }
                self.say(line).await?;
            }
        }
        Ok(())
    }

    async fn say(&mut self, message: &str) -> Result<()> {
        let answer = self.conversation.say(&self.speaker, message).await?;
        self.show(answer)
    }

    async fn rate(&mut self, thumb: Thumb, note: &str) -> Result<()> {
        let answer = self.conversation.rate(&self.speaker, thumb, note).await?;
        let Some(answer) = answer else {
            output::note("Noted.");
            return Ok(());
        };
        self.show(answer)
    }

    async fn list(&self) -> Result<()> {
        let catalog = self.catalog().await;
        let entries = catalog.entries().iter();
        if self.wants_json {
            self.log.lock().current.skills = entries.map(|entry| entry.label().into()).collect();
        } else {
            output::table(["NAME", "SOURCE", "USES", "DESCRIPTION"], entries.map(list::row))?;
        }
        Ok(())
    }

    async fn load(&mut self, rest: &str) -> Result<()> {
        let catalog = self.catalog().await;
        // A name may have spaces in it.
        let (entry, message) = match (catalog.resolve(rest), first_word(rest)) {
            (Some(entry), _) => (entry, ""),
            (None, (name, message)) => (show::find(&catalog, name)?, message),
        };
        if let Some(missing) = entry.availability.missing() {
            bail!("the skill {} is unavailable here: it needs {missing}", entry.label());
        }
        if !message.is_empty() {
            return self.say(&format!("/{} {message}", entry.qualified_name())).await;
        }
        self.conversation.load(entry).await?;
        output::note(&one_line(&format!("{} goes with your next message.", entry.label())));
        self.log.lock().current.skills.push(entry.label().into());
        Ok(())
    }

    fn show(&self, answer: Answer) -> Result<()> {
        if !self.wants_json {
            output::text(&answer.text)?;
        }
        if answer.text.trim().is_empty() && !answer.is_unfinished {
            output::note("The model said nothing.");
        }
        self.log.lock().current.answer = Some(answer.text);
        ensure!(
            !answer.is_unfinished,
            "the model kept calling tools; another message lets it go on"
        );
        Ok(())
    }

    async fn catalog(&self) -> Catalog {
        let book = self.conversation.session().book();
        if book.config().addons.skills { book.catalog().await } else { Catalog::default() }
    }
}

impl Log {
    fn lock(&self) -> MutexGuard<'_, Logged> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Logged {
    fn step(&mut self, step: Step) {
        let aside =
            |text: &str| output::note(&format!("  {}", shorten(&one_line(text), SHOWN_CHARS)));
        match step {
            Step::Turn(turn) => {
                let mut problems = turn.problems.clone();
                problems.retain(|problem| self.shown_problems.insert(problem.to_string()));
                output::failures(&problems);
                if !turn.skills.is_empty() {
                    aside(&format!("recalled {}", turn.skills.join(", ")));
                }
                self.current.skills.clone_from(&turn.skills);
            }
            Step::Said(text) => output::note(text.trim()),
            Step::Calling(call) => aside(&format!("{} {}", call.name, call.arguments)),
            Step::Called(call, reply) => {
                match reply.proposal {
                    Some(id) => aside(&format!("waits as proposal {id}: see `skillbook review`")),
                    None if !reply.ok => aside(&format!("refused: {}", reply.content)),
                    None => {}
                }
                let call = json!({"tool": call.name, "arguments": call.arguments, "reply": reply});
                self.current.calls.push(call);
            }
            _ => {}
        }
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}
