//! How well a skill suits each job, by its name and description.
//!
//! The best skill for a job is a general one. So `systematic-debugging` suits debugging, and
//! `cuda-debugging` hardly does: that one is found when the message speaks of CUDA.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use super::{Job, TABLE};
use crate::{english, key::Key, language, words};

/// Under this, a skill is not listed for the job.
const LEAST: f32 = 0.2;

/// What a name counts for when it states the job, and when it hints at it.
const NAMED: f32 = 0.55;
const HINTED: f32 = 0.25;
/// What a description counts for at most.
const DESCRIBED: f32 = 0.6;
/// A description with this many points earns half of that.
const HALF_DESCRIBED: f32 = 3.0;

/// What is left for each further word of the name that says nothing. The plainest name wins.
const NEUTRAL: f32 = 0.97;
/// What is left for each word of the name that states another job, as in `security-review`.
const OTHER_JOB: f32 = 0.5;
/// What is left for each word of the name that narrows the skill to a topic.
const NARROWED: f32 = 0.35;
/// The same for a word that the description never repeats, such as a team's prefix.
const PREFIXED: f32 = 0.75;
/// The same where the description has no word of the job but those of the name.
const UNCONFIRMED: f32 = 0.45;
/// How many words open a description.
const OPENING: usize = 8;
/// What is left when the name states another job more exactly, as `test-fixing` does for "test".
const OVERRULED: f32 = 0.5;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Name,
    Hint,
    Word,
}

struct Phrase {
    job: Job,
    role: Role,
    words: Vec<Key>,
}

#[derive(Default)]
struct Vocabulary {
    /// By their first word.
    phrases: HashMap<Key, Vec<Phrase>>,
    of_job: HashSet<(Job, Key)>,
    beside: HashSet<(Job, Key)>,
    neutral: HashSet<Key>,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(Vocabulary::new);

/// What speaks for one job in one skill.
#[derive(Default)]
struct Support<'v> {
    by_name: f32,
    /// The longest phrase by which the name states or hints at the job.
    name_phrase: &'v [Key],
    description_points: f32,
    /// The description states the job in its first words.
    opens_description: bool,
    /// The description has words of the job that the name does not.
    has_other_words: bool,
}

/// The jobs that a skill with these words suits, each from 0 to 1.
/// `text` is the description as it is written.
pub(crate) fn of(name: &[Key], description: &[Key], text: &str) -> Vec<(Job, f32)> {
    let support = VOCABULARY.support(name, description);
    let is_opaque = support.values().all(|own| own.by_name == 0.0);
    let mut suited = Vec::new();
    for (job, own) in &support {
        let points = own.description_points;
        let mut suitability = own.by_name + DESCRIBED * points / (points + HALF_DESCRIBED);
        if is_opaque && own.opens_description && points > 2.0 && !VOCABULARY.names_product(text) {
            suitability += HINTED;
        }
        // A name such as `sherlock` says nothing, while `contract-review` needs a second witness.
        let unexplained = match own.has_other_words {
            _ if is_opaque => NEUTRAL,
            true => PREFIXED,
            false => UNCONFIRMED,
        };
        for word in name.iter().filter(|word| !own.name_phrase.contains(word)) {
            let otherwise = if description.contains(word) { NARROWED } else { unexplained };
            suitability *= VOCABULARY.left_by(*word, *job).unwrap_or(otherwise);
        }
        if support.values().any(|other| other.overrules(own)) {
            suitability *= OVERRULED;
        }
        if suitability >= LEAST {
            suited.push((*job, suitability.min(1.0)));
        }
    }
    suited
}

impl Support<'_> {
    fn overrules(&self, other: &Self) -> bool {
        self.by_name == NAMED
            && self.name_phrase.len() > other.name_phrase.len()
            && other.name_phrase.iter().all(|word| self.name_phrase.contains(word))
    }
}

