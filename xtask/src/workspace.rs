//! What Cargo knows of a workspace.

use anyhow::Result;
use cargo_metadata::{Metadata, MetadataCommand};
use xshell::Shell;

/// The members of the workspace that the shell is in.
pub(crate) fn metadata(shell: &Shell) -> Result<Metadata> {
    Ok(MetadataCommand::new().current_dir(shell.current_dir()).no_deps().exec()?)
}
