//! Finds a dream's candidates, without a model.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap, HashSet},
    path::Path,
};

use jiff::{SignedDuration, Timestamp};
use skills_core::{Authorship, Catalog, Digest, Entry, Layer, SkillKey, layout, text::counted};

use super::{Pass, families, lessons, prune};
use crate::{
    Feedback, Kind,
    overlap::{OVERLAP, Space},
    store::Mark,
    summary::MAX_SKILL_BYTES,
};

/// A body shorter than this is too short to be useful.
const THIN_CHARS: usize = 200;
/// A skill is worth tightening from this many uses and this length of body.
const OFTEN: u64 = 5;
const WORDY_CHARS: usize = 400;
/// The latest feedback that a model is shown for one candidate.
const MAX_EVIDENCE: usize = 12;

/// Something that a dream could do.
#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub(super) pass: Pass,
    /// For a merge, the one that stays comes first.
    pub(super) skills: Vec<Entry>,
    pub(super) evidence: Vec<Feedback>,
    /// The topics of all the complaints behind an anti-pattern, shown to the model or not.
    pub(super) lessons: Vec<Digest>,
    pub(super) reason: String,
    /// Why it is only reported.
    pub(super) obstacle: Option<&'static str>,
}

impl Candidate {
    pub(super) fn new(pass: Pass, skills: &[&Entry], reason: String) -> Self {
        let skills = skills.iter().copied().cloned().collect();
        Self { pass, skills, evidence: Vec::new(), lessons: Vec::new(), reason, obstacle: None }
    }

    pub(super) fn with_evidence(self, feedback: &[&Feedback]) -> Self {
        let latest = &feedback[feedback.len().saturating_sub(MAX_EVIDENCE)..];
        Self { evidence: latest.iter().copied().cloned().collect(), ..self }
    }

    /// Names the question, and all that its answer depends on. A model words its answer anew each
    /// time, so it is the question that must not be asked twice.
    pub(super) fn topic(&self) -> Digest {
        self.topic_at(self.skills.iter().map(|skill| skill.digest()))
    }

    /// The topic if its skills had these versions.
    pub(super) fn topic_at(&self, versions: impl IntoIterator<Item = Digest>) -> Digest {
        let versions: BTreeSet<_> = versions.into_iter().map(|v| v.to_string()).collect();
        let news = match self.pass {
            Pass::Prune => self.skills[0].notes.usage.uses,
            _ => self.evidence.iter().rfind(|f| f.is_complaint()).map_or(0, |f| f.id),
        };
        Digest::of(format!("{} {} {news}", self.subject(), String::from_iter(versions)))
    }

    /// What the owner says no to. A merge or a parent stays turned down when its skills are edited.
    pub(super) fn change_topic(&self) -> String {
        match self.pass {
            Pass::Merge | Pass::Parent => self.subject(),
            _ => format!("{} {}", self.subject(), self.topic()),
        }
    }

    fn subject(&self) -> String {
        let names: BTreeSet<_> = self.skills.iter().map(|skill| skill.label()).collect();
        names.iter().fold(self.pass.to_string(), |subject, name| subject + " " + name)
    }
}

/// What the candidates are found from.
pub(super) struct Survey<'a> {
    pub(super) catalog: &'a Catalog,
    pub(super) feedback: &'a [Feedback],
    pub(super) marks: &'a HashMap<Digest, Mark>,
    pub(super) now: Timestamp,
    pub(super) prune_after: SignedDuration,
}

type BySkill<'a> = HashMap<&'a SkillKey, Vec<&'a Feedback>>;

impl Survey<'_> {
    /// The candidates by pass, each pass's best first. This reads every writable skill.
    pub(super) fn candidates(&self) -> Vec<Candidate> {
        let mut by_skill = BySkill::new();
        for feedback in self.feedback {
            feedback.skills.iter().for_each(|key| by_skill.entry(key).or_default().push(feedback));
        }
        let is_upkept = |entry: &&Entry| entry.notes.authorship != Authorship::ReadOnly;
        let writable: Vec<_> = self.catalog.entries().iter().filter(is_upkept).collect();
        let space = Space::new(&writable);

        let mut all = prune::candidates(self.catalog, &writable, self.now, self.prune_after);
        all.extend(lessons::candidates(self.catalog, self.feedback, self.marks));
        all.extend(merges(&writable, &space, &by_skill));
        all.extend(rewrites(&writable, &by_skill));
        all.extend(families::candidates(self.catalog, &writable, &space));
        all.extend(self.unsummarized());
        all.retain(|candidate| self.marks.get(&candidate.topic()) != Some(&Mark::Settled));
        all.sort_by_key(|candidate| candidate.pass);
        all
    }

    fn unsummarized(&self) -> Vec<Candidate> {
        let is_wanted = |entry: &&Entry| {
            entry.notes.summary.is_none()
                && entry.layer != Layer::BuiltIn
                && !entry.is_anti_pattern()
        };
        let mut entries: Vec<_> = self.catalog.offered().filter(is_wanted).collect();
        entries.sort_by_key(|entry| Reverse((entry.notes.usage.uses, entry.description().len())));
        let candidate = |entry| Candidate::new(Pass::Summarize, &[entry], "has no summary".into());
        entries.into_iter().map(candidate).collect()
    }
}

