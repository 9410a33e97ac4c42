//! One hook in a host's settings, in any of the forms that hosts allow and users write by hand.

use serde_json::Value;
use skills_core::{Problem, platform::Platform};

use super::{command, quoting::Shell};
use crate::settings::{SettingsFile, elements};

/// The keys of a line, those for one platform before the one for all.
const LINES_ON_WINDOWS: &[&str] = &["commandWindows", "powershell", "command"];
const LINES_ON_UNIX: &[&str] = &["bash", "command"];

/// Whether the hook runs `skillbook hook`, or is meant to.
pub(crate) fn is_ours(hook: &Value) -> bool {
    let mut keys = LINES_ON_WINDOWS.iter().chain(LINES_ON_UNIX);
    direct_program(hook).is_some() || keys.any(|key| our_line(hook, key).is_some())
}

/// The program that one of our hooks starts on `platform`, or `None` if its line cannot run there.
pub(crate) fn program(hook: &Value, platform: Platform, on_windows: Shell) -> Option<String> {
    if let Some(program) = direct_program(hook) {
        return Some(program.to_owned());
    }
    let (keys, usual) = match platform {
        Platform::Unix => (LINES_ON_UNIX, Shell::Posix),
        Platform::Windows => (LINES_ON_WINDOWS, on_windows),
    };
    let shell = match hook["shell"].as_str() {
        Some("bash") => Shell::Posix,
        Some("powershell") => Shell::PowerShell,
        _ => usual,
    };
    command::hook_program(keys.iter().find_map(|key| our_line(hook, key))?, shell)
}

/// Has `hook`, which is at `keys` in the file, run `line` and none of its earlier forms.
pub(crate) fn set_line(
    file: &mut SettingsFile,
    keys: &[&str],
    hook: &Value,
    line: &str,
) -> Result<(), Problem> {
    file.set(&[keys, &["command"]].concat(), line.into())?;
    let mut outdated = [LINES_ON_WINDOWS, LINES_ON_UNIX].concat();
    outdated.retain(|key| *key != "command" && our_line(hook, key).is_some());
    if direct_program(hook).is_some() {
        outdated.extend(["exec", "args"].into_iter().filter(|key| !hook[key].is_null()));
    }
    outdated.into_iter().try_for_each(|key| file.remove(&[keys, &[key]].concat()))
}

fn our_line<'a>(hook: &'a Value, key: &str) -> Option<&'a str> {
    hook[key].as_str().filter(|line| command::is_hook_line(line))
}

/// The program of a hook that has a list of arguments, and so needs no shell.
fn direct_program(hook: &Value) -> Option<&str> {
    let program = hook["exec"].as_str().or(hook["command"].as_str())?;
    let is_hook = elements(&hook["args"]).any(|argument| argument == "hook");
    (is_hook && command::is_ours(program)).then_some(program)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_line_runs_only_in_the_shells_that_understand_it() {
        let slashes = Some("C:/a b/skillbook.exe");
        let backslashes = Some(r"C:\O'B\Skillbook.EXE");
        for (line, in_bash, in_powershell, when_helped) in [
            (r#"C:/"a b/skillbook.exe" hook"#, slashes, slashes, slashes),
            ("'C:/a b/skillbook.exe' hook", slashes, None, slashes),
            ("& 'C:/a b/skillbook.exe' hook", None, slashes, slashes),
            (r#""C:\O'B\Skillbook.EXE" hook"#, backslashes, None, backslashes),
            (r"&'C:\O''B\Skillbook.EXE' hook", None, backslashes, backslashes),
            (r"C:\O`'B\Skillbook.EXE hook", None, backslashes, backslashes),
        ] {
            let hook = json!({"command": line});
            assert!(is_ours(&hook), "{line}");
            let programs = [Shell::Posix, Shell::PowerShell, Shell::HelpedPowerShell]
                .map(|shell| program(&hook, Platform::Windows, shell));
            let programs = programs.each_ref().map(Option::as_deref);
            assert_eq!(programs, [in_bash, in_powershell, when_helped], "{line}");
        }
    }

    #[test]
    fn a_hook_may_name_its_shell_or_have_a_line_for_each_platform() {
        let hook = json!({"command": "& 'skillbook' hook", "shell": "powershell"});
        assert_eq!(program(&hook, Platform::Windows, Shell::Posix).unwrap(), "skillbook");

        let hook = json!({"command": "'skillbook' hook", "commandWindows": "skillbook.exe hook"});
        assert_eq!(program(&hook, Platform::Unix, Shell::PowerShell).unwrap(), "skillbook");
        assert_eq!(program(&hook, Platform::Windows, Shell::PowerShell).unwrap(), "skillbook.exe");
    }
}
