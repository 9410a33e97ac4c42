//! Tells what a model's tool call had to do with skills. The hosts' tools are much alike.

use std::path::{Path, PathBuf};

use serde_json::Value;
use skillbook::skills_feedback::history::Route;

use super::turns::Record;
use crate::shell;

/// The keys of a call's arguments that are read here.
pub(crate) const KEYS: &[&str] =
    &["skill", "name", "resource", "file_path", "filePath", "command", "cmd"];

/// What a host's tool is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    /// The host's own tool for loading a skill.
    Skill,
    /// Skillbook's `load_skill`.
    Ours,
    Read,
    Edit,
    Shell,
}

impl Tool {
    /// [`Ours`](Self::Ours), if this is any host's name for it.
    pub(crate) fn of_server(name: &str) -> Option<Self> {
        (name.contains("skillbook") && name.ends_with("load_skill")).then_some(Self::Ours)
    }

    /// What the call with this id and these arguments did.
    pub(crate) fn records(self, call: Option<&str>, arguments: &Value) -> Vec<Record> {
        let text = |keys: [&str; 2]| keys.into_iter().find_map(|key| arguments[key].as_str());
        let name = text(["skill", "name"]).map(str::to_owned);
        let file = text(["file_path", "filePath"]).and_then(skill_file);
        let routes = match self {
            Self::Edit => return Vec::from_iter(file.map(Record::Edited)),
            Self::Skill => Vec::from_iter(name.map(Route::Named)),
            // It reads a file that is bundled with the skill.
            Self::Ours if arguments["resource"].is_string() => Vec::new(),
            Self::Ours => Vec::from_iter(name.map(Route::Served)),
            Self::Read => Vec::from_iter(file.map(Route::File)),
            Self::Shell => {
                // Some hosts give the shell's own arguments, of which the script is the last.
                let last_word = || arguments["command"].as_array()?.last()?.as_str();
                let script = text(["command", "cmd"]).or_else(last_word).unwrap_or_default();
                files_read_by(script).into_iter().map(Route::File).collect()
            }
        };
        let load = |route| Record::Load { route, call: call.map(str::to_owned) };
        routes.into_iter().map(load).collect()
    }
}

/// The path, if it is that of a `SKILL.md`.
pub(crate) fn skill_file(path: &str) -> Option<PathBuf> {
    Path::new(path).file_name()?.eq_ignore_ascii_case("SKILL.md").then(|| path.into())
}

/// The skills' files that a shell script prints.
fn files_read_by(script: &str) -> Vec<PathBuf> {
    if !script.contains("SKILL.md") && !script.contains("skill.md") {
        return Vec::new();
    }
    let files = shell::files_read(script, Path::new(""));
    files.iter().filter_map(|file| skill_file(file.to_str()?)).collect()
}
