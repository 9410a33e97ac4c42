//! `skills-lock.json`, in the form of the npm `skills` program. What is not understood is kept.

use std::{
    fs, io,
    path::{MAIN_SEPARATOR, Path, PathBuf},
};

use serde_json::{Map, Value};
use skills_core::{SkillName, format, layout};

use crate::{
    error::{At, Result, refuse},
    files,
    source::{self, Address, Source},
    version::Version,
};

const FILE_NAME: &str = "skills-lock.json";
const FORMAT: u64 = 1;
const MAX_BYTES: u64 = 16 << 20;
/// The keys of an entry that a new version replaces.
const OWN_KEYS: [&str; 7] =
    ["source", "sourceUrl", "ref", "sourceType", "skillPath", "computedHash", "linkedHash"];

pub(crate) struct Lock {
    path: PathBuf,
    /// The file as it was read, if there was one.
    original: Option<Vec<u8>>,
    document: Map<String, Value>,
    skills: Map<String, Value>,
    is_changed: bool,
}

/// What a lock says of one skill.
#[derive(Clone, Debug)]
pub(crate) struct Locked {
    pub(crate) source: Source,
    /// The path of its `SKILL.md` in the source. The npm program leaves it out for a folder.
    pub(crate) skill_path: Option<String>,
    pub(crate) version: Version,
}

/// The lock file, before and after a [`Plan`](crate::Plan).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LockEdit {
    /// Where it is.
    pub path: PathBuf,
    /// Its content when the plan was made, unless there was no such file.
    pub before: Option<Vec<u8>>,
    /// Its new content.
    pub after: Vec<u8>,
}

/// Where the lock of a folder of skills belongs: in the project, as the npm program has it, if the
/// folder is a project's `.agents/skills` or the like, and else close to the skills.
pub(crate) fn path_for(folder: &Path, home: Option<&Path>) -> PathBuf {
    let is_hidden = |path: &&Path| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    let agents = folder.parent().filter(is_hidden).filter(|_| folder.ends_with("skills"));
    let place = match (agents, agents.and_then(Path::parent)) {
        (Some(agents), project) if project == home => agents,
        (_, Some(project)) => project,
        _ => folder,
    };
    place.join(FILE_NAME)
}

/// The folder that the npm program gives a skill whose frontmatter, and lock entry, have `name`.
pub(crate) fn folder_name(name: &str) -> Option<SkillName> {
    let lower = name.to_lowercase();
    let words = lower.split(|c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '_');
    let joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let folder = match joined.trim_matches(['.', '-']) {
        // That program calls all of these `unnamed-skill`, so that each overwrites the last.
        "" => name.trim(),
        ascii => ascii,
    };
    SkillName::new(folder).ok().filter(|name| !layout::is_skipped_folder(name))
}

