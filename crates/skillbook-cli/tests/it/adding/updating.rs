//! Updates, and what becomes of local edits.

use super::*;

const FIRST: &str = "Build.\n\nTest.\n\nTag.";
const UPDATE: [&str; 2] = ["update", "--yes"];

fn installed(sandbox: &Sandbox) -> Upstream<'_> {
    let upstream = Upstream::new(sandbox);
    upstream.deploy(FIRST).file("skills/deploy/old/notes.md", "Old.");
    sandbox.json(&ADD);
    upstream
}

#[test]
fn an_update_shows_its_difference_and_one_undo_takes_it_back() {
    let sandbox = Sandbox::new();
    let upstream = installed(&sandbox);
    let locked = sandbox.read(LOCK);
    assert_eq!(sandbox.json(&UPDATE)["skills"][0]["status"], "unchanged");
    upstream.git(&["rm", "--quiet", "skills/deploy/old/notes.md"]);
    upstream.deploy("Build.\n\nTest.\n\nSign.").file("skills/deploy/old", "Now a file.");

    let shown = sandbox.run(&["update", "--dry-run"]).stdout;
    assert!(shown.contains("-Tag.\n+Sign.\n"), "{shown}");
    assert_eq!(sandbox.json(&UPDATE)["skills"][0]["status"], "updated");
    assert_eq!(sandbox.read("project/.agents/skills/deploy/old"), "Now a file.");
    assert_ne!(sandbox.read(LOCK), locked);

    sandbox.json(&["undo"]);
    assert_eq!(sandbox.read(DEPLOY), deploy_text(FIRST));
    assert_eq!(sandbox.read("project/.agents/skills/deploy/old/notes.md"), "Old.");
    assert_eq!(sandbox.read(LOCK), locked);
}

#[test]
fn local_edits_survive_update_after_update_with_or_without_the_cache() {
    let sandbox = Sandbox::new();
    let upstream = installed(&sandbox);
    sandbox.write(DEPLOY, deploy_text("Build twice.\n\nTest.\n\nTag."));
    sandbox.write("project/.agents/skills/deploy/mine.md", "Mine.");
    sandbox.write("project/.agents/skills/deploy/.env", "KEY=1");

    for last_step in ["Sign.", "Announce."] {
        upstream.deploy(&format!("Build.\n\nTest.\n\n{last_step}"));
        assert_eq!(sandbox.json(&UPDATE)["skills"][0]["status"], "merged");
        assert_eq!(
            sandbox.read(DEPLOY),
            deploy_text(&format!("Build twice.\n\nTest.\n\n{last_step}"))
        );
        clear_cache(&sandbox);
    }
    assert_eq!(sandbox.read("project/.agents/skills/deploy/mine.md"), "Mine.");
    assert_eq!(sandbox.read("project/.agents/skills/deploy/.env"), "KEY=1");
}

#[test]
fn a_conflict_changes_nothing_and_says_how_to_go_on() {
    let sandbox = Sandbox::new();
    let upstream = installed(&sandbox);
    let mine = deploy_text("Build.\n\nTest.\n\nTag by hand.");
    sandbox.write(DEPLOY, &mine);
    let locked = sandbox.read(LOCK);
    upstream.deploy("Compile.\n\nTest.\n\nSign.").file("skills/deploy/new.md", "New.");

    let skill = stopped(&sandbox, &UPDATE);
    assert_eq!(skill["status"], "conflict");
    assert_eq!(skill["conflicts"][0]["line"], 9);
    assert!(sandbox.run(&UPDATE).stdout.contains("--prefer mine"));
    assert_eq!(sandbox.read(DEPLOY), mine);
    assert_eq!(sandbox.read(LOCK), locked);
    assert!(!sandbox.path("project/.agents/skills/deploy/new.md").exists());

    for (side, last_step) in [("mine", "Tag by hand."), ("theirs", "Sign.")] {
        sandbox.json(&["update", "--yes", "--prefer", side]);
        assert_eq!(sandbox.read(DEPLOY), deploy_text(&format!("Compile.\n\nTest.\n\n{last_step}")));
        assert_eq!(sandbox.json(&UPDATE)["change"], json!(null));
        sandbox.json(&["undo"]);
    }
}

