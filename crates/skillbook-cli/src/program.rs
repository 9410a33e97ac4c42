//! What a distribution changes about the program.

use std::{ffi::OsString, fmt, process::ExitCode, sync::Arc};

use skillbook::{Builder, Config};

type Adjustment = dyn Fn(&mut Config) + Send + Sync;

/// The `skillbook` program, with a distribution's own parts in it.
///
/// ```no_run
/// use skillbook::Skillbook;
/// use skillbook_cli::Program;
///
/// fn main() -> std::process::ExitCode {
///     Program::new()
///         .builder(Skillbook::builder().agent("support"))
///         .settings(|config| config.addons.memory = false)
///         .run()
/// }
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Program {
    builder: Builder,
    adjustments: Vec<Arc<Adjustment>>,
}

impl Program {
    /// The program as Skillbook ships it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Has every command, the hook and the MCP server start from this builder.
    ///
    /// The user's options, such as `--state`, are applied on top of it. Its settings and its
    /// environment are replaced by the user's: change those with [`settings`](Self::settings).
    pub fn builder(self, builder: Builder) -> Self {
        Self { builder, ..self }
    }

    /// Changes the settings each time that they have been read from the user's files.
    pub fn settings(mut self, adjust: impl Fn(&mut Config) + Send + Sync + 'static) -> Self {
        self.adjustments.push(Arc::new(adjust));
        self
    }

    /// Disables these skills, whatever the user's settings say.
    pub fn without(self, names: &[&str]) -> Self {
        let names: Vec<String> = names.iter().map(ToString::to_string).collect();
        self.settings(move |config| config.disabled.extend(names.iter().cloned()))
    }

    /// Runs it on the process's arguments.
    pub fn run(self) -> ExitCode {
        self.run_with(std::env::args_os())
    }

    /// Runs it on these arguments, of which the first is the program's name.
    pub fn run_with(self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
        let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
        crate::start(self, &arguments)
    }

    pub(crate) fn base_builder(&self) -> Builder {
        self.builder.clone()
    }

    pub(crate) fn adjust_settings(&self, config: &mut Config) {
        for adjust in &self.adjustments {
            adjust(config);
        }
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").finish_non_exhaustive()
    }
}
