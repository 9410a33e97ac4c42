//! Finds credentials in text.

use std::{borrow::Cow, collections::HashSet, ops::Range, sync::LazyLock};

use regex::Regex;

const REDACTED: &str = "[redacted]";

/// Formats that an issuer gives to nothing but credentials.
static ISSUED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\w+/=:,\\]{40,}(?:-----END [A-Z ]*-----)?",
        r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b",
        r"\b(?:gh[pousr]_|github_pat_|glpat-|hf_|npm_|pypi-|xox[abeprs]-|AIza)[\w-]{20,}",
        r"\b(?:sk-|[sr]k_live_)[\w-]{20,}",
        r"\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}",
    ])
});

/// Places where people put credentials of any format. The group is the value.
static LIKELY: LazyLock<Regex> = LazyLock::new(|| {
    let label = r"(?i:pass(?:word|wd|phrase|code)|pwd|secret|token|credentials?|[_ -]key|apikey)";
    pattern(&[
        r"://[\w.%+-]*:([!-.0-~]+)@",
        r"(?i:bearer|basic) +([\w+/=.~-]{16,})",
        &format!(r#"{label}["']?(?: *[:=] *| +is +)("[ !#-~]+"|'[ -&(-~]+'|[!-~]+)"#),
        r"(?i:password|passwd|token|secret) +([!-~]*[0-9][!-~]{3,}|[!-~]{5,}[0-9][!-~]*)",
        r"([\w+=-]{24,})",
    ])
});

/// ASCII classes keep the cost of compiling low, which every short-lived process pays.
fn pattern(alternatives: &[&str]) -> Regex {
    Regex::new(&format!("(?-u:{})", alternatives.join("|"))).expect("the patterns are constants")
}

/// The places in `text` that hold what looks like a real credential, and not a placeholder.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let is_placeholder = |found: &str| {
        let lower = found.to_ascii_lowercase();
        let fillers = ["example", "xxxx", "your", "placeholder", "redacted", "dummy", "0000000"];
        fillers.iter().any(|filler| lower.contains(filler))
    };
    let real = ISSUED.find_iter(text).filter(|found| {
        let found = found.as_str();
        !is_placeholder(found) && is_varied(found) && !is_words(found)
    });
    real.map(|found| found.range()).collect()
}

/// Replaces everything that might be a credential. It errs toward hiding, unlike [`find`].
///
/// ```
/// use skills_core::secrets::redact;
///
/// assert_eq!(redact("log in with password=hunter2 now"), "log in with password=[redacted] now");
/// ```
pub fn redact(text: &str) -> Cow<'_, str> {
    let issued = ISSUED.find_iter(text).map(|found| found.range());
    let likely = LIKELY.captures_iter(text).filter_map(|found| {
        let (whole, value) = (found.get(0)?, found.iter().skip(1).flatten().next()?);
        let is_secret = match &text[whole.start()..value.start()] {
            "" => is_varied(value.as_str()) && !is_words(value.as_str()),
            // "The token is expired" holds none, but a password can be any word.
            label if label.ends_with(" is ") && !label.to_lowercase().starts_with("pass") => !value
                .as_str()
                .trim_end_matches(['.', ',', '!', '?'])
                .chars()
                .all(char::is_lowercase),
            _ => true,
        };
        is_secret.then(|| value.range())
    });
    let mut ranges: Vec<_> = issued.chain(likely).collect();
    if ranges.is_empty() {
        return text.into();
    }
    ranges.sort_by_key(|range| range.start);
    let mut safe = String::new();
    let mut end = 0;
    for range in ranges {
        if range.start >= end {
            safe.push_str(&text[end..range.start]);
            safe.push_str(REDACTED);
        }
        end = end.max(range.end);
    }
    (safe + &text[end..]).into()
}

fn is_varied(text: &str) -> bool {
    text.bytes().collect::<HashSet<_>>().len() >= 10
}

/// Whether the text is a long name, such as `sk-learn-pipeline-builder-v2`.
fn is_words(text: &str) -> bool {
    text.split(['-', '_']).all(|word| {
        let changes = word.as_bytes().windows(2).filter(|pair| {
            pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
        });
        let is_camel_case = word.bytes().any(|b| b.is_ascii_lowercase())
            && word.bytes().any(|b| b.is_ascii_uppercase());
        match changes.count() {
            0 | 1 => word.len() < 18,
            changes => is_camel_case && changes * 5 <= word.len(),
        }
    })
}
