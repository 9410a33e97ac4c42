//! Reads the user's, the project's and a named configuration file, and merges them.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use skills_core::{Problem, format};
use skills_loader::{Environment, Places};
use toml::{
    Table, Value,
    de::{DeTable, Deserializer},
};

use super::{Config, keys, left_out, project::Project};
use crate::{State, sources::real_path};

const PROJECT_FILE: &str = "skillbook.toml";
const MAX_BYTES: u64 = 1 << 20;

impl Config {
    /// Reads `<config dir>/skillbook/config.toml`, then `skillbook.toml` at the project's root,
    /// then `named`. A later file wins, except that lists of skills and folders add up. This blocks.
    ///
    /// Every build knows the same keys. One for a feature that this build lacks is ignored, and so
    /// is what the project's file may not set, each with a warning among the catalog's problems.
    ///
    /// A relative path starts from its file's folder, and `~/` from the home directory.
    pub fn load(environment: &Environment, named: Option<&Path>) -> Result<Self, Problem> {
        let places = Places::discover(environment);
        let named = named.map(|path| environment.resolve(path));
        let of_user = Self::user_file(environment).filter(|path| path.exists());
        let of_project = Some(places.root().join(PROJECT_FILE)).filter(|path| {
            path.exists() && named.as_ref().is_none_or(|named| real_path(named) != real_path(path))
        });

        let mut merged = Table::new();
        let mut files = Vec::new();
        let mut untrusted = Vec::new();
        let mut ignored = Vec::new();
        for (path, root) in [(of_user, None), (of_project, Some(places.root())), (named, None)] {
            let Some(path) = path else { continue };
            let project = root.map(|root| Project { root, of_user: &merged });
            let mut file = File::new(&path, project, environment);
            let table = file.read().map_err(|problem| problem.at(&path))?;
            if root.is_some() {
                untrusted.append(&mut file.folders);
            }
            ignored.extend(file.ignored.into_iter().map(|warning| warning.at(&path)));
            merge(&mut merged, table);
            files.push(path);
        }
        let config: Self = merged.try_into().map_err(|error| invalid(&error, ""))?;
        Ok(Self { files, ignored, untrusted, ..config })
    }

    /// Where the user's own file is, or would be.
    pub fn user_file(environment: &Environment) -> Option<PathBuf> {
        Some(environment.config_dir()?.join("skillbook").join("config.toml"))
    }
}

/// The settings of a text that is no file's, with their paths anchored in the working directory,
/// and a warning for each that has no effect.
pub(super) fn read_text(
    text: &str,
    environment: &Environment,
) -> Result<(Table, Vec<Problem>), Problem> {
    let imagined = environment.resolve(PROJECT_FILE);
    let mut file = File::new(&imagined, None, environment);
    let table = file.settings_in(text)?;
    Ok((table, file.ignored))
}

struct File<'a> {
    path: &'a Path,
    /// Its bounds, if this is the project's own file.
    project: Option<Project<'a>>,
    environment: &'a Environment,
    /// The folders that it names, once it is read.
    folders: Vec<PathBuf>,
    /// A warning for each setting that has no effect, once it is read.
    ignored: Vec<Problem>,
}

impl<'a> File<'a> {
    fn new(path: &'a Path, project: Option<Project<'a>>, environment: &'a Environment) -> Self {
        Self { path, project, environment, folders: Vec::new(), ignored: Vec::new() }
    }

    fn read(&mut self) -> Result<Table, Problem> {
        if let Some(project) = &self.project
            && let Err(warning) = project.admit_file(self.path)
        {
            self.ignored.push(warning);
            return Ok(Table::new());
        }
        let bytes = read_small(self.path).map_err(|error| {
            let cause = format!("cannot read the configuration: {error}");
            Problem::error("unreadable-config", cause, "name a TOML file that you can read")
        })?;
        self.settings_in(&format::decode(&bytes).0)
    }

    fn settings_in(&mut self, text: &str) -> Result<Table, Problem> {
        let mut table = self.parse(text)?;
        table.retain(|key, value| self.anchor_paths(key, value));
        Ok(table)
    }

    fn parse(&mut self, text: &str) -> Result<Table, Problem> {
        let mut written = DeTable::parse(text).map_err(|error| invalid(&error, text))?;
        if let Some(project) = &self.project {
            self.ignored.extend(project.remove_forbidden(written.get_mut(), text));
        }
        if let Some((at, problem)) = keys::first_unknown(written.get_ref()) {
            return Err(problem.within(text, at));
        }
        self.ignored.extend(left_out::warnings(written.get_ref(), text, &left_out::features()));
        // Typed here, where a wrong value still has a line.
        let config = Config::deserialize(Deserializer::from(written.clone()));
        config.map_err(|error| invalid(&error, text))?.time_zone()?;
        Table::deserialize(Deserializer::from(written)).map_err(|error| invalid(&error, text))
    }

    /// Anchors the paths under one top-level key, and tells whether the key is to be kept.
    fn anchor_paths(&mut self, key: &str, value: &mut Value) -> bool {
        match (key, value) {
            ("folders", Value::Array(paths)) => paths.retain_mut(|path| self.anchor(path)),
            ("state", Value::String(url)) if State::is_url(url) => {}
            ("builtin_dir" | "repos_dir" | "state", path) => return self.anchor(path),
            ("recall", Value::Table(recall)) => recall.retain(|key, model| {
                let is_relative = model.as_str().is_some_and(|model| model.starts_with(['.', '~']));
                key != "model" || !is_relative || self.anchor(model)
            }),
            _ => {}
        }
        true
    }

    /// Makes a path absolute, so that it means the same from any working directory. `false` if
    /// this file may not name it.
    fn anchor(&mut self, value: &mut Value) -> bool {
        let written = Path::new(value.as_str().unwrap_or_default());
        let in_home = written.strip_prefix("~").ok().zip(self.environment.home());
        let path = match in_home {
            Some((rest, home)) => home.join(rest),
            None => self.path.with_file_name("").join(written),
        };
        if let Some(project) = &self.project
            && let Err(warning) = project.admit_path(&path)
        {
            self.ignored.push(warning);
            return false;
        }
        *value = path.to_string_lossy().into_owned().into();
        self.folders.push(path);
        true
    }
}

fn read_small(path: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(path)? {
        metadata if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
        metadata if metadata.len() > MAX_BYTES => Err(io::Error::other("it is over 1 MiB")),
        _ => fs::read(path),
    }
}

pub(super) fn merge(merged: &mut Table, later: Table) {
    for (key, value) in later {
        match (merged.get_mut(&key), value) {
            (Some(Value::Table(merged)), Value::Table(later)) => merge(merged, later),
            (Some(Value::Array(merged)), Value::Array(later)) if key != "layers" => {
                merged.extend(later);
            }
            (_, value) => drop(merged.insert(key, value)),
        }
    }
}

fn invalid(error: &toml::de::Error, text: &str) -> Problem {
    let help = "correct that line; text goes in quotes, and a Windows path in single quotes";
    let problem = Problem::error("invalid-config", error.message().trim(), help);
    match error.span() {
        Some(span) => problem.within(text, span.start),
        None => problem,
    }
}
