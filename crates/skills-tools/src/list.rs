//! `skill_list`: the whole library, a page at a time.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;
use skills_core::{
    BoxError, Catalog, Entry, async_trait,
    text::{counted, shorten},
    tool::{Access, Context, Effect, Reply, TypedTool},
};

use crate::{
    page::rows_that_fit,
    row::{row, words, words_found},
};

const PAGE: usize = 50;

/// The tool `skill_list`. It shows skills whether or not the calling agent carries them.
#[derive(Clone, Copy, Debug, Default)]
pub struct SkillList;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    /// List only the skills in this group.
    group: Option<String>,
    /// List only the skills whose name or description has all of these words.
    query: Option<String>,
    /// The cursor that the previous page ended with.
    cursor: Option<String>,
}

#[async_trait]
impl TypedTool for SkillList {
    type Arguments = Arguments;
    const NAME: &'static str = "skill_list";
    const DESCRIPTION: &'static str = include_str!("text/skill_list.md");
    const EFFECT: Effect = Effect::Reads;
    const ACCESS: Access = Access::Everyone;

    async fn run(&self, context: Context<'_>, call: Arguments) -> Result<Reply, BoxError> {
        let mut entries: Vec<_> = context.catalog.entries().iter().collect();
        if let Some(group) = call.group.filter(|group| !group.is_empty()) {
            entries.retain(|entry| entry.notes.groups.contains(&group));
            if entries.is_empty() {
                return Ok(unknown_group(context.catalog, &group));
            }
        }
        let words = words(call.query.as_deref().unwrap_or_default());
        entries.retain(|e| !e.meta().user_only);
        if !words.is_empty() {
            entries.retain(|entry| words_found(entry, &words) == words.len());
        }

        // The cursor is the last name shown, so a skill added meanwhile shifts nothing.
        let cursor = call.cursor.unwrap_or_default();
        let rest = &entries[entries.partition_point(|entry| **entry.name() <= *cursor)..];
        let mut rows: Vec<_> = rest.iter().take(PAGE).map(|e| row(e, remarks(e))).collect();
        rows.truncate(rows_that_fit(&rows, context.max_reply_bytes));
        let (page, later) = rest.split_at(rows.len());

        let mut lines = vec![format!("{} in all.", counted(entries.len(), "skill"))];
        lines.extend(rows);
        if let Some(last) = page.last().filter(|_| !later.is_empty()) {
            let more = later.len();
            let cursor = last.name().as_str();
            lines.push(format!("{more} more: call again with cursor {cursor:?}."));
        }
        Ok(Reply::ok(lines.join("\n")))
    }
}

fn remarks(entry: &Entry) -> Vec<String> {
    let lists = [("groups:", &entry.notes.groups), ("carried by", &entry.notes.carriers)];
    let lists = (lists.into_iter().filter(|(_, names)| !names.is_empty()))
        .map(|(label, names)| format!("{label} {}", names.join(", ")));
    std::iter::once(entry.layer.to_string()).chain(lists).collect()
}

fn unknown_group(catalog: &Catalog, group: &str) -> Reply {
    let groups = catalog.entries().iter().flat_map(|entry| &entry.notes.groups);
    let groups = Vec::from_iter(groups.map(String::as_str).collect::<BTreeSet<_>>());
    let known = if groups.is_empty() { "none".to_owned() } else { groups.join(", ") };
    Reply::refused(format!("No skill is in a group {:?}. Groups: {known}.", shorten(group, 80)))
}
