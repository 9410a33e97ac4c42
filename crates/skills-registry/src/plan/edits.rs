//! What a plan does to the text of skills, for trying it before it is applied.

use skills_core::{Digest, Edit, SkillName, format, layout};

use super::{Plan, Step};
use crate::{
    record::{Fact, Value},
    tree::{Node, join},
};

impl Plan {
    /// An edit for each skill whose Markdown it adds, alters or removes.
    pub(crate) fn edits(&self) -> Vec<Edit> {
        let mut edits = Vec::new();
        for Step { place, before, after } in &self.files {
            let mut old = before.as_ref().map(Node::leaves).unwrap_or_default();
            let mut versions = Vec::new();
            for (path, new) in after.as_ref().map(Node::leaves).unwrap_or_default() {
                versions.push((join(place, &path), old.remove(&path), Some(new)));
            }
            versions
                .extend(old.into_iter().map(|(path, old)| (join(place, &path), Some(old), None)));
            for (path, old, new) in versions {
                let Some((category, name)) = skill_at(&path) else { continue };
                edits.extend(self.edit(name, category, old, new));
            }
        }
        for Step { place, before, after } in &self.records {
            if let Fact::Skill { name, .. } = &place.fact {
                let category = match after {
                    Some(Value::Skill { category, .. }) => category.as_deref(),
                    _ => None,
                };
                let name = name.clone();
                edits.extend(self.edit(name, category, Value::files(before), Value::files(after)));
            }
        }
        edits
    }

    fn edit(
        &self,
        name: SkillName,
        category: Option<&str>,
        before: Option<&Node>,
        after: Option<&Node>,
    ) -> Option<Edit> {
        let base = before.and_then(Node::source).map(Digest::of);
        let text = after.and_then(Node::source).map(|bytes| format::decode(&bytes).0.into_owned());
        match (base, text) {
            (None, None) => None,
            (None, Some(text)) => {
                Some(Edit::Create { name, category: category.map(str::to_owned), text })
            }
            (Some(base), Some(text)) => Some(Edit::Update { name, base, text }),
            (Some(base), None) => {
                let departure = self.departures.iter().find(|(skill, _)| skill.name == name);
                let successor = departure.and_then(|(_, heir)| Some(heir.as_ref()?.name.clone()));
                Some(Edit::Delete { name, base, successor })
            }
        }
    }
}

/// The category and the name of the skill whose Markdown is at this path in a folder of skills.
fn skill_at(path: &str) -> Option<(Option<&str>, SkillName)> {
    let Some((folder, file)) = path.rsplit_once('/') else {
        return Some((None, layout::flat_skill_name(path)?.parse().ok()?));
    };
    if !layout::is_skill_file(file) {
        return None;
    }
    match folder.rsplit_once('/') {
        Some((category, name)) => Some((Some(category), name.parse().ok()?)),
        None => Some((None, folder.parse().ok()?)),
    }
}
