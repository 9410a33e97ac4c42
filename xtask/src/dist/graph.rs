//! Checks, before anything is built, that every plug-in registers with the same `skills-core`.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use cargo_metadata::{DependencyKind, Metadata, MetadataCommand, PackageId};
use xshell::Shell;

use super::Distribution;

/// The package names of the plug-ins, which a dependency's own name may differ from.
///
/// Two copies of `skills-core` make two registries, and the program would read only one.
pub(super) fn plugins(shell: &Shell, distribution: &Distribution) -> Result<Vec<String>> {
    let graph = MetadataCommand::new().current_dir(shell.current_dir()).verbose(true).exec()?;
    let root = &graph.root_package().context("the generated crate has no package")?.id;
    let direct = |name: &str| {
        let found = dependencies(&graph, root).find(|id| graph[*id].name == name);
        found.with_context(|| format!("the plug-in {name} has no library to link"))
    };
    let core = direct("skills-core")?;

    let mut names = Vec::new();
    for (key, declared) in &distribution.plugins {
        let name = declared.get("package").and_then(|name| name.as_str()).unwrap_or(key);
        let mut pending = vec![direct(name)?];
        let mut seen = HashSet::new();
        while let Some(id) = pending.pop() {
            let package = &graph[id];
            ensure!(
                package.name != "skills-core" || id == core,
                "the plug-in {name} is built against another skills-core ({} at {}), so its skills \
                 would be lost; have it ask for skills-core = \"{}\"",
                package.version,
                package.manifest_path.with_file_name(""),
                graph[core].version,
            );
            pending.extend(dependencies(&graph, id).filter(|id| seen.insert(*id)));
        }
        names.push(name.to_owned());
    }
    Ok(names)
}

/// What is linked into a package.
fn dependencies<'a>(graph: &'a Metadata, of: &'a PackageId) -> impl Iterator<Item = &'a PackageId> {
    let nodes = graph.resolve.iter().flat_map(|resolve| &resolve.nodes);
    (nodes.filter(move |node| node.id == *of).flat_map(|node| &node.deps))
        .filter(|dependency| dependency.dep_kinds.iter().any(|k| k.kind == DependencyKind::Normal))
        .map(|dependency| &dependency.pkg)
}
