//! Assembles a distribution, tests what was built, and packs it.

mod archive;
mod generate;
mod graph;
mod manifest;
mod trial;

use std::{
    env::consts::EXE_SUFFIX,
    path::{Path, PathBuf},
};

use anyhow::Result;
use xshell::{Shell, cmd};

pub(crate) use self::manifest::Distribution;
use crate::workspace;

#[derive(Debug, clap::Args)]
pub(crate) struct Dist {
    /// The distribution
    name: String,
    /// Your own list of distributions [default: the workspace's distributions.toml]
    #[arg(long, value_name = "FILE")]
    manifest: Option<PathBuf>,
    /// Build without optimisation, to try a distribution quickly
    #[arg(long)]
    debug: bool,
}

/// A distribution that passed its tests.
pub(crate) struct Built {
    /// The generated crate.
    pub(crate) folder: PathBuf,
    pub(crate) archive: PathBuf,
}

impl Dist {
    pub(crate) fn run(self, shell: &Shell) -> Result<()> {
        let manifest = self.manifest.unwrap_or(shell.current_dir().join("distributions.toml"));
        let built = build(shell, &Distribution::read(&manifest, &self.name)?, self.debug)?;
        println!("{}", built.archive.display());
        Ok(())
    }
}

pub(crate) fn build(shell: &Shell, distribution: &Distribution, debug: bool) -> Result<Built> {
    let workspace = workspace::metadata(shell)?;
    let target = workspace.target_directory.as_std_path();
    let folder = target.join("dist").join(&distribution.name);
    generate::write(shell, distribution, &workspace, &folder)?;

    // The workspace's own target folder has most dependencies built already.
    let _place = (shell.push_dir(&folder), shell.push_env("CARGO_TARGET_DIR", target));
    let plugins = graph::plugins(shell, distribution)?;
    let (flags, profile) = if debug { (None, "debug") } else { (Some("--release"), "release") };
    let package = distribution.package();
    let output = target.join(profile);

    let program = if distribution.is_program() {
        cmd!(shell, "cargo build {flags...}").run()?;
        let program = output.join(format!("{package}{EXE_SUFFIX}"));
        trial::of_program(shell, distribution, &plugins, &program)?;
        Some(program)
    } else {
        cmd!(shell, "cargo build {flags...} --lib --example {package}-trial").run()?;
        let probe = output.join("examples").join(format!("{package}-trial{EXE_SUFFIX}"));
        trial::of_library(shell, distribution, &plugins, &probe)?;
        None
    };
    let archive = archive::write(shell, distribution, &workspace, program.as_deref())?;
    Ok(Built { folder, archive })
}

/// Copies a folder with all that is in it, links followed.
pub(crate) fn copy_folder(shell: &Shell, from: &Path, to: &Path) -> Result<()> {
    let is_kept = |entry: &walkdir::DirEntry| entry.file_name() != ".git";
    for entry in walkdir::WalkDir::new(from).follow_links(true).into_iter().filter_entry(is_kept) {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            shell.create_dir(copy)?;
        } else if entry.file_type().is_file() {
            shell.copy_file(entry.path(), copy)?;
        }
    }
    Ok(())
}
