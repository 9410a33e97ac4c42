//! Builds the program and the benchmark for speed, and runs one on the other.

use std::{env::consts::EXE_SUFFIX, ffi::OsString};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::workspace;

#[derive(Debug, clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Bench {
    /// The benchmark's own options; see --help
    #[arg(allow_hyphen_values = true)]
    options: Vec<OsString>,
}

impl Bench {
    pub(crate) fn run(self, shell: &Shell) -> Result<()> {
        // One by one, so that the peer's features do not change the program that is measured.
        cmd!(shell, "cargo build --release --locked --package skillbook-cli").run()?;
        cmd!(shell, "cargo build --release --locked --package skillbook-bench").run()?;
        let release = workspace::metadata(shell)?.target_directory.join("release");
        let program = release.join(format!("skillbook{EXE_SUFFIX}"));
        let bench = release.join("skillbook-bench");
        let options = self.options;
        let _where_it_was_asked = shell.push_dir(std::env::current_dir()?);
        Ok(cmd!(shell, "{bench} --program {program} {options...}").quiet().run()?)
    }
}
