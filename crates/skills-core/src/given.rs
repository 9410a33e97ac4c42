//! What a conversation has been given.

use std::collections::HashMap;

use crate::{Digest, Skill, SkillName};

/// The skills that a conversation already holds, each in the version that it was given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Given(HashMap<SkillName, Digest>);

impl Given {
    /// Notes that this version of a skill was given.
    pub fn insert(&mut self, name: SkillName, digest: Digest) {
        self.0.insert(name, digest);
    }

    /// Lets a skill be given again.
    pub fn remove(&mut self, name: &SkillName) {
        self.0.remove(name);
    }

    /// Whether the conversation holds the skill as it is now.
    pub fn contains(&self, skill: &Skill) -> bool {
        self.0.get(skill.name()) == Some(&skill.digest())
    }
}
