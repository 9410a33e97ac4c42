//! Finds a skill by a name as a person or a model would write it.

use super::{Catalog, Entry, HiddenBy};

const MAX_NAME_BYTES: usize = 1024;
const SUGGESTIONS: usize = 3;
const MIN_LIKENESS: f64 = 0.45;

/// What a name leads to.
#[derive(Clone, Copy, Debug)]
pub enum Lookup<'a> {
    /// A skill that can be loaded, as far as names go.
    Found(&'a Entry),
    /// A skill on a disabled list.
    Disabled(&'a Entry),
    /// No skill, or more than one equally well.
    Unknown,
}

impl Catalog {
    /// The skill with this name, `category/name` or alias, letter for letter.
    pub fn resolve(&self, name: &str) -> Option<&Entry> {
        if let Some((category, name)) = name.rsplit_once('/') {
            let clashed = self.hidden_by(HiddenBy::Clash).filter(|entry| entry.name() == name);
            let mut candidates = self.get(name).into_iter().chain(clashed);
            return candidates.find(|entry| entry.category().unwrap_or(".") == category);
        }
        let has_alias = |entry: &&Entry| entry.meta().aliases.iter().any(|alias| alias == name);
        self.get(name).or_else(|| only(self.entries.iter().filter(has_alias)))
    }

    /// Like [`resolve`](Self::resolve), but forgives letter case, separators and a small typo
    /// wherever only one skill can be meant.
    pub fn find(&self, name: &str) -> Lookup<'_> {
        let name = name.trim().trim_start_matches(['$', '/']);
        if let Some(entry) = self.resolve(name) {
            return Lookup::Found(entry);
        }
        let wanted = fold(name);
        let climbs = name.split(['/', '\\']).any(|step| step == "..");
        if wanted.is_empty() || climbs || name.len() > MAX_NAME_BYTES {
            return Lookup::Unknown;
        }
        let is_named = |entry: &&Entry| fold(entry.name()) == wanted;
        let is_known_as = |entry: &&Entry| {
            fold(&entry.qualified_name()) == wanted
                || entry.meta().aliases.iter().any(|alias| fold(alias) == wanted)
        };
        // Before any guess: the neighbour of a disabled skill must not answer for it.
        if let Some(entry) = self.hidden_by(HiddenBy::Disabling).find(is_named) {
            return Lookup::Disabled(entry);
        }
        let loadable = self.entries.iter().chain(self.hidden_by(HiddenBy::Clash));
        only(self.entries.iter().filter(is_named))
            .or_else(|| only(loadable.filter(is_known_as)))
            .or_else(|| only(self.entries.iter().filter(|e| is_typo(&wanted, &fold(e.name())))))
            .map_or(Lookup::Unknown, Lookup::Found)
    }

    /// Up to three skills that `keep` accepts whose names are near `name`, nearest first.
    pub fn near(&self, name: &str, keep: impl Fn(&Entry) -> bool) -> Vec<&Entry> {
        if name.len() > MAX_NAME_BYTES {
            return Vec::new();
        }
        let wanted = fold(name.rsplit('/').next().unwrap_or(name));
        let mut near: Vec<_> = (self.entries.iter().filter(|entry| keep(entry)))
            .map(|entry| (likeness(&wanted, entry), entry))
            .filter(|(likeness, _)| *likeness >= MIN_LIKENESS)
            .collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        near.into_iter().take(SUGGESTIONS).map(|(_, entry)| entry).collect()
    }

    fn hidden_by(&self, by: HiddenBy) -> impl Iterator<Item = &Entry> {
        self.hidden.iter().filter(move |hidden| hidden.by == by).map(|hidden| &hidden.entry)
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// Drops case and separators. `+` and `#` stay, since `c`, `c++` and `c#` differ.
fn fold(name: &str) -> String {
    let counts = |c: &char| c.is_alphanumeric() || matches!(c, '+' | '#');
    name.chars().filter(counts).flat_map(char::to_lowercase).collect()
}

/// One slip of the fingers. Another number is another skill: `deploy-v2` is not `deploy-v1`.
fn is_typo(wanted: &str, name: &str) -> bool {
    let marks = |text: &str| text.replace(char::is_alphabetic, "");
    wanted.len().abs_diff(name.len()) <= 4
        && name.chars().count() >= 5
        && strsim::osa_distance(wanted, name) == 1
        && marks(wanted) == marks(name)
}

fn likeness(wanted: &str, entry: &Entry) -> f64 {
    let to = |name: &str| {
        let name = fold(name);
        let overlaps = wanted.len().min(name.len()) >= 3
            && (name.contains(wanted) || wanted.contains(name.as_str()));
        let spelling = strsim::sorensen_dice(wanted, &name)
            .max(strsim::normalized_damerau_levenshtein(wanted, &name) - 0.1);
        if overlaps { 0.5 + spelling / 2.0 } else { spelling }
    };
    entry.meta().aliases.iter().map(|alias| to(alias)).fold(to(entry.name()), f64::max)
}
