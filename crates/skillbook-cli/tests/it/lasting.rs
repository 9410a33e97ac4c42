//! `setup`, run from a place that may vanish.

use std::{
    fs,
    os::unix::fs::{MetadataExt, PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use serde_json::Value;

use crate::sandbox::{Run, Sandbox, each};

const IN_UVX: &str = "home/.cache/uv/archive-v0/Qx3/bin";
const COPY: &str = "home/.local/share/skillbook/bin/skillbook";

/// Puts the program in `folder`.
fn install(sandbox: &Sandbox, folder: &str) -> PathBuf {
    let built = env!("CARGO_BIN_EXE_skillbook");
    let program = sandbox.path(folder).join("skillbook");
    fs::create_dir_all(sandbox.path(folder)).unwrap();
    if fs::hard_link(built, &program).is_err() {
        // Written from this process, it could still be open in another test's child, and not run.
        Run::of(sandbox.command_of("cp", &[built]).arg(&program)).assert_says(0, &[]);
    }
    program
}

/// Runs it with its own folder on `PATH`, as `uvx` and `npx` do.
fn run(sandbox: &Sandbox, program: &Path, arguments: &[&str]) -> Run {
    Run::of(sandbox.command_of(program, arguments).env("PATH", program.parent().unwrap()))
}

fn registered(sandbox: &Sandbox) -> PathBuf {
    let servers: Value = serde_json::from_str(&sandbox.read("home/.claude.json")).unwrap();
    servers["mcpServers"]["skillbook"]["command"].as_str().unwrap().into()
}

fn problems(sandbox: &Sandbox) -> Vec<String> {
    let found = sandbox.run(&["doctor", "--json"]).json();
    each(&found["problems"], "code").into_iter().map(str::to_owned).collect()
}

#[test]
fn the_hosts_get_a_copy_that_outlasts_the_cache_and_goes_with_the_last_of_them() {
    let sandbox = Sandbox::new();
    let program = install(&sandbox, IN_UVX);
    let copy = sandbox.path(COPY);
    let says = |arguments: &[&str]| run(&sandbox, &program, arguments).stdout;

    assert!(says(&["setup", "claude", "--dry-run"]).contains("Would copy the program to"));
    assert!(!sandbox.path("home/.local/share").exists());
    let said = says(&["setup", "claude"]);
    assert!(said.contains("Copied the program") && said.contains("To upgrade"), "{said}");
    assert_eq!(registered(&sandbox), copy);

    let file = copy.metadata().unwrap().ino();
    assert!(says(&["setup", "pi"]).contains("already copied"));
    assert_eq!(copy.metadata().unwrap().ino(), file);

    fs::remove_dir_all(sandbox.path("home/.cache")).unwrap();
    assert_eq!(problems(&sandbox), [""; 0]);
    run(&sandbox, &copy, &["setup", "claude"]).assert_says(0, &[]);
    assert_eq!(registered(&sandbox), copy);

    assert!(sandbox.json(&["setup", "claude", "--remove"])["copy"].is_null());
    assert_eq!(sandbox.json(&["setup", "pi", "--remove", "--dry-run"])["copy"]["removed"], true);
    assert!(copy.exists());
    assert!(sandbox.run(&["setup", "pi", "--remove"]).stdout.contains("Removed the copy"));
    assert!(!sandbox.path("home/.local/share/skillbook").exists());
}

#[test]
fn the_doctor_sees_a_copy_that_is_old_broken_or_gone_and_setup_mends_it() {
    let sandbox = Sandbox::new();
    let program = install(&sandbox, IN_UVX);
    let set_up = || run(&sandbox, &program, &["setup", "claude", "--json"]).json();
    set_up();
    fs::remove_file(sandbox.path(COPY)).unwrap();
    assert_eq!(problems(&sandbox), ["program-missing"; 2]);

    set_up();
    let notes = format!("{COPY}.notes.json");
    let noted = fs::read_to_string(sandbox.path(&notes)).unwrap();
    sandbox.write(&notes, noted.replace(env!("CARGO_PKG_VERSION"), "0.0.1"));
    assert_eq!(problems(&sandbox), ["program-outdated"]);

    let trace = sandbox.path("ran");
    sandbox.write(COPY, format!("#!/bin/sh\n: > '{}'\n", trace.display()));
    fs::set_permissions(sandbox.path(COPY), fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(problems(&sandbox), ["program-broken"]);
    assert!(!trace.exists(), "a diagnosis runs no program");

    assert_eq!(set_up()["copy"]["changed"], true);
    assert_eq!(problems(&sandbox), [""; 0]);
}

#[test]
fn the_copy_stays_for_a_profile_that_this_run_does_not_see() {
    let sandbox = Sandbox::new();
    let program = install(&sandbox, IN_UVX);
    let at_work = |program: &Path| {
        let mut setup = sandbox.command_of(program, &["setup", "claude"]);
        Run::of(setup.env("CLAUDE_CONFIG_DIR", sandbox.path("work"))).assert_says(0, &[]);
    };
    at_work(&program);
    run(&sandbox, &program, &["setup", "claude"]).assert_says(0, &[]);
    sandbox.json(&["setup", "claude", "--remove"]);
    assert!(sandbox.path(COPY).exists());

    at_work(&install(&sandbox, "home/.cargo/bin"));
    assert!(!sandbox.path(COPY).exists(), "an installed program has taken its place");
}

#[test]
fn a_program_that_the_user_put_in_the_copys_place_stays() {
    let sandbox = Sandbox::new();
    let program = install(&sandbox, COPY.trim_end_matches("/skillbook"));
    run(&sandbox, &program, &["setup", "claude"]).assert_says(0, &[]);
    assert_eq!(registered(&sandbox), program);
    run(&sandbox, &program, &["setup", "claude", "--remove"]).assert_says(0, &[]);
    assert!(program.exists());
}

#[test]
fn a_copy_that_cannot_be_deleted_fails_no_removal_and_goes_later() {
    let sandbox = Sandbox::new();
    run(&sandbox, &install(&sandbox, IN_UVX), &["setup", "claude"]).assert_says(0, &[]);
    let copy = sandbox.path(COPY);
    fs::remove_file(&copy).unwrap();
    fs::create_dir(&copy).unwrap();
    let removal = sandbox.run(&["setup", "claude", "--remove", "--json"]);
    removal.assert_says(0, &["cannot be deleted"]);
    assert!(removal.json()["copy"].is_null());

    fs::remove_dir(&copy).unwrap();
    sandbox.write(COPY, "");
    assert_eq!(sandbox.json(&["setup", "claude", "--remove"])["copy"]["removed"], true);
    assert!(!copy.exists());
}

#[test]
fn a_link_on_path_serves_for_a_folder_of_one_version_but_not_for_a_cache() {
    for (folder, expected) in [("home/Cellar/0.1.0", "home/bin/skillbook"), (IN_UVX, COPY)] {
        let sandbox = Sandbox::new();
        let link = sandbox.path("home/bin/skillbook");
        fs::create_dir(sandbox.path("home/bin")).unwrap();
        symlink(install(&sandbox, folder), &link).unwrap();
        run(&sandbox, &link, &["setup", "claude"]).assert_says(0, &[]);
        assert_eq!(registered(&sandbox), sandbox.path(expected));
    }
}

#[test]
fn a_runners_folder_on_path_does_not_count_for_a_project() {
    let sandbox = Sandbox::new();
    let program = install(&sandbox, IN_UVX);
    run(&sandbox, &program, &["setup", "claude", "--project"]).assert_says(0, &["on your PATH"]);
    run(&sandbox, &program, &["doctor"]).assert_says(1, &["which is not there"]);
    assert!(!sandbox.path(COPY).exists());

    let installed = install(&sandbox, "home/bin");
    assert!(!run(&sandbox, &installed, &["setup", "claude", "--project"]).stderr.contains("PATH"));
}
