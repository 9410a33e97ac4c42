//! Finds the corrections that were made more than once.

use std::collections::{BTreeSet, HashMap, HashSet};

use skills_core::{Authorship, Catalog, Digest, Entry, text::counted};

use super::{Pass, candidate::Candidate};
use crate::{Feedback, store::Mark, terms::Terms};

const REPEATED: usize = 2;
/// Only a group's first complaints stand for it, or it would drift from subject to subject.
const FOUNDERS: usize = 2;
/// How many of the latest founders with a term in common each is compared with.
const WINDOW: usize = 16;
const SOURCE_LINE: &str = "Learned from feedback ";

/// The topic that is settled once a complaint has gone into a change.
fn topic(feedback: &Feedback) -> Digest {
    Digest::of(format!("feedback {} {}", feedback.id, feedback.at.as_millisecond()))
}

/// The last line of an anti-pattern.
pub(super) fn source_line(ids: &BTreeSet<u64>) -> String {
    let ids: Vec<_> = ids.iter().map(|id| format!("#{id}")).collect();
    format!("{SOURCE_LINE}{}.", ids.join(", "))
}

/// The ids in a body's [`source_line`].
pub(super) fn cited(body: &str) -> impl Iterator<Item = u64> {
    let lists = body.lines().filter_map(|line| line.strip_prefix(SOURCE_LINE));
    lists.flat_map(|list| list.split(['#', ',', '.'])).filter_map(|id| id.parse().ok())
}

pub(super) fn without_source_line(body: &str) -> String {
    let lines: Vec<_> = body.lines().filter(|line| !line.starts_with(SOURCE_LINE)).collect();
    lines.join("\n").trim_end().to_owned()
}

/// A new anti-pattern for each repeated complaint, or a revision of the one that did not stop it.
pub(super) fn candidates(
    catalog: &Catalog,
    feedback: &[Feedback],
    marks: &HashMap<Digest, Mark>,
) -> Vec<Candidate> {
    let mut taught: HashMap<u64, &Entry> = HashMap::new();
    for entry in catalog.entries().iter().filter(|entry| entry.is_anti_pattern()) {
        taught.extend(cited(entry.body()).map(|id| (id, entry)));
    }
    let candidate = |group: Vec<&Feedback>| {
        let (old, new): (Vec<_>, Vec<_>) =
            group.into_iter().partition(|f| marks.get(&topic(f)) == Some(&Mark::Settled));
        let skill = old.iter().find_map(|feedback| taught.get(&feedback.id).copied());
        // If the latest that was handed over is in no skill, it is waiting, rejected or undone.
        let is_open = old.last().is_none_or(|feedback| taught.contains_key(&feedback.id))
            && skill.is_none_or(|skill| skill.notes.authorship != Authorship::ReadOnly);
        if !is_open || new.len() < REPEATED {
            return None;
        }
        let sessions = new.iter().map(|feedback| &feedback.session).collect::<HashSet<_>>().len();
        let reason = format!(
            "{} in {}",
            counted(new.len(), "similar correction"),
            counted(sessions, "session")
        );
        let found = Candidate::new(Pass::AntiPattern, skill.as_slice(), reason).with_evidence(&new);
        Some(Candidate { lessons: new.into_iter().map(topic).collect(), ..found })
    };
    let mut groups = groups(feedback);
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    groups.into_iter().filter_map(candidate).collect()
}

struct Complaint<'a> {
    feedback: &'a Feedback,
    said: Terms,
    asked: Terms,
    group: usize,
}

impl Complaint<'_> {
    /// Corrections are short, so one shared term counts where the situation was the same too.
    fn repeats(&self, earlier: &Self) -> bool {
        let overlap = |a: &Terms, b: &Terms| a.share_in(b).max(b.share_in(a));
        let skill = self.feedback.skills.first();
        let is_same_situation = (skill.is_some() && skill == earlier.feedback.skills.first())
            || overlap(&self.asked, &earlier.asked) >= 0.5;
        let shared = self.said.shared(&earlier.said);
        let said = overlap(&self.said, &earlier.said);
        said >= 0.5 || (shared >= 2 && said >= 0.3) || (is_same_situation && said >= 0.25)
    }
}

/// Each complaint joins the latest group whose founders it repeats.
fn groups(feedback: &[Feedback]) -> Vec<Vec<&Feedback>> {
    let mut groups: Vec<Vec<&Feedback>> = Vec::new();
    let mut founders: Vec<Complaint> = Vec::new();
    let mut by_term: HashMap<String, Vec<usize>> = HashMap::new();
    for feedback in feedback.iter().filter(|feedback| feedback.is_complaint()) {
        let asked = feedback.exchange.as_ref().map(|e| Terms::of(&e.message)).unwrap_or_default();
        let mut new =
            Complaint { feedback, said: Terms::of(&feedback.text), asked, group: groups.len() };
        let sharing = new.said.iter().filter_map(|term| by_term.get(term));
        let near: BTreeSet<usize> =
            sharing.flat_map(|all| all.iter().rev().take(WINDOW)).copied().collect();
        match near.into_iter().rev().map(|at| &founders[at]).find(|founder| new.repeats(founder)) {
            Some(founder) => new.group = founder.group,
            None => groups.push(Vec::new()),
        }
        groups[new.group].push(feedback);
        if groups[new.group].len() <= FOUNDERS {
            for term in new.said.iter() {
                by_term.entry(term.to_owned()).or_default().push(founders.len());
            }
            founders.push(new);
        }
    }
    groups
}
