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

/// One line of standard output, cut to the screen's width.
pub(crate) fn fitted_line(line: &str) -> io::Result<()> {
    text(&fitted(&one_line(line), screen_width()))
}

/// Aligned columns on standard output. Rows are cut to the screen's width.
pub(crate) fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> io::Result<()> {
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| one_line(&cell))).collect();
    let screen = screen_width();
    // On a narrow screen, padding must leave room for the last column.
    let max_padded = screen.map_or(MAX_PADDED, |width| MAX_PADDED.min(width / 3));
    let mut widths = header.map(str::len);
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = measure_text_width(cell).min(max_padded).max(*width);
        }
    }

    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "{}", style(fitted(&aligned(&header, &widths), screen)).bold())?;
    for row in &rows {
        writeln!(out, "{}", fitted(&aligned(row, &widths), screen))?;
    }
    out.flush()
}

/// The cells, each padded to its column's width.
fn aligned(cells: &[impl AsRef<str>], widths: &[usize]) -> String {
    let mut line = String::new();
    for (cell, width) in cells.iter().zip(widths) {
        line += &pad_str(cell.as_ref(), *width, Alignment::Left, None);
        line += "  ";
    }
    line.trim_end().to_owned()
}

fn fitted(line: &str, screen: Option<usize>) -> String {
    match screen {
        Some(width) if measure_text_width(line) > width => truncate_str(line, width, "…").into(),
        _ => line.to_owned(),
    }
}

/// `COLUMNS`, or else the terminal's width. A pipe has none, so that `grep` sees whole lines.
fn screen_width() -> Option<usize> {
    let stated = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    if let Some(width @ 1..) = stated {
        return Some(width);
    }
    let terminal = Term::stdout();
    terminal.is_term().then(|| usize::from(terminal.size().1))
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
    asides(problems.iter().filter(|problem| skillbook::is_failure(problem)));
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
