//! Finds credentials in text.
//!
//! It scans once, by hand: every short-lived process redacts a message, and would spend longer on
//! compiling regexes than on the rest of its work.

use std::{borrow::Cow, collections::HashSet, ops::Range};

/// What [`redact`] puts in the place of a secret.
#[doc(hidden)]
pub const REDACTED: &str = "[redacted]";

/// Prefixes that an issuer gives to nothing but credentials.
const ISSUED: &str = "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- hf_ npm_ pypi- xoxa- xoxb- \
    xoxe- xoxp- xoxr- xoxs- AIza sk- sk_live_ rk_live_";
/// The ends of names whose value can be any word.
const PASSWORDS: &str = "password passwd passphrase passcode pwd _pass";
/// The ends of other names that people give to credentials.
const LABELS: &str = "secret token credential credentials apikey accesskey secretkey _key -key";
/// How far the value may stand from such a name, in "the password for the database is".
const MAX_QUALIFIER_BYTES: usize = 60;

/// The places in `text` that hold what looks like a real credential, and not a placeholder.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let is_placeholder = |found: &str| {
        let lower = found.to_ascii_lowercase();
        let fillers = ["example", "xxxx", "your", "placeholder", "redacted", "dummy", "0000000"];
        fillers.iter().any(|filler| lower.contains(filler)) || found.contains(['$', '{', '<', '['])
    };
    let credential = |word: Range<usize>| {
        let is_scheme = text[word.end..].starts_with("://");
        if is_scheme { url_password(text, word) } else { issued(text, word) }
    };
    let mut found = joined(words(text).filter_map(credential).collect());
    found.retain(|range| !is_placeholder(&text[range.clone()]) && is_random(&text[range.clone()]));
    found
}

/// Replaces everything that might be a credential. It errs toward hiding, unlike [`find`].
///
/// ```
/// use skills_core::secrets::redact;
///
/// assert_eq!(redact("log in with password=hunter2 now"), "log in with password=[redacted] now");
/// ```
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for word in words(text) {
        // What lies inside a find is not searched again, which keeps the scan linear.
        if ranges.last().is_none_or(|last| !last.contains(&word.start) || last.end == word.end) {
            let found = issued(text, word.clone()).or_else(|| labelled(text, word.clone()));
            let found = found.or_else(|| attached_password(text, word.clone()));
            let found = found.or_else(|| url_password(text, word));
            ranges.extend(found.filter(|found| !is_redacted(&text[found.clone()])));
        }
    }
    ranges.extend(opaque(text));
    if ranges.is_empty() {
        return text.into();
    }
    let mut safe = String::new();
    let mut end = 0;
    for range in joined(ranges) {
        safe.extend([&text[end..range.start], REDACTED]);
        end = range.end;
    }
    (safe + &text[end..]).into()
}

/// Whether a value is the mark of an earlier pass. To hide it again would swallow what follows it.
fn is_redacted(value: &str) -> bool {
    let after = value.trim_start_matches(['"', '\'', '`']).strip_prefix(REDACTED);
    after
        .is_some_and(|after| after.is_empty() || after.starts_with(|c| ".,;:!?)]}\"'`".contains(c)))
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    runs(text, is_word)
}

/// The longest stretches of the characters that `is_in` accepts.
fn runs(text: &str, is_in: fn(char) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let run = run_at(text, end + text[end..].find(is_in)?, is_in);
        end = run.end;
        Some(run)
    })
}

fn run_at(text: &str, start: usize, is_in: impl Fn(char) -> bool) -> Range<usize> {
    start..text[start..].find(|c| !is_in(c)).map_or(text.len(), |length| start + length)
}

fn joined(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
        overlaps
    });
    ranges
}

/// A credential in an issuer's format that starts with this word.
fn issued(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let name = &text[word.clone()];
    if name.ends_with("-----BEGIN") {
        return private_key(text, word.end - "-----BEGIN".len());
    }
    if name.starts_with("eyJ") && text[word.end..].starts_with(".eyJ") {
        let claims = run_at(text, word.end + 1, is_word);
        let is_signed = text[claims.end..].starts_with('.');
        return is_signed.then(|| word.start..run_at(text, claims.end + 1, is_word).end);
    }
    let is_aws = name.len() == 20
        && (name.starts_with("AKIA") || name.starts_with("ASIA"))
        && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    let has_prefix = |prefix| name.strip_prefix(prefix).is_some_and(|rest| rest.len() >= 20);
    (is_aws || (name.len() > 20 && ISSUED.split(' ').any(has_prefix))).then_some(word)
}

fn private_key(text: &str, start: usize) -> Option<Range<usize>> {
    let title = |at: usize| run_at(text, at, |c| c.is_ascii_uppercase() || c == ' ');
    let kind = title(start + "-----BEGIN".len());
    if !text[kind.clone()].contains("PRIVATE KEY") || !text[kind.end..].starts_with("-----") {
        return None;
    }
    let is_body = |c: char| c.is_ascii_alphanumeric() || c.is_whitespace() || "+/=:,\\".contains(c);
    let body = run_at(text, kind.end + "-----".len(), is_body);
    let end = match text[body.end..].starts_with("-----END") {
        true => run_at(text, title(body.end + "-----END".len()).end, |c| c == '-').end,
        false => body.end,
    };
    (body.len() >= 40).then_some(start..end)
}

