//! `skillbook check`

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use skillbook::skills_loader::check::{self, Code, Report};
use skills_core::{Severity, text::counted};

use crate::{app::App, exit::Outcome, output, progress};

#[derive(Debug, clap::Args)]
pub(crate) struct Check {
    /// Files or folders to check, and nothing else of this machine [default: all of your skills]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Hold skills to the Agent Skills specification, and fail on a warning
    #[arg(long)]
    strict: bool,
    /// Repair what has one right answer, and touch no other byte
    #[arg(long)]
    fix: bool,
    /// Leave out the problems with this code
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = Code::named)]
    allow: Vec<&'static Code>,
}

impl Check {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let mut report = progress::during("Checking", self.report(app)).await?;
        let mut fixed = Vec::new();
        if self.fix {
            let outcome = report.fix();
            report = self.report(app).await?;
            report.passed &= outcome.problems.is_empty();
            report.problems.extend(outcome.problems);
            fixed = outcome.files.iter().map(|path| path.display().to_string()).collect();
        }

        let Report { problems, skills, passed, .. } = report;
        if app.json {
            output::json(&json!({"problems": problems, "checked": skills, "fixed": fixed}))?;
        } else {
            problems.iter().for_each(output::problem);
            fixed.iter().try_for_each(|path| output::text(&format!("Fixed {path}")))?;
            let errors = problems.iter().filter(|p| p.severity == Severity::Error).count();
            let (warnings, errors) = (problems.len() - errors, counted(errors, "error"));
            let (skills, warnings) = (counted(skills, "skill"), counted(warnings, "warning"));
            output::text(&format!("Checked {skills}: {errors}, {warnings}."))?;
        }
        Ok(passed.into())
    }

    async fn report(&self, app: &App) -> Result<Report> {
        let check = check::Check::new().strict(self.strict);
        let check = self.allow.iter().try_fold(check, |check, code| check.allow(code.name))?;
        if self.paths.is_empty() {
            return Ok(check.catalog(&app.open().await?.catalog().await));
        }
        let built_in = skillbook::built_in();
        let names = built_in.skills().skills.iter().map(|skill| skill.name().as_str());
        Ok(check.known(names).paths(&self.paths))
    }
}
