//! `skillbook eval`

mod model;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;
use skillbook::{
    Snapshot,
    skills_recall::{Case, TriggerTests},
};
use skills_core::{Catalog, Layer, text::counted};

use crate::{app::App, exit::Outcome, input, output};

#[derive(Debug, clap::Args)]
pub(crate) struct Eval {
    /// A TOML or JSON file of trigger tests [default: the triggers.toml beside each skill]
    file: Option<PathBuf>,
    /// The skill that the file is about, if it neither names one nor lies in one's folder
    #[arg(long, value_name = "NAME", requires = "file")]
    skill: Option<String>,
    #[command(flatten)]
    with_model: model::WithModel,
}

impl Eval {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let book = app.open().await?;
        let snapshot = super::embed::snapshot(&book).await?;
        output::failures(&snapshot.problems());
        let of_project = book.library().project_snapshot().await?;
        let files = match &self.file {
            Some(path) => vec![read(path, self.skill.as_deref(), snapshot.catalog())?],
            None => beside_skills(&of_project, &snapshot)?,
        };
        if self.with_model.model {
            let cases: Vec<_> = files.into_iter().flat_map(|tests| tests.cases).collect();
            return self.with_model.run(app, &book, &cases).await;
        }
        let judge = |case: &Case| {
            // A project's tests must give the same result for everyone who works on it.
            let snapshot =
                if is_projects(&of_project, &case.skill) { &of_project } else { &snapshot };
            case.judge(snapshot.why(&case.skill, &case.query()))
        };
        let outcomes: Vec<_> = files.iter().flat_map(|tests| &tests.cases).map(judge).collect();
        let misses: Vec<_> = outcomes.iter().filter(|outcome| !outcome.passed).collect();
        let passed = outcomes.len() - misses.len();

        if app.json {
            output::json(&json!({"cases": outcomes, "passed": passed, "failed": misses.len()}))?;
        } else {
            for miss in &misses {
                let (case, why) = (&miss.case, &miss.why);
                let should = if case.recalls { "should" } else { "should not" };
                let (prompt, skill, line) = (&case.prompt, &case.skill, case.line);
                output::text(&format!(
                    "miss: {prompt:?} {should} recall {skill} (line {line})\n  {why}"
                ))?;
            }
            output::text(&format!("{passed} of {} passed.", counted(outcomes.len(), "case")))?;
        }
        Ok(misses.is_empty().into())
    }
}

/// A file in or below a skill's folder is about that skill, unless it names another.
fn read(path: &Path, named: Option<&str>, catalog: &Catalog) -> Result<TriggerTests> {
    let bytes = input::file(path)?;
    let real = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = real.parent().and_then(Path::file_name).and_then(|name| name.to_str());
    let beside = folder.filter(|name| catalog.get(name).is_some());
    let above = real.ancestors().find(|folder| folder.join("SKILL.md").is_file());
    let skill = named.or(beside).or_else(|| above?.file_name()?.to_str());
    Ok(TriggerTests::parse(&bytes, skill).map_err(|problem| problem.at(path))?)
}

fn is_projects(of_project: &Snapshot, name: &str) -> bool {
    of_project.catalog().resolve(name).is_some_and(|entry| entry.layer == Layer::Project)
}

fn beside_skills(of_project: &Snapshot, all: &Snapshot) -> Result<Vec<TriggerTests>> {
    let projects = of_project.catalog().entries().iter().filter(|it| it.layer == Layer::Project);
    let others = all.catalog().entries().iter().filter(|it| !is_projects(of_project, it.name()));
    let found = projects.chain(others).filter_map(|entry| TriggerTests::beside(entry).transpose());
    let files = found.collect::<Result<Vec<_>, _>>()?;
    ensure!(
        !files.is_empty(),
        "no skill has trigger tests; put a {} beside a SKILL.md, with lines such as \
         should = [\"a prompt\"] and should_not = [\"another\"]",
        TriggerTests::FILE_NAME
    );
    Ok(files)
}
