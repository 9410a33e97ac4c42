//! Runs clippy for Windows and macOS, from any machine. Nothing is linked, so nothing is run.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use cargo_metadata::{Metadata, Package};
use xshell::{Cmd, Shell, cmd};

use crate::workspace;

const TARGETS: [&str; 2] = ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"];

/// A version of Rust for which conda-forge has the standard library of every target.
const CONDA_RUST: &str = "1.96.0";

/// The folders whose crates are not published, but are in a package or build one.
const SHIPPED_FOLDERS: [&str; 2] = ["bindings", "xtask"];

/// The `links` names of the build scripts that compile C and leave no Rust behind. Cargo skips them.
const SKIPPED_SCRIPTS: [&str; 1] = ["ring_core_0_17_14_"];

/// The switches that keep the other build scripts from needing the target's compiler or libraries.
const SWITCHES: [(&str, &str); 2] =
    [("LIBSQLITE3_SYS_USE_PKG_CONFIG", "1"), ("PYO3_NO_PYTHON", "1")];

/// Where the compiler for other targets comes from.
enum Toolchain {
    /// The user's own, which has every target.
    Own,
    /// One from conda-forge, whose programs are in this folder.
    Conda(PathBuf),
}

/// Checks what is shipped, with its tests, for each target.
pub(crate) fn check(shell: &Shell) -> Result<()> {
    let workspace = workspace::metadata(shell)?;
    let folder = workspace.target_directory.as_std_path().join("platforms");
    let toolchain = Toolchain::find(shell, &folder)?;

    let mut clippy = toolchain.clippy(shell)?.envs(SWITCHES);
    // The switches would make the usual folder rebuild SQLite, and all that depends on it.
    clippy = clippy.arg("--target-dir").arg(folder.join("build"));
    for package in shipped(&workspace) {
        clippy = clippy.args(["--package", package.name.as_str()]);
    }
    for target in TARGETS {
        clippy = clippy.args(["--target", target]);
        for script in SKIPPED_SCRIPTS {
            clippy = clippy.arg(format!("--config=target.{target}.{script}.rustc-link-lib=[]"));
        }
    }
    let all = ["--all-features", "--all-targets", "--locked", "--keep-going"];
    Ok(clippy.args(all).args(["--", "-D", "warnings"]).run()?)
}

/// The crates that a release builds on every platform.
fn shipped(workspace: &Metadata) -> Vec<&Package> {
    let is_shipped = |package: &&Package| {
        let folder = workspace::relative_folder(workspace, package);
        package.publish.is_none()
            || folder.is_ok_and(|folder| SHIPPED_FOLDERS.iter().any(|it| folder.starts_with(it)))
    };
    workspace.workspace_packages().into_iter().filter(is_shipped).collect()
}

impl Toolchain {
    /// Installs one in `folder` if the user's lacks a target. Theirs is left as it is.
    fn find(shell: &Shell, folder: &Path) -> Result<Self> {
        if TARGETS.iter().all(|target| has_target(shell, Path::new("rustc"), target)) {
            return Ok(Self::Own);
        }
        let prefix = folder.join(format!("rust-{CONDA_RUST}"));
        let programs = prefix.join("bin");
        if !TARGETS.iter().all(|target| has_target(shell, &programs.join("rustc"), target)) {
            install(shell, &prefix)?;
        }
        Ok(Self::Conda(programs))
    }

    fn clippy<'a>(&self, shell: &'a Shell) -> Result<Cmd<'a>> {
        let Self::Conda(programs) = self else { return Ok(cmd!(shell, "cargo clippy")) };
        let usual = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([programs.clone()].into_iter().chain(env::split_paths(&usual)))?;
        // `cargo clippy` might find rustup's clippy first, and `cargo xtask` has set these
        // variables to rustup's toolchain.
        Ok(cmd!(shell, "{programs}/cargo-clippy clippy")
            .env("PATH", path)
            .env("CARGO", programs.join("cargo"))
            .env("RUSTC", programs.join("rustc"))
            .env_remove("LD_LIBRARY_PATH"))
    }
}

fn has_target(shell: &Shell, rustc: &Path, target: &str) -> bool {
    let ask = cmd!(shell, "{rustc} --print target-libdir --target {target}");
    ask.ignore_stderr().read().is_ok_and(|libraries| Path::new(&libraries).is_dir())
}

fn install(shell: &Shell, prefix: &Path) -> Result<()> {
    let description = cmd!(shell, "rustc -vV").read()?;
    let host = description.lines().find_map(|line| line.strip_prefix("host: "));
    let host = host.context("`rustc -vV` names no host")?;
    let mut packages = vec![format!("rust={CONDA_RUST}")];
    for target in TARGETS.into_iter().chain([host]) {
        packages.push(format!("rust-std-{target}={CONDA_RUST}"));
    }
    shell.remove_path(prefix)?;
    // Its dependencies are a C toolchain, which a machine that builds this workspace has.
    let options = ["--yes", "--quiet", "--no-deps", "--channel", "conda-forge"];
    cmd!(shell, "micromamba create {options...} --prefix {prefix} {packages...}")
        .run()
        .with_context(|| {
            format!("install micromamba, or run `rustup target add {}`", TARGETS.join(" "))
        })
}
