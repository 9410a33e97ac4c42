//! Tells which files a model's shell command reads. Nothing is run.

use std::path::{Path, PathBuf};

/// The programs that show a file. One that searches it, such as `grep`, gives only scraps.
const READERS: &[&str] = &[
    "awk",
    "bat",
    "cat",
    "gc",
    "get-content",
    "head",
    "less",
    "more",
    "nl",
    "sed",
    "tail",
    "type",
];
const SHELLS: &[&str] = &["bash", "sh", "zsh", "pwsh", "powershell"];
/// A longer command is a script, or carries a file to write.
const MAX_BYTES: usize = 16 << 10;

/// The words that may be files which `line` shows, if it is run in `directory`.
///
/// They are not looked for, so a program's other operands are among them. One in the home
/// directory starts with `~`: see [`with_home`].
pub(crate) fn files_read(line: &str, directory: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    if line.len() > MAX_BYTES {
        return files;
    }
    let mut directory = directory.to_owned();
    for command in commands(line) {
        let words = words(command);
        let mut words = words.iter().map(String::as_str).skip_while(|word| word.contains('='));
        let Some(program) = words.next() else { continue };
        let program = Path::new(program).file_stem().unwrap_or_default().to_string_lossy();
        let arguments: Vec<_> = words.collect();
        match (program.to_lowercase().as_str(), arguments.last()) {
            ("cd", Some(target)) => directory = resolve(&directory, target),
            ("sed", _) if arguments.iter().any(|word| is_in_place(word)) => {}
            (shell, Some(script)) if SHELLS.contains(&shell) => {
                files.extend(files_read(script, &directory));
            }
            (reader, _) if READERS.contains(&reader) => {
                files.extend(operands(&arguments).map(|word| resolve(&directory, word)));
            }
            _ => {}
        }
    }
    files
}

/// `path`, with `home` in place of a `~` at its start.
pub(crate) fn with_home(path: &Path, home: Option<&Path>) -> PathBuf {
    match (path.strip_prefix("~"), home) {
        (Ok(inside), Some(home)) => home.join(inside),
        _ => path.to_owned(),
    }
}

/// The simple commands of a line. What follows the start of a here-document is not read.
fn commands(line: &str) -> Vec<&str> {
    let mut commands = Vec::new();
    let mut start = 0;
    let mut quote = None;
    let mut is_escaped = false;
    for (at, letter) in line.char_indices() {
        match (quote, letter) {
            _ if is_escaped => is_escaped = false,
            (None | Some('"'), '\\') => is_escaped = true,
            (Some(opening), _) if letter == opening => quote = None,
            (None, '"' | '\'') => quote = Some(letter),
            (None, '<') if line[at..].starts_with("<<") => return commands,
            (None, ';' | '&' | '|' | '\n' | '(' | ')') => {
                commands.push(&line[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    commands.push(&line[start..]);
    commands
}

fn words(command: &str) -> Vec<String> {
    // On Windows a backslash is a path's, and escapes nothing.
    let command = if cfg!(windows) { command.replace('\\', "/") } else { command.to_owned() };
    shlex::split(&command).unwrap_or_default()
}

fn is_in_place(option: &str) -> bool {
    option.starts_with("-i") || option.starts_with("--in-place")
}

/// There are none if the output goes to a file, since the model then sees nothing.
fn operands<'a>(arguments: &[&'a str]) -> impl Iterator<Item = &'a str> {
    let is_shown = !arguments.iter().any(|word| word.starts_with('>'));
    let words = arguments.iter().map(|word| word.trim_start_matches('<'));
    words.filter(move |word| is_shown && !word.is_empty() && !word.starts_with('-'))
}

fn resolve(directory: &Path, word: &str) -> PathBuf {
    for home in ["~", "$HOME", "${HOME}"] {
        if let Ok(inside) = Path::new(word).strip_prefix(home) {
            return Path::new("~").join(inside);
        }
    }
    directory.join(word)
}

#[cfg(test)]
mod tests {
    use std::path::{Path, PathBuf};

    fn reads(line: &str, file: &str) -> bool {
        super::files_read(line, Path::new("/p")).contains(&PathBuf::from(file))
    }

    #[test]
    fn a_file_is_read_however_the_command_is_put() {
        for line in [
            "cat '/p/a b/SKILL.md'",
            "sed -n '1,200p;300q' \"a b/SKILL.md\" 2>/dev/null",
            "pwd&&(cd 'a b'; LC_ALL=C /usr/bin/head -n 80 ./SKILL.md|nl)",
            r#"bash -lc "cat 'a b/SKILL.md'""#,
            "Get-Content -Raw 'a b/SKILL.md'",
        ] {
            assert!(reads(line, "/p/a b/SKILL.md"), "{line}");
        }
        assert!(reads("cat \"$HOME/a/SKILL.md\"", "~/a/SKILL.md"));
    }

    #[test]
    fn naming_searching_or_writing_a_file_is_not_reading_it() {
        for line in [
            "ls SKILL.md",
            "grep -n name SKILL.md",
            "echo 'x; cat SKILL.md'",
            "sed -i s/a/b/ SKILL.md",
            "cat draft > SKILL.md",
            "tee notes <<EOF\ncat SKILL.md\nEOF",
        ] {
            assert!(!reads(line, "/p/SKILL.md"), "{line}");
        }
    }
}
