//! A preview, for people.

use std::io::{self, Write};

use console::{Style, style};
use skillbook::{
    Cost, Effects, Namesake, Preview,
    skills_recall::Outcome,
    skills_supply::{
        Conflict, Planned, Status,
        vet::{Finding, Severity},
    },
};
use skills_core::text::{counted, one_line, shorten};

use crate::{consent, output};

/// How many findings below high one skill shows. All high ones are shown.
const MAX_LESSER_FINDINGS: usize = 10;
const MAX_QUOTED_CHARS: usize = 100;

pub(super) fn preview(preview: &Preview, shows_diff: impl Fn(&Planned) -> bool) -> io::Result<()> {
    let mut out = io::stdout().lock();
    let mut skills: Vec<_> = preview.skills().collect();
    // What needs a person's attention comes last, where it stays on the screen.
    skills.sort_by_key(|(planned, _)| (planned.status.is_stopped(), planned.status.writes_files()));
    for (planned, effects) in skills {
        // The diff can be longer than the screen, so what matters most comes after it.
        if shows_diff(planned) {
            let diff = consent::coloured(&planned.diff(), &Style::new());
            if !diff.is_empty() {
                writeln!(out, "{diff}")?;
            }
        }
        writeln!(out, "{}", heading(planned))?;
        let rows = rows(planned, effects);
        for Row { label, text, style } in &rows {
            writeln!(out, "  {label:<10} {}", style.apply_to(text))?;
        }
        if !rows.is_empty() {
            writeln!(out)?;
        }
    }
    for test in preview.broken_tests() {
        writeln!(out, "{} {}", style("This breaks a trigger test:").yellow(), miss(test))?;
    }
    Ok(())
}

/// Names what a yes applies, since skills that are stopped are in the preview too.
pub(super) fn question(preview: &Preview) -> String {
    let skills = preview.skills().map(|(planned, _)| planned);
    let due: Vec<_> = skills.filter(|it| it.status.writes_files() || it.changes_lock).collect();
    match due[..] {
        [only] => format!("Apply this to {}?", only.name),
        _ => format!("Apply this to {}?", counted(due.len(), "skill")),
    }
}

pub(super) fn applied(id: i64, summary: &str) -> io::Result<()> {
    output::text(&format!(
        "Change {id}: {}. `skillbook undo` takes it back.",
        shorten(summary, 200)
    ))
}

pub(super) fn not_applied(preview: &Preview) -> io::Result<()> {
    output::text(match preview.skills().next() {
        None => "No skill here was added from a source, so there is nothing to update.",
        Some(_) if preview.is_empty() => "Nothing changed.",
        Some(_) => "This was a dry run, so nothing changed.",
    })
}

fn heading(planned: &Planned) -> String {
    let status = match planned.status {
        Status::Added => style("new").green(),
        Status::Updated => style("update").green(),
        Status::Merged => style("update, merged with your edits").green(),
        Status::Unchanged if planned.changes_lock => style("same files, new entry in the lock"),
        Status::Unchanged => style("unchanged"),
        Status::Conflict => style("conflict").red(),
        _ => style("refused").red(),
    };
    let name = style(one_line(&planned.name)).bold();
    match planned.source.as_str() {
        "" => format!("{name}: {status}"),
        source => format!("{name} from {}: {status}", one_line(source)),
    }
}

/// One line below a skill's heading.
struct Row {
    label: &'static str,
    text: String,
    style: Style,
}

impl Row {
    fn new(label: &'static str, text: impl AsRef<str>) -> Self {
        Self { label, text: one_line(text.as_ref()), style: Style::new() }
    }

    fn warning(label: &'static str, text: impl AsRef<str>) -> Self {
        Self { style: Style::new().yellow(), ..Self::new(label, text) }
    }

    fn error(label: &'static str, text: impl AsRef<str>) -> Self {
        Self { style: Style::new().red(), ..Self::new(label, text) }
    }
}

fn rows(planned: &Planned, effects: &Effects) -> Vec<Row> {
    let mut rows = Vec::new();
    if let Some(skill) = &planned.skill {
        rows.push(Row::new("about", shorten(skill.description(), 2 * MAX_QUOTED_CHARS)));
        rows.push(Row::new("files", files(planned)));
        rows.extend(effects.tokens.map(cost));
        rows.extend(standing(effects));
        rows.extend(tests(effects));
        rows.extend(findings(planned));
    }
    rows.extend(planned.notes.iter().map(|note| Row::new("note", note)));
    rows.extend(planned.conflicts.iter().flat_map(conflict));
    rows.extend(planned.reason.iter().map(|reason| Row::error("stopped", reason)));
    rows.extend(remedy(planned).map(|remedy| Row::new("to go on", remedy)));
    rows
}

