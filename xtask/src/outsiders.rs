//! `verify --dist`: uses the crates as people outside the workspace do.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use cargo_metadata::{Metadata, Package};
use xshell::{Shell, cmd};

use crate::{
    boundaries,
    dist::{self, Distribution},
    workspace,
};

/// The crates that SQL, HTTP or machine learning would bring in.
const HEAVY: [&str; 9] = [
    "sqlx",
    "libsqlite3-sys",
    "http",
    "hyper",
    "reqwest",
    "ureq",
    "genai",
    "tokenizers",
    "candle-core",
];

pub(crate) fn check(shell: &Shell) -> Result<()> {
    let workspace = workspace::metadata(shell)?;
    let outside = shell.create_temp_dir()?;
    for package in workspace::libraries(&workspace) {
        if boundaries::is_plug_in(&package.name) {
            consume(shell, &workspace, outside.path(), package)?;
        }
    }
    each_feature_alone(shell, &workspace)?;

    let root = shell.current_dir();
    let minimal = dist::build(
        shell,
        &Distribution::read(&root.join("distributions.toml"), "minimal")?,
        true,
    )?;
    refuse_heavy(shell, &minimal.folder, "minimal")?;
    dist::build(
        shell,
        &Distribution::read(&root.join("examples/distributions.toml"), "team")?,
        true,
    )?;
    broken_plugins_fail_by_name(shell, outside.path())?;

    package_crates(shell, &workspace)
}

/// Packages the crates that are for a registry. The bindings' crates cannot be: they depend on one
/// that is not.
fn package_crates(shell: &Shell, workspace: &Metadata) -> Result<()> {
    let mut command = cmd!(shell, "cargo package --workspace --no-verify --allow-dirty --quiet");
    for package in workspace.workspace_packages() {
        if package.publish.as_ref().is_some_and(Vec::is_empty) {
            command = command.args(["--exclude", package.name.as_str()]);
        }
    }
    Ok(command.run()?)
}

/// Builds a program whose only dependency is `package`.
fn consume(shell: &Shell, workspace: &Metadata, outside: &Path, package: &Package) -> Result<()> {
    let path = workspace::folder_of(package).to_string();
    let package = package.name.as_str();
    let folder = shell.create_dir(outside.join(package))?;
    let _place =
        (shell.push_dir(&folder), shell.push_env("CARGO_TARGET_DIR", &workspace.target_directory));
    let manifest = toml::toml! {
        package = { name = "consumer", edition = "2024" }
        dependencies.part = { package = package, path = path }
        profile.dev.debug = false
    };
    shell.write_file("Cargo.toml", manifest.to_string())?;
    shell.write_file("src/main.rs", "use part as _;\n\nfn main() {}\n")?;
    shell.copy_file(workspace.workspace_root.join("Cargo.lock"), "Cargo.lock")?;
    eprintln!("Building a consumer of {package}");
    cmd!(shell, "cargo build --quiet").quiet().run()?;
    refuse_heavy(shell, &folder, package)
}

/// The features of `skillbook` that bring no dependency of great size, each without the others.
fn each_feature_alone(shell: &Shell, workspace: &Metadata) -> Result<()> {
    let features = workspace.packages.iter().filter(|package| package.name == "skillbook");
    let features = features.flat_map(|package| package.features.keys().map(String::as_str));
    let is_light = |feature: &&str| !matches!(*feature, "model" | "postgres" | "semantic");
    for feature in features.filter(is_light).chain([""]) {
        let alone = ["--package", "skillbook", "--no-default-features", "--features", feature];
        cmd!(shell, "cargo clippy --quiet {alone...} -- -D warnings").run()?;
    }
    Ok(())
}

fn refuse_heavy(shell: &Shell, folder: &Path, name: &str) -> Result<()> {
    let _there = shell.push_dir(folder);
    let tree = cmd!(shell, "cargo tree --edges normal,build --prefix none").read()?;
    let crates = tree.lines().filter_map(|line| line.split(' ').next());
    let heavy: Vec<_> = crates.filter(|name| HEAVY.contains(name)).collect();
    ensure!(heavy.is_empty(), "{name} pulls in {}", heavy.join(", "));
    Ok(())
}

fn broken_plugins_fail_by_name(shell: &Shell, outside: &Path) -> Result<()> {
    let write_crate = |name: &str, version: &str, dependencies: &str| {
        let manifest = format!(
            "package = {{ name = '{name}', version = '{version}', edition = '2024' }}\n\
             dependencies = {{ {dependencies} }}\n"
        );
        shell.write_file(outside.join(name).join("Cargo.toml"), manifest)?;
        shell.write_file(outside.join(name).join("src/lib.rs"), "")
    };
    write_crate("skills-core", "0.0.1", "")?;
    write_crate("stale", "1.0.0", "skills-core.path = '../skills-core'")?;
    write_crate("silent", "1.0.0", concat!("skills-core = '", env!("CARGO_PKG_VERSION"), "'"))?;

    for (plugin, cause) in
        [("stale", "is built against another"), ("silent", "registered no source")]
    {
        let manifest = outside.join("broken.toml");
        let list =
            format!("[broken]\ncrates = ['skills-loader']\nplugins.{plugin}.path = '{plugin}'");
        shell.write_file(&manifest, list)?;
        match dist::build(shell, &Distribution::read(&manifest, "broken")?, true) {
            Err(error) if error.to_string().contains(&format!("{plugin} {cause}")) => {}
            Err(error) => return Err(error),
            Ok(_) => bail!("a distribution with the broken plug-in {plugin} was built"),
        }
    }
    Ok(())
}
