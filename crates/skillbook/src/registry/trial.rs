//! Tries proposals against the library's trigger tests.

use std::collections::HashMap;

use skills_core::{Catalog, Edit, Layer};
use skills_recall::{Case, Outcome, TriggerTests};
use skills_registry::Proposal;

use super::Changes;
use crate::{Result, Skillbook, Snapshot, error::blocking};

impl Changes<'_> {
    /// The trigger tests that pass now and would fail after a proposal, by the proposal's id.
    /// Each is tried alone, and nothing is changed.
    ///
    /// The tests are those beside the skills as they are now, less any file that is invalid.
    pub async fn broken_tests(self, proposals: &[Proposal]) -> Result<HashMap<i64, Vec<Outcome>>> {
        let mut broken: HashMap<_, Vec<_>> = HashMap::new();
        let mut open = proposals.to_vec();
        open.retain(|proposal| proposal.stale.is_none() && !proposal.edits.is_empty());
        if open.is_empty() {
            return Ok(broken);
        }
        for suite in Suite::all(self.book).await? {
            for proposal in &open {
                let outcomes = suite.broken_by(self.book, &proposal.edits).await?;
                broken.entry(proposal.change.id).or_default().extend(outcomes);
            }
        }
        Ok(broken)
    }
}

/// The cases that pass in one view of the library.
struct Suite {
    before: Snapshot,
    passing: Vec<Case>,
    /// Whether a new skill would be in that view.
    sees_new_skills: bool,
}

impl Suite {
    /// As in `skillbook eval`, a project's skills are tested without the user's own.
    async fn all(book: &Skillbook) -> Result<Vec<Self>> {
        let library = book.library();
        let whole = book.snapshot().await?;
        let catalog = whole.catalog().clone();
        let (of_project, of_others) = blocking(move || cases(&catalog)).await?;

        let mut suites = Vec::new();
        if !of_project.is_empty() {
            let is_personal =
                library.folders().any(|it| it == (library.write_folder(), Layer::User));
            suites.push(
                Self::new(library.project_snapshot().await?, of_project, !is_personal).await?,
            );
        }
        if !of_others.is_empty() {
            suites.push(Self::new(whole, of_others, true).await?);
        }
        Ok(suites)
    }

    async fn new(before: Snapshot, mut cases: Vec<Case>, sees_new_skills: bool) -> Result<Self> {
        blocking(move || {
            cases.retain(|case| judge(&before, case).passed);
            Self { before, passing: cases, sees_new_skills }
        })
        .await
    }

    async fn broken_by(&self, book: &Skillbook, edits: &[Edit]) -> Result<Vec<Outcome>> {
        let edits: Vec<_> = edits.iter().filter(|edit| self.sees(edit)).cloned().collect();
        if edits.is_empty() {
            return Ok(Vec::new());
        }
        let cases: Vec<_> =
            self.passing.iter().filter_map(|case| inherited(case, &edits)).collect();
        let index = self.before.index().clone();
        let edited = blocking(move || index.edited(&edits)).await??;
        let after = book.snapshot_of(edited).await?;
        blocking(move || {
            cases.iter().map(|case| judge(&after, case)).filter(|outcome| !outcome.passed).collect()
        })
        .await
    }

    /// An edit may be of a namesake that this view does not have.
    fn sees(&self, edit: &Edit) -> bool {
        match edit {
            Edit::Update { name, base, .. } | Edit::Delete { name, base, .. } => {
                self.before.catalog().get(name).is_some_and(|entry| entry.digest() == *base)
            }
            _ => self.sees_new_skills,
        }
    }
}

/// The cases of the project's skills, and those of the others. This blocks.
fn cases(catalog: &Catalog) -> (Vec<Case>, Vec<Case>) {
    let mut of_project = Vec::new();
    let mut of_others = Vec::new();
    for entry in catalog.entries() {
        let Ok(Some(tests)) = TriggerTests::beside(entry) else { continue };
        let cases = if entry.layer == Layer::Project { &mut of_project } else { &mut of_others };
        cases.extend(tests.cases);
    }
    (of_project, of_others)
}

/// A skill's cases go with it, unless another takes its place.
fn inherited(case: &Case, edits: &[Edit]) -> Option<Case> {
    let mut case = case.clone();
    for edit in edits {
        if let Edit::Delete { name, successor, .. } = edit
            && name.as_str() == case.skill
        {
            case.skill = successor.as_ref()?.to_string();
        }
    }
    Some(case)
}

fn judge(snapshot: &Snapshot, case: &Case) -> Outcome {
    case.judge(snapshot.why(&case.skill, &case.query()))
}
