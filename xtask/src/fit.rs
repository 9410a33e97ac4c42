//! Builds the program that fits and scores recall's weights, and runs it.

use std::ffi::OsString;

use anyhow::Result;
use xshell::{Shell, cmd};

#[derive(Debug, clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Fit {
    /// The command's own options; see --help
    #[arg(allow_hyphen_values = true)]
    options: Vec<OsString>,
}

impl Fit {
    /// `verb` is `fit` or `score`.
    pub(crate) fn run(self, shell: &Shell, verb: &str) -> Result<()> {
        let options = self.options;
        // The encoder is slow to build, so it is left out unless it is needed.
        let has_model =
            options.iter().any(|option| option.to_string_lossy().starts_with("--model"));
        let features = has_model.then_some("--features=semantic");
        let manifest = shell.current_dir().join("fit").join("Cargo.toml");
        let _where_it_was_asked = shell.push_dir(std::env::current_dir()?);
        let run =
            cmd!(shell, "cargo run --release --locked --manifest-path {manifest} {features...}");
        Ok(run.args(["--package", "skillbook-fit", "--", verb]).args(options).quiet().run()?)
    }
}
