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
    for (toml, cause) in [
        ("consent = 'auto'", "cannot set `consent`"),
        ("[consent]\ntools = 'auto'", "cannot set `consent`"),
        ("model.name = 'any'", "cannot set `model`"),
        ("state = 'here'", "cannot set `state`"),
        ("scope = 'user'", "cannot set `scope`"),
        ("folders = ['../home']", "outside the project"),
        ("folders = ['gone/../../home']", "outside the project"),
        ("repos_dir = '~'", "outside the project"),
    ] {
        sandbox.write("project/skillbook.toml", toml);
        sandbox.run(&["list"]).assert_says(1, &["skillbook.toml", cause]);
    }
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
