//! Runs the user's editor.

use std::{ffi::OsStr, io::Write, process::Command};

use anyhow::{Context, Result, ensure};
use skillbook::Environment;
use tempfile::TempPath;

/// Opens `$VISUAL` or `$EDITOR` on a private file that holds `start`, and waits for it to end.
pub(super) fn edit(environment: &Environment, start: &[u8]) -> Result<TempPath> {
    let fallback = OsStr::new(if cfg!(windows) { "notepad" } else { "vi" });
    let editor = environment.variable("VISUAL").or(environment.variable("EDITOR"));
    let editor = editor.unwrap_or(fallback).to_string_lossy();

    let mut file = tempfile::Builder::new().prefix("skill-").suffix(".md").tempfile()?;
    file.write_all(start)?;
    let file = file.into_temp_path();

    // The variable may hold arguments, as `code --wait` does, so a shell reads it.
    let status = if cfg!(windows) {
        Command::new("cmd").args(["/C", &editor]).arg(&file).status()
    } else {
        Command::new("/bin/sh").args(["-c", &format!("{editor} \"$1\""), "sh"]).arg(&file).status()
    };
    let status = status.with_context(|| format!("cannot start the editor {editor:?}"))?;
    ensure!(status.success(), "the editor {editor:?} failed, so nothing was saved; check $EDITOR");
    Ok(file)
}
