//! Builds the wheel and the npm packages, each with the program in it.

pub(crate) mod npm;
pub(crate) mod python;
mod wheel;

use std::{
    env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX},
    path::PathBuf,
};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::workspace;

/// Built in one go, so that they share one build of their dependencies.
const CRATES: [&str; 4] =
    ["skillbook-cli", "skillbook-bindings", "skillbook-node", "skillbook-python"];

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// Build without optimisation, into target/packages-debug
    #[arg(long)]
    debug: bool,
}

/// What was built for this platform.
pub(crate) struct Packages {
    /// The program that is in each of them.
    pub(crate) program: PathBuf,
    pub(crate) wheel: PathBuf,
    /// The npm package that users name.
    pub(crate) npm: PathBuf,
    /// The one that has its program and native module.
    pub(crate) npm_platform: PathBuf,
}

/// What the packages are made from, and where.
struct Build {
    is_debug: bool,
    version: String,
    program: PathBuf,
    node_module: PathBuf,
    /// For tools, and for packages while they are laid out.
    scratch: PathBuf,
    output: PathBuf,
}

impl Options {
    pub(crate) fn run(self, shell: &Shell) -> Result<()> {
        let packages = build(shell, self.debug)?;
        for file in [packages.wheel, packages.npm, packages.npm_platform] {
            println!("{}", file.display());
        }
        Ok(())
    }
}

pub(crate) fn build(shell: &Shell, is_debug: bool) -> Result<Packages> {
    let target = PathBuf::from(workspace::metadata(shell)?.target_directory);
    let binaries = target.join(if is_debug { "debug" } else { "release" });
    let build = Build {
        is_debug,
        version: env!("CARGO_PKG_VERSION").to_owned(),
        program: binaries.join(format!("skillbook{EXE_SUFFIX}")),
        node_module: binaries.join(format!("{DLL_PREFIX}skillbook_node{DLL_SUFFIX}")),
        scratch: target.join("packaging"),
        output: target.join(if is_debug { "packages-debug" } else { "packages" }),
    };

    // A missing tool is found now, and not after minutes of compiling.
    let maturin = wheel::install_maturin(shell, &build)?;
    let compiled = npm::compile(shell, &build)?;

    let release = (!is_debug).then_some("--release");
    let crates = CRATES.iter().flat_map(|name| ["--package", name]);
    cmd!(shell, "cargo build --locked {release...} {crates...}").run()?;

    shell.remove_path(&build.output)?;
    shell.create_dir(&build.output)?;
    Ok(Packages {
        wheel: wheel::pack(shell, &build, &maturin)?,
        npm: npm::pack(shell, &build, &compiled)?,
        npm_platform: npm::pack_platform(shell, &build)?,
        program: build.program,
    })
}
