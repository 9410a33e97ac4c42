//! The form of trigger tests that other tools use: `[{"query", "should_trigger"}]`.

use serde::{Deserialize, de::IgnoredAny};
use skills_core::Problem;

use super::CODE;

/// Other tools add keys of their own, such as a note, so those are let pass.
#[derive(Deserialize)]
pub(super) struct Item {
    pub(super) query: String,
    pub(super) should_trigger: bool,
    pub(super) skill: Option<String>,
}

/// Whether a text opens as a JSON list of objects does, and as no TOML can.
pub(super) fn is_list(text: &str) -> bool {
    text.trim_start()
        .strip_prefix('[')
        .is_some_and(|rest| rest.trim_start().starts_with(['{', ']']))
}

/// The items, each with its offset in the text.
pub(super) fn parse(text: &str) -> Result<Vec<(usize, Item)>, Problem> {
    let items: Vec<Item> = serde_json::from_str(text).map_err(|error| {
        let help = r#"write a list such as [{"query": "a prompt", "should_trigger": true}]"#;
        Problem::error(CODE, error.to_string(), help).on_line(error.line())
    })?;

    // The text is valid, so after each item the next brace opens the one that follows.
    let mut placed = Vec::new();
    let mut end = 0;
    for item in items {
        let start = end + text[end..].find('{').unwrap_or_default();
        let mut values =
            serde_json::Deserializer::from_str(&text[start..]).into_iter::<IgnoredAny>();
        values.next();
        end = start + values.byte_offset();
        placed.push((start, item));
    }
    Ok(placed)
}
