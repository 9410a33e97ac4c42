//! Leaves a person's own skills out of a report that their colleagues will read.

use std::{cmp::Reverse, collections::HashSet};

use skillbook::Skillbook;
use skills_core::{Catalog, Entry, HiddenBy, Layer, Problem, Scope};

/// The skills that a report is on, and the scopes whose records it counts.
pub(super) struct Subject {
    pub(super) catalog: Catalog,
    pub(super) scopes: Vec<Scope>,
    /// The names that must not appear.
    left_out: HashSet<String>,
}

impl Subject {
    pub(super) async fn everything(book: &Skillbook) -> Self {
        let scopes = book.records().scopes().to_vec();
        Self { catalog: book.catalog().await, scopes, left_out: HashSet::new() }
    }

    /// Without the skills that the user has in every project, and with those that they shadow.
    pub(super) fn without_personal(mut self, book: &Skillbook) -> Self {
        let shadowed = self.catalog.hidden().iter().filter(|it| it.by == HiddenBy::Shadowing);
        let mut shadowed: Vec<&Entry> = shadowed.map(|hidden| &hidden.entry).collect();
        // Of several with one name, a catalog keeps the first.
        shadowed.sort_by_key(|entry| Reverse(entry.layer));
        let all = self.catalog.entries().iter().chain(shadowed);
        let (personal, shared): (Vec<&Entry>, Vec<&Entry>) = all.partition(|it| is_personal(it));

        let folders = book.library().folders().filter(|(_, layer)| *layer == Layer::Project);
        let folders: Vec<_> = folders.map(|(path, _)| path).collect();
        let is_projects = |it: &&Problem| folders.iter().any(|folder| it.path.starts_with(folder));
        let problems = self.catalog.problems().iter().filter(is_projects).cloned();

        self.left_out = personal.iter().map(|entry| entry.name().to_string()).collect();
        self.scopes.retain(|scope| *scope != Scope::USER);
        self.catalog = Catalog::from_iter(shared.into_iter().cloned()).with_problems(problems);
        self
    }

    /// Whether something about the skill with this name, or `agent/name`, may be shown.
    pub(super) fn may_show(&self, skill: &str) -> bool {
        !self.left_out.contains(skill.rsplit('/').next().unwrap_or(skill))
    }
}

fn is_personal(entry: &Entry) -> bool {
    entry.scope == Scope::USER && !matches!(entry.layer, Layer::BuiltIn | Layer::Package)
}
