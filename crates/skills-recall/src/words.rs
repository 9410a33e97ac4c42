//! Splits text into words, in any script.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Anything longer is data, such as a hash or an encoded image.
const MAX_WORD_BYTES: usize = 64;

/// Calls `visit` with each word, in its own letter case and without accents.
///
/// Scripts that put no spaces between words give each two adjacent characters as a word, which
/// needs no dictionary.
pub(crate) fn split(text: &str, mut visit: impl FnMut(&str)) {
    let bytes = text.as_bytes();
    let skip = |from: usize, is_skipped: fn(&u8) -> bool| {
        from + bytes[from..].iter().take_while(|byte| is_skipped(byte)).count()
    };
    let mut end = 0;
    while end < bytes.len() {
        let start = skip(end, |byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
        end = skip(start, u8::is_ascii_alphanumeric);
        if bytes.get(end).is_some_and(|byte| !byte.is_ascii()) {
            end = skip(end, |b| !b.is_ascii() || b.is_ascii_alphanumeric() || b"+#".contains(b));
            split_unicode(&text[start..end], &mut visit);
        } else {
            end += suffix_len(&bytes[start..end], &bytes[end..]);
            visit_word(&text[start..end], &mut visit);
        }
    }
}

/// How much of what follows a word belongs to it: `C`, `C++` and `C#` differ.
fn suffix_len(word: &[u8], after: &[u8]) -> usize {
    match (word, after) {
        ([b'a'..=b'z' | b'A'..=b'Z'], [b'+', b'+', ..]) => 2,
        ([b'a'..=b'z' | b'A'..=b'Z'], [b'#', ..]) => 1,
        _ => 0,
    }
}

fn visit_word(word: &str, visit: &mut impl FnMut(&str)) {
    if (1..=MAX_WORD_BYTES).contains(&word.len()) {
        visit(word);
    }
}

#[inline(never)]
fn split_unicode(text: &str, visit: &mut impl FnMut(&str)) {
    if !text.contains(char::is_alphanumeric) {
        return;
    }
    let is_accent = |c: &char| matches!(c, '\u{300}'..='\u{36f}' | '\u{fe00}'..='\u{fe0f}');
    let plain: String = text.nfkd().filter(|c| !is_accent(c)).nfc().collect();
    let mut rest = plain.as_str();
    while let Some(first) = rest.chars().next() {
        let script = Script::of(first);
        let mut end = rest.find(|c| Script::of(c) != script).unwrap_or(rest.len());
        match script {
            Script::None => {}
            Script::Spaced => {
                end += suffix_len(&rest.as_bytes()[..end], &rest.as_bytes()[end..]);
                visit_word(&rest[..end], visit);
            }
            _ => visit_bigrams(&rest[..end], visit),
        }
        rest = &rest[end..];
    }
}

fn visit_bigrams(run: &str, visit: &mut impl FnMut(&str)) {
    let starts = run.char_indices().map(|(at, _)| at);
    let ends = starts.clone().skip(2).chain([run.len()]);
    starts.zip(ends).for_each(|(start, end)| visit(&run[start..end]));
}

/// Whether a word is likely to be Chinese or Japanese grammar, which no stop list can name
/// since the words are not told apart.
pub(crate) fn is_grammar(word: &str) -> bool {
    const PARTICLES: &str = "的了吗呢吧啊我你您他她它们这那是在把个很也就都帮谢";
    word.chars()
        .any(|c| !c.is_ascii() && (Script::of(c) == Script::Hiragana || PARTICLES.contains(c)))
}

/// Whether a character belongs to a script that puts no spaces between words.
pub(crate) fn is_unspaced(c: char) -> bool {
    !matches!(Script::of(c), Script::None | Script::Spaced)
}

/// A change of script ends a word, which is how Japanese marks most of its boundaries.
#[derive(Clone, Copy, PartialEq)]
enum Script {
    None,
    Spaced,
    Han,
    Hiragana,
    Katakana,
    Hangul,
    Thai,
}

impl Script {
    fn of(c: char) -> Self {
        match c {
            _ if !c.is_alphanumeric() && !is_combining_mark(c) => Self::None,
            '々' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{323af}' => Self::Han,
            '\u{3040}'..='\u{309f}' => Self::Hiragana,
            '\u{30a0}'..='\u{30ff}' => Self::Katakana,
            '\u{ac00}'..='\u{d7af}' => Self::Hangul,
            '\u{e00}'..='\u{eff}' => Self::Thai,
            _ => Self::Spaced,
        }
    }
}
