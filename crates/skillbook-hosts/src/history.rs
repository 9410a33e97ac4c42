//! Learns from a host's past sessions, and replays them.
//!
//! An [`Archive`] is the transcripts that the user asked to have read. Each is read with the skills
//! that its host sees in its directory.
//!
//! ```no_run
//! # async fn example(book: skillbook::Skillbook, owner: skillbook::Speaker) -> skillbook::Result<()> {
//! use skillbook::{Config, Skillbook};
//! use skillbook_hosts::history::{Archive, Selection};
//!
//! let settings = |environment: &_| Ok((Skillbook::builder(), Config::load(environment, None)?));
//! let archive = Archive::find(&book, &owner, Selection::this_project(), settings).await?;
//! let reading = archive.read().await?;
//! println!("{} messages would teach {} lessons", reading.findings.messages, reading.findings.lessons().len());
//! archive.keep(&reading).await?;
//! # Ok(()) }
//! ```

mod learning;
mod model_work;
mod replay;
mod selection;

use std::time::Duration;

use skillbook::{Builder, Config, Environment, Error, Result, Skillbook, Speaker};
use skills_core::Problem;

use self::selection::Place;
pub use self::{
    learning::Reading,
    model_work::{ModelOutcome, ModelWork},
    replay::Replayed,
    selection::Selection,
};
use crate::{
    View,
    hook::{Options, Responder},
};

/// Nobody's message waits, so a busy state is waited for.
const STATE_TIMEOUT: Duration = Duration::from_secs(120);

type Settings = dyn Fn(&Environment) -> Result<(Builder, Config)> + Send + Sync;

/// Some of one person's transcripts.
pub struct Archive {
    book: Skillbook,
    speaker: Speaker,
    selection: Selection,
    settings: Box<Settings>,
    /// The latest first.
    places: Vec<Place>,
    problems: Vec<Problem>,
}

impl Archive {
    /// Lists the transcripts in `selection`, for the project that `book` was opened in.
    ///
    /// `settings` gives what a hook would be opened with in a session's directory. It must name
    /// the state that `book` has.
    pub async fn find(
        book: &Skillbook,
        speaker: &Speaker,
        selection: Selection,
        settings: impl Fn(&Environment) -> Result<(Builder, Config)> + Send + Sync + 'static,
    ) -> Result<Self> {
        let environment = book.environment().clone();
        let wanted = selection.clone();
        let (places, problems) = blocking(move || wanted.places(&environment)).await?;
        Ok(Self {
            book: book.clone(),
            speaker: speaker.clone(),
            selection,
            settings: Box::new(settings),
            places,
            problems,
        })
    }

    /// How many transcripts it has.
    pub fn transcripts(&self) -> usize {
        self.places.iter().map(|place| place.transcripts.len()).sum()
    }

    /// The names of the hosts that wrote them.
    pub fn hosts(&self) -> Vec<&'static str> {
        let mut names: Vec<_> = self.places.iter().map(|place| place.host.name()).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Does `work` with the skills as a hook would see them in `place`. One project's broken
    /// settings must not stop the others, so they are only noted.
    async fn visit<T>(
        &self,
        place: &Place,
        problems: &mut Vec<Problem>,
        work: impl AsyncFnOnce(&Responder) -> Result<T>,
    ) -> Result<Option<T>> {
        let responder = match self.open(place).await {
            Ok(responder) => responder,
            Err(Error::Config(problem)) => {
                problems.push(problem);
                return Ok(None);
            }
            Err(error) => return Err(error),
        };
        let outcome = work(&responder).await;
        responder.book().maintenance().database().close().await;
        outcome.map(Some)
    }

    async fn open(&self, place: &Place) -> Result<Responder> {
        let environment = self.book.environment().clone().with_working_dir(&place.directory);
        let (builder, config) = (self.settings)(&environment)?;
        let host = place.host;
        let view = blocking(move || View::new(host, &environment)).await?;
        let mut options = Options::new(self.speaker.clone());
        options.state_timeout = STATE_TIMEOUT;
        Responder::open(view, builder, config, options).await
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| match error.try_into_panic() {
        Ok(panic) => std::panic::resume_unwind(panic),
        Err(_) => Error::Cancelled,
    })
}
