//! A skill's files in memory, and the `/`-separated paths that name them.

use std::collections::BTreeMap;

use skills_core::{format, layout};

/// The files of one skill, by their paths in its folder.
pub(crate) type Files = BTreeMap<String, File>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct File {
    pub(crate) bytes: Vec<u8>,
    pub(crate) is_executable: bool,
}

impl File {
    /// Its text with `\n` line ends and no byte order mark, unless it is binary.
    pub(crate) fn text(&self) -> Option<String> {
        let text = format::exact_text(&self.bytes)?;
        Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
    }

    pub(crate) fn has_crlf(&self) -> bool {
        format::exact_text(&self.bytes).is_some_and(|text| text.contains("\r\n"))
    }
}

/// Whether two files, or their absences, differ at most in how an editor or git saved them.
pub(crate) fn is_same(one: Option<&File>, other: Option<&File>) -> bool {
    let (Some(one), Some(other)) = (one, other) else { return one.is_none() && other.is_none() };
    one.bytes == other.bytes || one.text().is_some_and(|text| other.text() == Some(text))
}

pub(crate) fn are_same(one: &Files, other: &Files) -> bool {
    one.len() == other.len() && one.iter().all(|(path, file)| is_same(Some(file), other.get(path)))
}

/// Whether `copy` has the files of `original` and no others, less those that the npm program omits.
pub(crate) fn is_copy_of(copy: &Files, original: &Files) -> bool {
    let is_left_out = |path: &String| is_omitted_by_npm(path) && !copy.contains_key(path);
    let mut paths = copy.keys().chain(original.keys());
    paths.all(|path| is_left_out(path) || is_same(copy.get(path), original.get(path)))
}

/// Whether the npm program hashes this file, but does not copy it.
pub(crate) fn is_omitted_by_npm(path: &str) -> bool {
    split(path).1 == "metadata.json"
}

/// The `SKILL.md`, in whatever letter case.
pub(crate) fn skill_file(files: &Files) -> Option<&File> {
    files.iter().find(|(path, _)| layout::is_skill_file(path)).map(|(_, file)| file)
}

/// The bytes with `\n` line ends, if they are UTF-8 text.
pub(crate) fn with_lf(bytes: &[u8]) -> Option<String> {
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))?;
    Some(text.replace("\r\n", "\n"))
}

/// The bytes with `\r\n` line ends, if they are UTF-8 text.
pub(crate) fn with_crlf(bytes: &[u8]) -> Option<String> {
    Some(with_lf(bytes)?.replace('\n', "\r\n"))
}

/// Joins two paths, of which either may be empty.
pub(crate) fn join(above: &str, below: &str) -> String {
    let slash = if above.is_empty() || below.is_empty() { "" } else { "/" };
    format!("{above}{slash}{below}")
}

/// A path's folder, which is empty at the top, and its last name.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// The folders that lead to a path, from the outermost, without the top.
pub(crate) fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

/// The part of `path` that is below `folder`, or is empty if they are the same.
pub(crate) fn within<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}
