//! Something wrong with one skill, file or source, which leaves the others usable.

use std::{borrow::Cow, fmt, path::PathBuf};

use serde::{Deserialize, Serialize};

/// How much a [`Problem`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The skill works here, but may not elsewhere or not as its author meant.
    Warning,
    /// Something did not load, or must not be published as it is.
    Error,
}

/// The place, cause and remedy of a fault.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub struct Problem {
    /// A stable kebab-case name for this kind of fault, such as `unquoted-value`.
    pub code: Cow<'static, str>,
    /// How much it matters.
    pub severity: Severity,
    /// The file or folder, or the name of a source that has neither.
    pub path: PathBuf,
    /// The line in the file, from 1.
    pub line: Option<usize>,
    /// The cause.
    pub message: String,
    /// The remedy.
    pub help: String,
}

impl Problem {
    /// A fault that kept something from loading.
    pub fn error(code: &'static str, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            code: code.into(),
            severity: Severity::Error,
            path: PathBuf::new(),
            line: None,
            message: message.into(),
            help: help.into(),
        }
    }

    /// A fault that was worked around.
    pub fn warning(
        code: &'static str,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message, help) }
    }

    /// Names the file or folder.
    pub fn at(self, path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..self }
    }

    /// Names the line, from 1.
    pub fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Names the line of `text` where a parser stopped, at byte `offset`. If a web page, a word
    /// processor or a chat left its mark on that line, that becomes the cause: the eye misses it.
    pub fn within(self, text: &str, offset: usize) -> Self {
        let ends = text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
        let line = text.lines().nth(ends).unwrap_or_default();
        let (message, help) = match mark_of_pasting(line) {
            Some((cause, remedy)) => (cause.to_owned(), remedy.to_owned()),
            None => (self.message, self.help),
        };
        Self { line: Some(ends + 1), message, help, ..self }
    }

    /// The place as `path:line`, as far as it is known.
    pub fn place(&self) -> Option<String> {
        match (self.path.as_os_str().is_empty(), self.line) {
            (true, None) => None,
            (true, Some(line)) => Some(format!("line {line}")),
            (false, None) => Some(self.path.display().to_string()),
            (false, Some(line)) => Some(format!("{}:{line}", self.path.display())),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = self.place() {
            write!(f, "{place}: ")?;
        }
        write!(f, "{}; {}", self.message, self.help)
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// The cause and the remedy. In straight quotes or a `#` comment, any character is welcome.
fn mark_of_pasting(line: &str) -> Option<(&'static str, &'static str)> {
    if line.trim_start().starts_with("```") {
        return Some(("this is a Markdown code fence", "remove the lines that start with ```"));
    }
    let mut quote = None;
    for c in line.chars() {
        match (quote, c) {
            (Some(opening), _) if c == opening => quote = None,
            (None, '"' | '\'') => quote = Some(c),
            (None, '#') => break,
            (None, '‘' | '’' | '“' | '”' | '„') => {
                return Some(("this line has curly quotes", "type straight ones, \" or '"));
            }
            (None, '\u{a0}' | '\u{2000}'..='\u{200b}' | '\u{202f}' | '\u{3000}') => {
                return Some(("this line has a no-break or other odd space", "retype its spaces"));
            }
            _ => {}
        }
    }
    None
}
