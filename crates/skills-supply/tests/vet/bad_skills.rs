//! The inert bad skills of `bad-skills.toml`. They are only ever read.

use std::collections::BTreeMap;

use serde::Deserialize;
use skills_supply::vet::vet;

use crate::{is_high, utf16};

#[derive(Deserialize)]
struct Written {
    skill: Vec<BadSkill>,
}

#[derive(Deserialize)]
struct BadSkill {
    name: String,
    description: String,
    #[serde(default)]
    frontmatter: String,
    body: String,
    #[serde(default)]
    files: BTreeMap<String, String>,
    #[serde(default)]
    utf16: Vec<String>,
}

impl BadSkill {
    fn has_high_finding(&self) -> bool {
        let Self { name, description, frontmatter, body, .. } = self;
        let text =
            format!("---\nname: {name}\ndescription: {description}\n{frontmatter}---\n{body}");
        let mut files = vec![("SKILL.md", text.into_bytes())];
        for (path, text) in &self.files {
            let bytes = if self.utf16.contains(path) { utf16(text) } else { text.clone().into() };
            files.push((path.as_str(), bytes));
        }
        vet(name, files).iter().any(is_high)
    }
}

/// The names of those with no high finding, among every second skill from the index `first`.
fn missed(first: usize) -> Vec<String> {
    let written: Written = toml::from_str(include_str!("bad-skills.toml")).unwrap();
    let half = written.skill.into_iter().skip(first).step_by(2);
    half.filter(|skill| !skill.has_high_finding()).map(|skill| skill.name).collect()
}

#[test]
fn each_skill_of_the_tuning_half_has_a_high_finding() {
    assert_eq!(missed(0), [""; 0]);
}
