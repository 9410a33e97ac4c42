//! Registers Skillbook's hook and MCP server with a host, removes them, and checks them.
//!
//! ```
//! use skillbook::Environment;
//! use skillbook_hosts::setup::Setup;
//!
//! # let home = tempfile::tempdir()?;
//! let environment = Environment::new(&home).with_home(&home);
//! let codex = skillbook_hosts::find("codex").ok_or("no such host")?;
//!
//! let plan = Setup::new(environment.clone())?.plan(codex)?; // nothing is written yet
//! assert!(plan.steps().iter().all(|step| step.is_change));
//! plan.apply()?;
//! assert!(codex.diagnose(&environment).has_hook);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod command;
mod copy;
mod diagnosis;
pub(crate) mod flat_hooks;
mod hiding;
mod hook_entry;
pub(crate) mod hooks;
mod ledger;
mod plan;
mod program;
pub(crate) mod quoting;
mod reversal;
pub(crate) mod script;
pub(crate) mod server;
mod setting;
mod transience;

use std::path::{Path, PathBuf};

use skillbook::{Environment, skills_loader::Places};
use skills_core::Problem;

use self::program::Program;
pub use self::{
    copy::CopyStep,
    diagnosis::Diagnosis,
    hiding::Hiding,
    plan::{Part, Plan, Step},
    setting::Setting,
    transience::Transience,
};
use crate::Host;

/// What the user has asked to be set up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setup {
    /// Where the user is.
    pub environment: Environment,
    /// The program that the host is to run.
    pub program: String,
    /// The options for both the hook and the server, besides `--host`.
    pub options: Vec<String>,
    /// Take Skillbook's entries out, rather than put them in.
    pub remove: bool,
    /// Shrink the host's own listing of skills. Without this, an earlier shrinking is undone.
    pub lean: bool,
    /// The root of the project whose files are edited, in place of the user's own.
    pub project: Option<PathBuf>,
    own: Program,
}

impl Setup {
    /// A set-up of the running program, with no options. This blocks.
    ///
    /// If the program [may vanish](Transience) from where it is, the hosts get a
    /// [copy](Self::copy_step).
    pub fn new(environment: Environment) -> Result<Self, Problem> {
        let own = Program::find(&environment)?;
        Ok(Self {
            environment,
            program: command::path_text(&own.lasting)?,
            own,
            options: Vec::new(),
            remove: false,
            lean: false,
            project: None,
        })
    }

    /// Makes it a set-up of the working directory's project, in files that a team can commit.
    /// They name the program without a path, so each member needs it on `PATH`. This blocks.
    #[must_use]
    pub fn for_project(mut self) -> Self {
        self.project = Some(Places::discover(&self.environment).root().to_owned());
        if let Some(name) = Path::new(&self.program).file_stem() {
            self.program = name.to_string_lossy().into_owned();
        }
        self
    }

    /// Whether a host will find the program by its name. What `uvx` or `npx` has put on `PATH` for
    /// this run does not count. This blocks.
    pub fn is_on_path(&self) -> bool {
        transience::find_program(&self.program, &self.environment).is_some()
    }

    /// Adds an option whose value is a path, in a form that holds wherever the host starts.
    pub fn add_path_option(&mut self, name: &str, path: &Path) -> Result<(), Problem> {
        let path = command::path_text(&self.environment.resolve(path))?;
        self.options.extend([name.to_owned(), path]);
        Ok(())
    }

    /// Works out the edits to the host's files, and writes nothing. This blocks.
    pub fn plan(&self, host: &'static dyn Host) -> Result<Plan, Problem> {
        let mut plan = Plan::new(host, self.clone())?;
        if self.remove {
            plan.take_out()?;
        } else {
            plan.put_in()?;
        }
        if let Some(root) = &self.project
            && plan.registered_files().iter().any(|file| !is_inside(file, root))
        {
            let cause = format!("{} would be set up in a file outside the project", host.name());
            return Err(Problem::error("host-settings", cause, "leave `--project` out").at(root));
        }
        plan.write_ledger()?;
        Ok(plan)
    }
}

/// Whether a write to `path` stays inside `root`. A clone may bring links that lead anywhere.
pub(crate) fn is_inside(path: &Path, root: &Path) -> bool {
    let existing = path.ancestors().find(|above| above.symlink_metadata().is_ok());
    existing
        .is_some_and(|above| dunce::canonicalize(above).is_ok_and(|real| real.starts_with(root)))
}
