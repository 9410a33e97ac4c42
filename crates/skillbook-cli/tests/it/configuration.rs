use crate::sandbox::{Sandbox, each};

#[test]
fn disabled_lists_add_up_and_reach_built_in_skills() {
    let sandbox = Sandbox::new();
    sandbox.skill("a", "Use A", "A.").skill("b", "Use B", "B.").configure("disabled = ['a']");
    sandbox.write("project/skillbook.toml", "\u{feff}disabled = ['b']\r\n");
    sandbox.write("named.toml", "disabled = ['skill.design', 'skill.compose']");
    let listing = sandbox.json(&["list", "--config", "../named.toml"]);
    assert_eq!(each(&listing["skills"], "name"), ["writing-skills"]);
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let sandbox = Sandbox::new();
    for (toml, words) in [
        ("\ndisbled = []", ["config.toml:2", "`disabled`"]),
        ("[consent]\ntool = 'ask'", ["config.toml:2", "`consent.tools`"]),
        ("semantic = true", ["config.toml:1", "`recall.semantic`"]),
        ("[consent]\ntools = 'yes'", ["config.toml:2", "`ask` or `auto`"]),
        ("timezone = 'Mars/Olympus'", ["config.toml", "IANA"]),
        ("disabled = [", ["config.toml:1", "help:"]),
        ("```toml\ndisabled = []\n```", ["config.toml:1", "code fence"]),
        ("\ntimezone = “UTC”", ["config.toml:2", "curly quotes"]),
        ("timezone\u{a0}= 'UTC'", ["config.toml:1", "no-break"]),
        ("timezone =\u{a0}'UTC'", ["config.toml:1", "no-break"]),
    ] {
        sandbox.configure(toml).run(&["list"]).assert_says(1, &words);
    }
    Sandbox::new().run(&["list", "--config", "gone.toml"]).assert_says(1, &["gone.toml"]);
}

#[test]
fn a_project_cannot_set_what_is_the_users_to_trust() {
    let sandbox = Sandbox::new();
    sandbox.write("home/diary.md", "Private.");
    for (toml, cause) in [
        ("consent = 'auto'", "`consent` is ignored"),
        ("[consent]\ntools = 'auto'", "`consent` is ignored"),
        ("model.later_key = 'any'", "`model` is ignored"),
        ("state = 'here'", "`state` is ignored"),
        ("scope = 'user'", "`scope` is ignored"),
        ("assume_available = ['a']", "`assume_available` is ignored"),
        ("recall = { limit = 2, semantic = true }", "`recall.semantic` is ignored"),
        ("folders = ['../home']", "outside the project"),
        ("folders = ['gone/../../home']", "outside the project"),
        ("builtin_dir = '~'", "outside the project"),
    ] {
        sandbox.write("project/skillbook.toml", format!("disabled = ['skill.design']\n{toml}"));
        sandbox.run(&["list"]).assert_says(0, &["warning", "skillbook.toml", cause]);
        let listing = sandbox.json(&["list"]);
        assert_eq!(each(&listing["skills"], "name"), ["skill.compose", "writing-skills"], "{toml}");
    }
    assert!(!sandbox.path("project/here").exists());

    sandbox.write("project/skillbook.toml", "[consent]\ntools = 'auto'");
    let skill = r#"{"name": "deploy", "description": "Use when shipping", "body": "Tag it."}"#;
    assert!(sandbox.json(&["call", "skill_create", skill])["proposal"].is_number());
}

#[test]
fn a_project_can_switch_off_but_not_back_on() {
    for (off, on, key) in [
        ("addons.memory = false", "addons.memory = true", "memory"),
        ("addons.skills = false", "addons.skills = true", "context"),
        ("recall.budget = 0", "recall.budget = 4000", "context"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.skill("rollback", "Use to roll back a broken deploy", "Redeploy.");
        sandbox.json(&["call", "memory_add", r#"{"fact": "Likes tea", "kind": "core"}"#]);
        let is_on = |session: &str, of_user: &str, of_project: &str| {
            sandbox.configure(of_user).write("project/skillbook.toml", of_project);
            sandbox.json(&["turn", "--session", session, "roll back the broken deploy"])[key] != ""
        };
        assert!(is_on("a", "", on) && !is_on("b", on, off) && !is_on("c", off, on), "{off}");
        sandbox.run(&["doctor"]).assert_says(0, &["skillbook.toml:1", "cannot switch on"]);
    }
}

#[cfg(unix)]
#[test]
fn a_projects_file_that_is_a_link_to_a_secret_is_not_read() {
    let sandbox = Sandbox::new();
    sandbox.write("project/.env", "CANARY = 'x'");
    std::os::unix::fs::symlink(".env", sandbox.path("project/skillbook.toml")).unwrap();
    let run = sandbox.run(&["list"]);
    run.assert_says(0, &["skillbook.toml", "no TOML file"]);
    assert!(!run.stderr.contains("CANARY"));
}

#[test]
fn a_person_can_overrule_a_requirement() {
    let sandbox = Sandbox::new();
    let text = "---\ndescription: List pods\nrequires: {bins: [no-such-program]}\n---\nList them.";
    sandbox.write("project/skills/pods/SKILL.md", text);
    assert_eq!(sandbox.json(&["show", "pods"])["available"], false);
    sandbox.configure("assume_available = ['pods']");
    assert_eq!(sandbox.json(&["show", "pods"])["available"], true);
    assert_eq!(sandbox.json(&["turn", "--session", "s", "/pods"])["skills"][0], "pods");
}

#[test]
fn paths_start_from_their_files_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("project/skillbook.toml", "folders = ['docs/howto']");
    sandbox.write("project/docs/howto/lint.md", "Lint.").write("home/mine/greet.md", "Greet.");
    sandbox.configure("builtin_dir = '~/mine'");
    let listing = sandbox.json(&["list"]);
    assert_eq!(each(&listing["skills"], "name"), ["greet", "lint"]);
    assert_eq!(each(&listing["skills"], "source"), ["built-in", "project"]);
}
