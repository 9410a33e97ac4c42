//! Settings files in JSON or TOML: read, and edited without harm to the rest of them.

mod json;
mod layout;
mod saving;
mod toml;

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use serde_json::Value;
use skills_core::{Problem, format::byte_order_mark_len};

pub(crate) use self::saving::save_all;

/// `.claude.json` holds the history of every project, and grows to megabytes.
const MAX_BYTES: u64 = 64 << 20;

/// A file of settings, with the edits that have not been [saved](Self::save) yet.
///
/// A setting is named by its keys from the top level down, where a number is a position in a
/// list. An edit keeps the file's comments, order and layout.
///
/// ```
/// use skillbook_hosts::settings::SettingsFile;
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("config.toml");
/// std::fs::write(&path, "model = 'o' # mine\n")?;
/// let mut file = SettingsFile::open(&path)?;
/// file.set(&["skills", "listed"], false.into())?;
/// assert_eq!(file.text(), "model = 'o' # mine\n\n[skills]\nlisted = false\n");
/// file.remove(&["skills", "listed"])?;
/// assert!(!file.is_changed());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct SettingsFile {
    path: PathBuf,
    /// What is on the disk. `None` if there is no such file.
    found: Option<String>,
    /// What is to be there.
    edited: Option<String>,
    /// What stood before the text, to be written back. It is usually empty.
    byte_order_mark: String,
    is_toml: bool,
}

impl SettingsFile {
    /// Reads the file, which need not exist. It is TOML if its name ends so, and otherwise JSON.
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let mut found = read_text(path).map_err(|error| {
            let cause = format!("cannot read the host's settings: {error}");
            let help = "make it a UTF-8 file that you can read";
            Problem::error("host-settings", cause, help).at(path)
        })?;
        let mut byte_order_mark = String::new();
        if let Some(text) = &mut found {
            let length = byte_order_mark_len(text.as_bytes());
            byte_order_mark.extend(text.drain(..length));
        }
        let is_toml = path.extension().is_some_and(|extension| extension == "toml");
        Ok(Self { path: path.to_owned(), edited: found.clone(), found, byte_order_mark, is_toml })
    }

    /// Like [`open`](Self::open), for a file that is TOML whatever its name.
    pub fn open_toml(path: &Path) -> Result<Self, Problem> {
        Ok(Self { is_toml: true, ..Self::open(path)? })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its text, as edited. That of a missing file is empty.
    pub fn text(&self) -> &str {
        self.edited.as_deref().unwrap_or_default()
    }

    /// Its text, as edited, if it is to exist.
    pub(crate) fn content(&self) -> Option<&str> {
        self.edited.as_deref()
    }

    /// Whether saving would change anything.
    pub fn is_changed(&self) -> bool {
        self.edited != self.found
    }

    /// Its settings, as edited. Those of a missing file are null.
    pub fn value(&self) -> Result<Value, Problem> {
        if self.is_toml { toml::value(self) } else { json::value(self) }
    }

    /// Gives a setting this value, and makes any objects on the way to it.
    pub fn set(&mut self, keys: &[&str], value: Value) -> Result<(), Problem> {
        if lookup(&self.value()?, keys) != Some(&value) {
            let set = if self.is_toml { toml::set } else { json::set };
            self.edited = Some(set(self, keys, value)?);
        }
        Ok(())
    }

    /// Adds an element to the end of a list, which is made if it is missing.
    pub fn push(&mut self, keys: &[&str], element: Value) -> Result<(), Problem> {
        match lookup(&self.value()?, keys) {
            None => self.set(keys, Value::Array(vec![element])),
            Some(Value::Array(_)) => {
                let push = if self.is_toml { toml::push } else { json::push };
                self.edited = Some(push(self, keys, element)?);
                Ok(())
            }
            Some(_) => Err(self.wrong_kind(keys, "a list")),
        }
    }

    /// Takes a setting out, and with it each list or object that this leaves empty.
    pub fn remove(&mut self, keys: &[&str]) -> Result<(), Problem> {
        if lookup(&self.value()?, keys).is_some() {
            let remove = if self.is_toml { toml::remove } else { json::remove };
            self.edited = Some(remove(self, keys)?);
        }
        Ok(())
    }

    /// Replaces the whole text, for a file that is Skillbook's alone. `None` deletes the file.
    pub fn replace(&mut self, text: Option<String>) {
        self.edited = text;
    }

    /// Writes the edits in one step. A link stays a link, and the file keeps its permissions.
    pub fn save(&self) -> Result<(), Problem> {
        save_all(std::slice::from_ref(self))
    }

    /// The problem of a file that is not what its host expects.
    pub fn invalid(&self, cause: impl Into<String>) -> Problem {
        Problem::error("host-settings", cause, "mend the file, and try again").at(&self.path)
    }

    fn wrong_kind(&self, keys: &[&str], expected: &str) -> Problem {
        if keys.is_empty() {
            return self.invalid(format!("this is not {expected}"));
        }
        self.invalid(format!("`{}` is not {expected}", keys.join(".")))
    }
}

/// The settings in a file. A missing one has null, and so has a broken one, which is noted.
pub(crate) fn read_or_note(path: &Path, problems: &mut Vec<Problem>) -> Value {
    match SettingsFile::open(path).and_then(|file| file.value()) {
        Ok(value) => value,
        Err(problem) => {
            problems.push(problem);
            Value::Null
        }
    }
}

/// The elements of a list. Anything else has none.
pub(crate) fn elements(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The members of an object. Anything else has none.
pub(crate) fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The setting that `keys` name, if it is there.
pub(crate) fn lookup<'a>(mut value: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    for key in keys {
        value = match value {
            Value::Array(list) => list.get(key.parse::<usize>().ok()?)?,
            other => other.get(key)?,
        };
    }
    Some(value)
}

/// `value` inside one object for each of `keys`.
fn nested(keys: &[&str], mut value: Value) -> Value {
    for key in keys.iter().rev() {
        value = serde_json::json!({ *key: value });
    }
    value
}

fn read_text(path: &Path) -> io::Result<Option<String>> {
    use io::ErrorKind::{NotADirectory, NotFound};

    match fs::metadata(path) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
        Ok(file) if !file.is_file() => Err(io::Error::other("it is not a regular file")),
        Ok(file) if file.len() > MAX_BYTES => Err(io::Error::other("it is over 64 MiB")),
        _ => fs::read_to_string(path).map(Some),
    }
}
