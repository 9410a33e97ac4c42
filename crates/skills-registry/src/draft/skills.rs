//! Drafts that write a skill's content.

use std::collections::HashSet;

use skills_core::{
    Catalog, Digest, Edit, Entry, Origin, SkillKey, SkillName, layout, platform::Platform,
};

use super::{
    Drafter,
    place::{Extent, Place, WritableSkill},
    rules::{self, Versions},
    warnings,
};
use crate::{
    error::{Result, refuse},
    tree::Node,
};

impl Drafter {
    pub(super) fn edits(&mut self, edits: Vec<Edit>) -> Result<()> {
        let mut seen = HashSet::new();
        let mut created = Vec::new();
        let mut deleted = Vec::new();
        for edit in &edits {
            let (Edit::Create { name, .. } | Edit::Update { name, .. } | Edit::Delete { name, .. }) =
                edit
            else {
                refuse!("This release cannot apply that kind of edit.");
            };
            if !seen.insert(name) {
                refuse!("The change edits {name} twice. Make that one edit.");
            }
            match edit {
                Edit::Create { .. } => created.push(name.clone()),
                Edit::Delete { .. } => deleted.push(name.clone()),
                _ => {}
            }
        }
        for edit in edits {
            match edit {
                Edit::Create { name, category, text } => {
                    let name = SkillName::portable(&name)?;
                    check_name_is_unused(&self.catalog, &name)?;
                    self.create(name, category, Node::file(text))?;
                }
                Edit::Update { name, base, text } => self.update(&self.find(&name)?, base, text)?,
                Edit::Delete { name, base, successor } => {
                    let entry = self.find(&name)?;
                    check_base(&entry, base, Some(entry.digest()))?;
                    let successor = match successor {
                        Some(name) if deleted.contains(&name) => {
                            refuse!("{name} cannot be a successor, since the change deletes it.");
                        }
                        Some(name) if created.contains(&name) => Some(self.new_key(name)),
                        Some(name) => Some(self.find(&name)?.key()),
                        None => None,
                    };
                    self.delete(&entry, successor)?;
                }
                _ => {}
            }
        }
        self.check_no_place_holds_another()
    }

    /// Two steps of which one lies inside the other could be neither applied nor undone.
    fn check_no_place_holds_another(&self) -> Result<()> {
        let places: HashSet<_> = self.draft.plan.files.iter().map(|step| &*step.place).collect();
        for place in &places {
            let mut above = place.match_indices('/').map(|(end, _)| &place[..end]);
            if let Some(outer) = above.find(|above| places.contains(above)) {
                refuse!("The change writes both {outer} and {place} inside it. Split it in two.");
            }
        }
        Ok(())
    }

    pub(super) fn create(
        &mut self,
        name: SkillName,
        category: Option<String>,
        node: Node,
    ) -> Result<()> {
        let name = rules::findable(name)?;
        let category = rules::category(category)?;
        let key = self.new_key(name);
        let kept = self.vacancy(key.clone(), category)?;
        self.draft.plan.arrivals.push(key);
        self.write("create", kept, node)
    }

    pub(super) fn create_with_tests(
        &mut self,
        name: &str,
        category: Option<String>,
        text: String,
        tests: String,
    ) -> Result<()> {
        let name = SkillName::portable(name)?;
        check_name_is_unused(&self.catalog, &name)?;
        let folder = Node::folder([("triggers.toml".to_owned(), Node::file(tests))]);
        self.create(name, category, folder.with_source(text.into_bytes()))
    }

    pub(super) fn update(&mut self, entry: &Entry, base: Digest, text: String) -> Result<()> {
        let kept = self.open(entry, Extent::Markdown)?;
        check_base(entry, base, kept.digest())?;
        self.write("update", kept, Node::file(text))
    }

    /// Puts a whole folder in the skill's place, or a file in that of its Markdown.
    pub(super) fn write(&mut self, verb: &str, kept: WritableSkill, node: Node) -> Result<()> {
        let source = node.source().unwrap_or_default();
        self.check_text(&kept, &source)?;
        let node = match (kept.node.clone(), node) {
            (old, Node::File { .. }) => old.unwrap_or_else(|| Node::folder([])).with_source(source),
            (Some(Node::File { .. }), _) => {
                refuse!("{} is a lone file. Delete it, then import the folder.", kept.key);
            }
            (_, folder) => folder,
        };
        // What is written here may be committed, and then Windows must be able to check it out.
        let platform = if self.keeps_bytes { Platform::CURRENT } else { Platform::Windows };
        rules::check_new_paths(platform, &kept, &node)?;
        self.does(verb, &kept.key);
        self.put(kept, Some(node));
        Ok(())
    }

