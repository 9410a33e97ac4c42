//! Ranks one speaker's facts against a few keywords. They are few and short, so there is no index.

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use crate::{Record, fact::fold};

const MAX_KEYWORDS: usize = 32;

/// Words that would match by chance, in a query that has others.
const FILLERS: &str = "a about an and are as at be do does for from has have i in is it me my of \
    on or the their they to was what when where which who with";

struct Word {
    text: String,
    stem: String,
}

struct Document {
    record: Record,
    text: String,
    words: Vec<Word>,
}

/// The records that match, best first, and among equals the newest.
///
/// Each keyword adds its rarity, in full for the same word and by half for part of one. The whole
/// query counts as one more keyword, which ranks a phrase higher and finds `50%` or a date.
pub(crate) fn rank(records: Vec<Record>, query: &str) -> Vec<Record> {
    let stemmer = Stemmer::create(Algorithm::English);
    let document = |record: Record| {
        let date = record.fact.kind().date().map(|date| date.strftime(" %F %B").to_string());
        let text = fold(&format!("{}{}", record.fact.text(), date.unwrap_or_default()));
        Document { words: words(&text, &stemmer), text, record }
    };
    let documents: Vec<_> = records.into_iter().map(document).collect();
    let query = fold(query);
    let keywords = keywords(&query, &stemmer);

    let mut scores = vec![0.0; documents.len()];
    let mut add = |strength: &dyn Fn(&Document) -> f64| {
        let strengths: Vec<_> = documents.iter().map(strength).collect();
        let matches = strengths.iter().filter(|strength| **strength > 0.0).count();
        let rarity = (documents.len() as f64 / matches.max(1) as f64).ln_1p();
        scores.iter_mut().zip(strengths).for_each(|(score, strength)| *score += strength * rarity);
    };
    for keyword in &keywords {
        add(&|document| keyword.strength_in(document));
    }
    if !matches!(&keywords[..], [only] if only.text == query) && !query.is_empty() {
        add(&|document| f64::from(document.text.contains(&query)));
    }

    let mut hits: Vec<_> = scores.into_iter().zip(documents).filter(|hit| hit.0 > 0.0).collect();
    hits.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.record.id.cmp(&a.1.record.id)));
    hits.into_iter().map(|(_, document)| document.record).collect()
}

impl Word {
    fn strength_in(&self, document: &Document) -> f64 {
        // `allerg` and `allergies` both find `allergic`, but `tea` does not find `steak`.
        let root = self.stem.trim_end_matches('i');
        let starts = |word: &Word| root.len() >= 3 && word.text.starts_with(root);
        let is_inside = || self.text.len() >= 5 && document.text.contains(&self.text);
        if document.words.iter().any(|word| word.stem == self.stem) {
            1.0
        } else if document.words.iter().any(starts) || is_inside() {
            0.5
        } else {
            0.0
        }
    }
}

fn keywords(query: &str, stemmer: &Stemmer) -> Vec<Word> {
    let is_filler = |word: &Word| FILLERS.split(' ').any(|filler| filler == word.text);
    let (fillers, others): (Vec<_>, Vec<_>) =
        words(query, stemmer).into_iter().partition(is_filler);
    let mut keywords = if others.is_empty() { fillers } else { others };
    keywords.truncate(MAX_KEYWORDS);
    keywords.sort_by(|a, b| a.stem.cmp(&b.stem));
    keywords.dedup_by(|a, b| a.stem == b.stem);
    keywords
}

/// Each Chinese character is a word of its own. Accents are dropped, as people do when they type.
fn words(text: &str, stemmer: &Stemmer) -> Vec<Word> {
    let word = |text: &str| {
        let bare: String = text.nfd().filter(|c| !matches!(c, '\u{300}'..='\u{36f}')).collect();
        Word { text: text.to_owned(), stem: stemmer.stem(&bare).into_owned() }
    };
    text.unicode_words().map(word).collect()
}
