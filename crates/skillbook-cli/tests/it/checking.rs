use serde_json::json;

use crate::sandbox::{Sandbox, each};

const FILE: &str = "project/skills/deploy/SKILL.md";
const WHEN: &str = "Use when shipping: tag the release";

fn with_description(description: &str) -> String {
    format!("---\r\nname: deploy\r\ndescription: {description}\r\n---\r\nShip.")
}

#[test]
fn a_warning_fails_only_a_strict_check() {
    let sandbox = Sandbox::new();
    sandbox.write(FILE, with_description(WHEN));
    let words = ["unquoted colon", "--> skills/deploy/SKILL.md:3", "help:"];
    sandbox.run(&["check"]).assert_says(0, &words);
    assert_eq!(sandbox.run(&["check", "--strict", "skills"]).code, 1);
    assert_eq!(sandbox.json(&["check", "--allow", "unquoted-value"])["problems"], json!([]));
    sandbox.run(&["check", "--allow", "unquoted"]).assert_says(2, &["nearest"]);
}

#[test]
fn fix_touches_no_other_byte() {
    let sandbox = Sandbox::new();
    sandbox.write(FILE, with_description(WHEN));
    assert_eq!(sandbox.json(&["check", "--fix", "--strict"])["problems"], json!([]));
    assert_eq!(sandbox.read(FILE), with_description(&format!("\"{WHEN}\"")));
}

#[test]
fn given_paths_it_looks_at_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.configure("not toml").write("home/.agents/skills/empty/SKILL.md", "");
    sandbox.write(FILE, with_description("Use when shipping a release\r\nsee_also: [gone]"));
    assert_eq!(each(&sandbox.json(&["check", "skills"])["problems"], "code"), ["dead-see-also"]);
    assert!(!sandbox.path("home/.local").exists());
}

#[test]
fn the_skills_that_ship_are_clean() {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
    let check = |more: &[&str]| Sandbox::new().json(&[&["check", "--strict"], more].concat());
    assert_eq!(check(&[&format!("{root}/examples/skills")])["checked"], 12);
    // `skill.design` and `skill.compose` have the dotted names of a package's skills.
    let built_in = format!("{root}/crates/skillbook/skills");
    assert_eq!(check(&[&built_in, "--allow", "spec-name"])["checked"], 3);
}
