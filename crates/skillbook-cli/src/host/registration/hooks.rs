//! Puts the hook into a host's settings, or takes it out.

use jsonc_parser::cst::CstObject;
use serde_json::json;
use skills_core::Problem;

use super::{events, hook_words, layout, prune, section, top_level};
use crate::host::{Host, settings_file::SettingsFile};

/// The seconds after which the host gives up. The hook's own deadline comes first.
const TIMEOUT: usize = 10;

/// The file's text with our hook running `command`, or with no hook of ours.
pub(crate) fn edit(
    file: &SettingsFile,
    host: Host,
    command: Option<&str>,
) -> Result<String, Problem> {
    let Some(command) = command else {
        let root = file.json(&file.text)?;
        if let Some(top) = root.object_value()
            && let Some(hooks) = top.object_value("hooks")
        {
            let events = hooks.properties().into_iter().filter_map(|event| event.decoded_name());
            if events.map(|event| remove(&hooks, &event, 0)).sum::<usize>() > 0 {
                prune(&top, "hooks");
            }
        }
        return Ok(root.to_string());
    };

    let mut text = file.text.clone();
    for &(event, matcher) in events(host) {
        text = with_hook(file, &text, event, matcher, command)?;
    }
    Ok(text)
}

/// `text` with exactly one hook of ours for `event`.
fn with_hook(
    file: &SettingsFile,
    text: &str,
    event: &str,
    matcher: Option<&str>,
    command: &str,
) -> Result<String, Problem> {
    let hook = json!({"type": "command", "command": command, "timeout": TIMEOUT});
    let group = match matcher {
        Some(matcher) => json!({"matcher": matcher, "hooks": [hook]}),
        None => json!({"hooks": [hook]}),
    };
    let root = file.json(text)?;
    let top = top_level(file, &root)?;
    let Some(hooks) = section(file, &top, "hooks")? else {
        return Ok(layout::with_member(&root, &top, "hooks", json!({event: [group]})));
    };
    let Some(groups) = hooks.get(event) else {
        return Ok(layout::with_member(&root, &hooks, event, json!([group])));
    };
    let not_a_list = || file.invalid(format!("`hooks.{event}` is not a list"));
    let groups = groups.array_value().ok_or_else(not_a_list)?;
    remove(&hooks, event, 1);
    let Some((_, hook)) = ours(&hooks, event).pop() else {
        return Ok(layout::with_element(&root, &groups, group));
    };
    // In place, since Codex keeps its trust in every hook by position.
    let is_same = hook.to_serde_value().is_some_and(|hook| hook["command"] == command);
    hook.get("command").filter(|_| !is_same).inspect(|old| old.set_value(command.into()));
    Ok(root.to_string())
}

/// Our hooks for one event, each after its group.
fn ours(hooks: &CstObject, event: &str) -> Vec<(CstObject, CstObject)> {
    let objects = |parent: &CstObject, key: &str| {
        let elements = parent.array_value(key).map(|list| list.elements()).unwrap_or_default();
        elements.into_iter().filter_map(|element| element.as_object()).collect::<Vec<_>>()
    };
    let is_ours =
        |hook: &CstObject| hook.to_serde_value().and_then(|hook| hook_words(&hook)).is_some();
    let in_group = |group: CstObject| {
        objects(&group, "hooks").into_iter().filter(is_ours).map(move |hook| (group.clone(), hook))
    };
    objects(hooks, event).into_iter().flat_map(in_group).collect()
}

/// Removes all but the first `kept` of our hooks for one event, and counts them.
fn remove(hooks: &CstObject, event: &str, kept: usize) -> usize {
    let mut count = 0;
    for (group, hook) in ours(hooks, event).into_iter().skip(kept) {
        layout::remove(hook);
        if group.array_value("hooks").is_some_and(|left| left.elements().is_empty()) {
            layout::remove(group);
        }
        prune(hooks, event);
        count += 1;
    }
    count
}
