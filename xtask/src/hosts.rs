//! Tries the program inside the real Claude Code and Codex, under the official MCP client, and
//! beside the npm `skills` program.

mod claude;
mod codex;
mod home;
mod installer;
mod signed_in;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    thread::{self, JoinHandle},
    time::Instant,
};

use anyhow::{Context, Result, anyhow, ensure};
use clap::builder::PossibleValuesParser;
use scripted_model::Server;
use xshell::{Shell, cmd};

use self::home::Home;
use crate::workspace;

const PACKAGES: &str = include_str!("../hosts/package.json");
const CLIENT: &str = include_str!("../hosts/client.mjs");

/// Tries one host, given the target folder.
type Check = fn(&Path) -> Result<()>;

/// Each check, under the name that chooses it.
const CHECKS: &[(&str, Check)] = &[
    // One on each line.
    ("claude", claude::check),
    ("codex", codex::check),
    ("mcp", sdk),
    ("signed-in", signed_in::check),
    ("npm-skills", installer::check),
];

#[derive(Debug, clap::Args)]
pub(crate) struct Choice {
    /// The hosts to try [default: all]
    #[arg(value_parser = PossibleValuesParser::new(CHECKS.iter().map(|(name, _)| *name)))]
    names: Vec<String>,
    /// Try the debug program as it is, without building it first
    #[arg(long)]
    no_build: bool,
}

impl Choice {
    pub(crate) fn run(self, shell: &Shell) -> Result<()> {
        let hosts = Hosts::install(shell)?;
        if !self.no_build {
            cmd!(shell, "cargo build --locked --bin skillbook").run()?;
        }
        hosts.try_named(&self.names)
    }
}

/// The hosts, while they are being installed.
pub(crate) struct Hosts {
    target: PathBuf,
    installing: JoinHandle<Result<()>>,
}

impl Hosts {
    /// Starts the download, which is large, so that other checks can run meanwhile.
    pub(crate) fn install(shell: &Shell) -> Result<Self> {
        let target: PathBuf = workspace::metadata(shell)?.target_directory.into();
        let folder = target.join("hosts");
        Ok(Self { target, installing: thread::spawn(move || install(&folder)) })
    }

    /// `selection` is what to tell Cargo so that it builds the program.
    pub(crate) fn check(self, shell: &Shell, selection: &[&str]) -> Result<()> {
        cmd!(shell, "cargo build {selection...} --bin skillbook").run()?;
        self.try_named(&[])
    }

    /// With no names, it tries all.
    fn try_named(self, names: &[String]) -> Result<()> {
        self.installing.join().map_err(|_| anyhow!("the installation panicked"))??;
        for (name, check) in CHECKS {
            if !names.is_empty() && names.iter().all(|chosen| chosen != name) {
                continue;
            }
            let start = Instant::now();
            check(&self.target).with_context(|| format!("the check with {name} failed"))?;
            eprintln!("works with {name} ({:.0?})", start.elapsed());
        }
        Ok(())
    }
}

fn install(folder: &Path) -> Result<()> {
    let done = folder.join("installed.json");
    fs::create_dir_all(folder)?;
    fs::write(folder.join("client.mjs"), CLIENT)?;
    if fs::read_to_string(&done).is_ok_and(|packages| packages == PACKAGES) {
        return Ok(());
    }
    fs::write(folder.join("package.json"), PACKAGES)?;
    let npm = Command::new("npm")
        .args(["install", "--no-audit", "--no-fund", "--no-update-notifier"])
        .current_dir(folder)
        .output()
        .context("cannot run npm; install Node.js 22.20 or later")?;
    ensure!(npm.status.success(), "npm failed: {}", String::from_utf8_lossy(&npm.stderr));
    // The programs are in optional packages, whose failed download npm passes over.
    for program in ["claude", "codex"] {
        let package = folder.join("node_modules").join(".bin").join(program);
        let home = Home::new(folder.parent().unwrap_or(folder), Server::queue([]))?;
        home.run(&package, &["--version"])?;
    }
    Ok(fs::write(done, PACKAGES)?)
}

fn sdk(target: &Path) -> Result<()> {
    let script = target.join("hosts").join("client.mjs");
    for revision in ["legacy", "2026-07-28"] {
        let home = Home::new(target, Server::queue([]))?;
        home.skill("project/.agents/skills", &home::ROLLBACK)?;
        let program = home.skillbook.to_string_lossy();
        home.run(Path::new("node"), &[&script.to_string_lossy(), &program, revision])?;
    }
    Ok(())
}