/// The folder of skills that holds a skill, unless it has no file.
pub(super) fn root(entry: &Entry) -> Option<&Path> {
    let file = entry.path()?;
    let has_folder = layout::is_skill_file(file.file_name()?.to_str()?);
    let categories = entry.category().map_or(0, |category| category.split('/').count());
    file.ancestors().nth(1 + usize::from(has_folder) + categories)
}

pub(super) fn length(entry: &Entry) -> usize {
    entry.exact_body().map_or(0, |body| body.chars().count())
}

fn merges(writable: &[&Entry], space: &Space, by_skill: &BySkill) -> Vec<Candidate> {
    let candidate = |(a, b, likeness): (usize, usize, f32)| {
        let mut pair = [writable[a], writable[b]];
        let place = |e: &Entry| (e.layer, e.scope.clone(), e.key().owner, e.is_anti_pattern());
        let links =
            |from: &Entry, to: &Entry| from.meta().see_also.iter().any(|n| to.name() == &**n);
        // A parent is like its children by design.
        let is_parent = |from: &Entry, to| families::is_parent(from) && links(from, to);
        if place(pair[0]) != place(pair[1])
            || is_parent(pair[0], pair[1])
            || is_parent(pair[1], pair[0])
        {
            return None;
        }
        pair.sort_by_key(|entry| {
            let is_persons = entry.notes.authorship == Authorship::Person;
            Reverse((is_persons, entry.notes.usage.uses, Reverse(entry.name().len())))
        });
        let mut obstacle = merge_obstacle(pair[0], pair[1]);
        if obstacle.is_some() && merge_obstacle(pair[1], pair[0]).is_none() {
            pair.reverse();
            obstacle = None;
        }
        let on_either = pair.iter().filter_map(|entry| by_skill.get(&entry.key())).flatten();
        let mut evidence: Vec<_> = on_either.copied().filter(|f| f.is_complaint()).collect();
        evidence.sort_by_key(|feedback| feedback.id);
        evidence.dedup_by_key(|feedback| feedback.id);
        let reason = format!("their words are {:.0}% alike", likeness * 100.);
        Some(Candidate {
            obstacle,
            ..Candidate::new(Pass::Merge, &pair, reason).with_evidence(&evidence)
        })
    };
    // Of a hundred copies of one skill, each needs naming once, and not in every pair.
    let mut taken = HashSet::new();
    let mut found: Vec<_> = space
        .pairs(OVERLAP)
        .into_iter()
        .filter_map(|(a, b, likeness)| {
            let is_new = !(taken.contains(&a) && taken.contains(&b));
            taken.extend([a, b]);
            is_new.then(|| candidate((a, b, likeness)))?
        })
        .collect();
    found.sort_by_key(|found| found.obstacle.is_some());
    found
}

/// What would be lost besides text, if `gone` were merged into `kept`.
fn merge_obstacle(kept: &Entry, gone: &Entry) -> Option<&'static str> {
    let (ours, theirs) = (kept.meta(), gone.meta());
    if gone.notes.pinned {
        Some("a merge would archive a pinned skill")
    } else if root(kept) != root(gone) {
        Some("they are in different folders")
    } else if (ours.always, ours.user_only) != (theirs.always, theirs.user_only) {
        Some("they differ in `always` or `disable-model-invocation`")
    } else if ours.requires != theirs.requires && theirs.requires != Default::default() {
        Some("a merge would lose the requirements of one")
    } else if !gone.resources().is_empty() {
        Some("a merge would lose the bundled files of one")
    } else {
        (length(kept) + length(gone) > MAX_SKILL_BYTES).then_some("they are over 200 kB")
    }
}

/// The skills to expand or optimize: first those that drew the most complaints, then the most used.
fn rewrites(writable: &[&Entry], by_skill: &BySkill) -> Vec<Candidate> {
    let candidate = |entry: &&Entry| {
        let feedback = by_skill.get(&entry.key()).map_or(&[][..], Vec::as_slice);
        let downs = feedback.iter().filter(|feedback| feedback.kind == Kind::Down).count();
        let (chars, uses) = (length(entry), entry.notes.usage.uses);
        let is_thin = chars < THIN_CHARS && !entry.is_anti_pattern();
        let has_words = feedback.iter().any(|feedback| !feedback.text.is_empty());
        let (pass, reason) = if is_thin && (has_words || downs == 0) {
            (Pass::Expand, format!("has only {}", counted(chars, "character")))
        } else if downs > 0 {
            (Pass::Optimize, format!("drew {} down", counted(downs, "thumb")))
        } else if uses >= OFTEN && chars >= WORDY_CHARS {
            (Pass::Optimize, format!("was used {uses} times"))
        } else {
            return None;
        };
        let mut found = Candidate::new(pass, &[entry], reason).with_evidence(feedback);
        if pass == Pass::Expand && !has_words {
            found.obstacle = Some("there is no feedback to expand it from");
        }
        Some((Reverse((downs, uses)), found))
    };
    let mut found: Vec<_> = writable.iter().filter_map(candidate).collect();
    found.sort_by_key(|(rank, found)| (found.obstacle, *rank));
    found.into_iter().map(|(_, found)| found).collect()
}
