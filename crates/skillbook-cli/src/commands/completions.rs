//! `skillbook completions`

use clap_complete::Shell;

use crate::{
    exit::{Answer, Outcome},
    output,
};

#[derive(Debug, clap::Args)]
pub(crate) struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self) -> Outcome {
        // Not straight to standard output, since the generator panics on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::command(), "skillbook", &mut script);
        output::text(&String::from_utf8_lossy(&script))?;
        Ok(Answer::Yes)
    }
}
