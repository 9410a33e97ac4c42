//! Tries the program inside the real hosts, under the official MCP client, and beside the npm
//! `skills` program.

mod claude;
mod codex;
mod home;
mod installed;
mod installer;
mod more;
mod scripts;
mod signed_in;
mod sizes;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    thread::{self, JoinHandle},
    time::Instant,
};

use anyhow::{Context, Result, anyhow, ensure};
use scripted_model::Server;
use xshell::{Shell, cmd};

pub(crate) use self::sizes::Sizes;
use self::{home::Home, more::Driver};
use crate::{packages::Packages, workspace};

const PACKAGES: &str = include_str!("../hosts/package.json");
const CLIENT: &str = include_str!("../hosts/client.mjs");

/// Tries one host, given the target folder.
type Check = Box<dyn Fn(&Path) -> Result<()>>;

/// The options of `cargo xtask hosts`.
#[derive(Debug, clap::Args)]
pub(crate) struct Choice {
    /// Run only these checks
    #[arg(value_parser = checks(true).into_iter().map(|(id, _)| id).collect::<Vec<_>>())]
    only: Vec<String>,
    /// Also try Gemini CLI, OpenCode, Copilot CLI and pi
    #[arg(long)]
    all_hosts: bool,
    /// Use the program in target/debug as it is
    #[arg(long)]
    no_build: bool,
}

impl Choice {
    pub(crate) fn run(self, shell: &Shell) -> Result<()> {
        let is_chosen = |id: &str| self.only.iter().any(|chosen| chosen == id);
        let all = self.all_hosts
            || is_chosen("more-history")
            || more::DRIVERS.iter().any(|driver| is_chosen(driver.id()));
        let mut checks = checks(all);
        checks.retain(|(id, _)| self.only.is_empty() || is_chosen(id));
        let build = (!self.no_build).then_some(&["--locked"][..]);
        run_checks(&Hosts::install(shell, all)?.finish(shell, build)?, checks)
    }
}

/// The hosts, while they are being installed.
pub(crate) struct Hosts {
    target: PathBuf,
    all: bool,
    installing: JoinHandle<Result<()>>,
}

impl Hosts {
    /// Starts the download, which is large, so that other checks can run meanwhile. Without `all`,
    /// the hosts are Claude Code and Codex.
    pub(crate) fn install(shell: &Shell, all: bool) -> Result<Self> {
        let target: PathBuf = workspace::metadata(shell)?.target_directory.into();
        let folder = target.join("hosts");
        Ok(Self { target, all, installing: thread::spawn(move || install(&folder, all)) })
    }

    /// `selection` is what to tell Cargo so that it builds the program.
    pub(crate) fn check(self, shell: &Shell, selection: &[&str]) -> Result<()> {
        let checks = checks(self.all);
        run_checks(&self.finish(shell, Some(selection))?, checks)
    }

    /// Installs the packages as their users do. `tools` is a folder that has `python` and `uvx`.
    pub(crate) fn try_packages(
        self,
        shell: &Shell,
        packages: &Packages,
        tools: &Path,
    ) -> Result<()> {
        installed::check(&self.finish(shell, None)?, packages, tools)
    }

    pub(crate) fn measure(self, shell: &Shell, sizes: &Sizes) -> Result<()> {
        let build = (!sizes.no_build).then_some(&["--locked"][..]);
        sizes.print(&self.finish(shell, build)?)
    }

    /// Builds the program if there is a `selection`, waits for the hosts, and gives the target folder.
    fn finish(self, shell: &Shell, selection: Option<&[&str]>) -> Result<PathBuf> {
        if let Some(selection) = selection {
            cmd!(shell, "cargo build {selection...} --bin skillbook").run()?;
        }
        self.installing.join().map_err(|_| anyhow!("the installation panicked"))??;
        Ok(self.target)
    }
}

fn checks(all: bool) -> Vec<(&'static str, Check)> {
    let mut checks: Vec<(&str, Check)> = vec![
        ("scripts", Box::new(scripts::check)),
        ("claude", Box::new(claude::check)),
        ("codex", Box::new(codex::check)),
        ("mcp", Box::new(sdk)),
        ("signed-in", Box::new(signed_in::check)),
        ("history", Box::new(more::history::check)),
        ("npm-skills", Box::new(installer::check)),
    ];
    if all {
        checks.push(("more-history", Box::new(more::history::check_more)));
        for driver in more::DRIVERS {
            checks.push((driver.id(), Box::new(move |target| more::check(driver, target))));
        }
    }
    checks
}

/// One failure does not hide the next.
fn run_checks(target: &Path, checks: Vec<(&str, Check)>) -> Result<()> {
    let mut failed = Vec::new();
    for (id, check) in checks {
        let start = Instant::now();
        match check(target) {
            Ok(()) => eprintln!("{id}: passed ({:.0?})", start.elapsed()),
            Err(error) => {
                eprintln!("{id}: {error:#}");
                failed.push(id);
            }
        }
    }
    ensure!(failed.is_empty(), "these checks failed: {}", failed.join(", "));
    Ok(())
}

/// The hosts that only `all` needs are the package's `devDependencies`.
fn install(folder: &Path, all: bool) -> Result<()> {
    let done = folder.join("installed.json");
    let programs = folder.join("node_modules").join(".bin");
    let mut hosts = vec!["claude", "codex"];
    if all {
        hosts.extend(more::DRIVERS.map(Driver::id));
    }
    fs::create_dir_all(folder)?;
    fs::write(folder.join("client.mjs"), CLIENT)?;
    if fs::read_to_string(&done).is_ok_and(|packages| packages == PACKAGES)
        && hosts.iter().all(|host| programs.join(host).exists())
    {
        return Ok(());
    }
    fs::write(folder.join("package.json"), PACKAGES)?;
    let npm = Command::new("npm")
        .args(["install", "--no-audit", "--no-fund", "--no-update-notifier"])
        .arg(if all { "--include=dev" } else { "--omit=dev" })
        .current_dir(folder)
        .output()
        .context("cannot run npm; install Node.js 22.20 or later")?;
    ensure!(npm.status.success(), "npm failed: {}", String::from_utf8_lossy(&npm.stderr));
    // The programs are in optional packages, whose failed download npm passes over.
    for host in hosts {
        let home = Home::new(folder.parent().unwrap_or(folder), Server::queue([]))?;
        home.run(&programs.join(host), &["--version"])?;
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
