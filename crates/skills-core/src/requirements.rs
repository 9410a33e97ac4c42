//! What a skill needs of the machine, and whether the machine has it.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Tells what a machine has, so that [`Requirements`] can be checked against it.
pub trait MachineProbe: Send + Sync {
    /// Whether a program of this name is on `PATH`. It is never run.
    fn has_program(&self, name: &str) -> bool;
    /// Whether the variable is set and not empty.
    fn has_variable(&self, name: &str) -> bool;
    /// The operating system, spelled as in [`std::env::consts::OS`].
    fn os(&self) -> &str;
}

/// What a skill declares that it needs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Requirements {
    /// Programs that must all be on `PATH`.
    pub bins: Vec<String>,
    /// Programs of which one must be on `PATH`.
    pub any_bins: Vec<String>,
    /// Environment variables that must be set.
    pub env: Vec<String>,
    /// Operating systems of which one must be running.
    pub os: Vec<String>,
    /// Only `os` is checked. This is what `always` means to OpenClaw and its forerunners.
    pub waived: bool,
}

/// The requirements that a machine does not meet.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Missing {
    /// Programs that are not on `PATH`.
    pub bins: Vec<String>,
    /// Programs of which any one would do.
    pub any_bins: Vec<String>,
    /// Variables that are unset or empty.
    pub env: Vec<String>,
    /// The systems that the skill runs on, when this is none of them.
    pub os: Vec<String>,
}

/// Whether a skill can be used on this machine.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Availability {
    /// Every requirement is met.
    #[default]
    Available,
    /// Listed, but never injected or recalled.
    Missing(Box<Missing>),
}

impl Requirements {
    /// Compares these requirements with what `machine` has.
    pub fn check(&self, machine: &dyn MachineProbe) -> Availability {
        let mut missing = Missing::default();
        if !self.os.iter().any(|os| names_system(os, machine.os())) {
            missing.os.clone_from(&self.os);
        }
        if !self.waived {
            missing.bins.extend(self.bins.iter().filter(|bin| !machine.has_program(bin)).cloned());
            missing.env.extend(self.env.iter().filter(|var| !machine.has_variable(var)).cloned());
            if !self.any_bins.iter().any(|bin| machine.has_program(bin)) {
                missing.any_bins.clone_from(&self.any_bins);
            }
        }
        if missing == Missing::default() {
            Availability::Available
        } else {
            Availability::Missing(Box::new(missing))
        }
    }
}

impl Availability {
    /// What is missing, if anything is.
    pub fn missing(&self) -> Option<&Missing> {
        match self {
            Self::Available => None,
            Self::Missing(missing) => Some(missing),
        }
    }
}

/// Reads as the end of "this skill needs …".
impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let programs = self.bins.iter().map(|bin| format!("`{bin}` on PATH"));
        let choice = (!self.any_bins.is_empty())
            .then(|| format!("one of `{}` on PATH", self.any_bins.join("`, `")));
        let variables = self.env.iter().map(|name| format!("the variable {name}"));
        let systems = (!self.os.is_empty()).then(|| self.os.join(" or "));
        let needs: Vec<_> = programs.chain(choice).chain(variables).chain(systems).collect();
        f.write_str(&needs.join(", "))
    }
}

/// The systems that `word` stands for, or `None` if it names no operating system.
pub(crate) fn systems_named(word: &str) -> Option<&'static [&'static str]> {
    Some(match word.to_ascii_lowercase().replace([' ', '-', '_'], "").as_str() {
        "darwin" | "macos" | "mac" | "macosx" | "osx" => &["macos"],
        "windows" | "win" | "win32" | "win64" => &["windows"],
        "linux" | "ubuntu" | "debian" | "wsl" => &["linux"],
        "freebsd" => &["freebsd"],
        "openbsd" => &["openbsd"],
        "netbsd" => &["netbsd"],
        "android" => &["android"],
        "ios" => &["ios"],
        "unix" | "posix" => &["linux", "macos", "freebsd", "openbsd", "netbsd"],
        _ => return None,
    })
}

fn names_system(word: &str, running: &str) -> bool {
    let means_any = ["any", "all", "*", "cross-platform", running];
    means_any.iter().any(|any| word.eq_ignore_ascii_case(any))
        || systems_named(word).is_some_and(|systems| systems.contains(&running))
}
