//! The command lines that a host is given, and how they are told from other programs'.

use std::path::Path;

use skillbook::Environment;
use skills_core::Problem;

/// The MCP server's name, and the program's usual one.
pub(crate) const NAME: &str = "skillbook";

/// Words that join a command to another, in which case the line is the user's own.
const OPERATORS: [&str; 4] = ["|", "||", "&&", ";"];

/// The running program. Its place on `PATH` is often a link that outlasts an upgrade, so that is
/// preferred.
pub(super) fn own_program(environment: &Environment) -> Result<String, Problem> {
    let own = std::env::current_exe().and_then(dunce::canonicalize).map_err(|error| {
        let cause = format!("cannot find this program's path: {error}");
        Problem::error("program-missing", cause, "install it again")
    })?;
    let name = own.file_name().and_then(|name| name.to_str()).unwrap_or(NAME);
    if let Some(on_path) = environment.which(name)
        && dunce::canonicalize(&on_path).is_ok_and(|real| real == own)
    {
        return path_text(&environment.resolve(on_path));
    }
    path_text(&own)
}

/// A path for a shell. Those of Windows take forward slashes too, which need no quoting.
pub(super) fn path_text(path: &Path) -> Result<String, Problem> {
    let not_utf8 = || Problem::error("host-command", "the path is not UTF-8", "rename it").at(path);
    let text = path.to_str().ok_or_else(not_utf8)?;
    Ok(if cfg!(windows) { text.replace('\\', "/") } else { text.to_owned() })
}

/// The words as one line for a shell.
pub(crate) fn line(words: &[String]) -> Result<String, Problem> {
    shlex::try_join(words.iter().map(String::as_str)).map_err(|error| {
        Problem::error("host-command", format!("an option cannot be quoted: {error}"), "change it")
    })
}

/// The program of a shell's line, if the line runs `skillbook hook` and nothing else.
pub(crate) fn hook_program(line: &str) -> Option<String> {
    let words = shlex::split(line)?;
    let (program, arguments) = words.split_first()?;
    let is_hook = arguments.iter().any(|word| word == "hook");
    let is_compound = arguments.iter().any(|word| OPERATORS.contains(&word.as_str()));
    (is_ours(program) && is_hook && !is_compound).then(|| program.clone())
}

/// Whether this is Skillbook's program, which a distribution may give another name.
pub(crate) fn is_ours(program: &str) -> bool {
    let Some(name) = Path::new(program).file_stem() else { return false };
    name == NAME || std::env::current_exe().is_ok_and(|own| own.file_stem() == Some(name))
}
