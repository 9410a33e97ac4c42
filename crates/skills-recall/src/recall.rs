//! What an index can answer by itself.

use skills_core::{Catalog, Cause, Entry, Hit, Recalled};

use crate::{Index, Query, Recaller, mention::mentioned, words};

impl Index {
    /// The offered skills whose words fit best, up to the query's limit. It does not abstain, and
    /// takes no notice of mentions or of what was given.
    pub fn search(&self, query: &Query) -> Vec<Hit> {
        self.hits(&self.combined_scores(query), query.limit, &Entry::is_offered)
    }

    /// The skills to add to a conversation for this message, which may well be none.
    /// [`Recaller::recall`] can take more into account, and tells each one's chance.
    pub fn recall(&self, query: &Query) -> Vec<Recalled> {
        Recaller::new(self.clone()).recall(query).into_iter().map(Recalled::from).collect()
    }

    /// The available skills that `text` calls as `$name` or `/name`, user-only ones included.
    pub fn mentions(&self, text: &str) -> Vec<Recalled> {
        let recalled =
            |entry| Recalled { name: self.name_of(entry), score: 1.0, cause: Cause::Mention };
        self.called(text).into_iter().map(recalled).collect()
    }

    /// The score of each entry, in the catalog's order.
    pub(crate) fn combined_scores(&self, query: &Query) -> Vec<f32> {
        let mut scores = self.scores(query.text);
        if let Some(similarity) = query.second_opinion() {
            for (position, score) in scores.iter_mut().enumerate() {
                *score = score.ln_1p() + similarity.scores.get(position).unwrap_or(&0.0);
            }
        }
        scores
    }

    pub(crate) fn hits(
        &self,
        scores: &[f32],
        limit: usize,
        keep: &dyn Fn(&Entry) -> bool,
    ) -> Vec<Hit> {
        let entries = self.catalog().entries();
        let best = self.best(scores, limit, keep).into_iter();
        best.map(|(position, score)| Hit { name: entries[position].name().clone(), score })
            .collect()
    }

    /// The positions of the `limit` highest scores above zero. Equal ones stay in the order of
    /// their names.
    pub(crate) fn best(
        &self,
        scores: &[f32],
        limit: usize,
        keep: &dyn Fn(&Entry) -> bool,
    ) -> Vec<(usize, f32)> {
        let mut best: Vec<(usize, f32)> = Vec::new();
        let mut least = 0.0;
        let cut = |best: &mut Vec<(usize, f32)>| {
            best.sort_by(|a, b| b.1.total_cmp(&a.1));
            best.truncate(limit);
        };
        for (position, (entry, &score)) in self.catalog().entries().iter().zip(scores).enumerate() {
            if score > least && keep(entry) {
                best.push((position, score));
                if best.len() / 2 >= limit {
                    cut(&mut best);
                    least = best.last().map_or(f32::INFINITY, |(_, score)| *score);
                }
            }
        }
        cut(&mut best);
        best
    }

    pub(crate) fn called(&self, text: &str) -> Vec<&Entry> {
        let mut entries = mentioned(self.catalog(), text);
        entries.retain(|entry| entry.is_available());
        entries
    }

    /// The index as it would be had no skill kept `prompt`, if any has.
    pub(crate) fn without_prompt(&self, prompt: &str) -> Option<Self> {
        let prompt = spelling(prompt);
        let is_it = |kept: &String| spelling(kept) == prompt;
        let mut kept = self.catalog().entries().iter().flat_map(|entry| &entry.notes.prompts);
        kept.any(is_it).then(|| {
            let catalog = Catalog::clone(self.catalog());
            self.synced(catalog.annotated(|_, notes| notes.prompts.retain(|kept| !is_it(kept))))
        })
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
}

/// The opening words of a prompt, whatever its case and punctuation. A kept prompt may be cut.
fn spelling(prompt: &str) -> Vec<String> {
    const WORDS: usize = 50;
    let mut spelling = Vec::new();
    words::split(prompt, |word| spelling.push(word.to_lowercase()));
    spelling.truncate(WORDS);
    spelling
}
