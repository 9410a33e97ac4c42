//! Gathers what a system prompt is made of.

use jiff::civil::Date;
use skills_context::{Budget, Machine, Prompt, PromptOptions};
use skills_core::{Catalog, Problem, Speaker};

use crate::{Result, Skillbook, error::blocking};

impl Skillbook {
    /// The system prompt for `catalog`, and why any `AGENTS.md` was left out of it.
    ///
    /// It tells the agent to write skills only if `speaker`, where there is one, may do so. For a
    /// prompt that stays the same through a conversation, ask a [`Session`](crate::Session).
    pub async fn prompt(
        &self,
        catalog: &Catalog,
        speaker: Option<&Speaker>,
    ) -> Result<(Prompt, Vec<Problem>)> {
        let settings = &self.config().prompt;
        let mut options = PromptOptions::default();
        options.role.clone_from(&settings.role);
        options.budget = settings.budget.map(Budget::Total).unwrap_or_default();
        options.index.style = settings.style;
        options.index.now = Some(self.now());
        options.index.verbs = self.verbs(speaker);

        let has_skills = self.config().addons.skills;
        let catalog = has_skills.then(|| catalog.clone());
        let book = self.clone();
        blocking(move || {
            let (found, problems) = book.0.sources.places.instructions();
            options.instructions = found.into_iter().map(|file| file.text).collect();
            options.machine = Some(book.machine());
            (Prompt::render(&catalog.unwrap_or_default(), &options), problems)
        })
        .await
    }

    pub(crate) fn today(&self) -> Date {
        self.now().to_zoned_datetime(self.time_zone()).date()
    }

    fn machine(&self) -> Machine {
        let mut machine = Machine::new(self.today(), self.environment().working_dir());
        machine.kernel = kernel_version();
        machine
    }
}

#[cfg(unix)]
fn kernel_version() -> Option<String> {
    Some(rustix::system::uname().release().to_string_lossy().into_owned())
}

#[cfg(not(unix))]
fn kernel_version() -> Option<String> {
    None
}
