//! Writes the crate that links a distribution's parts.

use std::path::Path;

use anyhow::{Context, Result, bail};
use cargo_metadata::Metadata;
use toml::{Table, Value, toml};
use xshell::Shell;

use super::{Distribution, copy_folder};
use crate::workspace;

const TRIAL: &str = include_str!("../../templates/trial.rs");

pub(super) fn write(
    shell: &Shell,
    distribution: &Distribution,
    workspace: &Metadata,
    folder: &Path,
) -> Result<()> {
    let root = workspace.workspace_root.as_std_path();
    shell.remove_path(folder)?;
    shell.create_dir(folder)?;
    let _inside = shell.push_dir(folder);
    shell.write_file("Cargo.toml", manifest(shell, distribution, workspace)?.to_string())?;
    // The versions that the workspace was tested with.
    shell.copy_file(root.join("Cargo.lock"), "Cargo.lock")?;

    for (number, skills) in distribution.skills.iter().enumerate() {
        copy_folder(shell, skills, &folder.join(embedded_path(number, skills)))?;
    }
    if distribution.is_program() {
        shell.write_file("src/main.rs", source(distribution))?;
    } else {
        // A library's archive is source code, so it must bring the crates that it is built from.
        for package in workspace::libraries_with_dependencies(workspace) {
            let place = workspace::relative_folder(workspace, package)?;
            copy_folder(shell, &root.join(place), &folder.join(place))?;
        }
        shell.write_file("src/lib.rs", source(distribution))?;
        let trial = TRIAL.replace("DISTRIBUTION", &identifier(&distribution.package()));
        shell.write_file(format!("examples/{}-trial.rs", distribution.package()), trial)?;
    }
    Ok(())
}

/// One skill's own folder keeps its name, which is the skill's.
fn embedded_path(number: usize, skills: &Path) -> String {
    let name = skills.file_name().filter(|_| skills.join("SKILL.md").exists()).unwrap_or_default();
    format!("skills/{number}/{}", name.to_string_lossy())
}

fn manifest(shell: &Shell, distribution: &Distribution, workspace: &Metadata) -> Result<Table> {
    let root: Table = shell.read_file(workspace.workspace_root.join("Cargo.toml"))?.parse()?;
    let mut shared = root["workspace"].as_table().context("no [workspace]")?.clone();
    shared.retain(|key, _| matches!(key, "resolver" | "package" | "dependencies" | "lints"));

    let named = |name: &str| dependency(distribution, workspace, name);

    let mut dependencies = distribution.plugins.clone();
    for name in distribution.crates.iter().map(String::as_str).chain(["skills-core"]) {
        let prefix = format!("{name}/");
        let features = distribution.features.iter().filter_map(|f| f.strip_prefix(&prefix));
        let mut table = named(name)?;
        table.insert("features".into(), features.collect::<Vec<_>>().into());
        dependencies.insert(name.into(), table.into());
    }
    // A plug-in asks for `skills-core` by version, and must get this very copy of it.
    let patches = Table::from_iter([("skills-core".to_owned(), named("skills-core")?.into())]);

    let name = distribution.package();
    let description = distribution.description.as_str();
    let mut manifest = toml! {
        [package]
        name = name
        description = description
        version.workspace = true
        edition.workspace = true
        publish = false
    };
    manifest.insert("dependencies".into(), dependencies.into());
    if !distribution.is_program() {
        let loader = named("skills-loader")?;
        let recall = named("skills-recall")?;
        manifest.extend(toml! {
            [dev-dependencies]
            serde_json.workspace = true
            skills-loader = loader
            skills-recall = recall
            tokio = { workspace = true, features = ["rt-multi-thread"] }
        });
    }
    manifest.extend(toml! { patch.crates-io = patches });
    manifest.insert("workspace".into(), Value::Table(shared));
    manifest.extend(root.get("profile").map(|profiles| ("profile".to_owned(), profiles.clone())));
    Ok(manifest)
}

/// How the generated crate depends on one of Skillbook's: in place, or on a library's own copy.
fn dependency(distribution: &Distribution, workspace: &Metadata, name: &str) -> Result<Table> {
    let libraries = workspace::libraries(workspace);
    let Some(package) = libraries.iter().find(|package| package.name == name) else {
        let names: Vec<_> = libraries.iter().map(|package| package.name.as_str()).collect();
        bail!("Skillbook has no crate {name:?}; it has {}", names.join(", "));
    };
    let path = if distribution.is_program() {
        workspace::folder_of(package).to_string()
    } else {
        // With `/` on every system, since the archive may be built on another.
        Vec::from_iter(workspace::relative_folder(workspace, package)?).join("/")
    };
    Ok(toml! { path = path })
}

fn source(distribution: &Distribution) -> String {
    let mut lines = vec![format!("//! The `{}` distribution of Skillbook.\n", distribution.name)];
    // The linker drops a crate that nothing names, and its registrations with it.
    lines.extend(distribution.plugins.keys().map(|name| format!("use {} as _;", identifier(name))));
    let embed =
        |number| format!("skills_core::ship_skills!(\"$CARGO_MANIFEST_DIR/skills/{number}\");");
    lines.extend((0..distribution.skills.len()).map(embed));

    let disabled = &distribution.disabled;
    if distribution.is_program() {
        lines.push("\nfn main() -> std::process::ExitCode {".to_owned());
        lines.push(format!("    skillbook_cli::main_without(&{disabled:?})\n}}"));
    } else {
        let crates = distribution.crates.iter().filter(|name| *name != "skills-core");
        lines.extend(crates.map(|name| format!("pub use {};", identifier(name))));
        lines.push("pub use skills_core;\n".to_owned());
        lines.push("/// The skills to leave out: give these to `Loader::disable`.".to_owned());
        lines.push(format!("pub const DISABLED: &[&str] = &{disabled:?};"));
    }
    format!("#![allow(unexpected_cfgs)]\n{}\n", lines.join("\n"))
}

fn identifier(package: &str) -> String {
    package.replace('-', "_")
}
