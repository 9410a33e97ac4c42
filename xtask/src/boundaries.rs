//! Checks that each crate depends only on the layers below its own.

use anyhow::{Result, ensure};
use cargo_metadata::DependencyKind;
use xshell::Shell;

use crate::workspace;

/// Crates that would give the contract a disk, a network or a runtime.
const NOT_IN_CONTRACT: [&str; 6] = ["tokio", "walkdir", "notify", "which", "reqwest", "sqlx"];

/// Crates that would give a library a terminal.
const ONLY_IN_PROGRAM: [&str; 3] = ["clap", "console", "indicatif"];

/// From the bottom up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Layer {
    Contract,
    PlugIn,
    Adapter,
    Library,
    Front,
    Program,
}

impl Layer {
    /// A new `skills-` crate is a plug-in until it is listed otherwise.
    fn of(name: &str) -> Option<Self> {
        match name {
            "skills-core" => Some(Self::Contract),
            "skills-sql" | "skills-model" => Some(Self::Adapter),
            "skillbook" => Some(Self::Library),
            "skillbook-bindings" | "skillbook-hosts" | "skillbook-mcp" => Some(Self::Front),
            "skillbook-cli" => Some(Self::Program),
            _ => name.starts_with("skills-").then_some(Self::PlugIn),
        }
    }
}

/// Whether a crate of the workspace is one that a program can take alone, with `skills-core`.
pub(crate) fn is_plug_in(name: &str) -> bool {
    Layer::of(name) == Some(Layer::PlugIn)
}

pub(crate) fn check(shell: &Shell) -> Result<()> {
    let metadata = workspace::metadata(shell)?;
    let mut faults = Vec::new();
    for package in metadata.workspace_packages() {
        let built_in =
            package.dependencies.iter().filter(|d| d.kind != DependencyKind::Development);
        faults.extend(built_in.filter_map(|dependency| {
            let rule = broken_rule(&package.name, &dependency.name, dependency.optional)?;
            Some(format!("{} depends on {}, but {rule}", package.name, dependency.name))
        }));
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

fn broken_rule(package: &str, dependency: &str, is_optional: bool) -> Option<&'static str> {
    match (Layer::of(package)?, Layer::of(dependency)) {
        (Layer::Contract, None) if NOT_IN_CONTRACT.contains(&dependency) => {
            Some("the contract knows no disk, network or runtime")
        }
        (layer, None) if layer != Layer::Program && ONLY_IN_PROGRAM.contains(&dependency) => {
            Some("only the program knows a terminal")
        }
        (layer, Some(other)) if other >= layer => Some("a crate may use only the layers below it"),
        (Layer::Adapter, Some(Layer::PlugIn)) if !is_optional => {
            Some("an adapter takes each plug-in behind a feature")
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::broken_rule;

    #[test]
    fn siblings_and_higher_layers_are_out_of_bounds() {
        assert!(broken_rule("skills-recall", "skills-core", false).is_none());
        assert!(broken_rule("skills-recall", "skills-loader", true).is_some());
        assert!(broken_rule("skills-sql", "skillbook", true).is_some());
        assert!(broken_rule("skills-core", "tokio", false).is_some());
        assert!(broken_rule("skillbook-mcp", "skillbook-hosts", false).is_some());
        assert!(broken_rule("skillbook-hosts", "console", false).is_some());
    }

    #[test]
    fn an_adapter_takes_plug_ins_only_by_feature() {
        assert!(broken_rule("skills-sql", "skills-memory", true).is_none());
        assert!(broken_rule("skills-sql", "skills-memory", false).is_some());
    }
}