fn files(planned: &Planned) -> String {
    let edits = planned.differences();
    let mut text = counted(edits.len(), "file");
    if !planned.is_new() {
        text += " changed";
    }
    match edits.iter().filter(|edit| edit.is_executable).count() {
        0 => text,
        executable => format!("{text}, {executable} executable"),
    }
}

fn cost(cost: Cost) -> Row {
    let prompt = counted(cost.prompt, "token");
    if cost.is_always_on {
        Row::warning("cost", format!("always on: about {prompt} in every prompt"))
    } else {
        Row::new("cost", format!("about {prompt} in every prompt, and {} when loaded", cost.body))
    }
}

fn standing(effects: &Effects) -> Vec<Row> {
    let mut rows = Vec::new();
    if let Some(missing) = &effects.missing {
        rows.push(Row::warning("needs", format!("{missing}; until then it is not offered")));
    }
    if effects.is_disabled {
        rows.push(Row::warning("disabled", "its name is on a disabled list"));
    }
    rows.extend(effects.shadows.iter().map(|other| Row::warning("shadows", namesake(other))));
    rows.extend(effects.shadowed_by.iter().map(|other| Row::warning("hidden by", namesake(other))));
    if !effects.duplicates.is_empty() {
        rows.push(Row::warning("duplicates", effects.duplicates.join(", ")));
    }
    for taken in &effects.taken {
        let message = shorten(&taken.text, MAX_QUOTED_CHARS);
        rows.push(Row::warning("takes from", format!("{}, such as {message:?}", taken.from)));
    }
    rows
}

fn namesake(other: &Namesake) -> String {
    match &other.path {
        Some(path) => format!("the {} skill {}", other.source, output::short_path(path).display()),
        None => format!("the {} skill of its name", other.source),
    }
}

fn tests(effects: &Effects) -> Vec<Row> {
    if let Some(problem) = &effects.tests_problem {
        return vec![Row::warning("tests", format!("triggers.toml cannot be read: {problem}"))];
    }
    if effects.tests.is_empty() {
        return Vec::new();
    }
    let misses: Vec<_> = effects.tests.iter().filter(|test| !test.passed).collect();
    let passed = effects.tests.len() - misses.len();
    let total = counted(effects.tests.len(), "trigger test");
    let mut rows = vec![Row::new("tests", format!("{passed} of {total} passed"))];
    rows.extend(misses.into_iter().map(|test| Row::warning("", miss(test))));
    rows
}

fn miss(test: &Outcome) -> String {
    let should = if test.case.recalls { "should" } else { "should not" };
    let prompt = shorten(&test.case.prompt, MAX_QUOTED_CHARS);
    format!("{prompt:?} {should} recall {}", one_line(&test.case.skill))
}

fn findings(planned: &Planned) -> Vec<Row> {
    if planned.findings.is_empty() {
        let nothing = if planned.is_new() { "no findings" } else { "no new findings" };
        return vec![Row::new("vetting", format!("{nothing}, which is no guarantee"))];
    }
    let is_high = |finding: &&Finding| finding.severity == Severity::High;
    let (high, lesser): (Vec<_>, Vec<_>) = planned.findings.iter().partition(is_high);
    let mut rows: Vec<_> = high.iter().map(|it| Row::error("vetting", it.to_string())).collect();
    let (shown, rest) = lesser.split_at(lesser.len().min(MAX_LESSER_FINDINGS));
    rows.extend(shown.iter().map(|it| Row::warning("vetting", it.to_string())));
    if !rest.is_empty() {
        rows.push(Row::new("vetting", format!("and {} more; --json has all", rest.len())));
    }
    rows
}

fn conflict(conflict: &Conflict) -> Vec<Row> {
    let line = conflict.line.map(|line| format!(":{line}")).unwrap_or_default();
    let place = format!("{}{line}", conflict.path);
    let mut rows = vec![Row::warning("conflict", format!("{place}: {}", conflict.cause))];
    for (side, lines) in [("  mine", &conflict.mine), ("  theirs", &conflict.theirs)] {
        rows.extend(lines.lines().map(|line| Row::new(side, line)));
    }
    rows
}

fn remedy(planned: &Planned) -> Option<String> {
    if planned.status == Status::Conflict {
        let remedy = "Edit those places to agree with the source, or run this again with \
                      `--prefer mine` or `--prefer theirs`. Either keeps all other changes.";
        return Some(remedy.to_owned());
    }
    let quoted = planned.needs_allow.iter().filter_map(|name| shlex::try_quote(name).ok());
    let options: Vec<_> = quoted.map(|name| format!("--allow {name}")).collect();
    if options.is_empty() {
        return None;
    }
    let read =
        if planned.is_new() { "Read the skill, which --diff shows" } else { "Read the diff" };
    Some(format!("{read}. If you trust it, run this again with `{}`.", options.join(" ")))
}
