//! Fits recall's weights on labelled sessions, and measures them. `docs/fitting.md` is the manual.

mod classifier;
mod examples;
mod figures;
mod fit;
mod meanings;
mod network;
mod plan;
mod replay;
mod set;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use clap::Parser;
use skills_recall::{Eagerness, fitting::Fitted};

use crate::{figures::Report, plan::Source, replay::Teaching, set::Set};

/// Fits recall's weights on labelled sessions, and measures them.
#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Fit new weights, and print their cross-validated figures
    Fit {
        /// A TOML file that lists the sets of labelled sessions
        plan: PathBuf,
        /// Replace the weights in the crate skills-recall
        #[arg(long)]
        write: bool,
        #[command(flatten)]
        options: Options,
    },
    /// Print the figures of the present weights on labelled sessions
    Score {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        options: Options,
    },
}

#[derive(Debug, clap::Args)]
struct Options {
    /// Use embeddings too, from the sentence-transformers model in this folder
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// Replay with these least chances [default: those of each eagerness]
    #[arg(long, value_name = "CHANCE", value_delimiter = ',')]
    least: Vec<f32>,
    /// Write each message with what it was given, as JSON lines
    #[arg(long, value_name = "FILE")]
    dump: Option<PathBuf>,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Fit { plan, write, options } => run_fit(&plan, write, &options),
        Task::Score { source, options } => run_score(&source, &options),
    }
}

fn run_fit(plan: &Path, write: bool, options: &Options) -> Result<()> {
    let mut sets = plan::read(plan)?.iter().map(Set::read).collect::<Result<Vec<_>>>()?;
    sets.extend(examples::small_libraries()?);
    if let Some(model) = &options.model {
        meanings::add(model, &mut sets)?;
    }
    let fit = fit::cross_validate(&sets, &examples::of_jobs()?);
    report(&sets, &fit.by_fold, options)?;
    if write {
        let source = workspace().join("crates/skills-recall/src");
        let weights = toml::to_string(&fit.whole.weights)?;
        let weights = format!("# Written by `cargo xtask fit`.\n\n{weights}");
        fs::write(source.join("chance/weights.toml"), weights)?;
        fs::write(source.join("jobs/weights.tsv"), fit.whole.classifier.as_str())?;
    }
    Ok(())
}

fn run_score(source: &Source, options: &Options) -> Result<()> {
    let mut sets = vec![Set::read(source)?];
    if let Some(model) = &options.model {
        meanings::add(model, &mut sets)?;
    }
    report(&sets, &[Fitted::shipped()], options)
}

/// Replays every set in every way, each message with the weights of its fold.
fn report(sets: &[Set], by_fold: &[Arc<Fitted>], options: &Options) -> Result<()> {
    let mut least_chances = options.least.clone();
    if least_chances.is_empty() {
        least_chances = [Eagerness::Quiet, Eagerness::Normal, Eagerness::Eager]
            .map(Eagerness::least_chance)
            .into();
    }
    let mut report = Report::default();
    for set in sets {
        for way in replay::ways(set, &[Teaching::Nothing, Teaching::OtherHalf]) {
            let teachers = replay::Teachers::new(set, way, by_fold);
            for least in &least_chances {
                report.add(set, way, *least, &teachers.replay(*least));
            }
        }
    }
    print!("{report}");
    if let Some(path) = &options.dump {
        fs::write(path, report.dump())
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// Reads a text file as people save it.
fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(skills_core::format::decode(&bytes).0.into())
}
