//! A coding agent that the user is signed in to, as a plain language model.
//!
//! Each question is one run of the agent's program, in an empty folder and with its tools, hooks,
//! skills and MCP servers switched off.

mod claude;
mod codex;
mod gemini;
mod process;
mod question;

use std::{io, path::PathBuf, process::Command, sync::Arc, time::Duration};

use skills_core::{
    BoxError, Model, async_trait,
    model::{Request, Response},
    secrets, text,
};
use tempfile::TempDir;
use tokio::sync::Mutex;

use self::question::Question;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);
/// How the name of the folder that an agent runs in starts.
const FOLDER_PREFIX: &str = "skillbook-model-";

/// An agent whose program can serve as a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Agent {
    /// Claude Code, as `claude -p`.
    Claude,
    /// Codex, as `codex exec`.
    Codex,
    /// Gemini CLI, as `gemini -p`.
    Gemini,
}

/// A [`Model`] that runs an [`Agent`]'s program, and so spends the plan of whoever is signed in.
///
/// It answers single questions, one at a time, and calls no tools. The program gets this
/// process's variables. Dropping a call stops it.
#[derive(Debug)]
pub struct CommandModel {
    agent: Agent,
    program: PathBuf,
    name: Option<String>,
    timeout: Duration,
    /// Made for the first question. An agent may note each folder that it has run in, so all
    /// questions share one.
    folder: Mutex<Option<Arc<TempDir>>>,
}

/// Why an agent gave no answer.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("calls no tools and holds no conversation; that needs a model with an API")]
    NotOneQuestion,
    #[error("could not be run: {0}")]
    Io(#[from] io::Error),
    #[error("gave no answer in {0:?}, and was stopped")]
    TimedOut(Duration),
    #[error("failed: {0}. Run it yourself, to see that it is signed in and up to date")]
    Said(String),
}

impl Failure {
    /// The program's own words, which may be long, and may hold a key.
    fn said(words: &str) -> Self {
        let words = text::one_line(&secrets::redact(words));
        Self::Said(text::shorten(words.trim_end_matches('.'), 240).into_owned())
    }
}

impl CommandModel {
    /// A model that runs `program`, which is that of `agent`. Nothing is run yet.
    pub fn new(agent: Agent, program: impl Into<PathBuf>) -> Self {
        Self {
            agent,
            program: program.into(),
            name: None,
            timeout: DEFAULT_TIMEOUT,
            folder: Mutex::default(),
        }
    }

    /// Has the agent use this model, in place of its usual one.
    #[must_use]
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Sets how long one answer may take: five minutes, unless given.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    async fn ask(&self, request: &Request) -> Result<String, Failure> {
        let question = Question::of(request).ok_or(Failure::NotOneQuestion)?;
        let mut turn = self.folder.lock().await;
        let folder = match &*turn {
            Some(folder) => Arc::clone(folder),
            None => Arc::new(tempfile::Builder::new().prefix(FOLDER_PREFIX).tempdir()?),
        };
        *turn = Some(Arc::clone(&folder));

        let call = Call { model: self, folder: &folder, question };
        let answer = async {
            match self.agent {
                Agent::Claude => claude::ask(&call).await,
                Agent::Codex => codex::ask(&call).await,
                Agent::Gemini => gemini::ask(&call).await,
            }
        };
        let answer = tokio::time::timeout(self.timeout, answer).await;
        answer.map_err(|_| Failure::TimedOut(self.timeout))?
    }
}

#[async_trait]
impl Model for CommandModel {
    async fn complete(&self, request: &Request) -> Result<Response, BoxError> {
        match self.ask(request).await {
            Ok(text) => Ok(Response::new(text, Vec::new())),
            Err(failure) => {
                let program = self.program.file_stem().unwrap_or_default().to_string_lossy();
                Err(format!("`{program}` {failure}").into())
            }
        }
    }
}

/// One question, on its way to an agent.
struct Call<'a> {
    model: &'a CommandModel,
    folder: &'a TempDir,
    question: Question<'a>,
}

impl Call<'_> {
    /// The agent's program, with no arguments yet.
    fn command(&self) -> Command {
        let mut command = Command::new(&self.model.program);
        command.current_dir(self.folder);
        command
    }

    /// The option that names the model, which all the agents spell alike.
    fn model_option(&self) -> Option<String> {
        self.model.name.as_ref().map(|name| format!("--model={name}"))
    }

    /// Writes a small file in the folder, and gives its path.
    fn write(&self, name: &str, text: &str) -> io::Result<PathBuf> {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
        std::fs::write(&path, text)?;
        Ok(path)
    }
}
