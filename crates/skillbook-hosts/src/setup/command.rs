//! The commands that a host is given, and how they are told from other programs'.

use std::path::Path;

use skills_core::{Problem, platform::Platform};

use super::quoting::Shell;

/// The MCP server's name, and the program's usual one.
pub(crate) const NAME: &str = "skillbook";

/// Words that join a command to another, in which case the line is the user's own.
const OPERATORS: [&str; 4] = ["|", "||", "&&", ";"];

/// A path for a shell. Those of Windows take forward slashes too, which need no quoting.
pub(super) fn path_text(path: &Path) -> Result<String, Problem> {
    let not_utf8 = || Problem::error("host-command", "the path is not UTF-8", "rename it").at(path);
    let text = path.to_str().ok_or_else(not_utf8)?;
    Ok(match Platform::CURRENT {
        Platform::Unix => text.to_owned(),
        // Only this prefix of a network path depends on its backslashes.
        Platform::Windows => text.replacen(r"\\?\UNC\", r"\\", 1).replace('\\', "/"),
    })
}

/// The program that `shell` starts, if `line` has it run `skillbook hook` and nothing else.
pub(super) fn hook_program(line: &str, shell: Shell) -> Option<String> {
    let words = shell.words(line)?;
    let (program, arguments) = words.split_first()?;
    let is_hook = arguments.iter().any(|word| word == "hook");
    let is_compound = arguments.iter().any(|word| OPERATORS.contains(&word.as_str()));
    (is_ours(program) && is_hook && !is_compound).then(|| program.clone())
}

/// Whether `line` is Skillbook's hook in some shell, which need not be the host's.
pub(crate) fn is_hook_line(line: &str) -> bool {
    let shells = [Shell::Posix, Shell::HelpedPowerShell];
    shells.into_iter().any(|shell| hook_program(line, shell).is_some())
}

/// Whether this is Skillbook's program, which a distribution may give another name.
pub(crate) fn is_ours(program: &str) -> bool {
    let file = program.rsplit(['/', '\\']).next().unwrap_or_default();
    let Some(name) = Path::new(file).file_stem() else { return false };
    let is_called_so = |own: &Path| own.file_stem().is_some_and(|it| it.eq_ignore_ascii_case(name));
    is_called_so(Path::new(NAME)) || std::env::current_exe().is_ok_and(|own| is_called_so(&own))
}
