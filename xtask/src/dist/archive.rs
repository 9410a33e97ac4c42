//! Packs a distribution, and writes its checksum.

use std::{
    env::consts::{ARCH, EXE_SUFFIX, OS},
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use cargo_metadata::Metadata;
use flate2::{Compression, write::GzEncoder};
use sha2::{Digest, Sha256};
use xshell::{Shell, cmd};

use super::{Distribution, copy_folder};

const COMPLETIONS: [(&str, &str); 4] = [
    ("bash", "skillbook.bash"),
    ("zsh", "_skillbook"),
    ("fish", "skillbook.fish"),
    ("powershell", "_skillbook.ps1"),
];

/// Packs `program` with its completions and manual, or else the crate that the shell is in.
pub(super) fn write(
    shell: &Shell,
    distribution: &Distribution,
    workspace: &Metadata,
    program: Option<&Path>,
) -> Result<PathBuf> {
    let version = &workspace.packages.first().context("an empty workspace")?.version;
    let platform = program.map(|_| format!("-{ARCH}-{OS}")).unwrap_or_default();
    let name = format!("skillbook-{}-{version}{platform}", distribution.name);

    let stage = shell.create_temp_dir()?;
    let stage = stage.path();
    match program {
        Some(program) => stage_program(shell, program, stage)?,
        None => copy_folder(shell, &shell.current_dir(), stage)?,
    }
    for file in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"] {
        shell.copy_file(workspace.workspace_root.join(file), stage)?;
    }

    let path = shell.current_dir().with_file_name(format!("{name}.tar.gz"));
    let mut archive =
        tar::Builder::new(GzEncoder::new(File::create(&path)?, Compression::default()));
    archive.mode(tar::HeaderMode::Deterministic);
    archive.append_dir_all(&name, stage)?;
    archive.into_inner()?.finish()?;

    let digest = Sha256::digest(shell.read_binary_file(&path)?);
    let hex: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    shell.write_file(path.with_added_extension("sha256"), format!("{hex}  {name}.tar.gz\n"))?;
    Ok(path)
}

fn stage_program(shell: &Shell, program: &Path, stage: &Path) -> Result<()> {
    shell.copy_file(program, stage.join(format!("skillbook{EXE_SUFFIX}")))?;
    for (kind, file) in COMPLETIONS {
        let script = cmd!(shell, "{program} completions {kind}").read()?;
        shell.write_file(stage.join("completions").join(file), script + "\n")?;
    }
    let manual = shell.create_dir(stage.join("man"))?;
    Ok(cmd!(shell, "{program} manual {manual}").quiet().run()?)
}