impl Vocabulary {
    fn new() -> Self {
        let mut neutral: HashSet<Key> = keys(&TABLE.neutral).into_iter().collect();
        // Whether a language suits is known only once there is a project.
        neutral.extend(language::names().flat_map(keys));
        let mut vocabulary = Self { neutral, ..Self::default() };
        for job in Job::all() {
            let definition = job.definition();
            vocabulary.add(job, Role::Name, &definition.names);
            vocabulary.add(job, Role::Hint, &definition.hints);
            vocabulary.add(job, Role::Word, &definition.words);
            vocabulary.beside.extend(keys(&definition.beside).into_iter().map(|word| (job, word)));
        }
        vocabulary
    }

    fn add(&mut self, job: Job, role: Role, phrases: &[String]) {
        for phrase in phrases {
            let words = keys(phrase);
            self.of_job.extend(words.iter().map(|word| (job, *word)));
            if let Some(first) = words.first() {
                self.phrases.entry(*first).or_default().push(Phrase { job, role, words });
            }
        }
    }

    /// What is left of a skill's suitability for `job` by another word of its name, if that is a
    /// known word.
    fn left_by(&self, word: Key, job: Job) -> Option<f32> {
        let names_a_job = |phrase: &&Phrase| phrase.role == Role::Name && phrase.words == [word];
        let mut named = self.starting_with(&word).iter().filter(names_a_job).map(|it| it.job);
        if self.beside.contains(&(job, word)) || named.clone().any(|named| named == job) {
            Some(1.0)
        } else if named.next().is_some() {
            Some(OTHER_JOB)
        } else {
            (self.of_job.contains(&(job, word)) || self.neutral.contains(&word)).then_some(NEUTRAL)
        }
    }

    /// Whether a description opens with a proper name that no job knows, such as "PostgreSQL".
    fn names_product(&self, description: &str) -> bool {
        let sentence = description.split(". ").next().unwrap_or_default();
        let opening = sentence.split_whitespace().take(2 * OPENING);
        // The first letter of the sentence is a capital in any case.
        let is_proper = |(at, word): &(usize, &str)| {
            word.chars().skip(usize::from(*at == 0)).any(char::is_uppercase)
        };
        let mut words = opening.enumerate().filter(is_proper).flat_map(|(_, word)| keys(word));
        words.any(|word| !self.neutral.contains(&word) && self.starting_with(&word).is_empty())
    }

    fn starting_with(&self, word: &Key) -> &[Phrase] {
        self.phrases.get(word).map_or(&[], Vec::as_slice)
    }

    fn support(&self, name: &[Key], description: &[Key]) -> HashMap<Job, Support<'_>> {
        let mut support: HashMap<Job, Support> = HashMap::default();
        for phrase in name.iter().flat_map(|word| self.starting_with(word)) {
            if phrase.role == Role::Word || !phrase.is_in(name) {
                continue;
            }
            let by_name = if phrase.role == Role::Name { NAMED } else { HINTED };
            let own = support.entry(phrase.job).or_default();
            if (by_name, phrase.words.len()) > (own.by_name, own.name_phrase.len()) {
                own.by_name = by_name;
                own.name_phrase = &phrase.words;
            }
        }

        let mut counted: Vec<&Phrase> = Vec::new();
        for (at, word) in description.iter().enumerate() {
            let nearby = &description[at.saturating_sub(2)..description.len().min(at + 3)];
            for phrase in self.starting_with(word) {
                let is_new = !counted.iter().any(|other| std::ptr::eq(*other, phrase));
                if is_new && phrase.is_in(nearby) {
                    counted.push(phrase);
                    let points = if phrase.role == Role::Name { 2.0 } else { 1.0 };
                    let own = support.entry(phrase.job).or_default();
                    own.description_points += points;
                    own.opens_description |= phrase.role == Role::Name && at < OPENING;
                    own.has_other_words |= !phrase.is_in(name);
                }
            }
        }
        support
    }
}

impl Phrase {
    fn is_in(&self, text: &[Key]) -> bool {
        self.words.iter().all(|word| text.contains(word))
    }
}

fn keys(text: &str) -> Vec<Key> {
    let mut keys = Vec::new();
    words::split(text, |word| keys.extend(english::stem(word).as_deref().map(Key::of)));
    keys
}
