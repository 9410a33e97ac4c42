//! The wheel.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::{Build, python};

const MATURIN: &str = "maturin==1.17.1";
/// `pyproject.toml` names this folder, and installers put its `scripts` on the `PATH`. So the
/// command is the native program, and a hook never waits for an interpreter to start.
const DATA: &str = "skillbook.data";

pub(super) fn install_maturin(shell: &Shell, build: &Build) -> Result<PathBuf> {
    let programs = python::environment(shell, &build.scratch.join("maturin"))?;
    python::install(shell, &programs).arg(MATURIN).run()?;
    Ok(programs.join("maturin"))
}

pub(super) fn pack(shell: &Shell, build: &Build, maturin: &Path) -> Result<PathBuf> {
    let _in_the_package = shell.push_dir("bindings/python");
    let scripts = shell.create_dir(Path::new(DATA).join("scripts"))?;
    shell.copy_file(&build.program, scripts)?;

    let output = &build.output;
    let profile = if build.is_debug { "--compression-method=stored" } else { "--release" };
    let built =
        cmd!(shell, "{maturin} build --locked --features beside-program {profile} --out {output}")
            .run();
    shell.remove_path(DATA)?;
    built?;

    let mut files = shell.read_dir(output)?.into_iter();
    files.find(|file| file.extension() == Some("whl".as_ref())).context("maturin wrote no wheel")
}
