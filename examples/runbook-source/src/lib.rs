//! Offers the runbooks in a wiki's JSON export as skills. `RUNBOOKS` names the file.

use std::{env, path::PathBuf, sync::Arc};

use serde::Deserialize;
use skills_core::{BoxError, Problem, Scan, Skill, SkillSource, async_trait};

skills_core::register_source!(Runbooks { export: env::var_os("RUNBOOKS").map(PathBuf::from) });

/// The source.
pub struct Runbooks {
    /// The export. Without one, there are no runbooks.
    pub export: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Runbook {
    slug: String,
    when: String,
    steps: Vec<String>,
}

#[async_trait]
impl SkillSource for Runbooks {
    fn name(&self) -> &str {
        "runbooks"
    }

    async fn scan(&self) -> Result<Scan, BoxError> {
        let mut scan = Scan::default();
        let Some(export) = &self.export else { return Ok(scan) };
        let runbooks: Vec<Runbook> = serde_json::from_slice(&tokio::fs::read(export).await?)?;
        for runbook in runbooks {
            // One bad runbook is a problem, and the others still load.
            match runbook.into_skill() {
                Ok(skill) => scan.skills.push(Arc::new(skill.with_category("runbooks"))),
                Err(problem) => scan.problems.push(problem.at(export)),
            }
        }
        Ok(scan)
    }
}

impl Runbook {
    fn into_skill(self) -> Result<Skill, Problem> {
        let steps = self.steps.iter().zip(1..).map(|(step, number)| format!("{number}. {step}\n"));
        // A JSON string is a YAML string, so any text stays text.
        let description = serde_json::Value::from(self.when);
        let text = format!("---\ndescription: {description}\n---\n{}", steps.collect::<String>());
        Skill::from_text(&self.slug, &text)
    }
}
