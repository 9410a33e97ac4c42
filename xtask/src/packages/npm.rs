//! The npm packages: one with the JavaScript, which depends on one for each platform.

use std::{
    env::consts::{ARCH, EXE_SUFFIX, OS},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use xshell::{Cmd, Shell, cmd};

use super::Build;
use crate::dist::copy_folder;

pub(crate) const SOURCE: &str = "bindings/node";

/// A platform that has a package. npm installs only the one that fits the machine.
struct Platform {
    /// The system and the processor, as Rust names them.
    rust: (&'static str, &'static str),
    /// The same, as Node.js does.
    node: (&'static str, &'static str),
}

const PLATFORMS: [Platform; 5] = [
    Platform { rust: ("linux", "x86_64"), node: ("linux", "x64") },
    Platform { rust: ("linux", "aarch64"), node: ("linux", "arm64") },
    Platform { rust: ("macos", "x86_64"), node: ("darwin", "x64") },
    Platform { rust: ("macos", "aarch64"), node: ("darwin", "arm64") },
    Platform { rust: ("windows", "x86_64"), node: ("win32", "x64") },
];

impl Platform {
    fn of_this_machine() -> Result<&'static Self> {
        let found = PLATFORMS.iter().find(|platform| platform.rust == (OS, ARCH));
        let found = found.filter(|_| !cfg!(target_env = "musl"));
        found.context("this platform has no npm package; `cargo install` builds the program")
    }

    /// `ts/platform.ts` makes the same name.
    fn package(&self) -> String {
        match self.node {
            ("linux", cpu) => format!("skillbook-linux-{cpu}-gnu"),
            ("win32", cpu) => format!("skillbook-win32-{cpu}-msvc"),
            (os, cpu) => format!("skillbook-{os}-{cpu}"),
        }
    }

    fn manifest(&self, version: &str) -> Value {
        let (os, cpu) = self.node;
        let mut manifest = json!({
            "name": self.package(),
            "version": version,
            "description": format!("The program and native module of skillbook, for {os} on {cpu}"),
            "license": env!("CARGO_PKG_LICENSE"),
            "os": [os],
            "cpu": [cpu],
            // Yarn would keep it in a zip file, from which nothing can run.
            "preferUnplugged": true,
        });
        if os == "linux" {
            manifest["libc"] = json!(["glibc"]);
        }
        manifest
    }
}

/// `npm`, with no chatter.
pub(crate) fn npm(shell: &Shell) -> Cmd<'_> {
    let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
    cmd!(shell, "{npm} --no-audit --no-fund --no-update-notifier --loglevel=error")
}

/// Compiles the TypeScript in a copy of its folder, and gives that copy.
pub(super) fn compile(shell: &Shell, build: &Build) -> Result<PathBuf> {
    Platform::of_this_machine()?;
    let folder = shell.create_dir(build.scratch.join("npm"))?;
    for stale in ["ts", "dist"] {
        shell.remove_path(folder.join(stale))?;
    }
    let source = shell.current_dir().join(SOURCE);
    copy_folder(shell, &source.join("ts"), &folder.join("ts"))?;
    for file in ["package.json", "tsconfig.json", "README.md"] {
        shell.copy_file(source.join(file), &folder)?;
    }

    let _in_the_copy = shell.push_dir(&folder);
    let installed = npm(shell).args(["install", "--include=dev"]).run();
    installed.context("cannot install the TypeScript compiler; that needs Node.js and npm")?;
    npm(shell).args(["exec", "tsc"]).run()?;
    Ok(folder)
}

pub(super) fn pack(shell: &Shell, build: &Build, compiled: &Path) -> Result<PathBuf> {
    let mut manifest: Value = shell.read_file(compiled.join("package.json"))?.parse()?;
    manifest["version"] = json!(build.version);
    for platform in &PLATFORMS {
        manifest["optionalDependencies"][platform.package()] = json!(build.version);
    }
    pack_folder(shell, build, compiled, &manifest)
}

pub(super) fn pack_platform(shell: &Shell, build: &Build) -> Result<PathBuf> {
    let platform = Platform::of_this_machine()?;
    let folder = shell.create_dir(build.scratch.join(platform.package()))?;
    shell.copy_file(&build.program, folder.join(format!("skillbook{EXE_SUFFIX}")))?;
    shell.copy_file(&build.node_module, folder.join("skillbook.node"))?;
    pack_folder(shell, build, &folder, &platform.manifest(&build.version))
}

fn pack_folder(shell: &Shell, build: &Build, folder: &Path, manifest: &Value) -> Result<PathBuf> {
    shell.write_file(folder.join("package.json"), format!("{manifest:#}\n"))?;
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        shell.copy_file(licence, folder)?;
    }
    let _in_the_package = shell.push_dir(folder);
    let file = npm(shell).args(["pack", "--pack-destination"]).arg(&build.output).read()?;
    Ok(build.output.join(file))
}
