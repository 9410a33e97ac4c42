//! Where the labelled sessions are.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

/// Labelled sessions, and the library that their labels name.
#[derive(Debug, Deserialize, clap::Args)]
#[serde(deny_unknown_fields)]
pub(crate) struct Source {
    /// What the figures are listed under. Sets of one name are added up
    #[arg(long, default_value = "sessions")]
    pub(crate) name: String,
    /// JSON lines {"text","relevant","acceptable","session","origin"}, each session in its order
    pub(crate) sessions: PathBuf,
    /// A folder of skills. Repeatable
    #[arg(long, value_name = "DIR", required = true)]
    pub(crate) skills: Vec<PathBuf>,
    /// A line of names for each group of skills that do one job
    #[arg(long, value_name = "FILE")]
    pub(crate) equivalents: Option<PathBuf>,
    /// The folder under which each origin is a project
    #[arg(long, value_name = "DIR")]
    pub(crate) projects: Option<PathBuf>,
    /// What each message counts for in the fit. With 0, the set is only scored.
    #[arg(skip)]
    #[serde(default = "one")]
    pub(crate) weight: f32,
    /// What an unlabelled skill counts for as a wrong one, where a message has a relevant skill.
    /// It is under 1 where the labels name only the best skills, and no acceptable ones.
    #[arg(skip)]
    #[serde(default = "one")]
    pub(crate) unlabelled: f32,
    /// The labels teach the job classifier too.
    #[arg(skip)]
    #[serde(default)]
    pub(crate) teaches_jobs: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Plan {
    set: Vec<Source>,
}

/// Reads a plan. Its paths start from its own folder.
pub(crate) fn read(path: &Path) -> Result<Vec<Source>> {
    let plan = toml::from_str(&crate::read_text(path)?);
    let mut plan: Plan = plan.with_context(|| format!("{} is no plan", path.display()))?;
    for source in &mut plan.set {
        let paths = [&mut source.sessions].into_iter().chain(&mut source.skills);
        for written in paths.chain(&mut source.equivalents).chain(&mut source.projects) {
            *written = path.with_file_name("").join(&written);
        }
    }
    Ok(plan.set)
}

fn one() -> f32 {
    1.0
}
