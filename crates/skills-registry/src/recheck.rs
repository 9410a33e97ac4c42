//! Holds a plan to the rules of drafting once more, when it is approved.

use skills_core::{Catalog, Origin, SkillName, layout};

use crate::{
    Config, Snapshot,
    draft::{Versions, check_name_is_unused},
    error::{Result, refuse},
    folder,
    plan::{Plan, Step},
    record::{Fact, Value},
    tree::Node,
};

impl Plan {
    /// Refuses what would be refused if it were drafted now. Blocks.
    pub(crate) fn recheck(
        &self,
        origin: Origin,
        config: &Config,
        snapshot: &Snapshot,
        catalog: &Catalog,
    ) -> Result<()> {
        self.check_still_fits(&snapshot.records)?;
        for skill in self.arrivals.iter().filter(|skill| skill.owner.is_none()) {
            check_name_is_unused(catalog, &skill.name)?;
            // The catalog may be older than the person's answer.
            for other in &config.other_folders {
                folder::check_has_no_skill(&other.path, &skill.name)?;
            }
        }
        for (skill, successor) in &self.departures {
            if origin == Origin::Dream && successor.is_none() && snapshot.is_pinned(skill.clone()) {
                refuse!("{skill} is pinned, so it is never pruned.");
            }
        }
        self.check_texts()
    }

    /// The release that drafted the plan may have had laxer rules.
    fn check_texts(&self) -> Result<()> {
        for Step { place, before, after } in &self.files {
            if let Some(name) = self.skill_at(place, after.as_ref()) {
                check_text(&name, before.as_ref(), after.as_ref(), false)?;
            }
        }
        for Step { place, before, after } in &self.records {
            if let Fact::Skill { owner, name } = &place.fact {
                check_text(name, Value::files(before), Value::files(after), owner.is_some())?;
            }
        }
        Ok(())
    }

    /// The skill whose Markdown a step writes, if it is no bundled file.
    fn skill_at(&self, place: &str, node: Option<&Node>) -> Option<SkillName> {
        let path = self.folder.join(place);
        let file_name = path.file_name()?.to_str()?;
        let name = match node? {
            Node::Folder { .. } => file_name,
            _ if layout::is_skill_file(file_name) => path.parent()?.file_name()?.to_str()?,
            _ if place.contains('/') => return None,
            _ => layout::flat_skill_name(file_name)?,
        };
        SkillName::new(name).ok()
    }
}

fn check_text(
    name: &SkillName,
    before: Option<&Node>,
    after: Option<&Node>,
    is_agents_own: bool,
) -> Result<()> {
    match after.and_then(Node::source) {
        Some(new) => {
            Versions::parse(name, before.and_then(Node::source), new)?.check(is_agents_own)
        }
        None => Ok(()),
    }
}
