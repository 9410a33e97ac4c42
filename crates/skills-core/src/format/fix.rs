//! Writes the repairs that have one right answer back into a file's bytes.

use super::{
    encoding::{decode, edit_as_utf8},
    fences::Fences,
    read,
    repair::{self, Goal},
};

/// The file with its frontmatter repaired, or `None` if nothing can be repaired for certain.
///
/// Every other byte stays: line ends, the byte order mark, the encoding, comments and the body.
///
/// ```
/// let fixed = skills_core::format::fix(b"---\r\ndescription: Use when: late\r\n---\r\n");
/// assert_eq!(fixed.unwrap(), b"---\r\ndescription: \"Use when: late\"\r\n---\r\n");
/// ```
pub fn fix(bytes: &[u8]) -> Option<Vec<u8>> {
    let before = read(bytes).ok().filter(|document| !document.problems.is_empty())?;
    let fixed = edit_as_utf8(bytes, fix_utf8)?;
    // A fix must not change what the skill means.
    let after = read(&fixed).ok()?;
    (fixed != bytes && after.meta == before.meta).then_some(fixed)
}

fn fix_utf8(bytes: &[u8]) -> Option<Vec<u8>> {
    let (text, _) = decode(bytes);
    let fences = Fences::find(&text)?;
    let original = fences.lines(&text);
    let mended = repair::mend(original.clone(), fences.first_line, Goal::Fix);

    let mut fixed = Vec::with_capacity(bytes.len());
    for (number, (content, ending)) in (1_usize..).zip(raw_lines(bytes)) {
        let changed = number
            .checked_sub(fences.first_line)
            .filter(|at| original.get(*at) != mended.lines.get(*at) || mended.dropped.contains(at));
        match changed {
            None => fixed.extend([content, ending].concat()),
            // Rewriting this line would lose the bytes that could not be decoded.
            Some(_) if str::from_utf8(content).is_err() => return None,
            Some(at) if mended.dropped.contains(&at) => {}
            Some(at) => fixed.extend([mended.lines[at].as_bytes(), ending].concat()),
        }
    }
    Some(fixed)
}

/// Each line with its own ending, counted as [`decode`] counts them.
fn raw_lines(mut bytes: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    std::iter::from_fn(move || {
        let end = memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len());
        let (content, rest) = bytes.split_at(end);
        let length = if rest.starts_with(b"\r\n") { 2 } else { rest.len().min(1) };
        let (ending, next_lines) = rest.split_at(length);
        bytes = next_lines;
        (end + length > 0).then_some((content, ending))
    })
}
