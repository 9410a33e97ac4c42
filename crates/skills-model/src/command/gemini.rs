//! Gemini CLI as a plain model.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use super::{Call, FOLDER_PREFIX, Failure, process};

pub(super) async fn ask(call: &Call<'_>) -> Result<String, Failure> {
    // It has no options for these, but takes the settings of a folder that it trusts.
    let settings = json!({
        "hooksConfig": {"enabled": false},
        "skills": {"enabled": false},
        "tools": {"core": []},
    });
    call.write(".gemini/settings.json", &settings.to_string())?;
    let system = call.write("system.md", &call.question.system_with_schema())?;
    let mut command = call.command();
    command.env("GEMINI_CLI_TRUST_WORKSPACE", "true").env("GEMINI_SYSTEM_MD", system);
    command.args(["--output-format", "json", "--extensions", "none"]);
    command.args(["--allowed-mcp-server-names", "none", "--prompt", ""]).args(call.model_option());

    let _transcripts = Transcripts { folder: call.folder.path() };
    let output = process::run(command, &call.question.input()).await?;
    let result: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
    if let Some(answer) = result["response"].as_str().filter(|_| result["error"].is_null()) {
        return Ok(answer.to_owned());
    }
    let error = error_in(&output.stdout).or_else(|| error_in(&output.stderr));
    Err(error.map_or_else(|| output.failure(), |error| Failure::said(&error)))
}

/// The cause in the JSON document that a text ends with.
fn error_in(text: &str) -> Option<String> {
    let start = text.rfind("\n{").unwrap_or(0);
    let document: Value = serde_json::from_str(&text[start..]).ok()?;
    document["error"]["message"].as_str().map(str::to_owned)
}

/// What Gemini CLI keeps of its runs in `folder`, which it cannot be told not to. This removes
/// it when dropped, with what a process that was killed has left.
struct Transcripts<'a> {
    folder: &'a Path,
}

impl Transcripts<'_> {
    /// Each of Gemini CLI's records of a project names the project's folder.
    fn is_ours(&self, record: &Path) -> bool {
        let Ok(root) = fs::read_to_string(record.join(".project_root")) else { return false };
        let root = Path::new(root.trim());
        let name = root.file_name().unwrap_or_default();
        // On Windows, it notes the path in lower case.
        let is_this = self.folder.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name));
        name.to_string_lossy().starts_with(FOLDER_PREFIX) && (is_this || !root.exists())
    }
}

impl Drop for Transcripts<'_> {
    fn drop(&mut self) {
        let moved = env::var_os("GEMINI_CLI_HOME").filter(|home| !home.is_empty());
        let Some(home) = moved.map(PathBuf::from).or_else(env::home_dir) else { return };
        for kind in ["tmp", "history"] {
            let records = fs::read_dir(home.join(".gemini").join(kind)).into_iter().flatten();
            for record in records.flatten().map(|record| record.path()) {
                if self.is_ours(&record) {
                    let _ = fs::remove_dir_all(record);
                }
            }
        }
    }
}
