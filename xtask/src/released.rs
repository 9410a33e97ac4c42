//! Checks that the public interface of the latest release is still there.
//!
//! Left to itself, cargo-semver-checks builds the dependencies twice for every crate. So it is
//! given rustdoc's JSON, from one build folder that both sides share.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::workspace;

/// The commit of the latest release.
const RELEASE: &str = "429f9f6";
const AS_JSON: &str = "-Z unstable-options --output-format json --cap-lints allow \
                       --document-private-items --document-hidden-items";

pub(crate) fn check(shell: &Shell) -> Result<()> {
    let tool = cmd!(shell, "cargo semver-checks --version").quiet().ignore_stdout().run();
    tool.context(
        "cargo-semver-checks is missing; run `cargo install --locked cargo-semver-checks`",
    )?;
    // Crates that came later have no promise to keep yet.
    let listing = cmd!(shell, "git ls-tree --name-only {RELEASE}:crates").quiet().read();
    let listing = listing.with_context(|| {
        format!("this clone lacks the release {RELEASE}; run `git fetch --unshallow`")
    })?;
    let crates: Vec<&str> = listing.lines().collect();

    let folder = PathBuf::from(workspace::metadata(shell)?.target_directory).join("released");
    let released = describe_release(shell, &crates, &folder)?;
    let current = describe(shell, &crates, &folder)?;
    let mut broken = Vec::new();
    for name in crates {
        let old = released.join(json_file(name));
        let new = current.join(json_file(name));
        // Under `minor` any break fails, whatever the version numbers say.
        let check = cmd!(
            shell,
            "cargo semver-checks --release-type minor --baseline-rustdoc {old} --current-rustdoc {new}"
        );
        if check.run().is_err() {
            broken.push(name);
        }
    }
    ensure!(broken.is_empty(), "{} may break programs written for {RELEASE}", broken.join(", "));
    Ok(())
}

/// Like [`describe`], for the release. It is kept, since it changes only with the compiler.
fn describe_release(shell: &Shell, crates: &[&str], folder: &Path) -> Result<PathBuf> {
    let compiler = cmd!(shell, "rustc --version").quiet().read()?;
    let kept = folder.join(format!("{RELEASE}-{}", skills_core::Digest::of(compiler)));
    if !kept.exists() {
        let source = tempfile::tempdir()?;
        let archive = cmd!(shell, "git archive {RELEASE}").quiet().output()?.stdout;
        tar::Archive::new(archive.as_slice()).unpack(source.path())?;
        let _in_the_release = shell.push_dir(source.path());
        // Cargo would take the crates of one side for those of the other.
        clean(shell, crates, folder)?;
        let described = describe(shell, crates, folder);
        std::fs::rename(described?, &kept)?;
        clean(shell, crates, folder)?;
    }
    Ok(kept)
}

/// Writes the JSON for the crates of the workspace that the shell is in, and returns its folder.
fn describe(shell: &Shell, crates: &[&str], folder: &Path) -> Result<PathBuf> {
    let packages = selection(crates);
    cmd!(
        shell,
        "cargo doc --locked --no-deps --lib --all-features --target-dir {folder} {packages...}"
    )
    .env("RUSTC_BOOTSTRAP", "1")
    .env("RUSTDOCFLAGS", AS_JSON)
    .run()?;
    Ok(folder.join("doc"))
}

fn clean(shell: &Shell, crates: &[&str], folder: &Path) -> Result<()> {
    let packages = selection(crates);
    if folder.exists() {
        cmd!(shell, "cargo clean --quiet --target-dir {folder} {packages...}").quiet().run()?;
    }
    Ok(())
}

fn selection<'a>(crates: &[&'a str]) -> Vec<&'a str> {
    crates.iter().flat_map(|name| ["--package", name]).collect()
}

fn json_file(name: &str) -> String {
    format!("{}.json", name.replace('-', "_"))
}
