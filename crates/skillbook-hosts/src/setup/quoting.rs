//! Writes a command as one line for a host's shell, and reads such a line as that shell would.

use skills_core::{Problem, platform::Platform};

/// PowerShell takes the typographic quotes for quotes too.
const SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];
const DOUBLE_QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// What reads a hook's line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::enum_variant_names, reason = "PowerShell is its name")]
pub(crate) enum Shell {
    /// `sh` and its kin, Git Bash among them.
    Posix,
    /// It takes a line that starts with a quote for a text, unless `&` stands before that.
    PowerShell,
    /// PowerShell, under a host that adds the `&` where it is missing.
    HelpedPowerShell,
}

/// The words as one line for any shell that a host uses on `platform`.
pub(crate) fn line(words: &[String], platform: Platform) -> Result<String, Problem> {
    let refusal = |cause: String| Problem::error("host-command", cause, "change it");
    if platform == Platform::Unix {
        return shlex::try_join(words.iter().map(String::as_str))
            .map_err(|error| refusal(format!("an option cannot be quoted: {error}")));
    }
    let mut quoted = Vec::new();
    for (position, word) in words.iter().enumerate() {
        // The word itself is not shown, since it may be a URL with a password.
        let cause = || match words[..position].last() {
            Some(option) => format!("the value of `{option}` cannot be quoted for Windows' shells"),
            None => "the program's name cannot be quoted for Windows' shells".to_owned(),
        };
        quoted.push(for_every_shell(word, position == 0).ok_or_else(|| refusal(cause()))?);
    }
    Ok(quoted.join(" "))
}

/// The word in a form that bash and PowerShell read alike, if there is one.
///
/// On Windows, one host uses whichever of them is installed, and runs its hooks in other hosts
/// too. Both join quoted parts to a word that starts bare, as in `C:/Users/"a b/skillbook.exe"`,
/// and PowerShell then needs no `&`.
fn for_every_shell(word: &str, is_program: bool) -> Option<String> {
    // Windows PowerShell loses an empty argument, and the quotes inside any.
    if word.is_empty() || word.contains(|c: char| c == '"' || c.is_control()) {
        return None;
    }
    let bare = bare_start(word);
    let parts = quoted_parts(&word[bare.len()..]);
    if bare.is_empty() && (is_program || parts.len() > 1) {
        return None;
    }
    Some(bare.to_owned() + &parts.concat())
}

/// All of `word` if it needs no quotes, or else the folders at its start that need none.
fn bare_start(word: &str) -> &str {
    // PowerShell splits what looks like an option at a dot or a colon.
    let marks = if word.starts_with('-') { "-" } else { "-_./:" };
    match word.find(|c: char| !c.is_ascii_alphanumeric() && !marks.contains(c)) {
        None => word,
        Some(special) => word[..special].rfind('/').map_or("", |slash| &word[..=slash]),
    }
}

/// Double quotes where they keep the text as it is, since `cmd` knows no others.
fn quoted_parts(mut text: &str) -> Vec<String> {
    let ends_double = |c: char| "$`\\".contains(c) || DOUBLE_QUOTES.contains(&c);
    let mut parts = Vec::new();
    while !text.is_empty() {
        let in_double = text.find(ends_double).unwrap_or(text.len());
        let in_single = text.find(SINGLE_QUOTES).unwrap_or(text.len());
        let quote = if in_double >= in_single { '"' } else { '\'' };
        let (part, rest) = text.split_at(in_double.max(in_single));
        parts.push(format!("{quote}{part}{quote}"));
        text = rest;
    }
    parts
}

impl Shell {
    /// The program and the arguments of `line`, unless it starts no program. Nothing is expanded.
    pub(crate) fn words(self, line: &str) -> Option<Vec<String>> {
        let line = line.trim_start();
        let is_text = line.starts_with(SINGLE_QUOTES) || line.starts_with(DOUBLE_QUOTES);
        match self {
            Self::Posix if line.starts_with('&') => None,
            Self::Posix => shlex::split(line),
            Self::PowerShell if is_text => None,
            Self::PowerShell | Self::HelpedPowerShell => {
                powershell_words(line.strip_prefix('&').unwrap_or(line))
            }
        }
    }
}

fn powershell_words(line: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    // The quotes that would end the text which is open.
    let mut closing: Option<&[char]> = None;
    let mut letters = line.chars().peekable();
    while let Some(letter) = letters.next() {
        if closing.is_none() && letter.is_whitespace() {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match closing {
            Some(quotes) if quotes.contains(&letter) => {
                // A doubled quote stands for itself.
                match letters.next_if(|next| quotes.contains(next)) {
                    Some(quote) => word.push(quote),
                    None => closing = None,
                }
            }
            None if SINGLE_QUOTES.contains(&letter) => closing = Some(&SINGLE_QUOTES),
            None if DOUBLE_QUOTES.contains(&letter) => closing = Some(&DOUBLE_QUOTES),
            _ if letter == '`' && closing != Some(&SINGLE_QUOTES[..]) => word.push(letters.next()?),
            _ => word.push(letter),
        }
    }
    words.extend(word);
    closing.is_none().then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on_windows(words: &[&str]) -> Result<String, Problem> {
        let words: Vec<_> = words.iter().map(ToString::to_string).collect();
        line(&words, Platform::Windows)
    }

    #[test]
    fn a_path_is_quoted_from_the_first_folder_that_needs_it() {
        for (path, expected) in [
            ("C:/Users/ab/s.exe", "C:/Users/ab/s.exe"),
            ("C:/Users/a b/s.exe", r#"C:/Users/"a b/s.exe""#),
            ("C:/RUNNER~1/s.exe", r#"C:/"RUNNER~1/s.exe""#),
            ("C:/O'Ré & 5%/s.exe", r#"C:/"O'Ré & 5%/s.exe""#),
            ("//host/c$/s.exe", "//host/'c$/s.exe'"),
            ("C:/a$b'c/s.exe", r#"C:/'a$b'"'c/s.exe""#),
        ] {
            assert_eq!(on_windows(&[path, "hook"]).unwrap(), format!("{expected} hook"));
        }
        let options = on_windows(&["s", "--agent", "a b", "--speaker", r"CORP\me", "-a.b"]);
        assert_eq!(options.unwrap(), r#"s --agent "a b" --speaker 'CORP\me' "-a.b""#);
    }

    #[test]
    fn every_shell_reads_back_a_path_with_any_two_awkward_letters() {
        let awkward = " ~'&%$é`\\’“;#!(@,";
        for (one, other) in awkward.chars().flat_map(|a| awkward.chars().map(move |b| (a, b))) {
            let path = format!("C:/{one}{other}x{one}/s.exe");
            let words = [path.as_str(), "--state", &path];
            let line = on_windows(&words).unwrap();
            for shell in [Shell::Posix, Shell::PowerShell, Shell::HelpedPowerShell] {
                assert_eq!(shell.words(&line).unwrap(), words, "{shell:?}: {line}");
            }
        }
    }

    #[test]
    fn a_value_that_a_shell_would_change_is_refused_by_its_option() {
        for value in ["", "a\"b", "a\nb", "$'"] {
            let problem = on_windows(&["s", "--speaker", value]).unwrap_err();
            assert!(problem.message.contains("`--speaker`"), "{problem:?}");
        }
    }
}
