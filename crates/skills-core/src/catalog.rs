//! An immutable snapshot of the skills that an agent has.

mod entry;
mod lookup;

use std::ops::Index;

pub use entry::{Authorship, Entry, Layer, Notes};
pub use lookup::Lookup;

use crate::{Problem, Skill};

/// The skills of every source after layering, with what was hidden and what went wrong.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    entries: Vec<Entry>,
    hidden: Vec<Hidden>,
    problems: Vec<Problem>,
}

/// A skill that was found but is not listed.
#[derive(Clone, Debug)]
pub struct Hidden {
    /// The skill.
    pub entry: Entry,
    /// Why it is not listed.
    pub by: HiddenBy,
}

/// Why a skill is [`Hidden`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HiddenBy {
    /// A higher layer, or a later source in the same layer, has a skill of this name.
    Shadowing,
    /// An earlier skill in the same source has its name. It still loads as `category/name`.
    Clash,
    /// It is on a disabled list.
    Disabling,
}

impl Catalog {
    /// A catalog of `entries`. Of several with one name, the first is kept.
    pub fn new(mut entries: Vec<Entry>, mut hidden: Vec<Hidden>, problems: Vec<Problem>) -> Self {
        entries.sort_by(|a, b| a.name().cmp(b.name()));
        entries.dedup_by(|a, b| a.name() == b.name());
        // They may come from another catalog, where they had another standing.
        for entry in &mut entries {
            entry.outranked = None;
        }
        for Hidden { entry, by } in &mut hidden {
            let listed = entries.binary_search_by(|listed| listed.name().cmp(entry.name()));
            // Cleared first, since an entry's key depends on it.
            entry.outranked = None;
            let shares_key = listed.is_ok_and(|listed| entries[listed].key() == entry.key());
            entry.outranked = shares_key.then_some(*by);
        }
        Self { entries, hidden, problems }
    }

    /// The listed skills, by name. Unavailable ones are among them.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entries that the prompt and recall may offer to a model.
    pub fn offered(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.is_offered())
    }

    /// The skills that are shadowed, disabled or lost a name clash.
    pub fn hidden(&self) -> &[Hidden] {
        &self.hidden
    }

    /// What was repaired or left out.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The listed skill of exactly this name.
    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.position(name).map(|position| &self.entries[position])
    }

    /// Where [`entries`](Self::entries) has the skill of exactly this name.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.entries.binary_search_by(|entry| entry.name().as_str().cmp(name)).ok()
    }

    /// The same skills with other [`Notes`]. `note` sees the hidden entries too.
    pub fn annotated(mut self, mut note: impl FnMut(&Entry, &mut Notes)) -> Self {
        let hidden = self.hidden.iter_mut().map(|hidden| &mut hidden.entry);
        for entry in self.entries.iter_mut().chain(hidden) {
            let mut notes = std::mem::take(&mut entry.notes);
            note(entry, &mut notes);
            entry.notes = notes;
        }
        self
    }

    /// The same skills, with more problems to report.
    pub fn with_problems(mut self, problems: impl IntoIterator<Item = Problem>) -> Self {
        self.problems.extend(problems);
        self
    }
}

/// # Panics
///
/// If no listed skill has exactly this name.
impl Index<&str> for Catalog {
    type Output = Entry;

    fn index(&self, name: &str) -> &Entry {
        self.get(name).unwrap_or_else(|| panic!("the catalog has no skill {name:?}"))
    }
}

impl FromIterator<Entry> for Catalog {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        Self::new(entries.into_iter().collect(), Vec::new(), Vec::new())
    }
}

/// Takes the skills as the user's, and as available whatever they require.
impl FromIterator<Skill> for Catalog {
    fn from_iter<I: IntoIterator<Item = Skill>>(skills: I) -> Self {
        skills.into_iter().map(|skill| Entry::new(skill, Layer::User)).collect()
    }
}
