//! Spends a conversation's context by chance: which skills come, and which of them come whole.

use serde::{Deserialize, Serialize};
use skills_core::{Cause, Entry, Recalled, text::tokens};

use crate::{
    Bar, Query, Similarity,
    assessment::{Assessment, is_about_skills},
    evidence::job::DOES_JOB,
    mention::{is_spoken_of, mentioned, refused},
    message::Message,
};

/// No body comes under this chance, however short it is.
const BODY_CHANCE: f32 = 0.6;
/// A body comes if its tokens, times the chance that it is not wanted, are at most this many. So
/// one of 1,000 tokens needs a chance of 0.75, and one of 4,000 needs 0.94.
const WASTE_TOKENS: f32 = 250.0;
/// Two skills do one job if their descriptions have this share of their words in common.
const SAME_DESCRIPTION: f32 = 0.7;

/// How readily recall speaks up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Eagerness {
    /// Only skills that are more likely wanted than not.
    Quiet,
    /// The default.
    #[default]
    Normal,
    /// Fewer missed skills, and more wrong ones.
    Eager,
}

impl Eagerness {
    /// The chance that a skill needs to be recalled.
    pub fn least_chance(self) -> f32 {
        match self {
            Self::Quiet => 0.55,
            Self::Normal => 0.4,
            Self::Eager => 0.2,
        }
    }
}

/// A skill chosen for one message.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Pick {
    /// The skill's name in the catalog, or `category/name` for one that lost a name clash.
    pub name: String,
    /// How well its words fit the message, but no less than the next match's score.
    pub score: f32,
    /// The probability that it is wanted now.
    pub chance: f32,
    /// Why it was chosen.
    pub cause: Cause,
    /// Its body is worth the context. If not, a pointer will do.
    #[serde(skip)]
    pub is_whole: bool,
}

impl From<Pick> for Recalled {
    fn from(pick: Pick) -> Self {
        Self { name: pick.name, score: pick.score, cause: pick.cause }
    }
}

/// What a message deserves, whatever the conversation holds. Dropping those afterwards is what
/// keeps a repeated question from working its way down the ranking.
pub(crate) struct Choices<'a> {
    pub(crate) chosen: Vec<Choice<'a>>,
    /// Likely skills, each with another that the conversation has for the same job.
    pub(crate) redundant: Vec<(&'a Entry, &'a Entry)>,
    /// Those that the message forbids by name.
    refused: Vec<&'a Entry>,
}

pub(crate) struct Choice<'a> {
    pub(crate) entry: &'a Entry,
    /// One that lost a name clash has none.
    pub(crate) position: Option<usize>,
    pub(crate) chance: f32,
    pub(crate) cause: Cause,
    pub(crate) is_whole: bool,
}

pub(crate) fn choose<'a>(assessment: &Assessment<'a>) -> Choices<'a> {
    let query = assessment.query();
    let chosen = called(assessment);
    let room = query.limit.max(chosen.len());
    let refused = refused(assessment.situation.index.catalog(), query.text);
    let mut choices = Choices { chosen, redundant: Vec::new(), refused };
    match query.similarity {
        // What follows is that call's input, and no request of its own.
        _ if opens_with_call(assessment) => {}
        Some(similarity) => choices.add_by_bar(assessment, similarity, room),
        None => choices.add_by_chance(assessment, room),
    }
    for link in links(assessment, &choices.chosen) {
        choices.add(link, room);
    }
    choices
}

