//! What a set-up replaced in a host's files, kept so that its removal can be exact.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use skills_core::{Digest, Problem};

use super::{Part, Setting, setting::Former};
use crate::settings::SettingsFile;

/// In the host's own folder, so that it moves and goes with the settings that it speaks of.
const FILE_NAME: &str = "skillbook-setup.json";
/// A longer stretch of a user's file is not worth keeping a copy of.
const MAX_PATCH_BYTES: usize = 4096;

/// Its JSON form is a stored format.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Ledger {
    /// Oldest first.
    pub(super) settings: Vec<Record>,
    pub(super) patches: BTreeMap<PathBuf, Patch>,
}

/// A setting that Skillbook made.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) purpose: Purpose,
    /// The project that it was made for, unless it is for all.
    pub(super) project: Option<PathBuf>,
    pub(super) setting: Setting,
    pub(super) former: Former,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Purpose {
    Lean,
    /// To hide the skill of this name.
    Hide(String),
}

/// The way from a file that Skillbook's entries were taken out of, back to the user's own bytes.
///
/// Taking them out gives the same settings, but cannot know whether an empty list was there
/// before, or the file itself, or how a number was spelled.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Patch {
    /// The text that it fits. Once the user has edited the file, it no longer does.
    fits: Digest,
    start: usize,
    end: usize,
    /// What replaces the bytes from `start` to `end`. `None` if there was no file.
    original: Option<String>,
}

impl Ledger {
    pub(super) fn path(host_folder: &Path) -> PathBuf {
        host_folder.join(FILE_NAME)
    }

    pub(super) fn read(file: &SettingsFile) -> Result<Self, Problem> {
        let Some(text) = file.content() else { return Ok(Self::default()) };
        serde_json::from_str(text).map_err(|error| {
            let cause = format!("the notes on what `setup` changed cannot be read: {error}");
            let help = "delete the file, and undo `--lean` and `disable` in the host by hand";
            Problem::error("host-settings", cause, help).at(file.path())
        })
    }

    /// An empty ledger leaves no file.
    pub(super) fn write(&self, file: &mut SettingsFile) -> Result<(), Problem> {
        if self.settings.is_empty() && self.patches.is_empty() {
            file.replace(None);
            return Ok(());
        }
        let text = serde_json::to_string_pretty(self).map_err(|e| file.invalid(e.to_string()))?;
        file.replace(Some(text + "\n"));
        Ok(())
    }
}

impl Purpose {
    pub(super) fn part(&self) -> Part {
        match self {
            Self::Lean => Part::Lean,
            Self::Hide(_) => Part::Hidden,
        }
    }
}

impl Patch {
    /// The patch that turns `text` into `original`, if they differ and not by much.
    pub(super) fn between(text: &str, original: Option<&str>) -> Option<Self> {
        let fits = Digest::of(text);
        let Some(original) = original else {
            return Some(Self { fits, start: 0, end: text.len(), original: None });
        };
        let start = shared_bytes(text.chars(), original.chars());
        let after = shared_bytes(text[start..].chars().rev(), original[start..].chars().rev());
        let differing = &original[start..original.len() - after];
        if text == original || differing.len() > MAX_PATCH_BYTES {
            return None;
        }
        Some(Self { fits, start, end: text.len() - after, original: Some(differing.to_owned()) })
    }

    pub(super) fn apply(self, file: &mut SettingsFile) {
        let text = file.text();
        if Digest::of(text) == self.fits
            && let Some(before) = text.get(..self.start)
            && let Some(after) = text.get(self.end..)
        {
            let patched = self.original.map(|original| format!("{before}{original}{after}"));
            file.replace(patched);
        }
    }
}

/// How many bytes the two have in common before they differ.
fn shared_bytes(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    one.zip(other).take_while(|(a, b)| a == b).map(|(shared, _)| shared.len_utf8()).sum()
}
