//! Merges a source's new version of a skill into a copy that may have been edited.

use std::collections::BTreeSet;

use serde::Serialize;
use similar::{MergeResolution, TextMerge};

use crate::files::{File, Files, folders_above, is_omitted_by_npm, is_same, within};

/// A merge by lines has no deadline, and its worst case grows with the square of the size.
const MAX_MERGED_BYTES: usize = 1 << 20;

/// One side of a merge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Side {
    /// The installed copy.
    Mine,
    /// The source.
    Theirs,
}

/// A place where the installed copy and the source disagree, and neither can simply win.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Conflict {
    /// The file's `/`-separated path in the skill's folder.
    pub path: String,
    /// The line in the installed file, from 1, unless it is about the whole file.
    pub line: Option<usize>,
    /// What each side did.
    pub cause: &'static str,
    /// The installed lines. They are empty if it is about the whole file.
    pub mine: String,
    /// The source's lines for that place.
    pub theirs: String,
}

/// The outcome, in which each conflict went to the preferred side.
pub(crate) struct Merged {
    pub(crate) files: Files,
    pub(crate) conflicts: Vec<Conflict>,
}

struct Merger {
    preferred: Side,
    conflicts: Vec<Conflict>,
}

/// `base` is the version that both sides started from. If that is unknown, all that differs is a
/// conflict, but for files that only the installed copy has.
pub(crate) fn merge(base: Option<&Files>, mine: &Files, theirs: &Files, preferred: Side) -> Merged {
    let mut merger = Merger { preferred, conflicts: Vec::new() };
    let mut files = Files::new();
    for path in mine.keys().chain(theirs.keys()).collect::<BTreeSet<_>>() {
        let merged = match base {
            Some(base) => merger.three_way(path, base.get(path), mine.get(path), theirs.get(path)),
            None => merger.two_way(path, mine.get(path), theirs.get(path)),
        };
        files.extend(merged.map(|file| (path.clone(), file)));
    }
    merger.part_files_from_folders(&mut files, mine);
    Merged { files, conflicts: merger.conflicts }
}

impl Merger {
    fn three_way(
        &mut self,
        path: &str,
        base: Option<&File>,
        mine: Option<&File>,
        theirs: Option<&File>,
    ) -> Option<File> {
        if mine.is_none() && is_omitted_by_npm(path) {
            return theirs.cloned();
        }
        if is_same(base, theirs) || is_same(mine, theirs) {
            return mine.cloned();
        }
        match (base, mine, theirs) {
            (Some(base), Some(mine), Some(theirs)) => {
                Some(self.both_have(path, base, mine, theirs))
            }
            _ if is_same(base, mine) => theirs.cloned(),
            (None, ..) => self.pick(path, "both you and the source added it", mine, theirs),
            (_, None, _) => {
                self.pick(path, "you deleted it, and the source changed it", mine, theirs)
            }
            (.., None) => {
                self.pick(path, "you changed it, and the source deleted it", mine, theirs)
            }
        }
    }

    fn two_way(&mut self, path: &str, mine: Option<&File>, theirs: Option<&File>) -> Option<File> {
        if mine.is_none() || theirs.is_none() || is_same(mine, theirs) {
            return mine.or(theirs).cloned();
        }
        self.pick(path, "it differs from the source's", mine, theirs)
    }

    /// For a file that the source changed.
    fn both_have(&mut self, path: &str, base: &File, mine: &File, theirs: &File) -> File {
        let is_executable =
            changed_side(base.is_executable, mine.is_executable, theirs.is_executable);
        if base.bytes == mine.bytes {
            return File { bytes: theirs.bytes.clone(), is_executable };
        }
        let texts = [base, mine, theirs].map(mergeable_text);
        let [Some(base_text), Some(my_text), Some(their_text)] = &texts else {
            self.conflict(path, "both changed it, and it is binary or over 1 MiB");
            return self.preferred_of(mine, theirs).clone();
        };
        let mut text = self.merge_lines(path, base_text, my_text, their_text);
        if changed_side(base.has_crlf(), mine.has_crlf(), theirs.has_crlf()) {
            text = text.replace('\n', "\r\n");
        }
        File { bytes: text.into_bytes(), is_executable }
    }

    fn merge_lines(&mut self, path: &str, base: &str, mine: &str, theirs: &str) -> String {
        // Editors add or drop the last line end unasked, which must not count as an edit of the line.
        let [base_lines, my_lines, their_lines] = [base, mine, theirs].map(with_last_line_end);
        let merge = TextMerge::from_lines(&*base_lines, &*my_lines, &*their_lines);
        let mut text = String::new();
        for region in merge.regions() {
            let my_part: String = region.ours_range().filter_map(|n| merge.ours_line(n)).collect();
            let their_part: String =
                region.theirs_range().filter_map(|n| merge.theirs_line(n)).collect();
            match region.resolution() {
                MergeResolution::Theirs => text += &their_part,
                MergeResolution::Conflict => {
                    text += self.preferred_of(&my_part, &their_part);
                    self.conflicts.push(Conflict {
                        path: path.to_owned(),
                        line: Some(region.ours_range().start + 1),
                        cause: "both you and the source changed these lines",
                        mine: my_part,
                        theirs: their_part,
                    });
                }
                _ => text += &my_part,
            }
        }
        if !changed_side(base.ends_with('\n'), mine.ends_with('\n'), theirs.ends_with('\n')) {
            text.truncate(text.strip_suffix('\n').unwrap_or(&text).len());
        }
        text
    }

    /// One side may have put a file where the other has put a folder.
    fn part_files_from_folders(&mut self, files: &mut Files, mine: &Files) {
        let folders = files.keys().flat_map(|path| folders_above(path));
        let clashes: BTreeSet<_> =
            folders.filter(|folder| files.contains_key(*folder)).map(str::to_owned).collect();
        for clash in clashes {
            self.conflict(&clash, "it is a file on one side, and a folder on the other");
            let file_wins = mine.contains_key(&clash) == (self.preferred == Side::Mine);
            if file_wins {
                files.retain(|path, _| within(&clash, path).is_none_or(str::is_empty));
            } else {
                files.remove(&clash);
            }
        }
    }

    /// Notes a conflict over a whole file, and gives the preferred side's.
    fn pick(
        &mut self,
        path: &str,
        cause: &'static str,
        mine: Option<&File>,
        theirs: Option<&File>,
    ) -> Option<File> {
        self.conflict(path, cause);
        self.preferred_of(mine, theirs).cloned()
    }

    fn conflict(&mut self, path: &str, cause: &'static str) {
        let path = path.to_owned();
        let conflict =
            Conflict { path, line: None, cause, mine: String::new(), theirs: String::new() };
        self.conflicts.push(conflict);
    }

    fn preferred_of<T>(&self, mine: T, theirs: T) -> T {
        match self.preferred {
            Side::Mine => mine,
            Side::Theirs => theirs,
        }
    }
}

/// Merges a yes or no, over which two sides cannot conflict.
fn changed_side(base: bool, mine: bool, theirs: bool) -> bool {
    if mine == base { theirs } else { mine }
}

fn mergeable_text(file: &File) -> Option<String> {
    if file.bytes.len() > MAX_MERGED_BYTES { None } else { file.text() }
}

fn with_last_line_end(text: &str) -> String {
    if text.is_empty() || text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") }
}

#[cfg(test)]
mod tests;