impl Lock {
    /// A missing or blank file is an empty lock.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let place = path.display();
        let original = match fs::symlink_metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Ok(found) if !found.is_file() => {
                refuse!("{place} is no regular file. Replace it by one.")
            }
            Ok(found) if found.len() > MAX_BYTES => {
                refuse!("{place} is over the limit of 16 MiB. Check that it is a lock file.")
            }
            _ => Some(fs::read(path).at(path)?),
        };
        let (text, is_lossy) = format::decode(original.as_deref().unwrap_or_default());
        if is_lossy {
            refuse!("{place} is not valid UTF-8. Save it as UTF-8.");
        }
        let json = if text.trim().is_empty() { "{}" } else { &text };
        let mut document: Map<String, Value> = match serde_json::from_str(json) {
            Ok(document) => document,
            Err(_) if text.contains("\n<<<<<<< ") => {
                refuse!("{place} has the markers of a merge conflict. Resolve that first.")
            }
            Err(cause) => refuse!("{place} is no lock file: {cause}. Mend it, or move it away."),
        };
        let format = document.entry("version").or_insert(FORMAT.into());
        if *format != FORMAT {
            refuse!(
                "{place} is of version {format}, and this release knows only version {FORMAT}. \
                 Use the program that wrote it."
            );
        }
        let Value::Object(skills) = document.entry("skills").or_insert(Map::new().into()).take()
        else {
            refuse!("In {place}, \"skills\" is no object. Mend it, or move the file away.");
        };
        Ok(Self { path: path.to_owned(), original, document, skills, is_changed: false })
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &String> {
        self.skills.keys()
    }

    /// The key of the skill that lives in a folder of this name.
    pub(crate) fn key_of(&self, name: &SkillName) -> Option<&String> {
        self.keys().find(|key| folder_name(key).as_ref() == Some(name))
    }

    /// Refuses an entry that this release cannot fetch.
    pub(crate) fn get(&self, key: &str) -> Result<Locked> {
        let text = |field: &str| self.skills.get(key)?.get(field)?.as_str();
        let (Some(kind), Some(named)) = (text("sourceType"), text("source")) else {
            refuse!("Its entry in {FILE_NAME} lacks a source or its type. Add the skill again.");
        };
        let source = match kind {
            "local" => {
                let path = self.folder().join(named);
                Source::Local(dunce::canonicalize(&path).unwrap_or(path))
            }
            "github" | "gitlab" | "git" => {
                let url = text("sourceUrl").unwrap_or(named);
                // To guess GitHub would fetch a stranger's repository of the same name.
                if kind != "github" && !url.contains(':') {
                    refuse!("Its entry in {FILE_NAME} lacks a sourceUrl. Add the skill again.");
                }
                let mut address = Address::remote(url)?;
                if let Some(reference) = text("ref").filter(|name| !name.is_empty()) {
                    address.set_reference(reference)?;
                }
                address.source
            }
            _ => refuse!("Its source is of the type {kind:?}. Use the program that added it."),
        };
        let version = Version {
            hash: text("computedHash").unwrap_or_default().to_owned(),
            linked_hash: text("linkedHash").map(str::to_owned),
        };
        Ok(Locked { source, skill_path: text("skillPath").map(str::to_owned), version })
    }

    pub(crate) fn set(&mut self, key: &str, locked: &Locked) {
        let mut entry = Map::new();
        for (field, value) in self.fields(locked) {
            entry.insert(field.to_owned(), value.into());
        }
        if let Some(Value::Object(old)) = self.skills.get(key) {
            let unknown = old.iter().filter(|(field, _)| !OWN_KEYS.contains(&field.as_str()));
            entry.extend(unknown.map(|(field, value)| (field.clone(), value.clone())));
        }
        let entry = Value::Object(entry);
        self.is_changed |= self.skills.get(key) != Some(&entry);
        self.skills.insert(key.to_owned(), entry);
    }

    pub(crate) fn remove(&mut self, key: &str) {
        self.is_changed |= self.skills.remove(key).is_some();
    }

    /// How to write it, if any entry changed.
    pub(crate) fn into_edit(mut self) -> Option<LockEdit> {
        if !self.is_changed {
            return None;
        }
        self.skills.sort_keys();
        self.document.insert("skills".to_owned(), self.skills.into());
        let mut text = format!("{:#}\n", Value::Object(self.document));
        if self.original.as_ref().is_some_and(|bytes| bytes.contains(&b'\r')) {
            text = text.replace('\n', "\r\n");
        }
        Some(LockEdit { path: self.path, before: self.original, after: text.into_bytes() })
    }

    /// In the npm program's order, so that the two do not rewrite each other's lines.
    fn fields(&self, locked: &Locked) -> Vec<(&'static str, String)> {
        let mut fields = Vec::new();
        match &locked.source {
            Source::Local(path) => {
                fields.push(("source", self.portable(path)));
                fields.push(("sourceType", "local".to_owned()));
            }
            Source::Git { remote, reference } => {
                fields.push(("source", remote.to_string()));
                let kind = match remote.shorthand() {
                    Some(_) => "github",
                    None if remote.url().starts_with("https://gitlab.com/") => "gitlab",
                    None => "git",
                };
                if kind != "github" {
                    fields.push(("sourceUrl", remote.url().to_owned()));
                }
                fields.extend(reference.clone().map(|name| ("ref", name)));
                fields.push(("sourceType", kind.to_owned()));
            }
        }
        fields.extend(locked.skill_path.clone().map(|path| ("skillPath", path)));
        fields.push(("computedHash", locked.version.hash.clone()));
        fields.extend(locked.version.linked_hash.clone().map(|hash| ("linkedHash", hash)));
        fields
    }

    /// A path from the lock's folder, so that it holds in another clone. The npm program agrees.
    fn portable(&self, path: &Path) -> String {
        let Ok(folder) = dunce::canonicalize(self.folder()) else {
            return path.display().to_string();
        };
        for (steps_up, above) in folder.ancestors().enumerate() {
            if let Ok(below) = path.strip_prefix(above) {
                let up =
                    if steps_up == 0 { ".".to_owned() } else { vec![".."; steps_up].join("/") };
                return files::join(&up, &below.to_string_lossy().replace(MAIN_SEPARATOR, "/"));
            }
        }
        path.display().to_string()
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

impl Locked {
    /// The skill's folder in the source, if the lock says.
    pub(crate) fn folder(&self) -> Result<Option<String>> {
        self.skill_path.as_deref().map(source::folder).transpose()
    }
}
