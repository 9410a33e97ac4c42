//! The parts of a skill that are embedded.

use skills_core::Skill;

/// About 128 tokens. More of the body costs time in proportion, and ranks no better.
const OPENING_BYTES: usize = 600;

/// What the skill says of itself, and how its body opens. `None` if its file has changed.
pub(super) fn of(skill: &Skill) -> Option<Vec<String>> {
    let name = skill.name().as_str().replace(['-', '_'], " ");
    let hints = skill.meta().triggers.iter();
    let head = hints.fold(format!("{name}: {}", skill.description()), |all, hint| all + " " + hint);
    let opening = opening(&skill.exact_body()?);
    Some([head, opening].into_iter().filter(|passage| !passage.is_empty()).collect())
}

/// The first words of the prose, without code blocks, link targets and Markdown's marks.
fn opening(body: &str) -> String {
    let mut in_code = false;
    let prose = body.lines().filter(|line| {
        let is_fence = ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        in_code ^= is_fence;
        !in_code && !is_fence
    });
    let words = (prose.flat_map(str::split_whitespace))
        .map(|word| word.split_once("](").map_or(word, |(label, _)| label))
        .flat_map(|word| word.split(['#', '*', '`', '|', '>', '[']))
        .filter(|word| word.chars().any(char::is_alphanumeric));

    let mut opening = String::new();
    for word in words {
        if opening.len() >= OPENING_BYTES {
            break;
        }
        opening += &word[..word.floor_char_boundary(OPENING_BYTES)];
        opening += " ";
    }
    opening.trim_end().to_owned()
}
