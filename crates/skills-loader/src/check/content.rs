//! Lints on what a skill needs, costs and gives away.

use std::borrow::Cow;

use skills_core::{Entry, Problem, secrets, text};

use super::{Lines, on_key};

const MAX_ALWAYS_ON_TOKENS: usize = 1000;

pub(super) fn lint(entry: &Entry, text: &str) -> Vec<Problem> {
    let single = [unmet(entry, text), long_always_on(entry, text), hidden_text(text)];
    single.into_iter().flatten().chain(credentials(text)).collect()
}

fn unmet(entry: &Entry, text: &str) -> Option<Problem> {
    let message = format!("the skill is unavailable: it needs {}", entry.availability.missing()?);
    let help = "provide that, disable the skill, or list it under `assume_available`";
    let problem = Problem::warning("unmet-requirement", message, help);
    Some(on_key(problem, text, &["requires", "platforms", "os", "metadata"]))
}

fn long_always_on(entry: &Entry, text: &str) -> Option<Problem> {
    let tokens = entry.meta().always.then(|| text::tokens(entry.body()))?;
    (tokens > MAX_ALWAYS_ON_TOKENS).then(|| {
        let message =
            format!("the body is always on, and adds about {tokens} tokens to every prompt");
        let help = format!("cut it to {MAX_ALWAYS_ON_TOKENS}, or remove `always`");
        on_key(Problem::warning("long-always-on", message, help), text, &["always", "metadata"])
    })
}

fn hidden_text(text: &str) -> Option<Problem> {
    let is_hiding = |part: &str| matches!(text::printable(part), Cow::Owned(_));
    let (number, line) = (1..).zip(text.lines()).find(|(_, line)| is_hiding(line))?;
    let hidden = line.chars().find(|c| is_hiding(c.encode_utf8(&mut [0; 4])))?;
    let message = format!("U+{:04X} is invisible, but a model reads it", u32::from(hidden));
    let help = "remove it, or write it as an escape";
    Some(Problem::warning("hidden-text", message, help).on_line(number))
}

/// The message never repeats the credential, since it ends up in logs.
fn credentials(text: &str) -> Vec<Problem> {
    let found = secrets::find(text);
    if found.is_empty() {
        return Vec::new();
    }
    let lines = Lines::of(text);
    let help = "revoke it, and put a placeholder or a variable's name in its place";
    let problem = Problem::error("credential", "this looks like a real credential", help);
    found.iter().map(|range| problem.clone().on_line(lines.at(range.start))).collect()
}