    fn check_text(&mut self, kept: &WritableSkill, source: &[u8]) -> Result<()> {
        let versions = Versions::parse(&kept.key.name, kept.source(), source.to_vec())?;
        if self.keeps_bytes {
            return Ok(());
        }
        versions.check(kept.key.owner.is_some())?;
        self.draft.warnings.extend(warnings::of_skill(&versions.new.skill, versions.old_skill()));
        self.warn_if_a_person_wrote(kept);
        Ok(())
    }

    pub(super) fn delete(&mut self, entry: &Entry, successor: Option<SkillKey>) -> Result<()> {
        let kept = self.open(entry, Extent::Whole)?;
        check_base(entry, entry.digest(), kept.digest())?;
        check_holds_no_skill(&kept)?;
        let is_protected = entry.meta().always || self.snapshot.is_pinned(entry.key());
        if self.origin == Origin::Dream && successor.is_none() && is_protected {
            refuse!("{} is pinned or always on, so it is never pruned.", kept.key);
        }
        self.warn_if_a_person_wrote(&kept);
        // Who wrote the Markdown says nothing of the files beside it.
        let files = kept.node.as_ref().map_or(0, |node| node.leaves().len());
        if self.origin == Origin::Dream && files > 1 {
            self.draft.warnings.push(format!("{} has bundled files, which go with it.", kept.key));
        }
        self.does("delete", &kept.key);
        self.draft.plan.departures.push((kept.key.clone(), successor));
        self.put(kept, None);
        Ok(())
    }

    pub(super) fn delete_own(&mut self, agent: &str, name: &str) -> Result<()> {
        match self.own(agent, name) {
            Some(entry) => self.delete(&entry, None),
            None => refuse!("The agent {agent:?} has no skill {name:?} of its own."),
        }
    }

    pub(super) fn own(&self, agent: &str, name: &str) -> Option<Entry> {
        let mut all = self.snapshot.own_skills().into_iter();
        all.find(|entry| entry.category() == Some(agent) && entry.name() == name)
    }

    fn warn_if_a_person_wrote(&mut self, kept: &WritableSkill) {
        let is_a_persons = |digest| !self.snapshot.is_agent_written(kept.key.clone(), digest);
        if self.origin == Origin::Dream && kept.digest().is_some_and(is_a_persons) {
            self.draft.warnings.push(format!("A person wrote or last edited {}.", kept.key));
        }
    }
}

/// Only an import may override a read-only skill, since a person does that on purpose.
pub(crate) fn check_name_is_unused(catalog: &Catalog, name: &SkillName) -> Result<()> {
    let hidden = catalog.hidden().iter().map(|hidden| &hidden.entry);
    if catalog.entries().iter().chain(hidden).any(|entry| name.is_like(entry.name())) {
        refuse!("A skill named {name} already exists. Update it, or pick another name.");
    }
    Ok(())
}

fn check_base(entry: &Entry, base: Digest, found: Option<Digest>) -> Result<()> {
    if found != Some(base) {
        refuse!(
            "{} has changed since this was drafted, and that edit stays. Read it again, then retry.",
            entry.label()
        );
    }
    Ok(())
}

/// Replacing or archiving a folder must not take a skill that nobody named along.
pub(super) fn check_holds_no_skill(kept: &WritableSkill) -> Result<()> {
    let (Place::Folder { .. }, Some(node)) = (&kept.place, &kept.node) else { return Ok(()) };
    for path in node.leaves().into_keys() {
        if let Some((inner, file)) = path.rsplit_once('/')
            && layout::is_skill_file(file)
            && !inner.split('/').next().is_some_and(layout::is_support_folder)
            && !inner.split('/').any(layout::is_skipped_folder)
        {
            refuse!(
                "The folder of {} holds another skill, {inner}. Delete or move that first.",
                kept.key
            );
        }
    }
    Ok(())
}
