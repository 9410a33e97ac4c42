//! Chooses skills from their scores: ranking, abstention, mentions and see-also.

use skills_core::{Cause, Entry, Hit, Recalled};

use crate::{Index, Query, mention::mentioned};

impl Index {
    /// The offered skills that fit best, up to the query's limit. It does not abstain, and takes
    /// no notice of mentions or of what was given.
    pub fn search(&self, query: &Query) -> Vec<Hit> {
        self.hits(&self.fused(query), query.limit, &Entry::is_offered)
    }

    /// The skills to add to a conversation for this message, which may well be none: those that
    /// it mentions, then those that fit it, then those that they link to.
    pub fn recall(&self, query: &Query) -> Vec<Recalled> {
        let chosen = self.choose(query, &self.fused(query));
        let is_new = |choice: &Choice| !query.holds(choice.entry);
        chosen.into_iter().filter(is_new).map(|choice| self.recalled(choice)).collect()
    }

    /// The available skills that `text` calls as `$name` or `/name`, user-only ones included.
    pub fn mentions(&self, text: &str) -> Vec<Recalled> {
        self.called(text).into_iter().map(|choice| self.recalled(choice)).collect()
    }

    /// The score of each entry, in the catalog's order.
    pub(crate) fn fused(&self, query: &Query) -> Vec<f32> {
        let mut scores = self.scores(query.text);
        if let Some(similarity) = query.similarity {
            for (position, score) in scores.iter_mut().enumerate() {
                *score = score.ln_1p() + similarity.scores.get(position).unwrap_or(&0.0);
            }
        }
        scores
    }

    /// What the message deserves, whatever the conversation holds. Dropping those afterwards is
    /// what keeps a repeated question from working its way down the ranking.
    pub(crate) fn choose(&self, query: &Query, scores: &[f32]) -> Vec<Choice<'_>> {
        let mut chosen = self.called(query.text);
        let room = query.limit.max(chosen.len());
        let bar = query.bar();
        let best = self.best(scores, query.limit, &Entry::is_offered);
        let top = best.first().map_or(0.0, |(_, score)| *score);
        let fits = |(_, score): &(&Entry, f32)| top >= bar.floor && *score >= top * bar.ratio;
        for (entry, score) in best.into_iter().filter(fits) {
            Choice { entry, score, cause: Cause::Match }.add_to(&mut chosen, room);
        }
        for link in self.links(&chosen, scores) {
            link.add_to(&mut chosen, room);
        }
        chosen
    }

    pub(crate) fn hits(
        &self,
        scores: &[f32],
        limit: usize,
        keep: &dyn Fn(&Entry) -> bool,
    ) -> Vec<Hit> {
        let best = self.best(scores, limit, keep).into_iter();
        best.map(|(entry, score)| Hit { name: entry.name().clone(), score }).collect()
    }

    /// The `limit` highest scores above zero. Equal ones stay in the order of their names.
    pub(crate) fn best(
        &self,
        scores: &[f32],
        limit: usize,
        keep: &dyn Fn(&Entry) -> bool,
    ) -> Vec<(&Entry, f32)> {
        let mut best: Vec<(&Entry, f32)> = Vec::new();
        let mut least = 0.0;
        let cut = |best: &mut Vec<(&Entry, f32)>| {
            best.sort_by(|a, b| b.1.total_cmp(&a.1));
            best.truncate(limit);
        };
        for (entry, &score) in self.catalog().entries().iter().zip(scores) {
            if score > least && keep(entry) {
                best.push((entry, score));
                if best.len() / 2 >= limit {
                    cut(&mut best);
                    least = best.last().map_or(f32::INFINITY, |(_, score)| *score);
                }
            }
        }
        cut(&mut best);
        best
    }

    fn called(&self, text: &str) -> Vec<Choice<'_>> {
        let entries = mentioned(self.catalog(), text).into_iter().filter(|e| e.is_available());
        entries.map(|entry| Choice { entry, score: 1.0, cause: Cause::Mention }).collect()
    }

    /// The offered skills one see-also link away, best first.
    fn links<'i>(&'i self, chosen: &[Choice<'i>], scores: &[f32]) -> Vec<Choice<'i>> {
        let mut links = Vec::new();
        for from in chosen {
            let names = from.entry.meta().see_also.iter();
            for entry in names.filter_map(|name| self.catalog().resolve(name)) {
                if entry.is_offered() {
                    let score = self.position(entry).map_or(0.0, |position| scores[position]);
                    let cause = Cause::SeeAlso(from.entry.name().clone());
                    links.push(Choice { entry, score, cause });
                }
            }
        }
        links.sort_by(|a, b| b.score.total_cmp(&a.score));
        links
    }

    /// Where the catalog lists this very entry. One that lost a name clash has no place.
    pub(crate) fn position(&self, entry: &Entry) -> Option<usize> {
        let is_it = |position: &usize| std::ptr::eq(&self.catalog().entries()[*position], entry);
        self.catalog().position(entry.name()).filter(is_it)
    }

    /// The name by which the catalog resolves to this very entry.
    pub(crate) fn name_of(&self, entry: &Entry) -> String {
        match self.position(entry) {
            Some(_) => entry.name().to_string(),
            None => format!("{}/{}", entry.category().unwrap_or("."), entry.name()),
        }
    }

    fn recalled(&self, choice: Choice) -> Recalled {
        Recalled { name: self.name_of(choice.entry), score: choice.score, cause: choice.cause }
    }
}

/// A skill that a message deserves.
pub(crate) struct Choice<'i> {
    pub(crate) entry: &'i Entry,
    pub(crate) score: f32,
    pub(crate) cause: Cause,
}

impl Choice<'_> {
    pub(crate) fn is(&self, entry: &Entry) -> bool {
        std::ptr::eq(self.entry, entry)
    }

    fn add_to(self, chosen: &mut Vec<Self>, room: usize) {
        if chosen.len() < room && !chosen.iter().any(|other| other.is(self.entry)) {
            chosen.push(self);
        }
    }
}
