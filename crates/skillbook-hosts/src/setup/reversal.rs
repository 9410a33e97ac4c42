//! Sets a host up in such a way that removal gives the user's files back as they were.

use std::path::{Path, PathBuf};

use skills_core::Problem;

use super::{
    Part, Plan, Setting,
    ledger::{Patch, Purpose, Record},
};

impl Plan {
    /// Adds Skillbook's entries. To learn what their removal would miss, it tries that on a copy.
    pub(super) fn put_in(&mut self) -> Result<(), Problem> {
        let mut before = self.removal()?;
        self.host.set_up(self)?;
        let lean = if self.setup.lean { self.host.lean_settings(self)? } else { Vec::new() };
        let project = self.setup.project.clone();
        self.keep_settings(&Purpose::Lean, project.as_deref(), lean)?;

        let paths = self.registered_files();
        self.ledger.patches.retain(|path, _| !paths.contains(path));
        let mut after = self.removal()?;
        for path in paths {
            let Some(text) = after.file(&path)?.content() else { continue };
            if let Some(patch) = Patch::between(text, before.file(&path)?.content()) {
                self.ledger.patches.insert(path, patch);
            }
        }
        Ok(())
    }

    /// Takes Skillbook's entries out, and puts back the settings that it changed.
    pub(super) fn take_out(&mut self) -> Result<(), Problem> {
        self.host.set_up(self)?;
        let project = self.setup.project.clone();
        self.take_back(|record| {
            // Skills are hidden in one project by the user's set-up too.
            record.project == project || (project.is_none() && record.purpose != Purpose::Lean)
        })?;
        for path in self.registered_files() {
            if let Some(patch) = self.ledger.patches.remove(&path) {
                patch.apply(self.file(&path)?);
            }
        }
        Ok(())
    }

    /// Leaves these settings, and no others, made for this purpose and project.
    pub(super) fn keep_settings(
        &mut self,
        purpose: &Purpose,
        project: Option<&Path>,
        wanted: Vec<Setting>,
    ) -> Result<(), Problem> {
        let is_ours =
            |record: &Record| record.purpose == *purpose && record.project.as_deref() == project;
        self.take_back(|record| is_ours(record) && !wanted.contains(&record.setting))?;
        for setting in wanted {
            let former = setting.make(self.file(&setting.file)?)?;
            self.add_step(purpose.part(), &setting.file, former.is_some(), false);
            if let Some(former) = former {
                // If it was made before, the user has changed it since, and that is what to restore.
                self.ledger.settings.retain(|old| !(is_ours(old) && old.setting == setting));
                let project = project.map(Path::to_owned);
                let purpose = purpose.clone();
                self.ledger.settings.push(Record { purpose, project, setting, former });
            }
        }
        Ok(())
    }

    fn take_back(&mut self, is_over: impl Fn(&Record) -> bool) -> Result<(), Problem> {
        let over: Vec<_> = self.ledger.settings.extract_if(.., |record| is_over(record)).collect();
        // The newest first, since one may have replaced another.
        for Record { purpose, setting, former, .. } in over.into_iter().rev() {
            let file = self.file(&setting.file)?;
            let before = file.text().to_owned();
            setting.take_back(file, former)?;
            let is_change = file.text() != before;
            self.add_step(purpose.part(), &setting.file, is_change, true);
        }
        Ok(())
    }

    /// The files as a removal would leave them, if it came after this plan.
    fn removal(&self) -> Result<Self, Problem> {
        let mut removal = self.clone();
        removal.setup.remove = true;
        removal.take_out()?;
        Ok(removal)
    }

    /// The files that this set-up itself has entries in.
    pub(super) fn registered_files(&self) -> Vec<PathBuf> {
        let steps = self.steps().iter().filter(|step| step.part != Part::Hidden);
        steps.map(|step| step.path.clone()).collect()
    }
}
