//! Tries edits on a copy of the index, before they are applied.

use std::collections::BTreeMap;

use skills_core::{Catalog, Edit, Entry, Layer, Problem, Skill};

use crate::{Index, Query};

impl Index {
    /// The index as it would be after `edits`, to [`test`](Self::test) or query. An edited skill
    /// keeps its notes and availability, and a successor inherits kept prompts.
    /// It fails if an edit's text is no skill.
    pub fn edited(&self, edits: &[Edit]) -> Result<Self, Problem> {
        let listed = self.catalog().entries().iter();
        let mut entries: BTreeMap<_, _> = listed.map(|e| (e.name().clone(), e.clone())).collect();
        for edit in edits {
            match edit {
                Edit::Create { name, category, text } => {
                    let skill = Skill::from_text(name, text)?;
                    let skill = skill.with_category(category.as_deref().unwrap_or_default());
                    entries.insert(name.clone(), Entry::new(skill, Layer::User));
                }
                Edit::Update { name, text, .. } => {
                    let entry = entries.get_mut(name).ok_or_else(|| {
                        let message = format!("there is no skill {name} to update");
                        Problem::error("unknown-skill", message, "create it instead")
                    })?;
                    let skill = Skill::from_text(name, text)?;
                    entry.skill = skill.with_category(entry.category().unwrap_or_default()).into();
                }
                Edit::Delete { name, successor, .. } => {
                    let prompts = entries.remove(name).map(|gone| gone.notes.prompts);
                    if let Some(heir) = successor.as_ref().and_then(|name| entries.get_mut(name)) {
                        heir.notes.prompts.extend(prompts.unwrap_or_default());
                    }
                }
                _ => {}
            }
        }
        Ok(self.synced(Catalog::from_iter(entries.into_values())))
    }

    /// The `prompts` that recall `skill` now, and after `edits` would recall neither it nor its
    /// successor.
    ///
    /// A kept prompt would go on recalling its skill whatever became of the text, so the prompts
    /// are tried twice: as things stand, and with those of the two skills forgotten.
    pub fn lost_prompts(
        &self,
        edits: &[Edit],
        skill: &str,
        prompts: &[String],
    ) -> Result<Vec<String>, Problem> {
        let heir = edits.iter().find_map(|edit| match edit {
            Edit::Delete { name, successor, .. } if name == skill => successor.as_deref(),
            _ => None,
        });
        let heir = heir.unwrap_or(skill);
        let unlearned = self.synced(Catalog::clone(self.catalog()).annotated(|entry, notes| {
            if entry.name() == skill || entry.name() == heir {
                notes.prompts.clear();
            }
        }));
        let trials = [(self, self.edited(edits)?), (&unlearned, unlearned.edited(edits)?)];
        let is_lost = |prompt: &&String| {
            let query = Query::new(prompt).with_always_on();
            let finds = |index: &Self, name| index.why(name, &query).is_recalled();
            trials.iter().any(|(before, after)| finds(before, skill) && !finds(after, heir))
        };
        Ok(prompts.iter().filter(is_lost).cloned().collect())
    }
}