impl<'a> Choices<'a> {
    fn add_by_chance(&mut self, assessment: &Assessment<'a>, room: usize) {
        let candidates = assessment.likeliest();
        let least = assessment.weighing.least_chance;
        // Once a skill gets only a pointer, so do all that are less likely.
        let mut may_be_whole = true;
        // "Use the deploy skill" has the word, and is still no message about writing skills.
        let directs_a_skill = !self.chosen.is_empty() || !self.refused.is_empty();
        for &(position, chance) in candidates.iter().filter(|(_, chance)| *chance >= least) {
            let entry = assessment.entry(position);
            if self.has(entry) || self.refuses(entry) || self.chosen.len() >= room {
                continue;
            }
            if directs_a_skill && is_about_skills(entry) {
                continue;
            }
            let mut ahead = self.chosen.iter().filter_map(|choice| choice.position);
            if ahead.any(|other| does_the_job_of(assessment, other, position)) {
                continue;
            }
            if let Some(known) = known_for_job(assessment, &candidates, position) {
                self.redundant.push((entry, known));
                continue;
            }
            let is_whole = may_be_whole
                && is_worth_its_body(entry, chance)
                && !stays_a_pointer(assessment, &candidates, position);
            may_be_whole = is_whole || assessment.query().holds(entry);
            self.add(
                Choice { entry, position: Some(position), chance, cause: Cause::Match, is_whole },
                room,
            );
        }
    }

    /// Chooses by scores, for a caller who gave the query a [`Similarity`] with a bar of its own.
    fn add_by_bar(
        &mut self,
        assessment: &Assessment<'a>,
        Similarity { bar, .. }: Similarity,
        room: usize,
    ) {
        let best = assessment.situation.best(assessment.scores(), assessment.query().limit);
        let top = best.first().map_or(0.0, |(_, score)| *score);
        for (position, score) in best {
            if top >= bar.floor && score >= top * bar.ratio {
                self.add(Choice::at(assessment, position, Cause::Match, true), room);
            }
        }
    }

    fn add(&mut self, choice: Choice<'a>, room: usize) {
        if self.chosen.len() < room && !self.has(choice.entry) && !self.refuses(choice.entry) {
            self.chosen.push(choice);
        }
    }

    pub(crate) fn refuses(&self, entry: &Entry) -> bool {
        self.refused.iter().any(|other| std::ptr::eq(*other, entry))
    }

    fn has(&self, entry: &Entry) -> bool {
        self.chosen.iter().any(|choice| choice.is(entry))
    }
}

impl<'a> Choice<'a> {
    fn at(assessment: &Assessment<'a>, position: usize, cause: Cause, is_whole: bool) -> Self {
        let chance = assessment.chance(position);
        Self {
            entry: assessment.entry(position),
            position: Some(position),
            chance,
            cause,
            is_whole,
        }
    }

    pub(crate) fn is(&self, entry: &Entry) -> bool {
        std::ptr::eq(self.entry, entry)
    }

    /// Whether it would add anything to the conversation. A pointer does not use up the body.
    pub(crate) fn is_new(&self, query: &Query) -> bool {
        if self.is_whole { !query.holds(self.entry) } else { !query.knows(self.entry) }
    }

    pub(crate) fn pick(&self, assessment: &Assessment) -> Pick {
        let score = match self.position {
            Some(position) if self.cause != Cause::Mention => assessment.score(position),
            _ => 1.0,
        };
        Pick {
            name: assessment.situation.index.name_of(self.entry),
            score,
            chance: self.chance,
            cause: self.cause.clone(),
            is_whole: self.is_whole,
        }
    }
}

fn called<'a>(assessment: &Assessment<'a>) -> Vec<Choice<'a>> {
    let index = assessment.situation.index;
    let choice = |entry: &'a Entry| {
        let position = index.position(entry);
        Choice { entry, position, chance: 1.0, cause: Cause::Mention, is_whole: true }
    };
    index.called(assessment.query().text).into_iter().map(choice).collect()
}

/// Whether the message opens by calling a skill, or a command of the host's such as `/review`.
pub(crate) fn opens_with_call(assessment: &Assessment) -> bool {
    let text = assessment.query().text.trim_start();
    let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "-_:".contains(c);
    let command = first.strip_prefix('/').filter(|name| name.starts_with(char::is_alphabetic));
    let is_command = command.is_some_and(|name| name.chars().all(is_in_name));
    // "/login gives a 500" opens with a route.
    let is_bug_report = is_spoken_of(rest) || assessment.situation.jobs.of_named("debug") >= 0.5;
    (is_command && !is_bug_report)
        || (first.starts_with(['/', '$'])
            && !mentioned(assessment.situation.index.catalog(), first).is_empty())
}

