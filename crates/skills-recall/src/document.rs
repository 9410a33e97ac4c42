//! Turns one skill into terms, each with how strongly the skill is about it.
//!
//! Nothing here depends on the rest of the library: lengths are measured against fixed typical
//! ones, not against averages. That is why segments built at different times can be mixed.

use std::hash::{BuildHasher, Hasher};

use foldhash::{HashMap, quality::RandomState};
use skills_core::Entry;

use crate::{english, jobs::suitability, key::Key, words};

/// What one occurrence counts for, against one in the body's ordinary text.
const NAME: f32 = 5.5;
const DESCRIPTION: f32 = 6.0;
const KEPT_PROMPT: f32 = 6.0;
const HEADING: f32 = 1.5;
const WHEN_TO_USE: f32 = 3.0;
/// The share that is left to the words after "do not use for" in a description.
const DISCLAIMED: f32 = 0.5;

/// The count at which a term earns half of what it can: BM25's `k1`.
const SATURATION: f32 = 6.5;

/// The lengths, in words, of a typical public skill's fields.
const TYPICAL_NAME: f32 = 3.4;
const TYPICAL_DESCRIPTION: f32 = 46.0;
const TYPICAL_BODY: f32 = 1100.0;
/// A longer kept prompt holds more that is beside the point.
const TERSE_PROMPT: f32 = 4.0;
/// A shorter body counts as this share of a typical one, or its every word would be a title.
const SHORTEST_BODY: f32 = 0.25;

const WHEN_HEADINGS: [&str; 7] =
    ["when to", "use when", "use this", "use case", "trigger", "purpose", "overview"];
const DISCLAIMERS: [&str; 7] =
    ["not use", "don't use", "never use", "not to use", "not for", "not trigger", "does not"];

/// Reads skills one after another, and stems each spelling only once.
#[derive(Default)]
pub(crate) struct Reader {
    /// By the hash of a spelling, which spares following a pointer for each word.
    keys: HashMap<u64, Option<Key>>,
    spellings: RandomState,
    counts: HashMap<Key, Count>,
    /// The words of one field, with `None` between passages, and what each counts for.
    field: Vec<Option<(Key, f32)>>,
}

#[derive(Default)]
struct Count {
    weighted: f32,
    /// Most pairs occur once, in passing. Those are left out.
    is_kept: bool,
    is_declared: bool,
}

/// How strongly a skill is about a term.
#[derive(Clone, Copy)]
pub(crate) struct Impact {
    /// From 0 to 1.
    pub(crate) strength: f32,
    /// The term stands somewhere else than in the body.
    pub(crate) is_declared: bool,
}

impl Reader {
    /// Calls `visit` with each term of the skill and its impact.
    pub(crate) fn read(&mut self, entry: &Entry, body: &str, mut visit: impl FnMut(Key, Impact)) {
        self.passage(entry.name(), NAME);
        let mut name = self.words_claimed(NAME);
        name.sort_unstable();
        name.dedup();
        let share = Impact { strength: 1.0 / name.len() as f32, is_declared: true };
        name.iter().for_each(|key| visit(key.in_name(), share));
        self.end_field(|length| (length / TYPICAL_NAME).powf(0.4));

        self.description(entry.description());
        // A constraint says what to avoid in a job, so it does not do the job.
        if !entry.is_anti_pattern() {
            let claimed = self.words_claimed(DESCRIPTION);
            for (job, strength) in suitability::of(&name, &claimed, entry.description()) {
                visit(job.key(), Impact { strength, is_declared: true });
            }
        }
        entry.meta().triggers.iter().for_each(|trigger| self.passage(trigger, DESCRIPTION));
        self.end_field(|length| (length / TYPICAL_DESCRIPTION).powf(0.4));

        // A field each, so that what a skill has learned does not dilute what it says.
        // Many count for less each, or the owner's habits of speech would add up to a topic.
        let each = KEPT_PROMPT / (entry.notes.prompts.len() as f32).powf(0.25);
        for prompt in &entry.notes.prompts {
            self.passage(prompt, each);
            self.end_field(|length| (length / TERSE_PROMPT).powf(0.4));
        }

        self.counts.values_mut().for_each(|count| count.is_declared = true);
        let body = if entry.meta().recall_ignores_body { "" } else { body };
        if !body.is_empty() {
            visit(Key::HAS_BODY, Impact { strength: 1.0, is_declared: false });
        }
        self.body(body);
        self.end_field(|length| (length / TYPICAL_BODY).max(SHORTEST_BODY));

        for (key, count) in self.counts.drain().filter(|(_, count)| count.is_kept) {
            let strength = count.weighted / (count.weighted + SATURATION);
            visit(key, Impact { strength, is_declared: count.is_declared });
        }
        // One huge skill must not make every later one pay for draining its table.
        self.counts.shrink_to(3500);
    }

    /// The words of the present field that have its full `weight`, and so are not disclaimed.
    fn words_claimed(&self, weight: f32) -> Vec<Key> {
        let claimed = self.field.iter().flatten().filter(|(_, own)| *own >= weight);
        claimed.map(|(key, _)| *key).collect()
    }

    fn description(&mut self, description: &str) {
        for sentence in description.split(". ") {
            let (claim, disclaimer) =
                sentence.split_at(find_any(sentence, &DISCLAIMERS).unwrap_or(sentence.len()));
            self.passage(claim, DESCRIPTION);
            self.passage(disclaimer, DESCRIPTION * DISCLAIMED);
        }
    }

    fn body(&mut self, body: &str) {
        let mut is_code = false;
        let mut section = 1.0;
        for line in body.lines().map(str::trim_start) {
            is_code ^= line.starts_with("```") || line.starts_with("~~~");
            if is_code {
                self.passage(line, 1.0);
            } else if line.starts_with('#') {
                let says_when = find_any(line, &WHEN_HEADINGS).is_some()
                    && find_any(line, &DISCLAIMERS).is_none();
                section = if says_when { WHEN_TO_USE } else { 1.0 };
                self.passage(line, HEADING);
            } else {
                self.passage(line, section);
            }
        }
    }

    fn passage(&mut self, text: &str, weight: f32) {
        words::split(text, |word| {
            let mut spelling = self.spellings.build_hasher();
            spelling.write(word.as_bytes());
            let key = self.keys.entry(spelling.finish());
            if let Some(key) = key.or_insert_with(|| english::stem(word).as_deref().map(Key::of)) {
                self.field.push(Some((*key, weight)));
            }
        });
        self.field.push(None);
    }

    /// Counts the field's words and pairs, each divided by `norm` of the field's length.
    fn end_field(&mut self, norm: impl Fn(f32) -> f32) {
        let scale = norm(self.field.iter().flatten().count() as f32).recip();
        let mut add = |key: Key, weight: f32, is_kept: bool| {
            let count = self.counts.entry(key).or_default();
            count.is_kept |= is_kept || count.weighted > 0.0;
            count.weighted += weight * scale;
        };
        let mut previous = None;
        for word in self.field.drain(..) {
            if let Some((key, weight)) = word {
                add(key, weight, true);
                if let Some((before, _)) = previous {
                    add(key.beside(before), weight, weight > 1.0);
                }
            }
            previous = word;
        }
    }
}

/// Where the first of some lower-case phrases starts, in any letter case.
fn find_any(text: &str, phrases: &[&str]) -> Option<usize> {
    let text = text.to_ascii_lowercase();
    phrases.iter().filter(|phrase| text.contains(**phrase)).filter_map(|p| text.find(p)).min()
}
