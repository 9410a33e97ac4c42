//! Drafts that write a skill's content.

use std::collections::HashSet;

use skills_core::{Digest, Edit, Entry, HiddenBy, Origin, Skill, SkillKey, SkillName, layout};

use super::{
    Drafter,
    place::{Extent, Kept, Place},
    rules,
};
use crate::{
    error::{Result, refuse},
    tree::Node,
};

impl Drafter {
    pub(super) fn edits(&mut self, edits: Vec<Edit>) -> Result<()> {
        let (mut seen, mut created, mut deleted) = (HashSet::new(), Vec::new(), Vec::new());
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
                    self.check_name_is_unused(&name)?;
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

    /// Only an import may override a read-only skill, since a person does that on purpose.
    fn check_name_is_unused(&self, name: &SkillName) -> Result<()> {
        let hidden = self.catalog.hidden().iter().map(|hidden| &hidden.entry);
        let mut all = self.catalog.entries().iter().chain(hidden);
        if all.any(|entry| entry.name().eq_ignore_ascii_case(name)) {
            refuse!("A skill named {name} already exists. Update it, or pick another name.");
        }
        Ok(())
    }

    fn create(&mut self, name: SkillName, category: Option<String>, node: Node) -> Result<()> {
        let (name, category) = (rules::findable(name)?, rules::category(category)?);
        let key = self.new_key(name);
        let kept = self.vacancy(key.clone(), category)?;
        self.draft.plan.arrivals.push(key);
        self.write("create", kept, node)
    }

    pub(super) fn update(&mut self, entry: &Entry, base: Digest, text: String) -> Result<()> {
        let kept = self.open(entry, Extent::Markdown)?;
        check_base(entry, base, kept.digest())?;
        self.write("update", kept, Node::file(text))
    }

    pub(super) fn import(
        &mut self,
        name: &str,
        category: Option<String>,
        agent: Option<String>,
        node: Node,
    ) -> Result<()> {
        let name = match self.origin {
            Origin::Person => SkillName::new(name)?,
            _ => SkillName::portable(name)?,
        };
        let kept = if let Some(agent) = agent {
            let agent = SkillName::new(&agent)?.to_string();
            let key = self.own(&agent, &name).map_or_else(
                || SkillKey { scope: self.config.home.clone(), owner: Some(agent), name },
                |entry| entry.key(),
            );
            self.stored(key, None)
        } else {
            let extent =
                if matches!(node, Node::File { .. }) { Extent::Markdown } else { Extent::Whole };
            let Some(entry) = self.writable_namesake(&name) else {
                return self.create(name, category, node);
            };
            let kept = self.open(&entry, extent)?;
            check_holds_no_skill(&kept)?;
            kept
        };
        if kept.node.is_none() {
            self.draft.plan.arrivals.push(kept.key.clone());
        }
        self.write(if kept.node.is_some() { "update" } else { "create" }, kept, node)
    }

    /// The shared skill that an import of this name overwrites, listed or not.
    fn writable_namesake(&mut self, name: &SkillName) -> Option<Entry> {
        let hidden = self.catalog.hidden().iter().filter(|hidden| hidden.by != HiddenBy::Clash);
        let all = self.catalog.get(name).into_iter().chain(hidden.map(|hidden| &hidden.entry));
        let namesakes: Vec<_> = all
            .filter(|entry| entry.name() == name && entry.key().owner.is_none())
            .cloned()
            .collect();
        namesakes.into_iter().find(|entry| self.open(entry, Extent::Markdown).is_ok())
    }

    /// Puts a whole folder in the skill's place, or a file in that of its Markdown.
    fn write(&mut self, verb: &str, kept: Kept, node: Node) -> Result<()> {
        let source = node.source().unwrap_or_default();
        self.check_text(&kept, &source)?;
        let node = match (kept.node.clone(), node) {
            (old, Node::File { .. }) => old.unwrap_or_else(|| Node::folder([])).with_source(source),
            (Some(Node::File { .. }), _) => {
                refuse!("{} is a lone file. Delete it, then import the folder.", kept.key);
            }
            (_, folder) => folder,
        };
        self.does(verb, &kept.key);
        self.put(kept, Some(node));
        Ok(())
    }

    fn check_text(&mut self, kept: &Kept, source: &[u8]) -> Result<()> {
        let name = &kept.key.name;
        let (new, problems) = Skill::parse(name.clone(), source)?;
        if self.keeps_bytes {
            return Ok(());
        }
        let old = kept.source().and_then(|source| Skill::parse(name.clone(), &source).ok());
        let (old, old_problems) = old.map_or((None, Vec::new()), |(old, found)| (Some(old), found));
        rules::check_limits(&new, old.as_ref())?;
        // An agent's own skill is read by nothing else, so plain Markdown will do.
        if kept.key.owner.is_none() {
            let mut problems = problems.into_iter();
            if let Some(new) = problems.find(|new| old_problems.iter().all(|p| p.code != new.code))
            {
                return Err(new.into());
            }
            rules::check_frontmatter(&new, old.as_ref())?;
        }
        self.draft.warnings.extend(rules::warnings(&new, old.as_ref()));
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

    fn own(&self, agent: &str, name: &str) -> Option<Entry> {
        let mut all = self.snapshot.own_skills().into_iter();
        all.find(|entry| entry.category() == Some(agent) && entry.name() == name)
    }

    fn warn_if_a_person_wrote(&mut self, kept: &Kept) {
        let is_a_persons = |digest| !self.snapshot.is_agent_written(kept.key.clone(), digest);
        if self.origin == Origin::Dream && kept.digest().is_some_and(is_a_persons) {
            self.draft.warnings.push(format!("A person wrote or last edited {}.", kept.key));
        }
    }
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
fn check_holds_no_skill(kept: &Kept) -> Result<()> {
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
