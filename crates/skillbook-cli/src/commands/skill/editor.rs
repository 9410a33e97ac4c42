//! Runs the user's editor.

use std::{ffi::OsStr, io::Write, path::Path, process::Command};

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

    let status = in_shell(&editor, &file).status();
    let status = status.with_context(|| format!("cannot start the editor {editor:?}"))?;
    ensure!(status.success(), "the editor {editor:?} failed, so nothing was saved; check $EDITOR");
    Ok(file)
}

/// The variable may hold arguments, as `code --wait` does, so a shell reads it.
#[cfg(not(windows))]
fn in_shell(editor: &str, file: &Path) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &format!("{editor} \"$1\""), "sh"]).arg(file);
    shell
}

/// The variable may hold arguments or name a `.cmd` file, as `code --wait` does, so a shell reads it.
#[cfg(windows)]
fn in_shell(editor: &str, file: &Path) -> Command {
    use std::os::windows::process::CommandExt;

    let quote = if Path::new(editor).is_file() { "\"" } else { "" };
    let mut shell = Command::new("cmd");
    // `cmd` does not read the usual escapes. With `/S` it drops the outer quotes and no others, and
    // in a variable's value it expands no `%`.
    shell.raw_arg(format!(r#"/D /S /C "{quote}{editor}{quote} "%SKILLBOOK_FILE%"""#));
    shell.env("SKILLBOOK_FILE", file);
    shell
}
