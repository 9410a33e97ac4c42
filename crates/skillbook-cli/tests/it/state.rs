//! The database as a whole: backups, folding, and many processes at once.

use std::thread;

use serde_json::json;

use crate::{
    memory::remember,
    sandbox::{Sandbox, each},
};

#[test]
fn an_export_restores_the_state_and_overwrites_nothing_unasked() {
    let sandbox = Sandbox::new();
    remember(&sandbox, "local", "Is vegetarian");
    sandbox.json(&["state", "export", "backup"]);
    remember(&sandbox, "local", "Keeps bees");

    sandbox.run(&["state", "export", "backup"]).assert_says(1, &["backup exists", "--force"]);
    sandbox.run(&["state", "import", "backup"]).assert_says(1, &["holds data", "--replace"]);
    assert_eq!(each(&sandbox.json(&["memory"])["facts"], "fact").len(), 2);

    sandbox.json(&["state", "import", "backup", "--replace"]);
    assert_eq!(each(&sandbox.json(&["memory"])["facts"], "fact"), ["Is vegetarian"]);
    #[cfg(unix)]
    {
        use std::{fs, os::unix::fs::PermissionsExt};
        let mode = fs::metadata(sandbox.path("project/backup")).unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0);
    }
}

#[test]
fn an_export_can_be_piped() {
    let (old, new) = (Sandbox::new(), Sandbox::new());
    remember(&old, "local", "Is vegetarian");
    let export = old.run(&["state", "export", "-"]).stdout;
    new.run_with_input(&["state", "import", "-"], export).assert_says(0, &[]);
    assert_eq!(new.json(&["memory"]), old.json(&["memory"]));
}

#[test]
fn a_failed_export_keeps_the_last_backup() {
    let sandbox = Sandbox::new();
    sandbox.write("project/backup", "good").write("project/broken/state.db", "junk ".repeat(100));
    let run = sandbox.run(&["--state", "broken", "state", "export", "backup", "--force"]);
    run.assert_says(1, &["nothing was exported", "not a database"]);
    assert_eq!(sandbox.read("project/backup"), "good");
}

#[test]
fn an_export_never_replaces_the_database() {
    let sandbox = Sandbox::new();
    sandbox.json(&["--state", "here", "memory"]);
    let run = sandbox.run(&["--state", "here", "state", "export", "here/state.db", "--force"]);
    run.assert_says(1, &["is a database"]);
}

#[test]
fn a_mistyped_url_is_not_taken_for_a_folder() {
    for url in ["postgres:/u:hunter2@localhost/skills", "host=localhost password=hunter2"] {
        let run = Sandbox::new().run(&["--state", url, "memory"]);
        run.assert_says(1, &["URL is not valid"]);
        assert!(!run.stderr.contains("hunter2"));
    }
}

#[test]
fn a_member_cannot_export_the_memory_of_others() {
    let run = Sandbox::new().run(&["state", "export", "-", "--role", "member"]);
    run.assert_says(1, &["only an owner or admin"]);
}

#[test]
fn an_idle_session_folds_into_totals_after_ninety_days() {
    let sandbox = Sandbox::new();
    sandbox.skill("deploy", "Use when deploying", "Ship it.");
    let turn = |session, day: &str, text| {
        sandbox.json(&["turn", "--session", session, "--now", &format!("{day}T12:00:00Z"), text])
    };
    let is_kept = || sandbox.run(&["state", "export", "-"]).stdout.contains("\"idle\"");

    turn("idle", "2027-01-01", "$deploy");
    turn("busy", "2027-04-01", "hello");
    assert!(is_kept());
    turn("busy", "2027-04-02", "hello");
    assert!(!is_kept());
    assert_eq!(sandbox.json(&["show", "deploy"])["uses"], 1);
}

#[test]
fn sixteen_processes_share_a_new_sqlite_file() {
    let sandbox = Sandbox::new();
    sandbox.skill("deploy", "Use when deploying", "Ship it.");
    thread::scope(|scope| {
        for process in 0..16 {
            let sandbox = &sandbox;
            scope.spawn(move || {
                remember(sandbox, "local", &format!("Fact {process}"));
                let run = sandbox.run(&["turn", "--session", &process.to_string(), "$deploy"]);
                assert_eq!((run.code, run.stderr.as_str()), (0, ""));
            });
        }
    });
    assert_eq!(each(&sandbox.json(&["memory"])["facts"], "fact").len(), 16);
    assert_eq!(sandbox.json(&["show", "deploy"])["uses"], json!(16));
}

#[test]
fn a_run_leaves_no_log_for_the_next_to_read() {
    let sandbox = Sandbox::new();
    sandbox.json(&["--state", "here", "turn", "--session", "s", "hello"]);
    assert!(sandbox.path("project/here/state.db").exists());
    assert!(!sandbox.path("project/here/state.db-wal").exists());
}

#[test]
fn two_skills_of_one_name_share_no_usage_or_history() {
    let sandbox = Sandbox::new();
    let text = "---\nname: deploy\ndescription: Use when deploying\n---\nShip it.\n";
    for folder in [".agents/skills/api", ".agents/skills/web", "skills"] {
        sandbox.write(&format!("project/{folder}/deploy/SKILL.md"), text.replace("it", folder));
    }
    for name in ["web/deploy", "web/deploy", "deploy"] {
        sandbox.json(&["call", "load_skill", &json!({"name": name}).to_string()]);
    }
    sandbox.json(&["pin", "web/deploy"]);

    let list = sandbox.json(&["list"]);
    let hidden = list["shadowed"].as_array().unwrap();
    assert_eq!(hidden.iter().map(|skill| &skill["uses"]).collect::<Vec<_>>(), [2, 0]);
    let listed = sandbox.json(&["show", "deploy"]);
    assert_eq!((&listed["uses"], &listed["pinned"]), (&json!(1), &json!(false)));
    let history = |name| sandbox.json(&["history", name])["changes"].as_array().unwrap().len();
    assert_eq!(["web/deploy", "api/deploy", "deploy"].map(history), [1, 0, 0]);

    // The user's own now hides the project's, and did not inherit its past.
    sandbox.json(&["pin", "deploy"]);
    sandbox.write("home/.agents/skills/deploy/SKILL.md", text);
    assert_eq!(history("deploy"), 0);
}
