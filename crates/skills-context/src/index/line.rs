//! One skill's entry in the index.

use jiff::Timestamp;
use skills_core::{
    Entry,
    text::{counted, escape_xml, one_line, shorten},
};

use super::{IndexOptions, Style};
use crate::section::inert_line;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Detail {
    Name,
    Brief,
    Summary,
    Full,
}

pub(super) fn render(entry: &Entry, detail: Detail, options: &IndexOptions) -> String {
    let summary = |max_chars| shorten(&one_line(entry.summary()), max_chars).into_owned();
    let summary = match detail {
        Detail::Name => None,
        Detail::Brief => Some(summary(100)),
        Detail::Summary | Detail::Full => Some(summary(300)),
    };
    let is_full = detail == Detail::Full;
    let path = entry.path().filter(|_| is_full).map(|path| path.display().to_string());

    let mut remarks = Vec::new();
    if let Some(missing) = entry.availability.missing() {
        let why = if is_full { format!(": needs {missing}") } else { String::new() };
        remarks.push(format!("unavailable{why}"));
    }
    if let Some(now) = options.now.filter(|_| is_full) {
        let usage = entry.notes.usage;
        remarks.extend(usage.first_seen.map(|then| format!("added {}", ago(then, now))));
        remarks.extend(usage.last_used.map(|then| format!("last used {}", ago(then, now))));
    }

    match options.style {
        Style::Plain => plain(&entry.label(), summary, path, remarks),
        Style::Xml => xml(&entry.label(), summary, path, &remarks),
    }
}

fn plain(
    name: &str,
    summary: Option<String>,
    path: Option<String>,
    remarks: Vec<String>,
) -> String {
    let summary = summary.map(|summary| format!(": {summary}")).unwrap_or_default();
    let remarks = path.into_iter().chain(remarks).collect::<Vec<_>>().join("; ");
    let remarks = if remarks.is_empty() { remarks } else { format!(" ({remarks})") };
    format!("- {}\n", inert_line(&format!("{name}{summary}{remarks}")))
}

fn xml(name: &str, summary: Option<String>, path: Option<String>, remarks: &[String]) -> String {
    let status = (!remarks.is_empty()).then(|| remarks.join("; "));
    let fields = [
        ("name", Some(name.to_owned())),
        ("description", summary),
        ("location", path),
        ("status", status),
    ];
    let element = |(tag, text): (&str, Option<String>)| {
        text.map(|text| format!("<{tag}>{}</{tag}>", escape_xml(&one_line(&text))))
    };
    format!("<skill>{}</skill>\n", fields.into_iter().filter_map(element).collect::<String>())
}

fn ago(then: Timestamp, now: Timestamp) -> String {
    let days = usize::try_from(now.duration_since(then).as_hours() / 24).unwrap_or(0);
    match days {
        0 => "today".to_owned(),
        1..60 => format!("{} ago", counted(days, "day")),
        60..730 => format!("{} ago", counted(days / 30, "month")),
        _ => format!("{} ago", counted(days / 365, "year")),
    }
}
