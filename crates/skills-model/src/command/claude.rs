//! Claude Code as a plain model.

use serde_json::Value;

use super::{Call, Failure, process};

pub(super) async fn ask(call: &Call<'_>) -> Result<String, Failure> {
    let system = call.write("system.md", call.question.system)?;
    let mut command = call.command();
    // `--bare` would switch off as much as `--safe-mode`, but the sign-in too.
    command.args(["-p", "--safe-mode", "--strict-mcp-config", "--tools", ""]);
    command.args(["--no-session-persistence", "--output-format", "json"]);
    command.arg("--system-prompt-file").arg(system).args(call.model_option());
    if let Some(schema) = call.question.schema {
        command.arg("--json-schema").arg(schema.to_string());
    }
    // Even with no tools, it would read and send any file that the message names as `@path`.
    command.env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
    // This is a run of its own, even if Claude Code's shell started it.
    command.env_remove("CLAUDECODE");

    let output = process::run(command, &call.question.input()).await?;
    answer_in(&output.stdout).unwrap_or_else(|| Err(output.failure()))
}

fn answer_in(stdout: &str) -> Option<Result<String, Failure>> {
    let result = match serde_json::from_str(stdout).ok()? {
        // With the setting `verbose`, the result comes last of all the run's messages.
        Value::Array(mut messages) => messages.pop()?,
        result => result,
    };
    let text = result["result"].as_str();
    if result["is_error"] == true {
        return Some(Err(Failure::said(text.or(result["subtype"].as_str())?)));
    }
    match &result["structured_output"] {
        Value::Null => text.map(|text| Ok(text.to_owned())),
        answer => Some(Ok(answer.to_string())),
    }
}
