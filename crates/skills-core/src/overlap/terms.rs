//! The words that tell what a text is about.

use rust_stemmers::{Algorithm, Stemmer};

/// Grammar, and the words of asking, agreeing and objecting, which fit any subject.
const FILLERS: &str = "a about actually after again ahead all already also always am an and any \
    are aren as at be because been before but by can cannot continue could did didn do does doesn \
    doing don done dont each else ever for from get go good got great had has have he her here his \
    how i if in incorrect instead into is isn it its just keep know let like ll me meant more most \
    must my need never no nope not now of off ok okay on once one only or other our out over \
    please proceed re redacted right said she should shouldn so some sounds still stop such sure \
    than thank thanks that thats the their them then there these they this those to told too try \
    up us use used uses using ve very want was wasn way we were what when where which while who \
    why will with won would wrong yeah yep yes you your";

/// Runs of letters and digits. Where a script puts no spaces between words, each letter is one.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|c: char| !c.is_alphanumeric());
    runs.flat_map(|run| run.split_inclusive(is_unspaced))
}

fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}')
}

/// A word's stem, unless it says nothing of the subject.
pub fn term(word: &str) -> Option<String> {
    let word = word.to_lowercase();
    let is_filler = word.len() < 2
        || word.bytes().all(|byte| byte.is_ascii_digit())
        || (word.len() < 10 && FILLERS.split(' ').any(|filler| filler == word));
    (!is_filler).then(|| Stemmer::create(Algorithm::English).stem(&word).into_owned())
}
