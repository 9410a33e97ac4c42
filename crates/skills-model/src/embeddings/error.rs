//! Why an embedding model cannot be had.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

use skills_core::text::{one_line, shorten};

/// An embedding model could not be downloaded or loaded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EmbeddingError {
    /// This is not the name of a model on a hub.
    #[error("{0:?} is not a model's name; write it as OWNER/MODEL, or give a folder's whole path")]
    Name(String),
    /// The hub does not have the model, or does not let us have it.
    #[error(
        "the hub has no {file} for {name} (status {status}); check the name, and for a private \
         model the token"
    )]
    NotOnHub {
        /// The model.
        name: String,
        /// The file that was asked for.
        file: &'static str,
        /// The HTTP status.
        status: u16,
    },
    /// The download did not finish.
    #[error(
        "could not download {name} ({cause}); try again, or give a folder that holds the model"
    )]
    Download {
        /// The model.
        name: String,
        /// What went wrong.
        cause: String,
    },
    /// One of the model's files is missing or damaged.
    #[error("could not read {} ({cause}); delete the model's folder and get it again", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The model is of a kind that cannot be run here.
    #[error("{} asks for {what}, which is not supported; use a BERT model such as MiniLM", path.display())]
    Unsupported {
        /// The file that says so.
        path: PathBuf,
        /// What it asks for.
        what: String,
    },
    /// The model is not on this machine, and the hub must not be asked.
    #[error(
        "{0} is not downloaded yet, and HF_HUB_OFFLINE forbids that; unset it, or give a folder \
         that holds the model"
    )]
    Offline(String),
}

impl EmbeddingError {
    pub(super) fn of_weights(path: &Path, error: skills_bert::Error) -> Self {
        match error {
            skills_bert::Error::Unsupported(what) => Self::Unsupported { path: path.into(), what },
            other => Self::file(path, other),
        }
    }

    pub(super) fn file(path: &Path, cause: impl Display) -> Self {
        let cause = shorten(&one_line(&cause.to_string()), 200).into_owned();
        Self::File { path: path.to_owned(), cause }
    }
}
