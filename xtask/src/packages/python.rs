//! Python's virtual environments.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Cmd, Shell, cmd};

/// Makes one in `folder` unless it is there, and gives the folder of its programs.
pub(crate) fn environment(shell: &Shell, folder: &Path) -> Result<PathBuf> {
    let (python, programs) = if cfg!(windows) { ("python", "Scripts") } else { ("python3", "bin") };
    let programs = folder.join(programs);
    if !programs.join(format!("pip{}", std::env::consts::EXE_SUFFIX)).exists() {
        let made = cmd!(shell, "{python} -m venv {folder}").run();
        made.context("cannot make a virtual environment; install Python 3.10 or later")?;
    }
    Ok(programs)
}

/// `pip install`, in the environment that has these programs.
pub(crate) fn install<'a>(shell: &'a Shell, programs: &Path) -> Cmd<'a> {
    cmd!(shell, "{programs}/pip install --quiet --disable-pip-version-check")
}
