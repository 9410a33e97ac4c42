//! The hashes by which a lock file names one version of a skill.

use feruca::{Collator, Locale, Tailoring};
use sha2::{Digest, Sha256};

use crate::files::{with_crlf, with_lf};

/// One version of a skill.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Version {
    /// The lock's `computedHash`, as the npm `skills` program computes it.
    pub(crate) hash: String,
    /// The same over the files behind symlinks, which that hash passes over.
    pub(crate) linked_hash: Option<String>,
}

/// How the line ends of text files are taken.
#[derive(Clone, Copy)]
pub(crate) enum LineEnds {
    AsTheyAre,
    Lf,
    Crlf,
}

impl LineEnds {
    /// A lock may be from a machine on which git converts line ends, or be read on one.
    pub(crate) const ALL: [Self; 3] = [Self::AsTheyAre, Self::Lf, Self::Crlf];
}

impl Version {
    /// A file name for it. There is none unless the hashes are hashes: anyone can write a lock.
    pub(crate) fn file_stem(&self) -> Option<String> {
        let stem = format!("{}{}", self.hash, self.linked_hash.as_deref().unwrap_or_default());
        let is_hex = stem.bytes().all(|byte| byte.is_ascii_hexdigit());
        (is_hex && matches!(stem.len(), 64 | 128)).then_some(stem)
    }
}

/// SHA-256 over each path and then its content, in the order of JavaScript's `localeCompare`.
pub(crate) fn hash(mut files: Vec<(&str, &[u8])>, line_ends: LineEnds) -> String {
    // Punctuation counts, as it does in Node.js: `a-b` comes before `a/b`, and both before `ab`.
    let ignores_punctuation = false;
    let mut collator = Collator::new(Tailoring::Cldr(Locale::Root), ignores_punctuation, true);
    files.sort_by(|(one, _), (other, _)| collator.collate(*one, *other));

    let mut sha = Sha256::new();
    for (path, bytes) in files {
        let converted = match line_ends {
            LineEnds::AsTheyAre => None,
            LineEnds::Lf => with_lf(bytes),
            LineEnds::Crlf => with_crlf(bytes),
        };
        sha.update(path);
        sha.update(converted.as_ref().map_or(bytes, String::as_bytes));
    }
    hex::encode(sha.finalize())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_hashed_in_the_order_that_node_gives() {
        let sorted_by_node = [
            "_x.md",
            ".env",
            "10.md",
            "2.md",
            "a.md",
            "A.md",
            "B.md",
            "é.md",
            "f.md",
            "ref_a.md",
            "ref-a.md",
            "ref.md",
            "ref/z.md",
            "refs.md",
            "SKILL.md",
            "я.md",
            "日本.md",
        ];
        let mut by_bytes: Vec<_> = sorted_by_node.iter().map(|path| (*path, &b"x"[..])).collect();
        by_bytes.sort_unstable();

        let expected = hex::encode(Sha256::digest(sorted_by_node.join("x") + "x"));
        assert_eq!(hash(by_bytes, LineEnds::AsTheyAre), expected);
    }
}
