//! Wires in the database, and gives the handle that looks after it.

mod health;
mod moving;

use std::time::Duration;

use skills_loader::Environment;
use skills_sql::{Database, Existing, TransferError};

pub use self::moving::{Adopted, StrandedProject};
use crate::{Result, Skillbook, State, state::no_state};

/// Looks after a [`Skillbook`]'s database and caches: checkups, import, and projects that moved.
///
/// [`Skillbook::maintenance`] gives it. A store that you gave the [`Builder`](crate::Builder) is
/// not in the database, so it is neither checked, exported, imported nor moved.
#[derive(Clone, Copy, Debug)]
pub struct Maintenance<'a> {
    book: &'a Skillbook,
}

impl Skillbook {
    /// Looks after its database and caches.
    pub fn maintenance(&self) -> Maintenance<'_> {
        Maintenance { book: self }
    }
}

impl<'a> Maintenance<'a> {
    /// The database that holds the state.
    pub fn database(self) -> &'a Database {
        &self.book.0.stores.database
    }

    /// Like [`Database::import`], and also removes what this machine has cached of the lessons
    /// that it replaces.
    pub async fn import_state(
        self,
        file: impl tokio::io::AsyncRead + Unpin,
        existing: Existing,
    ) -> Result<u64, TransferError> {
        // First, so that a failure leaves the database as it was.
        self.book.records().remove_lesson_index().await?;
        self.database().import(file, existing).await
    }
}

/// Nothing is opened until it is used.
pub(crate) fn database_at(state: &State, environment: &Environment) -> Result<Database> {
    Ok(match state {
        State::Memory => Database::in_memory(),
        State::Url(url) => Database::postgres(url)?,
        State::Folder(folder) => Database::sqlite(environment.resolve(folder)),
        State::Default => {
            let Some(folder) = environment.own_state_dir() else {
                return Err(no_state("there is no home directory to keep the state in").into());
            };
            Database::sqlite(folder)
        }
    })
}

/// Becomes ready once a write of this process waits for a writer that seems to be stuck.
pub(crate) async fn writer_is_stuck(book: &Skillbook) {
    loop {
        tokio::time::sleep(Duration::from_millis(250)).await;
        if book.maintenance().database().waiting_for().is_some() {
            return;
        }
    }
}
