//! Whether Codex trusts a hook. It runs none that it does not.

use std::{fmt::Write, path::Path};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{settings::members, setup::hooks::Registered};

/// Whether `config` records trust in this hook of `file`, as the hook now is.
pub(super) fn is_trusted(config: &Value, file: &Path, event: &str, hook: &Registered) -> bool {
    let event = snake_case(event);
    let place = format!(":{event}:{}:{}", hook.group, hook.position);
    let real_file = dunce::canonicalize(file).ok();
    let is_this_hook = |key: &str| {
        key.strip_suffix(&place).is_some_and(|path| dunce::canonicalize(path).ok() == real_file)
    };
    let mut states = members(&config["hooks"]["state"]);
    let Some((_, state)) = states.find(|(key, _)| is_this_hook(key)) else { return false };
    let Some(trusted) = state["trusted_hash"].as_str() else { return false };
    state["enabled"] != false && hash(&event, hook).is_none_or(|hash| hash == trusted)
}

/// The hash that Codex gives a hook. It is unknown if the user has added keys to the hook.
fn hash(event: &str, registered: &Registered) -> Option<String> {
    let hook = &registered.hook;
    let is_known = |key: &str| ["type", "command", "timeout"].contains(&key);
    if !members(hook).all(|(key, _)| is_known(key)) {
        return None;
    }
    let timeout = hook["timeout"].as_u64()?;
    // The keys are in the order of the alphabet.
    let handler =
        json!({"async": false, "command": hook["command"], "timeout": timeout, "type": "command"});
    let mut identity = json!({"event_name": event, "hooks": [handler]});
    if let Some(matcher) = &registered.matcher {
        identity["matcher"] = matcher.as_str().into();
    }
    let mut hash = String::from("sha256:");
    for byte in Sha256::digest(identity.to_string()) {
        write!(hash, "{byte:02x}").ok()?;
    }
    Some(hash)
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
