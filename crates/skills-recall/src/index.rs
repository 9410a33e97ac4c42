//! The index of one catalog.

use std::{io, path::Path, sync::Arc};

use foldhash::HashMap;
use skills_core::{Catalog, Entry, Hit, Ranker};

use crate::{WordScore, words::Analyzer};

/// An immutable index of one [`Catalog`], which it holds. Share it behind an [`Arc`].
#[derive(Clone, Debug)]
pub struct Index {
    catalog: Arc<Catalog>,
    postings: Arc<HashMap<String, Vec<(usize, f32)>>>,
}

impl Index {
    /// Indexes every listed skill. This reads the bodies of deferred skills, so it may block.
    pub fn build(catalog: impl Into<Arc<Catalog>>) -> Self {
        let catalog: Arc<Catalog> = catalog.into();
        let mut analyzer = Analyzer::default();
        let mut fields = |entry: &Entry| {
            let hints = entry.meta().triggers.iter().chain(&entry.notes.prompts);
            let about = hints.fold(entry.description().to_owned(), |all, hint| all + "\n" + hint);
            let body = entry.exact_body().unwrap_or_default();
            [entry.name().as_str(), &about, &body].map(|text| analyzer.terms(text))
        };
        let documents: Vec<_> = catalog.entries().iter().map(&mut fields).collect();
        let mean = [0, 1, 2].map(|field| {
            documents.iter().map(|d| d[field].len() as f32).sum::<f32>() / documents.len() as f32
        });
        let mut postings: HashMap<String, Vec<(usize, f32)>> = HashMap::default();
        for (position, document) in documents.into_iter().enumerate() {
            let tuning = [(8.0, 0.5), (8.0, 0.5), (1.0, 1.0)];
            for ((terms, (weight, b)), mean) in document.into_iter().zip(tuning).zip(mean) {
                let each = weight / (1.0 - b + b * terms.len() as f32 / mean);
                for term in terms {
                    let list = postings.entry(term).or_default();
                    match list.last_mut() {
                        Some(last) if last.0 == position => last.1 += each,
                        _ => list.push((position, each)),
                    }
                }
            }
        }
        Self { catalog, postings: postings.into() }
    }

    /// The index of a later snapshot of the same library. This one stays as it is.
    pub fn synced(&self, catalog: impl Into<Arc<Catalog>>) -> Self {
        Self::build(catalog)
    }

    /// Like [`build`](Self::build), with the help of what [`save`](Self::save) left at `path`.
    /// The file is disposable: whatever it holds, the answers are those of a fresh index.
    pub fn open(_path: &Path, catalog: impl Into<Arc<Catalog>>) -> Self {
        Self::build(catalog)
    }

    /// Keeps at `path` whatever would speed up the next [`open`](Self::open). Nothing does yet.
    pub fn save(&self, _path: &Path) -> io::Result<()> {
        Ok(())
    }

    /// The catalog that it indexes.
    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.catalog
    }

    /// The lexical score of each entry, in the catalog's order.
    pub(crate) fn scores(&self, text: &str) -> Vec<f32> {
        let mut scores = vec![0.0; self.catalog.entries().len()];
        self.visit(text, |_, position, score| scores[position] += score);
        scores
    }

    /// What each word of `text` adds to the score of the entry at `position`.
    pub(crate) fn word_scores(&self, text: &str, position: usize) -> Vec<WordScore> {
        let mut words = Vec::new();
        self.visit(text, |word, at, score| {
            words.extend((at == position).then(|| WordScore { word: word.to_owned(), score }));
        });
        words
    }

    fn visit(&self, text: &str, mut add: impl FnMut(&str, usize, f32)) {
        let count = self.catalog.entries().len() as f32;
        let idf = |df: f32| (1.0 + (count - df + 0.5) / (df + 0.5)).ln();
        let mut terms = Analyzer::default().terms(text);
        terms.sort();
        for same in terms.chunk_by(|a, b| a == b) {
            let Some(list) = self.postings.get(&same[0]) else { continue };
            let repeats = same.len() as f32;
            let kind = if same[0].contains(' ') { 0.5 } else { 1.0 };
            let weight = kind * 2.0 * repeats / (repeats + 1.0) * idf(list.len() as f32) / idf(1.0);
            list.iter().for_each(|(at, tf)| add(&same[0], *at, weight * tf / (tf + 8.0)));
        }
    }
}

impl Ranker for Index {
    fn rank(&self, text: &str, limit: usize, keep: &(dyn Fn(&Entry) -> bool + Sync)) -> Vec<Hit> {
        self.hits(&self.scores(text), limit, keep)
    }
}
