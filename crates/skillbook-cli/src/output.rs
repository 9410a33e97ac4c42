//! Everything that is printed. No control character of anyone else's text gets through here.

use std::{
    io::{self, BufWriter, Write},
    path::Path,
};

use console::{Alignment, Term, measure_text_width, pad_str, style, truncate_str};
use serde::Serialize;
use skills_core::{
    Problem, Severity,
    text::{counted, one_line, printable},
};

/// How many problems a command shows when they are not what it was asked for.
const MAX_ASIDES: usize = 10;
/// One long cell must not push every row's last column off the screen.
const MAX_PADDED: usize = 40;

/// One JSON document, on a line of standard output.
pub(crate) fn json(value: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    io::stdout().lock().write_all(&line)
}

/// Lines of standard output. An empty text prints nothing.
pub(crate) fn text(text: &str) -> io::Result<()> {
    let text = text.trim_end_matches('\n');
    if text.is_empty() { Ok(()) } else { writeln!(io::stdout().lock(), "{}", printable(text)) }
}

/// Aligned columns on standard output. On a terminal, rows are cut to its width.
pub(crate) fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> io::Result<()> {
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| one_line(&cell))).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        let cells = rows.iter().map(|row| measure_text_width(&row[column]));
        cells.fold(header[column].len(), usize::max).min(MAX_PADDED)
    });
    let screen = Term::stdout().size_checked().map(|(_, columns)| usize::from(columns));
    let line = |cells: [&str; N]| {
        let cells = cells.into_iter().zip(widths);
        let padded: Vec<_> =
            cells.map(|(c, width)| pad_str(c, width, Alignment::Left, None)).collect();
        let line = padded.join("  ");
        screen
            .map_or(line.trim_end().into(), |width| truncate_str(line.trim_end(), width, "…"))
            .into_owned()
    };
    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "{}", style(line(header)).bold())?;
    for row in &rows {
        writeln!(out, "{}", line(row.each_ref().map(String::as_str)))?;
    }
    out.flush()
}

/// A chance, for people.
pub(crate) fn percent(chance: f32) -> String {
    // Rounded down, so that only a certainty reads as one.
    format!("{:.0}%", (100.0 * chance + 0.001).floor())
}

/// A remark on standard error. Failing to make one is no reason to stop.
pub(crate) fn note(message: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(message));
}

pub(crate) fn warning(message: &str) {
    labelled(Severity::Warning, "", message);
}

pub(crate) fn error(message: &str) {
    labelled(Severity::Error, "", message);
}

/// A problem's cause, place and remedy, on standard error.
pub(crate) fn problem(problem: &Problem) {
    labelled(problem.severity, &format!("[{}]", problem.code), &one_line(&problem.message));
    let nearby = problem.clone().at(short_path(&problem.path));
    if let Some(place) = nearby.place() {
        note(&format!("  --> {}", one_line(&place)));
    }
    note(&format!("  help: {}", one_line(&problem.help)));
}

/// The problems that changed a command's answer. What was only repaired is left to `check`.
pub(crate) fn failures(problems: &[Problem]) {
    let is_outage = |p: &Problem| matches!(&*p.code, "state-unavailable" | "semantic-unavailable");
    let matters = |p: &&Problem| p.severity == Severity::Error || p.code == "untrusted-key";
    asides(problems.iter().filter(|p| matters(p) || is_outage(p)));
}

/// The first few problems, errors first, and a count of the rest.
pub(crate) fn asides<'a>(problems: impl IntoIterator<Item = &'a Problem>) {
    let mut problems: Vec<_> = problems.into_iter().collect();
    problems.sort_by_key(|problem| std::cmp::Reverse(problem.severity));
    let (shown, rest) = problems.split_at(problems.len().min(MAX_ASIDES));
    shown.iter().copied().for_each(problem);
    if !rest.is_empty() {
        note(&format!("and {}; `skillbook check` shows all", counted(rest.len(), "more problem")));
    }
}

/// The path from the working directory, where it lies below that.
pub(crate) fn short_path(path: &Path) -> &Path {
    let below = std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok());
    below.filter(|below| !below.as_os_str().is_empty()).unwrap_or(path)
}

fn labelled(severity: Severity, code: &str, message: &str) {
    let label = style(format!("{severity}{code}")).for_stderr().bold();
    let label = if severity == Severity::Error { label.red() } else { label.yellow() };
    let _ = writeln!(io::stderr(), "{label}: {}", printable(message));
}
