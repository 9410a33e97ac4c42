//! The list of skills in a prompt, at as much detail as the budget allows.

mod fit;
mod line;
mod notice;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use skills_core::{Catalog, Entry, SkillName, text::tokens};

use self::{fit::Line, line::Detail};
use crate::{
    Verbs,
    section::{Room, wrap},
};

const TAG: &str = "available_skills";

/// How the index is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Style {
    /// A line of `- name: summary` for each skill.
    #[default]
    Plain,
    /// The `<skill>` elements of the Agent Skills specification.
    Xml,
}

/// How to render an [`Index`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct IndexOptions {
    /// How it is written.
    pub style: Style,
    /// The tools that it may mention.
    pub verbs: Verbs,
    /// The time that ages are counted from. Without it they are left out.
    pub now: Option<Timestamp>,
}

/// The section that lists skills.
///
/// As the budget shrinks, lines lose their path and age, then their summary, and at last skills
/// are only counted by category. Pinned and recently used skills keep their place longest.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Index {
    /// The section, or nothing if there is nothing to say.
    pub text: String,
    /// The skills that it does not name.
    pub omitted: Vec<SkillName>,
    /// The skills that it names without a summary.
    pub name_only: Vec<SkillName>,
}

impl Index {
    /// Lists the skills that a model may know of, always-on ones too, in `budget` tokens.
    ///
    /// Anti-patterns are left to recall. Only the one sentence that says how many skills are
    /// left out can exceed a budget, since the model must know of them.
    pub fn render(catalog: &Catalog, options: &IndexOptions, budget: usize) -> Self {
        Self::of(listed(catalog).collect(), options, budget)
    }

    pub(crate) fn of(entries: Vec<&Entry>, options: &IndexOptions, budget: usize) -> Self {
        let opening = opening(&options.verbs);
        let mut room = Room(budget);
        let has_frame = room.take(&frame(&opening, "", "", options.style));
        if entries.is_empty() {
            let is_useful = has_frame && options.verbs.create.is_some();
            let text = is_useful.then(|| frame(&opening, "", "", options.style));
            return Self { text: text.unwrap_or_default(), ..Self::default() };
        }

        let entries = fit::by_priority(entries, options.now);
        let mut lines = fit::lines(&entries, options, room);
        let mut notice = String::new();
        if !has_frame || lines.len() < entries.len() {
            if !has_frame || !room.take(&notice::render(&entries, &options.verbs, 0)) {
                let text = notice::render(&entries, &options.verbs, 0);
                return Self { text, omitted: names(entries), name_only: Vec::new() };
            }
            let for_counts = notice::cost_of_counts(&entries).min(room.0 / 3);
            lines = fit::lines(&entries, options, Room(room.0 - for_counts));
            notice = notice::render(&entries[lines.len()..], &options.verbs, for_counts);
        }

        let omitted = names(entries[lines.len()..].iter().copied());
        let bare = lines.iter().filter(|line| line.detail == Detail::Name);
        let name_only = names(bare.map(|line| line.entry));
        lines.sort_by_key(|line| line.entry.label());
        let list: String = lines.into_iter().map(|Line { text, .. }| text).collect();
        Self { text: frame(&opening, &list, &notice, options.style), omitted, name_only }
    }

    /// What it costs to say no more than how to load and search for `entries`.
    pub(crate) fn least_tokens(entries: &[&Entry], options: &IndexOptions) -> usize {
        tokens(&frame(&opening(&options.verbs), "", "", options.style))
            + tokens(&notice::render(entries, &options.verbs, 0))
    }
}

pub(crate) fn listed(catalog: &Catalog) -> impl Iterator<Item = &Entry> {
    catalog.entries().iter().filter(|entry| entry.is_visible() && !entry.is_anti_pattern())
}

fn opening(verbs: &Verbs) -> String {
    let mut text = include_str!("text/index.md").replace("{load}", &verbs.load);
    if let Some(create) = &verbs.create {
        text += &include_str!("text/index_create.md").replace("{create}", create);
    }
    if let Some(update) = &verbs.update {
        text += &include_str!("text/index_update.md").replace("{update}", update);
    }
    text
}

/// In XML the prose stands outside the element, which then holds what the specification says.
fn frame(opening: &str, list: &str, notice: &str, style: Style) -> String {
    match style {
        Style::Plain => wrap(TAG, &format!("{opening}{list}{notice}")),
        Style::Xml => format!("{opening}{}{notice}", wrap(TAG, list)),
    }
}

fn names<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Vec<SkillName> {
    let mut names: Vec<_> = entries.into_iter().map(|entry| entry.name().clone()).collect();
    names.sort();
    names
}
