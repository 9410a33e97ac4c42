//! The protocol's skills extension.

use serde_json::{Value, json};

use super::{Client, NEW, OLD};
use crate::sandbox::{Sandbox, each};

const FOLDER: &str = "project/.agents/skills/deploy";
/// The SHA-256 of "abc".
const ABC: &str = "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

fn uri(path: &str) -> Value {
    json!({"uri": format!("skill://{path}")})
}

#[test]
fn a_manifest_describes_what_a_read_gives_and_no_hidden_file() {
    let sandbox = Sandbox::new();
    let text =
        "\u{feff}---\r\nname: deploy\r\ndescription: Ship it\r\nlicense: MIT\r\n---\r\nGo.\r\n";
    sandbox.write(&format!("{FOLDER}/SKILL.md"), text);
    sandbox.write(&format!("{FOLDER}/notes/a #1.md"), "abc");
    sandbox.write(&format!("{FOLDER}/notes/wide.txt"), b"\xff\xfea\0b\0c\0");
    sandbox.write(&format!("{FOLDER}/.env"), "KEY=1").write(&format!("{FOLDER}/.ssh/id"), "key");

    for revision in [OLD, NEW] {
        let mut client = Client::start(&sandbox, &[], revision, Value::Null);
        let skill = client.request("skills/get", uri("deploy/SKILL.md"))["skill"].clone();
        assert_eq!(client.request("skills/list", json!({}))["skills"][0], skill);
        let frontmatter = json!({"name": "deploy", "description": "Ship it", "license": "MIT"});
        assert_eq!(skill["frontmatter"], frontmatter);
        assert_eq!(each(&skill["resources"], "digest")[1..], [ABC, ABC]);
        for file in skill["resources"].as_array().unwrap() {
            let read = client.request("resources/read", json!({"uri": file["uri"]}));
            assert_eq!(read["contents"][0]["text"].as_str().unwrap().len(), file["size"]);
        }

        let mut folder = |path| client.request("resources/directory/read", uri(path));
        assert_eq!(each(&folder("deploy")["resources"], "name"), ["SKILL.md", "notes"]);
        assert_eq!(each(&folder("deploy/notes")["resources"], "name"), ["a #1.md", "wide.txt"]);
        for path in ["deploy/.ssh", "deploy/..", "deploy/SKILL.md", "nothing"] {
            assert_eq!(folder(path)["error"]["code"], -32602, "{path}");
        }
    }
}

#[test]
fn what_the_host_forbids_is_not_served_and_what_it_has_is_not_listed() {
    let sandbox = Sandbox::new();
    for name in ["deploy", "off", "wipe", "Not Portable"] {
        sandbox.skill(name, "Use when asked", "Do it.");
    }
    sandbox.write("project/skills/bare.md", "No frontmatter.");
    sandbox.write("home/.claude/skills/own/SKILL.md", "---\nname: own\ndescription: Own\n---\nGo.");
    let switches = json!({"skillOverrides": {"off": "off", "wipe": "user-invocable-only"}});
    sandbox.write("home/.claude/settings.json", switches.to_string());

    let mut client = Client::start(&sandbox, &["--host", "claude"], NEW, Value::Null);
    let listed = client.request("skills/list", json!({}));
    let expected = ["skill://deploy/SKILL.md", "skill://writing-skills/SKILL.md"];
    assert_eq!(each(&listed["skills"], "uri"), expected);
    assert!(client.request("skills/get", uri("own/SKILL.md"))["skill"].is_object());
    for name in ["off", "wipe"] {
        let skill = client.request("skills/get", uri(&format!("{name}/SKILL.md")));
        assert_eq!(skill["error"]["code"], -32602);
        assert_eq!(client.request("resources/directory/read", uri(name))["error"]["code"], -32602);
    }
}

#[test]
fn a_skill_with_very_many_files_has_no_manifest() {
    let sandbox = Sandbox::new();
    sandbox.skill("deploy", "Use when shipping", "Ship.");
    for number in 0..512 {
        sandbox.write(&format!("{FOLDER}/assets/{number}.txt"), "x");
    }
    let mut client = Client::start(&sandbox, &[], NEW, Value::Null);
    assert_eq!(
        client.request("skills/get", uri("deploy/SKILL.md"))["skill"]["resources"],
        "dynamic"
    );
}
