use std::{collections::BTreeMap, fs, path::PathBuf};

use serde_json::{Value, json};

use super::{Agent, HOSTS, assert_has};
use crate::sandbox::{Run, Sandbox, each};

/// Files of each host's, as people keep them.
const THEIRS: [(&str, &str); 6] = [
    ("home/.gemini/settings.json", "{\r\n  // mine\r\n  \"hooks\": {},\r\n  \"ui\": 1.50\r\n}"),
    ("home/.config/opencode/opencode.jsonc", "{\n\t\"mcp\": {}, // none yet\n}\n"),
    ("home/.copilot/mcp-config.json", "\u{feff}{\"mcpServers\": {\"x\": {\"command\": \"x\"}}}"),
    (
        "home/.cursor/hooks.json",
        "{\"version\": 1, \"hooks\": {\"preCompact\": [{\"command\": \"x\"}]}}",
    ),
    ("project/.cursor/hooks.json", "{\"version\": 1, \"hooks\": {}}\n"),
    ("home/.pi/agent/mcp.json", "{}"),
];

/// Every file under `folder`, but for Skillbook's state and caches.
fn files(folder: PathBuf) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() {
            found.insert(path.clone(), fs::read_to_string(path).unwrap());
        } else if !path.ends_with(".local") && !path.ends_with(".cache") {
            found.extend(files(path));
        }
    }
    found
}

fn finding(sandbox: &Sandbox, id: &str) -> Value {
    let report = sandbox.run(&["doctor", "--json"]).json();
    report["hosts"].as_array().unwrap().iter().find(|host| host["name"] == id).unwrap().clone()
}

#[test]
fn removal_gives_every_file_back_as_it_was() {
    for id in HOSTS {
        for (theirs, scope) in [(&THEIRS[..], None), (&THEIRS, Some("--project")), (&[], None)] {
            let sandbox = Sandbox::new();
            for (file, text) in theirs {
                sandbox.write(file, text);
            }
            let set_up =
                |option| sandbox.json(&[&["setup", id, option], scope.as_slice()].concat());
            let before = files(sandbox.path(""));
            set_up("--dry-run");
            assert_eq!(files(sandbox.path("")), before, "{id}");

            set_up("--lean");
            let found = finding(&sandbox, id);
            assert!(found["hook"] == true && found["mcp"] == true, "{found}");
            let once = files(sandbox.path(""));
            set_up("--lean");
            assert_eq!(files(sandbox.path("")), once, "{id}");

            set_up("--remove");
            assert_eq!(files(sandbox.path("")), before, "{id}");
        }
    }
}

#[test]
fn a_projects_files_hold_no_path_of_this_machine() {
    let sandbox = Sandbox::new();
    for id in HOSTS {
        sandbox.json(&["setup", id, "--project"]);
    }
    let written = files(sandbox.path("project"));
    assert_eq!(written.len(), 9, "{:?}", written.keys());
    for text in written.values() {
        assert!(!text.contains(env!("CARGO_BIN_EXE_skillbook")), "{text}");
        assert!(!text.contains(sandbox.path("").to_str().unwrap()), "{text}");
    }
}

#[test]
fn a_projects_hook_leaves_the_work_to_the_users() {
    for agent in ["gemini", "opencode", "copilot", "pi"].map(Agent::new) {
        agent.always_on();
        agent.sandbox.json(&["setup", agent.id]);
        let name = if agent.id == "gemini" { "BeforeAgent" } else { "UserPromptSubmit" };
        let event = agent.event(name, json!({"prompt": "hello"}));
        assert_eq!(agent.hook(&["--host", agent.id, "--project"], &event), "");
        assert_has(&agent.hook(&["--host", agent.id], &event), super::ALWAYS_ON);
    }
}

#[test]
fn somebody_elses_script_is_neither_replaced_nor_removed() {
    let sandbox = Sandbox::new();
    let file = "home/.pi/agent/extensions/skillbook.ts";
    sandbox.write(file, "// mine");
    sandbox.run(&["setup", "pi"]).assert_says(1, &["skillbook.ts", "did not write"]);
    sandbox.json(&["setup", "pi", "--remove"]);
    assert_eq!(sandbox.read(file), "// mine");
}

#[test]
fn an_option_stays_text_in_a_script() {
    let sandbox = Sandbox::new();
    let speaker = "\"]}; throw 1; // $&";
    sandbox.json(&["setup", "opencode", "--speaker", speaker]);
    let plugin = sandbox.read("home/.config/opencode/plugins/skillbook.js");
    let line = plugin.lines().find_map(|line| line.strip_prefix("const SETUP = ")).unwrap();
    let values: Value = serde_json::from_str(line.trim_end_matches(';')).unwrap();
    assert!(values["command"].as_array().unwrap().contains(&speaker.into()), "{values}");
}

#[test]
fn the_doctor_sees_what_keeps_a_hook_from_working() {
    for (id, file, old, new, code) in [
        (
            "gemini",
            ".gemini/settings.json",
            "{",
            "{\"hooksConfig\": {\"enabled\": false},",
            "hooks-off",
        ),
        ("cursor", ".cursor/hooks.json", "beforeSubmitPrompt", "stop", "hook-incomplete"),
        (
            "copilot",
            ".copilot/hooks/skillbook.json",
            "/skillbook",
            "/gone/skillbook",
            "program-missing",
        ),
        ("pi", ".pi/agent/extensions/skillbook.ts", "10_000", "5_000", "hook-outdated"),
        ("opencode", ".config/opencode/opencode.json", "{", "{{", "host-settings"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.json(&["setup", id]);
        assert_eq!(sandbox.json(&["doctor"])["problems"], json!([]));
        let file = format!("home/{file}");
        let text = sandbox.read(&file);
        let times = if id == "copilot" { usize::MAX } else { 1 };
        sandbox.write(&file, text.replacen(old, new, times));
        assert_eq!(each(&sandbox.run(&["doctor", "--json"]).json()["problems"], "code"), [code]);
    }
}

#[test]
fn disabling_a_skill_hides_it_from_the_hosts() {
    let agent = Agent::new("gemini");
    agent.skill("home/.agents/skills");
    for id in HOSTS {
        agent.sandbox.json(&["setup", id]);
    }
    let before = files(agent.sandbox.path("home"));
    agent.sandbox.run(&["disable", "rollback"]).assert_says(0, &["Cursor"]);
    for (file, pointer, expected) in [
        (".gemini/settings.json", "/skills/disabled/0", "rollback"),
        (".config/opencode/opencode.json", "/permission/skill/rollback", "deny"),
        (".copilot/settings.json", "/disabledSkills/0", "rollback"),
        (".pi/agent/settings.json", "/skills/0", "!rollback"),
    ] {
        let settings: Value =
            serde_json::from_str(&agent.sandbox.read(&format!("home/{file}"))).unwrap();
        assert_eq!(settings.pointer(pointer), Some(&json!(expected)), "{file}");
    }
    agent.sandbox.json(&["enable", "rollback"]);
    for (file, text) in before {
        assert_eq!(fs::read_to_string(file).unwrap(), text);
    }
}

#[test]
fn without_a_name_the_installed_hosts_are_set_up() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.gemini/settings.json", "{}").write("home/.cursor/argv.json", "{}");
    let run = Run::of(sandbox.command(&["setup"]).env_remove("PATH"));
    assert_eq!(run.code, 0, "{run:#?}");
    for id in HOSTS {
        assert_eq!(finding(&sandbox, id)["hook"], ["gemini", "cursor"].contains(&id), "{id}");
    }
}
