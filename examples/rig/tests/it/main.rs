//! The example, run against a scripted model.

use std::{fs, process::Command};

use scripted_model::{Reply, Server};
use serde_json::json;

#[test]
fn a_rig_agent_gets_the_prompt_the_recalled_skill_the_tools_and_one_memory_block() {
    let server = Server::queue([
        Reply::call("load_skill", json!({"name": "incident-response"})),
        Reply::call("memory_add", json!({"fact": "Is on call this week", "kind": "core"})),
        Reply::text("Rolled back."),
        Reply::text("You are."),
    ]);
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("input");
    fs::write(&input, "the deploy broke production, roll it back\nwho is on call?\n").unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_rig-example"))
        .args([concat!(env!("CARGO_MANIFEST_DIR"), "/../skills"), &server.url(), "scripted"])
        .current_dir(&folder)
        .env_clear()
        .stdin(fs::File::open(input).unwrap())
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "Rolled back.\nYou are.\n", "{output:?}");

    let requests = server.requests();
    let count = |request: usize, text| requests[request].body.to_string().matches(text).count();
    assert!(requests[0].tools().contains(&"load_skill"));
    assert_eq!(count(0, "<available_skills>"), 1);
    assert_eq!(count(0, "Find the last good version"), 1);
    assert_eq!(count(1, "Skill incident-response:"), 1);
    assert_eq!(count(3, "Find the last good version"), 1);
    assert_eq!(count(3, "Today is"), 1);
    assert_eq!(count(3, "- Is on call this week"), 1);
}
