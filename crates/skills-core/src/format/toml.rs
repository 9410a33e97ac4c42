//! Recognises frontmatter that was written in TOML, which no agent reads.

use super::fences::after_preamble;
use crate::Problem;

const FENCES: [&str; 3] = ["+++", "---", "---toml"];

/// The problem, and where the prose below the block starts, if `text` opens with TOML.
pub(super) fn find(text: &str) -> Option<(Problem, usize)> {
    let start = text.len() - after_preamble(text).len();
    let mut lines = text[start..].split_inclusive('\n');
    let opening = lines.next().filter(|line| FENCES.contains(&line.trim()))?;
    let mut end = start + opening.len();
    let mut has_assignment = false;
    for line in lines {
        end += line.len();
        if FENCES.contains(&line.trim()) {
            break;
        }
        has_assignment |= is_assignment(line);
    }
    let message = "the frontmatter is TOML, so none of its keys has any effect";
    let help = "write it as YAML between lines of `---`, with `key: value` for `key = value`";
    let line = text[..start].matches('\n').count() + 1;
    let problem = Problem::warning("toml-frontmatter", message, help).on_line(line);
    has_assignment.then_some((problem, end))
}

/// Only a key that skills have counts, since a body can open with a rule and a formula.
fn is_assignment(line: &str) -> bool {
    line.split_once('=').is_some_and(|(key, _)| super::outline::is_known_key(key.trim()))
}
