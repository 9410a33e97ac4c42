//! Every check that a change must pass.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{bindings, boundaries, hosts::Hosts, outsiders, platforms, released};

#[derive(Debug, clap::Args)]
pub(crate) struct Verify {
    /// Also run the tests that need PostgreSQL, on a throwaway server from installed binaries
    #[arg(long)]
    postgres: bool,
    /// Also build consumers and distributions outside the workspace, and package the crates
    #[arg(long)]
    dist: bool,
    /// Also try the real Claude Code, Codex, MCP SDK and `skills` program, installed from npm
    #[arg(long)]
    hosts: bool,
    /// Like --hosts, with Gemini CLI, OpenCode, Copilot CLI and pi too
    #[arg(long)]
    all_hosts: bool,
    /// Also build the wheel and the npm packages, lint and test them, and try them in Claude Code
    #[arg(long)]
    bindings: bool,
    /// Also check with cargo-semver-checks that the latest release's interface is still there
    #[arg(long)]
    semver: bool,
    /// Also download the default embedding model, and compare its vectors with a reference's
    #[arg(long)]
    embeddings: bool,
    /// Also run clippy for Windows and macOS, with the targets of rustup or else of conda-forge
    #[arg(long)]
    platforms: bool,
}

impl Verify {
    /// The quick checks come first. All builds share one feature set, so each crate builds once.
    pub(crate) fn run(self, shell: &Shell) -> Result<()> {
        let all = ["--workspace", "--all-features", "--locked"];
        let hosts = (self.hosts || self.all_hosts).then(|| Hosts::install(shell, self.all_hosts));
        let hosts = hosts.transpose()?;
        cmd!(shell, "cargo fmt --all --check").run()?;
        boundaries::check(shell)?;
        cmd!(shell, "cargo clippy {all...} --all-targets -- -D warnings").run()?;
        // The benchmark has no tests, and its peer is slow to build.
        let all = [&all[..], &["--exclude", "skillbook-bench"]].concat();
        let all = &all;
        cmd!(shell, "cargo test {all...} --no-fail-fast").env("INSTA_UPDATE", "no").run()?;
        if self.postgres {
            let server = throwaway_postgres::Server::start()?;
            // Each such test is ignored otherwise, and has `postgres` in its path.
            cmd!(shell, "cargo test {all...} --no-fail-fast --tests -- --ignored postgres")
                .env("SKILLBOOK_TEST_POSTGRES", server.url())
                .run()?;
        }
        if self.embeddings {
            cmd!(shell, "cargo test {all...} --tests -- --ignored embeddings::reference").run()?;
        }
        cmd!(shell, "cargo doc {all...} --no-deps").env("RUSTDOCFLAGS", "-D warnings").run()?;
        if let Some(hosts) = hosts {
            // With `--tests`, the program that the tests ran is not built again.
            hosts.check(shell, &[all, &["--tests"][..]].concat())?;
        }
        if self.bindings {
            bindings::check(shell)?;
        }
        if self.platforms {
            platforms::check(shell)?;
        }
        if self.semver {
            released::check(shell)?;
        }
        if self.dist {
            outsiders::check(shell)?;
        }
        Ok(())
    }
}
