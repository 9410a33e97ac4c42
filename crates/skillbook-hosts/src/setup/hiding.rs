//! Hides disabled skills from a host, by the host's own settings.

use skillbook::Environment;
use skills_core::{Entry, Problem};

use super::{Plan, Setup, Step, ledger::Purpose};
use crate::{Host, View, view::split_plugin};

/// The edits that hide skills from one host, or show them again. Each method blocks.
///
/// A skill that Skillbook has disabled is still in the host's folders, and so in its listing.
pub struct Hiding {
    plan: Plan,
    view: View,
}

impl Hiding {
    /// Starts with no edits.
    pub fn new(host: &'static dyn Host, environment: &Environment) -> Result<Self, Problem> {
        let plan = Plan::new(host, Setup::new(environment.clone())?)?;
        Ok(Self { plan, view: View::new(host, environment) })
    }

    /// Whether the host finds this skill by itself.
    pub fn is_needed_for(&self, entry: &Entry) -> bool {
        let (_, name) = split_plugin(entry);
        self.view.host.can_load(&self.view, entry) || self.view.has_copy(entry, name)
    }

    /// Hides the skill everywhere, or in this project only. `false` if the host has no way to.
    pub fn hide(&mut self, entry: &Entry, in_project: bool) -> Result<bool, Problem> {
        let Some(setting) = self.view.host.hiding_setting(&self.view, entry, in_project) else {
            return Ok(false);
        };
        let purpose = Purpose::Hide(entry.name().to_string());
        let project = in_project.then(|| self.view.root());
        self.plan.keep_settings(&purpose, project, vec![setting])?;
        Ok(true)
    }

    /// Takes back what [`hide`](Self::hide) did. A skill that the user hid stays hidden.
    pub fn show(&mut self, name: &str, in_project: bool) -> Result<(), Problem> {
        let project = in_project.then(|| self.view.root());
        self.plan.keep_settings(&Purpose::Hide(name.to_owned()), project, Vec::new())
    }

    /// Writes the edits, and returns the steps that changed a file.
    pub fn apply(mut self) -> Result<Vec<Step>, Problem> {
        self.plan.write_ledger()?;
        self.plan.apply()?;
        Ok(self.plan.steps().iter().filter(|step| step.is_change).cloned().collect())
    }
}
