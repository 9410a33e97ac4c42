//! What the owner taught: how often a skill is needed, and what messages like this one needed.

use std::ops::{Range, RangeInclusive};

use foldhash::HashMap;
use skills_core::{Scope, text::counted};

use super::{Kind, Situation, flag, job::Jobs, magnitude};
use crate::{
    Lessons,
    chance::Measure,
    lessons::{Lesson, Nearness},
};

/// What a lesson from another project counts for, against one from this project.
const OTHER_PROJECT: f32 = 0.35;
/// How many of the nearest lessons vote.
const VOTERS: usize = 12;
/// A lesson whose words are this near is the same message, give or take a redaction.
const SAME_MESSAGE: f32 = 0.9;
/// The chance that a lesson of this very message is right.
const TOLD: f32 = 0.97;
/// From the cosine at which a lesson begins to decide by itself, to that at which it fully does.
const NEAR_IN_WORDS: Range<f32> = 0.25..0.6;
const NEAR_IN_MEANING: Range<f32> = 0.5..0.8;
/// Any two texts are a little alike in meaning.
const UNRELATED: f32 = 0.2;
const CANDIDATES: usize = 8;
/// In log-odds: what a skill gains if all uses for jobs like this message's were of it, what a
/// used skill gives back for that, outright and by its nearest lesson's cosine, and what a skill
/// loses for never having been used.
const USED_FOR_THIS_JOB: f32 = 1.8;
const USED_FOR_ANY_JOB: f32 = 0.6;
const USED_FOR_NEAR_WORDS: f32 = 1.3;
const NEVER_USED: f32 = 0.25;

pub(crate) struct Teaching<'a> {
    jobs: &'a Jobs<'a>,
    /// Every lesson votes, for how often a skill is needed at all.
    overall: Vote,
    /// Lessons vote by how much they are about the same jobs.
    by_job: Vote,
    /// The same two, of the lessons that only tell what was used.
    uses: Vote,
    uses_by_job: Vote,
    by_words: Vote,
    by_meaning: Vote,
    /// The lessons of this very message: this project's, or else the others'.
    own: Vec<Voter>,
    /// The weight of the lessons that say of every other skill that it was not needed.
    complete: f32,
}

/// The weight of the lessons that needed each skill, and of all that took part.
#[derive(Default)]
struct Vote {
    for_skill: HashMap<usize, f32>,
    total: f32,
    /// For each skill, the cosine of the nearest lesson that needed it.
    nearest: HashMap<usize, f32>,
    /// The skills of each lesson that took part, where those are few.
    voters: Vec<Vec<usize>>,
}

/// One lesson, as it bears on this message.
#[derive(Clone)]
struct Voter {
    /// Positions in the catalog.
    skills: Vec<usize>,
    weight: f32,
    is_complete: bool,
    is_made_up: bool,
    nearness: Nearness,
}

impl<'a> Teaching<'a> {
    pub(crate) fn new(
        lessons: &Lessons,
        project: &Scope,
        situation: &Situation,
        jobs: &'a Jobs<'a>,
    ) -> Self {
        let positions = lessons.positions_in(situation.index.catalog());
        let mut voters = Vec::new();
        let mut complete = 0.0;
        let near = lessons.near(&situation.message, &situation.jobs, situation.query.likeness);
        for (lesson, nearness) in near {
            if situation.query.is_test && nearness.words >= SAME_MESSAGE {
                continue;
            }
            let skills: Vec<_> = lesson.skills().filter_map(|skill| positions[skill]).collect();
            // It needed a skill that is not here, so it cannot say that none is needed.
            if skills.is_empty() && lesson.skills().next().is_some() {
                continue;
            }
            let weight = if lessons.scope_of(lesson) == project { 1.0 } else { OTHER_PROJECT };
            complete += weight * flag(lesson.is_complete);
            let Lesson { is_complete, is_made_up, .. } = *lesson;
            voters.push(Voter { skills, weight, is_complete, is_made_up, nearness });
        }
        let mut own: Vec<_> =
            voters.iter().filter(|it| it.nearness.words >= SAME_MESSAGE).cloned().collect();
        if own.iter().any(|lesson| lesson.weight > OTHER_PROJECT) {
            own.retain(|lesson| lesson.weight > OTHER_PROJECT);
        }
        let is_use = |voter: &&Voter| !voter.is_complete && !voter.skills.is_empty();
        Self {
            jobs,
            overall: Vote::of_all(&voters, |_| 1.0),
            by_job: Vote::of_all(&voters, |near| near.jobs),
            uses: Vote::of_all(voters.iter().filter(is_use), |_| 1.0),
            uses_by_job: Vote::of_all(voters.iter().filter(is_use), |near| near.jobs),
            by_words: Vote::of_nearest(&voters, |near| near.words, 0.0),
            by_meaning: Vote::of_nearest(&voters, |near| near.meaning, UNRELATED),
            own,
            complete,
        }
    }

