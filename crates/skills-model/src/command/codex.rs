//! Codex as a plain model.

use std::process::Command;

use serde_json::Value;

use super::{Call, Failure, process};

const FEATURES_OFF: [&str; 10] = [
    "hooks",
    "shell_tool",
    "view_image",
    "multi_agent",
    "goals",
    "apps",
    "plugins",
    "browser_use",
    "computer_use",
    "image_generation",
];
const SETTINGS: [&str; 5] = [
    "tools.experimental_request_user_input.enabled=false",
    "web_search=disabled",
    "skills.include_instructions=false",
    "notify=[]",
    // Some models always have `apply_patch`. The sandbox refuses it, and nobody can be asked.
    "approval_policy=never",
];

pub(super) async fn ask(call: &Call<'_>) -> Result<String, Failure> {
    let servers_off = servers_off(call).await?;
    let mut command = with_features_off(call, &["exec"]);
    command.args(["--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", "--json"]);
    for setting in SETTINGS.into_iter().chain([servers_off.as_str()]) {
        command.args(["-c", setting]);
    }
    let mut system = call.question.system_with_schema();
    if let Some(schema) = call.question.schema.filter(|schema| is_strict(schema)) {
        command.arg("--output-schema").arg(call.write("schema.json", &schema.to_string())?);
        call.question.system.clone_into(&mut system);
    }
    command.args(call.model_option()).arg("-");

    let output = process::run(command, &format!("{system}\n\n{}", call.question.input())).await?;
    answer_in(&output.stdout).unwrap_or_else(|| Err(output.failure()))
}

fn with_features_off(call: &Call<'_>, subcommand: &[&str]) -> Command {
    let mut command = call.command();
    command.args(subcommand);
    for feature in FEATURES_OFF {
        command.args(["--disable", feature]);
    }
    command
}

/// The setting that switches each MCP server off. Codex has no switch for all, short of ignoring
/// the user's whole configuration, which has the provider too.
async fn servers_off(call: &Call<'_>) -> Result<String, Failure> {
    let output = process::run(with_features_off(call, &["mcp", "list", "--json"]), "").await?;
    let servers: Vec<Value> = serde_json::from_str(&output.stdout).map_err(|_| output.failure())?;
    // A JSON string is a TOML key too.
    let off: Vec<_> =
        servers.iter().map(|server| format!("{}={{enabled=false}}", server["name"])).collect();
    Ok(format!("mcp_servers={{{}}}", off.join(",")))
}

/// Codex sends a schema as strict, which fails unless each object requires all of its properties
/// and allows no others.
fn is_strict(schema: &Value) -> bool {
    if let Some(items) = schema.get("items") {
        return is_strict(items);
    }
    if schema["type"] != "object" {
        return schema["type"].is_string();
    }
    let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
    let mut properties = schema["properties"].as_object().into_iter().flatten();
    schema["additionalProperties"] == false
        && properties.all(|(name, inner)| required.iter().any(|r| r == name) && is_strict(inner))
}

/// The last message of a turn that was completed.
fn answer_in(stdout: &str) -> Option<Result<String, Failure>> {
    let mut message = String::new();
    for event in stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
        match event["type"].as_str().unwrap_or_default() {
            "item.completed" if event["item"]["type"] == "agent_message" => {
                event["item"]["text"].as_str()?.clone_into(&mut message);
            }
            "turn.completed" => return Some(Ok(message)),
            "turn.failed" => return Some(Err(Failure::said(event["error"]["message"].as_str()?))),
            _ => {}
        }
    }
    None
}
