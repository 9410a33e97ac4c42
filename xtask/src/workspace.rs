//! What Cargo knows of a workspace.

use anyhow::Result;
use cargo_metadata::{Metadata, MetadataCommand, Package, camino::Utf8Path};
use xshell::Shell;

/// The members of the workspace that the shell is in.
pub(crate) fn metadata(shell: &Shell) -> Result<Metadata> {
    Ok(MetadataCommand::new().current_dir(shell.current_dir()).no_deps().exec()?)
}

/// The crates that a distribution can name: those that are published, less the tests' servers.
pub(crate) fn libraries(workspace: &Metadata) -> Vec<&Package> {
    let mut libraries = workspace.workspace_packages();
    libraries.retain(|package| package.publish.is_none() && package.name.starts_with("skill"));
    libraries
}

/// The libraries, and every member that their manifests lead to. Cargo reads all of those, even
/// one that only tests use.
pub(crate) fn libraries_with_dependencies(workspace: &Metadata) -> Vec<&Package> {
    let mut needed = libraries(workspace);
    let mut pending = needed.clone();
    while let Some(package) = pending.pop() {
        for member in workspace.workspace_packages() {
            let is_used = package.dependencies.iter().any(|used| member.name == used.name.as_str());
            if is_used && needed.iter().all(|known| known.id != member.id) {
                needed.push(member);
                pending.push(member);
            }
        }
    }
    needed
}

pub(crate) fn folder_of(package: &Package) -> &Utf8Path {
    package.manifest_path.parent().expect("a manifest is a file in a folder")
}

/// A member's folder, from the root of its workspace.
pub(crate) fn relative_folder<'a>(
    workspace: &Metadata,
    package: &'a Package,
) -> Result<&'a Utf8Path> {
    Ok(folder_of(package).strip_prefix(&workspace.workspace_root)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_crate_is_found_wherever_it_lies() -> Result<()> {
        let shell = Shell::new()?;
        let root = shell.create_temp_dir()?;
        shell.change_dir(root.path());
        shell.write_file("Cargo.toml", "workspace = { resolver = '3', members = ['parts/*'] }")?;
        for (folder, name, rest) in [
            ("new", "skills-new", "dev-dependencies.mock.path = '../mock'"),
            ("mock", "mock", ""),
            ("bench", "skills-bench", "package.publish = false"),
        ] {
            let manifest = format!(
                "package.name = '{name}'\npackage.version = '1.0.0'\npackage.edition = '2024'\n{rest}"
            );
            shell.write_file(format!("parts/{folder}/Cargo.toml"), manifest)?;
            shell.write_file(format!("parts/{folder}/src/lib.rs"), "")?;
        }

        let workspace = metadata(&shell)?;
        let names: Vec<_> = libraries(&workspace).iter().map(|it| it.name.as_str()).collect();
        assert_eq!(names, ["skills-new"]);
        let mut folders = Vec::new();
        for package in libraries_with_dependencies(&workspace) {
            folders.push(relative_folder(&workspace, package)?);
        }
        assert_eq!(folders, [Utf8Path::new("parts/new"), Utf8Path::new("parts/mock")]);
        Ok(())
    }
}