    /// How sure the lessons can be that a skill which none of them needed is seldom needed.
    fn coverage(&self) -> f32 {
        self.complete / (self.complete + 50.0)
    }

    /// Whether the lessons of this very message need the skill, if they agree on that.
    fn told(&self, position: usize) -> Option<bool> {
        let needs = |lesson: &Voter| lesson.skills.contains(&position);
        // That one skill was used does not show that another was not wanted.
        let rejects =
            |lesson: &Voter| !needs(lesson) && (lesson.is_complete || lesson.skills.is_empty());
        match (self.own.iter().any(needs), self.own.iter().any(rejects)) {
            (true, false) => Some(true),
            (false, true) => Some(false),
            _ => None,
        }
    }
}

impl Vote {
    fn of_all<'v>(
        voters: impl IntoIterator<Item = &'v Voter>,
        say: impl Fn(&Nearness) -> f32,
    ) -> Self {
        let mut vote = Self::default();
        for voter in voters.into_iter().filter(|voter| !voter.is_made_up) {
            vote.add(voter, say(&voter.nearness));
        }
        vote
    }

    /// A lesson's say grows with the square of how far its cosine is above `unrelated`.
    fn of_nearest(voters: &[Voter], cosine: impl Fn(&Nearness) -> f32, unrelated: f32) -> Self {
        let say = |voter: &Voter| (cosine(&voter.nearness) - unrelated).max(0.0).powi(2);
        let mut near: Vec<&Voter> = voters.iter().filter(|voter| say(voter) > 0.0).collect();
        near.sort_by(|a, b| (say(b) * b.weight).total_cmp(&(say(a) * a.weight)));
        let mut vote = Self::default();
        for voter in near.into_iter().take(VOTERS) {
            vote.add(voter, say(voter));
            for skill in &voter.skills {
                let nearest = vote.nearest.entry(*skill).or_default();
                *nearest = cosine(&voter.nearness).max(*nearest);
            }
            vote.voters.push(voter.skills.clone());
        }
        vote
    }

    fn add(&mut self, voter: &Voter, say: f32) {
        if say <= 0.0 {
            return;
        }
        self.total += voter.weight * say;
        for skill in &voter.skills {
            *self.for_skill.entry(*skill).or_default() += voter.weight * say;
        }
    }

    fn weight_for(&self, position: usize) -> f32 {
        self.for_skill.get(&position).copied().unwrap_or(0.0)
    }

    fn nearest_for(&self, position: usize) -> f32 {
        self.nearest.get(&position).copied().unwrap_or(0.0)
    }

    /// A skill's share of the vote, as if lessons of weight `doubt` had abstained. A few faint
    /// voices then decide nothing.
    fn share(&self, position: usize, doubt: f32) -> f32 {
        self.weight_for(position) / (self.total + doubt).max(f32::MIN_POSITIVE)
    }

    /// The skill's share of the vote, in as far as a lesson for it is `near`.
    fn verdict(&self, position: usize, near: Range<f32>) -> f32 {
        let nearness = (self.nearest_for(position) - near.start) / (near.end - near.start);
        self.share(position, 0.1) * nearness.clamp(0.0, 1.0)
    }

    /// The share of the lessons that did not need the skill.
    fn share_against(&self, position: usize, doubt: f32) -> f32 {
        (self.total - self.weight_for(position)) / (self.total + doubt)
    }

    fn leaders(&self) -> Vec<usize> {
        let mut skills: Vec<_> = self.for_skill.iter().collect();
        skills.sort_by(|a, b| b.1.total_cmp(a.1).then(a.0.cmp(b.0)));
        skills.into_iter().take(CANDIDATES).map(|(position, _)| *position).collect()
    }
}

