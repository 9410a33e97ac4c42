//! Reads a `distributions.toml`.

use std::{
    collections::BTreeMap,
    fs,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use skills_core::{SkillName, format};
use toml::{Table, Value};

/// One table of the file. Its paths are absolute once it is read.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Distribution {
    #[serde(skip)]
    pub(crate) name: String,
    pub(crate) description: String,
    /// Skillbook's crates. With `skillbook-cli` it is a program, and otherwise a library.
    pub(crate) crates: Vec<String>,
    /// Each as `crate/feature`.
    pub(crate) features: Vec<String>,
    /// Crates that register sources, as Cargo writes dependencies.
    pub(crate) plugins: Table,
    /// Folders to embed.
    pub(crate) skills: Vec<PathBuf>,
    pub(crate) disabled: Vec<String>,
}

impl Distribution {
    pub(crate) fn read(manifest: &Path, name: &str) -> Result<Self> {
        Self::try_read(manifest, name).with_context(|| format!("in {}", manifest.display()))
    }

    fn try_read(manifest: &Path, name: &str) -> Result<Self> {
        let mut all: BTreeMap<String, Self> =
            toml::from_str(&format::decode(&fs::read(manifest)?).0)?;
        let names = all.keys().cloned().collect::<Vec<_>>().join(", ");
        let mut this =
            all.remove(name).with_context(|| format!("no [{name}]; there are {names}"))?;
        ensure!(name.is_ascii(), "[{name}] names a crate, so it must be ASCII");
        this.name = SkillName::portable(name)?.to_string();
        ensure!(!this.crates.is_empty(), "[{name}] has no `crates`; try [\"skillbook-cli\"]");
        for feature in &this.features {
            let owner = feature.split_once('/').map(|(owner, _)| owner);
            ensure!(
                owner.is_some_and(|owner| this.crates.iter().any(|name| name == owner)),
                "write the feature {feature:?} as crate/feature, for one of the `crates`"
            );
        }

        let base = path::absolute(manifest)?.with_file_name("");
        let folder = |path: &Path| {
            let folder = base.join(path);
            ensure!(folder.is_dir(), "there is no folder {}; correct the path", folder.display());
            Ok(dunce::canonicalize(folder)?)
        };
        this.skills = this.skills.iter().map(|path| folder(path)).collect::<Result<_>>()?;
        for (_, plugin) in &mut this.plugins {
            if let Some(Value::String(path)) = plugin.get_mut("path") {
                *path = folder(Path::new(path))?.display().to_string();
            }
        }
        Ok(this)
    }

    pub(crate) fn is_program(&self) -> bool {
        self.crates.iter().any(|name| name == "skillbook-cli")
    }

    /// The name of the generated crate.
    pub(crate) fn package(&self) -> String {
        format!("skillbook-dist-{}", self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::Distribution;

    fn refusal(manifest: &str) -> String {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, manifest).unwrap();
        format!("{:#}", Distribution::read(file.path(), "team").unwrap_err())
    }

    #[test]
    fn a_mistake_is_named() {
        assert!(refusal("[other]").ends_with("no [team]; there are other"));
        assert!(refusal("[team]\ncrate = []").contains("unknown field `crate`"));
        let with =
            |line: &str| refusal(&format!("\u{feff}[team]\r\ncrates = ['skillbook']\r\n{line}"));
        assert!(with("features = ['semantic']").contains("crate/feature"));
        assert!(with("skills = ['no-such-folder']").contains("no-such-folder"));
        assert!(with("plugins.a.path = 'no-such-crate'").contains("no-such-crate"));
    }
}
