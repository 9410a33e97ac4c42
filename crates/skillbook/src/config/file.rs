//! Reads the user's, the project's and a named configuration file, and merges them.

use std::{
    fs, io,
    path::{Component, Path, PathBuf},
};

use skills_core::{Problem, format};
use skills_loader::{Environment, Places};
use toml::{Table, Value, de::DeTable};

use super::{Config, keys};
use crate::{State, sources::real_path};

const PROJECT_FILE: &str = "skillbook.toml";
const MAX_BYTES: u64 = 1 << 20;

impl Config {
    /// Reads `<config dir>/skillbook/config.toml`, then `skillbook.toml` at the project's root,
    /// then `named`. A later file wins, except that `disabled` and `folders` add up. This blocks.
    ///
    /// A relative path starts from its file's folder, and `~/` from the home directory.
    pub fn load(environment: &Environment, named: Option<&Path>) -> Result<Self, Problem> {
        let places = Places::discover(environment);
        let named = named.map(|path| environment.resolve(path));
        let of_user = Self::user_file(environment).filter(|path| path.exists());
        let of_project = Some(places.root().join(PROJECT_FILE)).filter(|path| {
            path.exists() && named.as_ref().is_none_or(|named| real_path(named) != real_path(path))
        });

        let (mut merged, mut files, mut untrusted) = (Table::new(), Vec::new(), Vec::new());
        for (path, project) in [(of_user, None), (of_project, Some(places.root())), (named, None)] {
            let Some(path) = path else { continue };
            let mut file = File { path: &path, project, environment, folders: Vec::new() };
            merge(&mut merged, file.read().map_err(|problem| problem.at(&path))?);
            untrusted.extend(project.map(|_| file.folders).unwrap_or_default());
            files.push(path);
        }
        let config: Self = merged.try_into().map_err(|error| invalid(&error, ""))?;
        Ok(Self { files, untrusted, ..config })
    }

    /// Where the user's own file is, or would be.
    pub fn user_file(environment: &Environment) -> Option<PathBuf> {
        Some(environment.config_dir()?.join("skillbook").join("config.toml"))
    }
}

struct File<'a> {
    path: &'a Path,
    /// The project's root, if this is the project's own file.
    project: Option<&'a Path>,
    environment: &'a Environment,
    /// The folders that it names, once it is read.
    folders: Vec<PathBuf>,
}

impl File<'_> {
    fn read(&mut self) -> Result<Table, Problem> {
        self.confine(self.path)?;
        let bytes = read_small(self.path).map_err(|error| {
            let cause = format!("cannot read the configuration: {error}");
            Problem::error("unreadable-config", cause, "name a TOML file that you can read")
        })?;
        let text = format::decode(&bytes).0;
        let written = DeTable::parse(&text).map_err(|error| invalid(&error, &text))?;
        if let Some((at, problem)) = keys::first_fault(written.get_ref(), self.project.is_none()) {
            return Err(problem.within(&text, at));
        }
        // Typed here, where a wrong value still has a line.
        let config: Config = toml::from_str(&text).map_err(|error| invalid(&error, &text))?;
        config.time_zone()?;

        let mut table: Table = text.parse().map_err(|error| invalid(&error, &text))?;
        for (key, value) in &mut table {
            match (key.as_str(), value) {
                ("folders", Value::Array(paths)) => {
                    paths.iter_mut().try_for_each(|path| self.anchor(path))?;
                }
                ("state", Value::String(url)) if State::is_url(url) => {}
                ("builtin_dir" | "repos_dir" | "state", path) => self.anchor(path)?,
                ("recall", Value::Table(recall)) => {
                    let is_relative = |model: &str| model.starts_with(['.', '~']);
                    let model =
                        recall.get_mut("model").filter(|m| m.as_str().is_some_and(is_relative));
                    model.into_iter().try_for_each(|path| self.anchor(path))?;
                }
                _ => {}
            }
        }
        Ok(table)
    }

    /// Makes a path absolute, so that it means the same from any working directory.
    fn anchor(&mut self, value: &mut Value) -> Result<(), Problem> {
        let written = Path::new(value.as_str().unwrap_or_default());
        let in_home = written.strip_prefix("~").ok().zip(self.environment.home());
        let path = match in_home {
            Some((rest, home)) => home.join(rest),
            None => self.path.with_file_name("").join(written),
        };
        self.confine(&path)?;
        *value = path.to_string_lossy().into_owned().into();
        self.folders.push(path);
        Ok(())
    }

    fn confine(&self, path: &Path) -> Result<(), Problem> {
        let Some(root) = self.project else { return Ok(()) };
        let real = real_path(path);
        if real.starts_with(root) && !real.components().any(|step| step == Component::ParentDir) {
            return Ok(());
        }
        let cause = format!("{} is outside the project, which cannot name it", real.display());
        Err(Problem::error("untrusted-key", cause, "set it in your own configuration instead"))
    }
}

fn read_small(path: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(path)? {
        metadata if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
        metadata if metadata.len() > MAX_BYTES => Err(io::Error::other("it is over 1 MiB")),
        _ => fs::read(path),
    }
}

fn merge(merged: &mut Table, later: Table) {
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
