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
mod diagnosis;
pub(crate) mod hooks;
mod plan;
pub(crate) mod server;

use std::path::Path;

use skillbook::Environment;
use skills_core::Problem;

pub use self::{
    diagnosis::Diagnosis,
    plan::{Part, Plan, Step},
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
}

impl Setup {
    /// A set-up of the running program, with no options.
    pub fn new(environment: Environment) -> Result<Self, Problem> {
        let program = command::own_program(&environment)?;
        Ok(Self { environment, program, options: Vec::new(), remove: false })
    }

    /// Adds an option whose value is a path, in a form that holds wherever the host starts.
    pub fn add_path_option(&mut self, name: &str, path: &Path) -> Result<(), Problem> {
        let path = command::path_text(&self.environment.resolve(path))?;
        self.options.extend([name.to_owned(), path]);
        Ok(())
    }

    /// Works out the edits to the host's files, and writes nothing. This blocks.
    pub fn plan(&self, host: &'static dyn Host) -> Result<Plan, Problem> {
        let mut plan = Plan::new(host, self.clone());
        host.set_up(&mut plan)?;
        Ok(plan)
    }
}
