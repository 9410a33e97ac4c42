//! `skillbook manual`

use std::path::PathBuf;

use anyhow::Context;

use crate::exit::{Answer, Outcome};

#[derive(Debug, clap::Args)]
pub(crate) struct Manual {
    /// The folder to put them in
    folder: PathBuf,
}

impl Manual {
    pub(crate) fn run(self) -> Outcome {
        clap_mangen::generate_to(crate::command(), &self.folder)
            .with_context(|| format!("cannot write to {}", self.folder.display()))?;
        Ok(Answer::Yes)
    }
}
