//! The project's own model-written, model-labelled examples, which every fit includes.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::json;
use skills_core::Skill;
use skills_recall::fitting::Job;

use crate::set::{Message, Set};

/// A message, and the jobs that it is about.
pub(crate) struct JobExample {
    pub(crate) text: String,
    pub(crate) jobs: Vec<Job>,
}

#[derive(Deserialize)]
struct Library {
    skill: Vec<WrittenSkill>,
    message: Vec<Message>,
}

#[derive(Deserialize)]
struct WrittenSkill {
    name: String,
    description: String,
    #[serde(default)]
    body: String,
}

/// The lines of `examples/`: jobs parted by commas, a tab, and the message with `\n` for a break.
pub(crate) fn of_jobs() -> Result<Vec<JobExample>> {
    let mut examples = Vec::new();
    for path in files("examples")? {
        for (index, line) in crate::read_text(&path)?.lines().enumerate() {
            let place = || format!("line {} of {}", index + 1, path.display());
            examples.push(job_example(line).with_context(place)?);
        }
    }
    Ok(examples)
}

/// A set for each file of `libraries/`: a few short skills, and messages to their owner's agent.
pub(crate) fn small_libraries() -> Result<Vec<Set>> {
    let read =
        |path: &PathBuf| small_library(path).with_context(|| format!("in {}", path.display()));
    files("libraries")?.iter().map(read).collect()
}

fn job_example(line: &str) -> Result<JobExample> {
    let (labels, text) = line.split_once('\t').context("there is no tab after the jobs")?;
    let job = |id: &str| Job::named(id).with_context(|| format!("jobs.toml has no job {id:?}"));
    let jobs = labels.split(',').map(job).collect::<Result<_>>()?;
    Ok(JobExample { text: text.replace("\\n", "\n"), jobs })
}

fn small_library(path: &Path) -> Result<Set> {
    let mut library: Library = toml::from_str(&crate::read_text(path)?)?;
    let mut skills = Vec::new();
    for WrittenSkill { name, description, body } in library.skill {
        let text = format!("---\ndescription: {}\n---\n{body}", json!(description));
        skills.push(Arc::new(Skill::from_text(&name, &text)?));
    }
    for message in &mut library.message {
        message.origin = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    }
    Set::new("small libraries".to_owned(), skills, library.message)
}

fn files(folder: &str) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(crate::workspace().join("fit").join(folder))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_reads_and_every_job_has_enough() -> Result<()> {
        let examples = of_jobs()?;
        for job in Job::all() {
            let count = examples.iter().filter(|example| example.jobs.contains(&job)).count();
            assert!(count >= 40, "{} has {count} examples", job.id());
        }
        assert!(!small_libraries()?.is_empty());
        Ok(())
    }
}