#[test]
fn a_folder_merges_from_the_cache_and_without_it_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("shelf/deploy/SKILL.md", deploy_text(FIRST));
    sandbox.json(&["add", "../shelf", "--yes"]);
    assert_eq!(lock(&sandbox)["skills"]["deploy"]["source"], "../shelf");
    sandbox.write(DEPLOY, deploy_text("Mine.\n\nTest.\n\nTag."));
    sandbox.write("shelf/deploy/SKILL.md", deploy_text("Build.\n\nTest.\n\nSign."));

    assert_eq!(sandbox.json(&["update", "--dry-run"])["skills"][0]["status"], "merged");
    clear_cache(&sandbox);
    assert_eq!(stopped(&sandbox, &UPDATE)["status"], "conflict");
}

#[test]
fn only_what_is_new_is_held_against_an_update() {
    let sandbox = Sandbox::new();
    let upstream = installed(&sandbox);
    upstream.deploy(HARMFUL);
    assert_eq!(stopped(&sandbox, &UPDATE)["findings"][0]["code"], "decode-and-run");
    assert_eq!(sandbox.read(DEPLOY), deploy_text(FIRST));
    sandbox.json(&["update", "--yes", "--allow", "decode-and-run"]);

    upstream.deploy(&format!("A new first line.\n\n{HARMFUL}"));
    assert_eq!(sandbox.json(&UPDATE)["skills"][0]["findings"], json!([]));

    upstream.deploy(&HARMFUL.replace("ZWNobyBoaQ==", "ZWNobyBobw=="));
    assert_eq!(stopped(&sandbox, &UPDATE)["status"], "refused");
}

#[test]
fn a_skill_is_followed_when_either_side_moves_it() {
    let sandbox = Sandbox::new();
    let upstream = installed(&sandbox);
    let skills = sandbox.path("project/.agents/skills");
    fs::create_dir(skills.join("ops")).unwrap();
    fs::rename(skills.join("deploy"), skills.join("ops/deploy")).unwrap();
    upstream.git(&["mv", "skills", "library"]);
    upstream.file("library/deploy/SKILL.md", &deploy_text("Moved."));

    sandbox.json(&UPDATE);

    assert_eq!(sandbox.read("project/.agents/skills/ops/deploy/SKILL.md"), deploy_text("Moved."));
    assert_eq!(lock(&sandbox)["skills"]["deploy"]["skillPath"], "library/deploy/SKILL.md");
}

#[test]
fn an_update_removes_no_skill_and_brings_none_back() {
    let sandbox = Sandbox::new();
    let upstream = installed(&sandbox);
    upstream.git(&["rm", "--quiet", "-r", "skills"]);
    upstream.commit();

    assert!(stopped(&sandbox, &UPDATE)["reason"].as_str().unwrap().contains("no longer has it"));
    assert!(sandbox.path(DEPLOY).exists());

    upstream.deploy("Back.");
    fs::remove_dir_all(sandbox.path("project/.agents/skills/deploy")).unwrap();
    assert_eq!(sandbox.json(&UPDATE)["change"], json!(null));
    sandbox.run(&["update", "deplyo"]).assert_says(1, &["deplyo", "It has: deploy"]);
}

#[test]
fn an_edit_made_during_the_preview_is_not_overwritten() {
    let sandbox = Sandbox::new();
    installed(&sandbox).deploy("Theirs.");
    let locked = sandbox.read(LOCK);
    let mut terminal = Terminal::run(sandbox.command(&["update"]));
    terminal.expect("Apply this to deploy?");

    sandbox.write(DEPLOY, deploy_text("Just now."));
    terminal.press("y\n").expect("has just changed");

    assert_eq!(terminal.exit_code(), 1);
    assert_eq!(sandbox.read(DEPLOY), deploy_text("Just now."));
    assert_eq!(sandbox.read(LOCK), locked);
}