fn is_worth_its_body(entry: &Entry, chance: f32) -> bool {
    chance >= BODY_CHANCE && (1.0 - chance) * tokens(entry.body()) as f32 <= WASTE_TOKENS
}

/// Whether the conversation was pointed to this skill, and holds one that fits the message's words
/// well, and better. Asking again to "roll back the deploy" must not bring the steps for deploying.
fn stays_a_pointer(assessment: &Assessment, candidates: &[(usize, f32)], position: usize) -> bool {
    let query = assessment.query();
    let entry = assessment.entry(position);
    if !query.knows(entry) || query.holds(entry) || assessment.words.has_whole_name(position) {
        return false;
    }
    let to_beat = assessment.score(position).max(Bar::LEXICAL.floor);
    let mut held = candidates.iter().filter(|(other, _)| query.holds(assessment.entry(*other)));
    held.any(|(other, _)| assessment.score(*other) > to_beat)
}

/// The offered skills one see-also link away from those that come whole, best first.
fn links<'a>(assessment: &Assessment<'a>, chosen: &[Choice<'a>]) -> Vec<Choice<'a>> {
    let index = assessment.situation.index;
    let mut links = Vec::new();
    for from in chosen.iter().filter(|choice| choice.is_whole) {
        let names = from.entry.meta().see_also.iter();
        for entry in names.filter_map(|name| index.catalog().resolve(name)) {
            if entry.is_offered() {
                let position = index.position(entry);
                let chance = position.map_or(0.0, |position| assessment.chance(position));
                let cause = Cause::SeeAlso(from.entry.name().clone());
                links.push(Choice { entry, position, chance, cause, is_whole: false });
            }
        }
    }
    links.sort_by(|a, b| b.chance.total_cmp(&a.chance));
    links
}

/// Another skill that the conversation has, and that does the job of the one at `position`.
fn known_for_job<'a>(
    assessment: &Assessment<'a>,
    candidates: &[(usize, f32)],
    position: usize,
) -> Option<&'a Entry> {
    let query = assessment.query();
    if query.knows(assessment.entry(position)) {
        return None;
    }
    let roles = assessment.situation.index.roles();
    let colleagues =
        assessment.jobs.role(position).map_or(&[][..], |role| roles.skills_for(role.job));
    let others = colleagues.iter().chain(candidates).map(|(other, _)| *other);
    let mut known = others.filter(|other| query.knows(assessment.entry(*other)));
    let other = known.find(|other| does_the_job_of(assessment, *other, position))?;
    Some(assessment.entry(other))
}

/// Whether the skill at `other` leaves nothing to do for the one at `position`.
fn does_the_job_of(assessment: &Assessment, other: usize, position: usize) -> bool {
    let entry = assessment.entry(position);
    // A constraint adds to a procedure, and a person who spells out a name means that skill.
    let is_constraint = entry.is_anti_pattern() || assessment.entry(other).is_anti_pattern();
    if is_constraint || assessment.words.has_whole_name(position) {
        return false;
    }
    let role = assessment.jobs.role(position).filter(|role| role.suitability >= DOES_JOB);
    role.is_some_and(|role| assessment.jobs.suitability(other, role.job) >= DOES_JOB)
        || are_described_alike(entry, assessment.entry(other))
}

fn are_described_alike(one: &Entry, other: &Entry) -> bool {
    let words = |entry: &Entry| -> Vec<_> {
        let terms = Message::new(entry.description()).terms;
        terms.iter().filter(|term| !term.is_pair).map(|term| term.key).collect()
    };
    let own = words(one);
    let others = words(other);
    let shared = own.iter().filter(|word| others.binary_search(word).is_ok()).count();
    shared > 1 && shared as f32 >= SAME_DESCRIPTION * own.len().max(others.len()) as f32
}
