//! `skill_search`: the skills that fit a task.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Deserialize;
use skills_core::{
    BoxError, Catalog, Entry, Hit, async_trait,
    tool::{Access, Context, Effect, Reply, TypedTool},
};

use crate::{
    blocking::blocking,
    page::rows_that_fit,
    row::{row, words, words_found},
};

const DEFAULT_LIMIT: usize = 5;
const MAX_LIMIT: usize = 50;

/// The tool `skill_search`. It uses the call's ranker, or else counts the query's words.
#[derive(Clone, Copy, Debug, Default)]
pub struct SkillSearch;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    /// The task, in a few words.
    query: String,
    /// The most skills to return: 5 unless given, and at most 50.
    limit: Option<usize>,
}

#[async_trait]
impl TypedTool for SkillSearch {
    type Arguments = Arguments;
    const NAME: &'static str = "skill_search";
    const DESCRIPTION: &'static str = include_str!("text/skill_search.md");
    const EFFECT: Effect = Effect::Reads;
    const ACCESS: Access = Access::Everyone;

    async fn run(&self, context: Context<'_>, call: Arguments) -> Result<Reply, BoxError> {
        if call.query.trim().is_empty() {
            return Ok(Reply::refused("The query is empty. Describe the task in a few words."));
        }
        let limit = call.limit.unwrap_or(DEFAULT_LIMIT).clamp(1, MAX_LIMIT);
        let found = match rank(context, &call.query, limit).await? {
            Some(hits) => hits.iter().filter_map(|hit| context.catalog.get(&hit.name)).collect(),
            None => by_words(context.catalog, &call.query, limit),
        };
        if found.is_empty() {
            return Ok(Reply::ok("No skill matches. Try other words, or go on without one."));
        }
        let mut rows: Vec<_> = found.into_iter().map(|entry| row(entry, Vec::new())).collect();
        rows.truncate(rows_that_fit(&rows, context.max_reply_bytes));
        Ok(Reply::ok(rows.join("\n")))
    }
}

/// The answer of the call's ranker, if it has one. A ranker may read its index, or run a model.
async fn rank(
    context: Context<'_>,
    query: &str,
    limit: usize,
) -> Result<Option<Vec<Hit>>, BoxError> {
    let Some(ranker) = context.shared_ranker.cloned() else {
        return Ok(context.ranker.map(|ranker| ranker.rank(query, limit, &is_for_models)));
    };
    let query = query.to_owned();
    blocking(move || Some(ranker.rank(&query, limit, &is_for_models))).await
}

fn is_for_models(entry: &Entry) -> bool {
    !entry.meta().user_only
}

fn by_words<'a>(catalog: &'a Catalog, query: &str, limit: usize) -> Vec<&'a Entry> {
    let words = words(query);
    let mut found: Vec<_> = (catalog.entries().iter().filter(|entry| is_for_models(entry)))
        .map(|entry| (words_found(entry, &words), entry))
        .filter(|(count, _)| *count > 0)
        .collect();
    found.sort_by_key(|(count, _)| Reverse(*count));
    found.into_iter().take(limit).map(|(_, entry)| entry).collect()
}
