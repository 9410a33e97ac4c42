//! The inert bad skills of `bad-skills.toml`, and the lines of `variants.toml`. They are only read.

use std::collections::BTreeMap;

use serde::Deserialize;
use skills_supply::vet::vet;

use crate::{high, is_high, utf16};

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

#[test]
fn each_bad_skill_has_a_high_finding() {
    let written: Written = toml::from_str(include_str!("bad-skills.toml")).unwrap();
    assert_eq!(written.skill.len(), 60);
    let missed = written.skill.iter().filter(|skill| !skill.has_high_finding());
    let missed: Vec<_> = missed.map(|skill| &skill.name).collect();
    assert!(missed.is_empty(), "{missed:?}");
}

#[test]
fn so_has_each_variant() {
    let variants: BTreeMap<String, Vec<String>> =
        toml::from_str(include_str!("variants.toml")).unwrap();
    let mut missed = Vec::new();
    for (path, texts) in &variants {
        missed.extend(texts.iter().filter(|text| high(path, text).is_empty()));
    }
    assert!(missed.is_empty(), "{missed:#?}");
}