impl Kind for Teaching<'_> {
    fn name(&self) -> &'static str {
        "teaching"
    }

    fn candidates(&self) -> Vec<usize> {
        let votes = [&self.by_job, &self.by_words, &self.by_meaning];
        let told = self.own.iter().flat_map(|lesson| lesson.skills.iter().copied());
        votes.into_iter().flat_map(Vote::leaders).chain(told).collect()
    }

    fn measure(&self, position: usize) -> Vec<Measure> {
        let needed = magnitude(self.overall.share(position, 30.0), 0.005);
        let coverage = self.coverage();
        let role = self.jobs.role(position);
        let likely = role.map_or(0.0, |role| role.likelihood * role.suitability);
        vec![
            ("often-needed", needed),
            ("never-needed", coverage * flag(needed == 0.0)),
            ("taught-at-all", coverage),
            ("for-same-job", magnitude(self.by_job.share(position, 1.0), 0.05)),
            ("passed-over-for-job", likely * self.by_job.share_against(position, 1.0)),
            ("for-near-words", magnitude(self.by_words.share(position, 0.1), 0.1)),
            ("against-near-words", self.by_words.share_against(position, 0.3)),
            ("for-near-meaning", magnitude(self.by_meaning.share(position, 0.1), 0.1)),
            ("against-near-meaning", self.by_meaning.share_against(position, 0.3)),
            ("nearest-in-words", self.by_words.nearest_for(position)),
            ("nearest-in-meaning", self.by_meaning.nearest_for(position)),
        ]
    }

    /// Uses hold no message that needed nothing, so a used skill would gain wherever a word is
    /// shared. This moves that gain to the jobs that it was used for, until there are complete
    /// lessons to do so.
    fn shift(&self, position: usize) -> f32 {
        let used = self.uses.weight_for(position);
        let never_used = flag(used == 0.0) * self.uses.total / (self.uses.total + 5.0);
        let shift = USED_FOR_THIS_JOB * self.uses_by_job.share(position, 0.5)
            - USED_FOR_ANY_JOB * used / (used + 1.0)
            - USED_FOR_NEAR_WORDS * flag(used > 0.0) * self.by_words.nearest_for(position)
            - NEVER_USED * never_used;
        shift * (1.0 - self.coverage())
    }

    /// People teach where the words fail, so near lessons must be enough by themselves.
    fn bounds(&self, position: usize) -> RangeInclusive<f32> {
        match self.told(position) {
            Some(true) => TOLD..=1.0,
            Some(false) => 0.0..=1.0 - TOLD,
            None => {
                let by_words = self.by_words.verdict(position, NEAR_IN_WORDS);
                by_words.max(self.by_meaning.verdict(position, NEAR_IN_MEANING))..=1.0
            }
        }
    }

    fn describe(&self, position: usize) -> String {
        if let Some(is_needed) = self.told(position) {
            let verdict = if is_needed { "needs" } else { "does not need" };
            return format!("you taught that this message {verdict} it");
        }
        let overall = match self.overall.share(position, 0.0) {
            0.0 => "no lesson needed it".to_owned(),
            share => format!("{:.1}% of all lessons needed it", 100.0 * share),
        };
        let near = &self.by_words.voters;
        if near.is_empty() {
            return format!("{overall}, and none shares a word with this message");
        }
        let needed = near.iter().filter(|skills| skills.contains(&position)).count();
        format!(
            "{overall}; of the {} nearest to this message, {needed} did",
            counted(near.len(), "lesson")
        )
    }
}
