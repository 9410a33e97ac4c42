//! Reads a file of examples.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;
use skillbook::{Example, skills_feedback::lesson::MAX_LESSONS};
use skills_core::format;

use crate::input;

/// Well past what is kept, so that the store can still choose what is rare.
const MAX_EXAMPLES: usize = 10 * MAX_LESSONS;
const MAX_SKILLS: usize = 20;
const SHAPE: &str = r#"write one object a line, such as {"text": "ship it", "skills": ["deploy"]}"#;

#[derive(Default)]
pub(super) struct Examples {
    pub(super) examples: Vec<Example>,
    /// The line of each example, from 1.
    pub(super) lines: Vec<usize>,
}

impl Examples {
    /// Reads a file, or standard input for `-`. One bad line fails all of it.
    pub(super) fn read(file: &Path) -> Result<Self> {
        let is_piped = file.as_os_str() == "-";
        let place = if is_piped { "standard input".into() } else { file.to_string_lossy() };
        let bytes = if is_piped { input::piped()? } else { input::file(file)? };
        let (text, is_lossy) = format::decode(&bytes);

        let mut read = Self::default();
        for (number, line) in (1..).zip(text.lines()) {
            // Files that were joined have a byte order mark at the start of each.
            let line = line[format::byte_order_mark_len(line.as_bytes())..].trim();
            if line.is_empty() {
                continue;
            }
            ensure!(
                read.examples.len() < MAX_EXAMPLES,
                "{place} has over {MAX_EXAMPLES} examples, and only {MAX_LESSONS} are kept; give fewer"
            );
            let example =
                parse(line, is_lossy).with_context(|| format!("{place}, line {number}"))?;
            read.examples.push(example);
            read.lines.push(number);
        }
        Ok(read)
    }
}

fn parse(line: &str, is_lossy: bool) -> Result<Example> {
    let is_garbled =
        line.contains('\0') || (is_lossy && line.contains(char::REPLACEMENT_CHARACTER));
    ensure!(!is_garbled, "it is not valid text; save the file as UTF-8");
    let Value::Object(object) = serde_json::from_str(line).map_err(not_json)? else {
        bail!("it is no object; {SHAPE}");
    };
    let Some(Value::String(text)) = object.get("text") else {
        bail!("it has no string under \"text\"; {SHAPE}");
    };
    let names = match object.get("skills") {
        Some(Value::Array(names)) => names.as_slice(),
        Some(Value::Null) => &[],
        None if object.len() == 1 => &[],
        // The skills may be under another key, and every message would be learned as needing none.
        None => bail!("it has no \"skills\"; for a message that needs none, write \"skills\": []"),
        Some(_) => bail!("its \"skills\" is no list; {SHAPE}"),
    };
    ensure!(names.len() <= MAX_SKILLS, "it has over {MAX_SKILLS} skills; name only those it needs");
    let names: Option<Vec<_>> = names.iter().map(Value::as_str).collect();
    let names = names.with_context(|| format!("one of its \"skills\" is no string; {SHAPE}"))?;
    Ok(Example::new(text, names))
}

fn not_json(error: serde_json::Error) -> anyhow::Error {
    // The parser sees one line at a time, so the line that it names is always 1.
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    anyhow!("it is not JSON ({cause}, at column {}); {SHAPE}", error.column())
}
