//! Text into terms.

use rust_stemmers::{Algorithm, Stemmer};

const STOP_WORDS: &str = include_str!("stop_words.txt");

fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// Splits text into stems, remembering each word that it has met.
#[derive(Default)]
pub(crate) struct Analyzer(foldhash::HashMap<String, Option<String>>);

impl Analyzer {
    pub(crate) fn terms(&mut self, text: &str) -> Vec<String> {
        let mut terms = Vec::new();
        for word in text.to_lowercase().split(|c: char| !c.is_alphanumeric()) {
            let chars: Vec<char> = word.chars().collect();
            for run in chars.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)) {
                if is_unspaced(run[0]) {
                    terms.extend(run.windows(run.len().min(2)).map(String::from_iter));
                    continue;
                }
                let stem = self.0.entry(String::from_iter(run)).or_insert_with_key(|word| {
                    let is_stop = STOP_WORDS.split_whitespace().any(|stop| stop == word);
                    (!is_stop).then(|| Stemmer::create(Algorithm::English).stem(word).into_owned())
                });
                terms.extend(stem.clone());
            }
        }
        let pairs: Vec<_> = terms.windows(2).map(|pair| pair.join(" ")).collect();
        terms.extend(pairs);
        terms
    }
}
