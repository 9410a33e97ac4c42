//! A host's own setting, which Skillbook changes for as long as it is set up.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use skills_core::Problem;

use crate::settings::{SettingsFile, elements, lookup};

/// A value for one of a host's own settings. What it replaces is noted, and put back on removal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub(super) file: PathBuf,
    keys: Vec<String>,
    value: Value,
    mode: Mode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Mode {
    Replace,
    UnlessSet,
    Element,
}

/// What a file held before a [`Setting`] was made.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Former {
    Nothing,
    Value(Value),
}

impl Setting {
    /// Gives the setting that `keys` name this value, whatever it had.
    pub fn replace(file: impl Into<PathBuf>, keys: &[&str], value: impl Into<Value>) -> Self {
        let keys = keys.iter().map(ToString::to_string).collect();
        Self { file: file.into(), keys, value: value.into(), mode: Mode::Replace }
    }

    /// Like [`replace`](Self::replace), but a value that the user chose stays.
    pub fn unless_set(file: impl Into<PathBuf>, keys: &[&str], value: impl Into<Value>) -> Self {
        Self { mode: Mode::UnlessSet, ..Self::replace(file, keys, value) }
    }

    /// Adds an element to the list that `keys` name.
    pub fn element(file: impl Into<PathBuf>, keys: &[&str], element: impl Into<Value>) -> Self {
        Self { mode: Mode::Element, ..Self::replace(file, keys, element) }
    }

    /// Makes it, and returns what it replaced. That is `None` if there was nothing to do.
    pub(super) fn make(&self, file: &mut SettingsFile) -> Result<Option<Former>, Problem> {
        let keys = self.keys();
        let settings = file.value()?;
        let present = lookup(&settings, &keys);
        let former = match (self.mode, present) {
            (Mode::Element, Some(list)) if self.position_in(list).is_some() => return Ok(None),
            (Mode::Element, _) => {
                file.push(&keys, self.value.clone())?;
                return Ok(Some(Former::Nothing));
            }
            (_, None) => Former::Nothing,
            (Mode::Replace, Some(value)) if *value != self.value => Former::Value(value.clone()),
            (_, Some(_)) => return Ok(None),
        };
        file.set(&keys, self.value.clone())?;
        Ok(Some(former))
    }

    /// Puts `former` back, unless the user has chosen another value since.
    pub(super) fn take_back(&self, file: &mut SettingsFile, former: Former) -> Result<(), Problem> {
        let keys = self.keys();
        let settings = file.value()?;
        let Some(present) = lookup(&settings, &keys) else { return Ok(()) };
        if self.mode == Mode::Element {
            let Some(position) = self.position_in(present) else { return Ok(()) };
            return file.remove(&[&keys[..], &[&position.to_string()]].concat());
        }
        match former {
            _ if *present != self.value => Ok(()),
            Former::Nothing => file.remove(&keys),
            Former::Value(value) => file.set(&keys, value),
        }
    }

    fn keys(&self) -> Vec<&str> {
        self.keys.iter().map(String::as_str).collect()
    }

    fn position_in(&self, list: &Value) -> Option<usize> {
        elements(list).position(|element| *element == self.value)
    }
}
