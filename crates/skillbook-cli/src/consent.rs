//! Asks the person at the terminal about a change.

use std::{
    io::{self, IsTerminal, Write},
    sync::Arc,
};

use console::{Style, style};
use skillbook::skills_registry::{Consent, Decision, Question};
use skills_core::{Origin, async_trait, text::printable};

struct Terminal;

/// The person at the terminal, if there is one. Without, changes wait as proposals.
pub(crate) fn at_terminal() -> Option<Arc<dyn Consent>> {
    has_terminal().then(|| Arc::new(Terminal) as _)
}

/// Whether a question can be both seen and answered.
pub(crate) fn has_terminal() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

#[async_trait]
impl Consent for Terminal {
    async fn ask(&self, question: &Question) -> Decision {
        let question = question.clone();
        let answer = tokio::task::spawn_blocking(move || decide(&question)).await;
        answer.ok().and_then(Result::ok).unwrap_or(Decision::Defer)
    }
}

/// Shows the question on standard error, and waits for an answer. Only a typed yes approves.
pub(crate) fn decide(question: &Question) -> io::Result<Decision> {
    write!(io::stderr(), "\n{}", describe(question, Style::new().for_stderr()))?;
    loop {
        let answer = line("Apply it? [y/n, or l for later]")?.map(|answer| answer.to_lowercase());
        match answer.as_deref() {
            Some("y" | "yes") => return Ok(Decision::Approve),
            Some("n" | "no") => return Ok(Decision::Reject(line("Why not? (Enter to skip)")?)),
            Some("l" | "later") | None => return Ok(Decision::Defer),
            Some(_) => {}
        }
    }
}

/// Who wants what and why, with the coloured diff. `plain` says which stream it is for.
pub(crate) fn describe(question: &Question, plain: Style) -> String {
    let who = match (question.origin, &question.agent) {
        (Origin::Dream, _) => "The dream".to_owned(),
        (_, Some(agent)) => format!("The agent {agent}"),
        (_, None) => "The default agent".to_owned(),
    };
    let heading = plain.clone().bold().apply_to(format!("{who} wants to {}", question.summary));
    let mut text = format!("{heading}\n{}\n{}", question.reason, coloured(&question.diff, &plain));
    // Below the diff, which can be longer than the screen.
    for warning in &question.warnings {
        text += &format!("{}: {warning}\n", plain.clone().yellow().bold().apply_to("warning"));
    }
    text
}

pub(crate) fn coloured(diff: &str, plain: &Style) -> String {
    let diff = printable(diff);
    let lines = diff.lines().map(|line| {
        let style = match line.bytes().next() {
            Some(b'+') => plain.clone().green(),
            Some(b'-') => plain.clone().red(),
            Some(b'@') => plain.clone().cyan(),
            _ => plain.clone(),
        };
        format!("{}\n", style.apply_to(line))
    });
    lines.collect()
}

/// Prompts for one line, and trims it. `None` once the input has ended.
pub(crate) fn line(prompt: &str) -> io::Result<Option<String>> {
    write!(io::stderr(), "{} ", style(printable(prompt)).for_stderr().bold())?;
    let mut line = String::new();
    if io::stdin().read_line(&mut line)? == 0 {
        writeln!(io::stderr())?;
        return Ok(None);
    }
    Ok(Some(line.trim().to_owned()))
}

/// Asks a question of yes or no. With no terminal, the answer is no.
pub(crate) fn agrees(question: &str) -> io::Result<bool> {
    let answer = if has_terminal() { line(&format!("{question} [y/N]"))? } else { None };
    Ok(answer.is_some_and(|answer| matches!(&*answer.to_lowercase(), "y" | "yes")))
}
