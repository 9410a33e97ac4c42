//! Measures Skillbook against its peers, as ratios within one run. Run it as `cargo xtask bench`.

mod in_process;
mod library;
mod measure;
mod peer;
mod processes;
mod table;
mod transcripts;

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Result, ensure};
use clap::Parser;

use crate::measure::Row;

/// Measures Skillbook against its peers
#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Options {
    /// How many skills each library has
    #[arg(long, value_delimiter = ',', default_value = "1000,10000,100000")]
    sizes: Vec<usize>,
    /// Make the libraries from this folder's skills, repeated as often as needed
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// Measure only whole processes: `turn` and `hook`
    #[arg(long)]
    turns_only: bool,
    /// Measure only `learn`, on this many megabytes of transcripts
    #[arg(long, value_name = "MB")]
    transcripts: Option<usize>,
    /// The release build of the program
    #[arg(long, hide = true)]
    program: PathBuf,
    /// Print the in-process rows for this library as JSON, and do nothing else
    #[arg(long, hide = true)]
    child: Option<PathBuf>,
}

fn main() -> Result<()> {
    let options = Options::parse();
    if let Some(library) = &options.child {
        return Ok(serde_json::to_writer(std::io::stdout(), &in_process::rows(library)?)?);
    }
    if let Some(megabytes) = options.transcripts {
        let scratch = tempfile::tempdir()?;
        eprintln!("Measuring {megabytes} MB of transcripts...");
        let (rows, peak_bytes) = transcripts::rows(&options.program, megabytes, scratch.path())?;
        table::print(&format!("{megabytes} MB of transcripts"), &rows, peak_bytes, None);
        return Ok(());
    }
    let mut previous = None;
    for &size in &options.sizes {
        let scratch = tempfile::tempdir()?;
        let folder = scratch.path().join("skills");
        eprintln!("Measuring {size} skills...");
        library::write(&folder, size, options.from.as_deref())?;

        let mut rows = Vec::new();
        if !options.turns_only {
            rows = in_child(&options.program, &folder)?;
        }
        let (turns, peak_bytes) = processes::rows(&options.program, &folder, scratch.path())?;
        rows.extend(turns);
        table::print(&format!("{size} skills"), &rows, peak_bytes, previous.as_ref());
        previous = Some((size, rows));
    }
    Ok(())
}

/// A child's peak memory starts from its parent's, so this process must stay small.
fn in_child(program: &Path, library: &Path) -> Result<Vec<Row>> {
    let mut child = Command::new(env::current_exe()?);
    child.arg("--program").arg(program).arg("--child").arg(library);
    let output = child.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "the in-process measurements failed");
    Ok(serde_json::from_slice(&output.stdout)?)
}
