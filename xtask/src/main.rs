//! Verifies, benchmarks and packages the workspace. Run it as `cargo xtask`.

mod bench;
mod bindings;
mod boundaries;
mod dist;
mod fit;
mod hosts;
mod outsiders;
mod packages;
mod platforms;
mod released;
mod smoke;
mod verify;
mod workspace;

use std::{env, path::Path};

use anyhow::Result;
use clap::Parser;
use xshell::Shell;

/// Verifies, benchmarks and packages Skillbook.
#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run rustfmt, the crate-boundary check, clippy, the tests and the docs build
    Verify(verify::Verify),
    /// Run only the checks of `verify --hosts`, for all hosts or for some
    Hosts(hosts::Choice),
    /// Measure each real host's first request: alone, with Skillbook, and lean
    PromptSizes(hosts::Sizes),
    /// Run only the check of `verify --semver`
    Semver,
    /// Run only the check of `verify --platforms`
    Platforms,
    /// Fit recall's weights on labelled sessions, and print their cross-validated figures
    Fit(fit::Fit),
    /// Print recall's figures on labelled sessions
    Score(fit::Fit),
    /// Assemble a distribution, test what was built, and pack it
    Dist(dist::Dist),
    /// Build the wheel and the npm packages for this platform, into target/packages
    Packages(packages::Options),
    /// Run only the checks of `verify --bindings`
    Bindings(bindings::Choice),
    /// Measure a turn from Python and from Node.js against one from Rust
    BenchBindings(bindings::Bench),
    /// Measure speed and memory against peers
    Bench(bench::Bench),
    /// Run `skillbook chat` against a real model
    Smoke(smoke::Smoke),
}

fn main() -> Result<()> {
    forget_own_package();
    let shell = Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    match Task::parse() {
        Task::Verify(task) => task.run(&shell),
        Task::Hosts(task) => task.run(&shell),
        Task::PromptSizes(task) => hosts::Hosts::install(&shell, true)?.measure(&shell, &task),
        Task::Semver => released::check(&shell),
        Task::Platforms => platforms::check(&shell),
        Task::Fit(task) => task.run(&shell, "fit"),
        Task::Score(task) => task.run(&shell, "score"),
        Task::Dist(task) => task.run(&shell),
        Task::Packages(task) => task.run(&shell),
        Task::Bindings(task) => task.run(&shell),
        Task::BenchBindings(task) => task.run(&shell),
        Task::Bench(task) => task.run(&shell),
        Task::Smoke(task) => task.run(&shell),
    }
}

/// `cargo run` describes this package in variables that `ring`'s build script watches. Passed on,
/// they would make Cargo rebuild half of the workspace whenever it is next run by hand.
#[expect(unsafe_code)]
fn forget_own_package() {
    for (name, _) in env::vars_os() {
        let is_set_by_cargo = |start| name.to_string_lossy().starts_with(start);
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].into_iter().any(is_set_by_cargo) {
            // SAFETY: this runs first in `main`, so no other thread can be reading the environment.
            unsafe { env::remove_var(name) };
        }
    }
}