/// The value after a word such as `password` or `Bearer`.
fn labelled(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let name = text[word.clone()].to_ascii_lowercase();
    let ends_in = |ends: &str| ends.split(' ').any(|end| name.ends_with(end));
    let is_password = ends_in(PASSWORDS) || name == "pw";
    let is_weak = ["key", "pass", "pin", "bearer", "basic"].contains(&name.as_str());
    if !is_password && !is_weak && !ends_in(LABELS) {
        return None;
    }
    let after = &text[word.end..];
    let after = if is_weak { after } else { past_qualifier(after) };
    let rest = after.strip_prefix(['"', '\'', '`']).unwrap_or(after).trim_start_matches(' ');
    let assigned = rest.strip_prefix([':', '=']).map(|rest| rest.trim_start_matches(['=', '>']));
    let stated = ["is ", "is: ", "was ", "to "].iter().find_map(|verb| rest.strip_prefix(verb));
    let rest = assigned.or(stated).or(after.strip_prefix(' '))?.trim_start_matches(' ');
    let value = value_at(text, text.len() - rest.len());

    let found = text[value.clone()].trim_end_matches(['.', ',', '!', '?', ')']);
    let is_plain = found.chars().all(char::is_lowercase);
    let is_code = found.len() >= 4 && found.contains(|c: char| c.is_ascii_digit());
    let is_secret = match (assigned, stated) {
        _ if is_weak => is_code || (found.len() >= 16 && !is_words(found)),
        (Some(_), _) => true,
        // "The token is expired" holds none, but a password can be any word.
        (_, Some(_)) => !is_plain || (is_password && !after.starts_with(" to ")),
        _ => is_code,
    };
    (is_secret && !found.is_empty()).then_some(value)
}

/// Passes over " for the staging database", where a statement of the value follows it.
fn past_qualifier(after: &str) -> &str {
    if ![" for ", " of ", " on "].iter().any(|opening| after.starts_with(opening)) {
        return after;
    }
    let near = &after[..after.floor_char_boundary(MAX_QUALIFIER_BYTES)];
    let clause = near.split([',', ';', '\n']).next().unwrap_or(near);
    let end = [" is ", " was ", ": ", " = "].iter().filter_map(|verb| clause.find(verb)).min();
    end.map_or(after, |end| &after[end..])
}

/// The password in `mysql -pS3cret`, but not a port or a flag such as `-p8080` or `-pthread`.
fn attached_password(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    if !text[word.clone()].starts_with("-p") {
        return None;
    }
    let value = value_at(text, word.start + "-p".len());
    let found = &text[value.clone()];
    let is_mixed = found.contains(char::is_alphabetic)
        && found.contains(|c: char| c.is_ascii_digit() || c.is_uppercase());
    (found.len() >= 6 && is_mixed).then_some(value)
}

/// A quotation on one line, or else everything up to the next space.
fn value_at(text: &str, start: usize) -> Range<usize> {
    let quote = text[start..].chars().next().filter(|c| matches!(c, '"' | '\'' | '`'));
    let quoted = quote.and_then(|quote| {
        let inside = run_at(text, start + 1, |c| c != quote && c != '\n');
        text[inside.end..].starts_with(quote).then_some(start..inside.end + 1)
    });
    // No credential is this long, and an endless one would be read once for each label in it.
    let limit = text.floor_char_boundary(start + 4096);
    quoted.unwrap_or_else(|| run_at(&text[..limit], start, |c| !c.is_whitespace()))
}

/// The password in `scheme://user:password@host`, or in `-u user:password`.
fn url_password(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let after = &text[word.end..];
    let login = if after.starts_with("://") {
        let authority = run_at(text, word.end + 3, |c| !c.is_whitespace() && c != '/');
        authority.start..authority.start + text[authority].rfind('@')?
    } else if matches!(&text[word.clone()], "-u" | "--user") && after.starts_with(' ') {
        value_at(text, word.end + 1)
    } else {
        return None;
    };
    let start = login.start + text[login.clone()].find(':')? + 1;
    (start < login.end).then_some(start..login.end)
}

/// Long strings that are neither words nor paths.
fn opaque(text: &str) -> impl Iterator<Item = Range<usize>> {
    let plain = runs(text, |c| is_word(c) || c == '+')
        .filter(|run| run.len() >= 24 && is_random(&text[run.clone()]));
    let base64 =
        runs(text, |c| c.is_ascii_alphanumeric() || matches!(c, '+' | '/')).filter(|run| {
            let capitals = text[run.clone()].bytes().filter(u8::is_ascii_uppercase).count();
            run.len() >= 40 && capitals * 4 >= run.len() && is_random(&text[run.clone()])
        });
    plain.chain(base64)
}

fn is_random(text: &str) -> bool {
    text.bytes().collect::<HashSet<_>>().len() >= 10 && !is_words(text)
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
