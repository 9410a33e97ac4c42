//! A model's one line on a skill, for the index.

use skills_core::{BoxError, Model, Skill, model::Request, secrets, text};

const MAX_WORDS: usize = 15;
const MAX_CHARS: usize = 160;
/// The most skill text that goes into one request. A model never sees an excerpt instead.
pub(crate) const MAX_SKILL_BYTES: usize = 200_000;

/// Why a skill got no summary. Its description serves meanwhile.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SummaryError {
    /// The model could not be asked.
    #[error("the model failed: {0}")]
    Model(BoxError),
    /// It answered something else than a summary.
    #[error("the reply is not one line of plain text with at most 15 words")]
    NotOneLine,
    /// The skill does not fit in a request.
    #[error("the skill is over 200 kB")]
    TooLarge,
}

/// Asks for one line of at most 15 words on what a skill covers and when to use it.
pub async fn summarize(model: &dyn Model, skill: &Skill) -> Result<String, SummaryError> {
    if skill.text().len() > MAX_SKILL_BYTES {
        return Err(SummaryError::TooLarge);
    }
    let request = Request::new(include_str!("text/summary.md"), shown(skill));
    let reply = model.complete(&request).await.map_err(SummaryError::Model)?.text;
    let line = reply.trim().trim_matches(['"', '“', '”']);
    let is_summary = line.contains(char::is_alphabetic)
        && !line.contains('\n')
        && !line.starts_with(['{', '[', '<'])
        && line.split_whitespace().count() <= MAX_WORDS
        && line.chars().count() <= MAX_CHARS
        && secrets::find(line).is_empty();
    is_summary.then(|| text::one_line(line)).ok_or(SummaryError::NotOneLine)
}

/// A whole skill, as a model is shown it.
pub(crate) fn shown(skill: &Skill) -> String {
    let name = text::escape_xml(skill.name());
    let whole = text::defuse(skill.text().trim_end());
    format!("<skill name=\"{name}\">\n{whole}\n</skill>")
}
