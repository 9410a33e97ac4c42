//! `verify --bindings`: checks the packages as they are once installed.

mod bench;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};
use xshell::{Shell, cmd};

pub(crate) use self::bench::Bench;
use crate::{
    dist::copy_folder,
    hosts::Hosts,
    packages::{
        self, Packages,
        npm::{self, npm},
        python,
    },
    workspace,
};

/// Python outside the package, whose libraries are not installed.
const SCRIPTS: [&str; 2] = [
    "crates/skills-model/tests/reference/embed.py",
    "crates/skills-supply/tests/vet/unpack_bad_skills.py",
];
const TYPES: &str = "--noEmit --strict --noUncheckedIndexedAccess --allowImportingTsExtensions \
    --skipLibCheck --module nodenext --target es2024 --types node";

/// The options of `cargo xtask bindings`.
#[derive(Debug, clap::Args)]
pub(crate) struct Choice {
    /// Check the optimised packages, which are those that users get
    #[arg(long)]
    release: bool,
}

impl Choice {
    pub(crate) fn run(self, shell: &Shell) -> Result<()> {
        check_packages(shell, &packages::build(shell, !self.release)?)
    }
}

pub(crate) fn check(shell: &Shell) -> Result<()> {
    check_packages(shell, &packages::build(shell, true)?)
}

fn check_packages(shell: &Shell, packages: &Packages) -> Result<()> {
    let hosts = Hosts::install(shell, false)?;
    let programs = install_wheel(shell, packages)?;
    check_python(shell, &programs)?;
    check_node(shell, &install_npm(shell, packages)?)?;
    hosts.try_packages(shell, packages, &programs)
}

fn folder(shell: &Shell, language: &str) -> Result<PathBuf> {
    let target = PathBuf::from(workspace::metadata(shell)?.target_directory);
    Ok(target.join("bindings").join(language))
}

/// Installs the wheel beside the frameworks and the tools, and gives the folder of their programs.
fn install_wheel(shell: &Shell, packages: &Packages) -> Result<PathBuf> {
    let programs = python::environment(shell, &folder(shell, "python")?)?;
    python::install(shell, &programs).arg("-rbindings/python/requirements-dev.txt").run()?;
    python::install(shell, &programs).arg("--force-reinstall").arg(&packages.wheel).run()?;
    Ok(programs)
}

fn check_python(shell: &Shell, programs: &Path) -> Result<()> {
    cmd!(shell, "{programs}/ruff check --no-cache").run()?;
    cmd!(shell, "{programs}/ruff format --no-cache --check").run()?;

    let _cache = shell.push_env("MYPY_CACHE_DIR", programs.with_file_name("mypy-cache"));
    cmd!(shell, "{programs}/mypy --strict --ignore-missing-imports {SCRIPTS...}").run()?;
    let _in_the_package = shell.push_dir("bindings/python");
    cmd!(shell, "{programs}/mypy --strict skillbook bench").run()?;
    // Started by its own name, pytest imports the installed package and not this folder's.
    let _no_traces = shell.push_env("PYTHONDONTWRITEBYTECODE", "1");
    Ok(cmd!(shell, "{programs}/pytest --quiet -p no:cacheprovider").run()?)
}

/// Makes a project that has the packages, the tools and a copy of the TypeScript, and gives it.
fn install_npm(shell: &Shell, packages: &Packages) -> Result<PathBuf> {
    let source = shell.current_dir().join(npm::SOURCE);
    let project = shell.create_dir(folder(shell, "node")?)?;
    let _in_the_project = shell.push_dir(&project);
    for part in ["ts", "tests", "bench"] {
        shell.remove_path(part)?;
        copy_folder(shell, &source.join(part), &project.join(part))?;
    }
    shell.copy_file(source.join("biome.json"), &project)?;

    let package: Value = shell.read_file(source.join("package.json"))?.parse()?;
    let manifest = json!({"type": "module", "dependencies": package["devDependencies"]});
    shell.write_file("package.json", manifest.to_string())?;
    // The last build's packages have the same version, and might be taken for these.
    shell.remove_path("package-lock.json")?;
    shell.remove_path("node_modules")?;
    npm(shell).arg("install").arg(&packages.npm).arg(&packages.npm_platform).run()?;
    Ok(project)
}

fn check_node(shell: &Shell, project: &Path) -> Result<()> {
    let _in_the_project = shell.push_dir(project);
    npm(shell).args(["exec", "--", "biome", "check", "--error-on-warnings"]).run()?;
    // The package's own source was checked when it was compiled.
    let mut users = shell.read_dir("tests")?;
    users.extend(shell.read_dir("bench")?);
    npm(shell).args(["exec", "--", "tsc"]).args(TYPES.split(' ')).args(users).run()?;
    Ok(cmd!(shell, "node --test --test-timeout=120000 tests/*.test.ts").run()?)
}
