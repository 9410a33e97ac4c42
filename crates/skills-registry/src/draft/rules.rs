//! What a new name, a category and a model's text must be like.

use skills_core::{Problem, Skill, SkillName, format, layout, platform::Platform, secrets, spec};

use super::place::{Place, WritableSkill};
use crate::{
    error::{Result, refuse},
    tree::Node,
};

const MAX_DESCRIPTION_CHARS: usize = 1024;
const MAX_BODY_CHARS: usize = 12_000;
/// What one change may add to a body that is near the limit, or past it.
const MAX_GROWTH_CHARS: usize = 4_000;
const MAX_CATEGORY_DEPTH: usize = 8;

/// Refuses the name of a folder that no scan enters.
pub(super) fn findable(name: SkillName) -> Result<SkillName> {
    if layout::is_skipped_folder(&name) {
        refuse!("Folders named {name} are never searched for skills. Pick another name.");
    }
    Ok(name)
}

/// Refuses a `/`-separated path that `platform` cannot have.
pub(crate) fn check_path(platform: Platform, path: &str) -> Result<()> {
    for name in path.split('/') {
        if let Some(fault) = platform.fault_of_name(name) {
            refuse!("No file or folder can be called {name:?}, since {fault}. Pick another name.");
        }
    }
    Ok(())
}

/// The same for each path that `node` would add to the disk, in the place of `kept`.
pub(super) fn check_new_paths(platform: Platform, kept: &WritableSkill, node: &Node) -> Result<()> {
    let Place::Folder { path } = &kept.place else { return Ok(()) };
    let old = kept.node.as_ref().map(Node::leaves).unwrap_or_default();
    if kept.node.is_none() {
        check_path(platform, path)?;
    }
    let mut new = node.leaves().into_keys().filter(|inside| !old.contains_key(inside));
    new.try_for_each(|inside| check_path(platform, &inside))
}

pub(super) fn category(category: Option<String>) -> Result<Option<String>> {
    let Some(category) = category.filter(|category| !category.is_empty()) else { return Ok(None) };
    if category.split('/').count() > MAX_CATEGORY_DEPTH {
        refuse!("A category can be at most {MAX_CATEGORY_DEPTH} folders deep.");
    }
    let mut steps = Vec::new();
    for step in category.split('/') {
        match SkillName::portable(step) {
            Ok(step) => steps.push(findable(step)?),
            Err(error) => refuse!("In the category, {error}."),
        }
    }
    Ok(Some(steps.join("/")))
}

/// A skill's text for a rewrite, which must not lose what could not be decoded.
pub(crate) fn text_of(name: &str, source: &[u8]) -> Result<String> {
    match format::decode(source) {
        (_, true) => refuse!("{name} is not valid UTF-8. Its owner must save it as UTF-8 first."),
        (text, false) => Ok(text.into_owned()),
    }
}

/// A `SKILL.md` before and after a change.
pub(crate) struct Versions {
    pub(super) old: Option<Version>,
    pub(super) new: Version,
}

pub(super) struct Version {
    pub(super) skill: Skill,
    bytes: Vec<u8>,
    problems: Vec<Problem>,
}

impl Version {
    fn parse(name: &SkillName, bytes: Vec<u8>) -> Result<Self, Problem> {
        let (skill, problems) = Skill::parse(name.clone(), &bytes)?;
        Ok(Self { skill, bytes, problems })
    }
}

impl Versions {
    /// Refuses if the new text is no skill. An old one that is none counts as absent.
    pub(crate) fn parse(name: &SkillName, old: Option<Vec<u8>>, new: Vec<u8>) -> Result<Self> {
        let old = old.and_then(|bytes| Version::parse(name, bytes).ok());
        Ok(Self { old, new: Version::parse(name, new)? })
    }

    pub(super) fn old_skill(&self) -> Option<&Skill> {
        self.old.as_ref().map(|old| &old.skill)
    }

    /// The rules for authored text, at drafting and again at approval. They refuse only what the
    /// change adds. An agent's own skill is read by nothing else, so plain Markdown will do.
    pub(crate) fn check(&self, is_agents_own: bool) -> Result<()> {
        self.check_limits()?;
        check_content(self.new.skill.text(), self.old_skill().map_or("", Skill::text))?;
        if is_agents_own { Ok(()) } else { self.check_frontmatter() }
    }

    fn check_limits(&self) -> Result<()> {
        let new = &self.new.skill;
        let old = self.old_skill();
        let length = new.description().chars().count();
        let was = old.map_or(0, |old| old.description().chars().count());
        if length > MAX_DESCRIPTION_CHARS.max(was) {
            refuse!(
                "The description has {length} characters, and the limit is \
                 {MAX_DESCRIPTION_CHARS}. Shorten it."
            );
        }
        let length = new.body().chars().count();
        let was = old.map_or(0, |old| old.body().chars().count());
        let limit = MAX_BODY_CHARS.max(was + MAX_GROWTH_CHARS);
        if length > limit {
            refuse!(
                "The body has {length} characters, and the limit is {limit}. Shorten it, or move \
                 reference material into a bundled file."
            );
        }
        if length == 0 && (old.is_none() || was > 0) {
            refuse!("The body is empty. Write the steps to follow.");
        }
        Ok(())
    }

    fn check_frontmatter(&self) -> Result<()> {
        let new = &self.new;
        let name = self.new.skill.name();
        let old_problems = self.old.as_ref().map_or(&[][..], |old| &old.problems);
        let is_new = |problem: &&Problem| old_problems.iter().all(|old| old.code != problem.code);
        if let Some(problem) = new.problems.iter().find(is_new) {
            return Err(problem.clone().into());
        }
        let was_inferred = self.old_skill().is_some_and(|old| old.meta().description_inferred);
        if new.skill.meta().description_inferred && !was_inferred {
            refuse!("{name} has no description. Say what it does and when to use it.");
        }
        // `hooks` is not in the specification, but it is the owner's to allow: it always asks.
        let hooks = format::line_of_key(new.skill.text(), "hooks");
        let is_hooks = |problem: &Problem| problem.code == "spec-key" && problem.line == hooks;
        let old = self.old.as_ref().map(|old| old.bytes.as_slice());
        let faults = spec::check_change(name, old, &new.bytes);
        match faults.into_iter().find(|fault| hooks.is_none() || !is_hooks(fault)) {
            Some(fault) if fault.code == "spec-name" => {
                refuse!("A skill's name is permanent. The frontmatter must have `name: {name}`.")
            }
            Some(fault) => refuse!(
                "Other agents could not read this frontmatter: {}; {}.",
                fault.message,
                fault.help
            ),
            None => Ok(()),
        }
    }
}

/// Refuses what no file of a skill may gain.
pub(super) fn check_content(new: &str, old: &str) -> Result<()> {
    if secrets::find(new).into_iter().any(|found| !old.contains(&new[found])) {
        refuse!(
            "The text holds what looks like a credential. Name a variable that holds it instead."
        );
    }
    if new.contains('\0') && !old.contains('\0') {
        refuse!("The text holds a NUL character. Remove it.");
    }
    Ok(())
}
