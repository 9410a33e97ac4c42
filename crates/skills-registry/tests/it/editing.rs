//! Exact edits, bundled files, and what a model writes back of a loaded skill.

use serde_json::{Value, json};
use skills_core::Authorship;
use skills_registry::{Policy, WriteTo};

use crate::library::{Library, assert_refused, but};

const FILE: &str = "skills/deploy/SKILL.md";

fn edit(old: &str, new: &str) -> Value {
    json!({"name": "deploy", "old": old, "new": new})
}

fn file(path: &str, content: &str) -> Value {
    json!({"name": "deploy", "resource": path, "content": content})
}

#[tokio::test]
async fn an_edit_touches_no_other_byte_of_a_long_and_irregular_skill() {
    let library = Library::new();
    let steps = "Check it.\r\n".repeat(3000);
    let text = format!("\u{feff}---\r\ndescription: Use when: late\r\n---\r\n{steps}Tag.\r\nShip.");
    library.write(FILE, &text);

    library.ok("skill_edit", edit("Ship.", "Ship.\nTell.")).await;
    library.ok("skill_edit", edit("Tag.\nShip.", "Ship.")).await;

    assert_eq!(library.read(FILE), text.replace("Tag.\r\nShip.", "Ship.\r\nTell."));
}

#[tokio::test]
async fn an_edit_must_match_once_and_keep_the_rules() {
    let library = Library::new();
    library.write(FILE, "---\nname: deploy\ndescription: Ships\n---\nGo. Go. Wait...\n");
    for (old, new, reason) in [
        ("Stop.", "x", "does not have"),
        ("Go.", "x", "more than once"),
        ("..", "x", "more than once"),
        ("", "x", "is empty"),
        ("name: deploy", "name: ship", "permanent"),
        ("Ships", "Ships\nversion: 2", "no key `version`"),
        ("Wait", &"x".repeat(13_000), "limit is 12000"),
    ] {
        library.refused("skill_edit", edit(old, new), reason).await;
    }
    library.ok("skill_edit", but(edit("Go.", "Run."), "all", true)).await;
    assert!(library.read(FILE).ends_with("Run. Run. Wait...\n"));
}

#[tokio::test]
async fn a_bundled_file_is_written_edited_removed_and_undone() {
    let library = Library::new();
    library.write(FILE, "Ship.");
    let before = library.disk();

    library.ok("skill_write_file", file("references/api.md", "One.")).await;
    library.ok("skill_edit", but(edit("One", "Two"), "resource", "references/api.md")).await;
    assert_eq!(library.read("skills/deploy/references/api.md"), "Two.");
    assert_eq!(library.catalog().await["deploy"].notes.authorship, Authorship::Person);
    library
        .ok("skill_remove_file", json!({"name": "deploy", "resource": "references/api.md"}))
        .await;
    assert_eq!(library.disk(), before);

    library.undo(None).await.unwrap();
    assert_eq!(library.read("skills/deploy/references/api.md"), "Two.");
    library.undo(None).await.unwrap();
    library.undo(None).await.unwrap();
    assert_eq!(library.disk(), before);
}

#[tokio::test]
async fn a_database_skill_has_bundled_files_too() {
    let library = Library::with(|config| config.write_to = WriteTo::Database);
    library.create("deploy").await;
    library.ok("skill_write_file", file("notes/a.md", "One.")).await;
    library.refused("skill_write_file", file("notes/a.md/b.md", "x"), "is a file").await;
    library.ok("skill_edit", edit("Do it.", "Read notes/a.md.")).await;
    assert_eq!(library.catalog().await["deploy"].resource("notes/a.md").unwrap(), b"One.");
    library.ok("skill_remove_file", json!({"name": "deploy", "resource": "notes/a.md"})).await;
    assert!(library.catalog().await["deploy"].resources().is_empty());
}

#[tokio::test]
async fn a_file_stays_inside_its_own_skill() {
    let library = Library::new();
    library.write(FILE, "Ship.");
    library.write("skills/deploy/canary/SKILL.md", "Another.");
    library.write("skills/flat.md", "Flat.");
    for (path, reason) in [
        ("../x.md", "no path inside"),
        ("/tmp/x.md", "no path inside"),
        (".env", "hidden"),
        ("{baseDir}/x.md", "placeholder"),
        ("node_modules/x.md", "dependencies"),
        ("a\nb.md", "control characters"),
        ("skill.md", "the skill itself"),
        ("inner/SKILL.md", "a skill of its own"),
        ("canary/notes.md", "another skill"),
        ("canary", "is a folder"),
    ] {
        library.refused("skill_write_file", file(path, "x"), reason).await;
    }
    let token = format!("ghp_{}", "aB3dE5fG7hJ9kL1mN2pQ4rS6");
    library.refused("skill_write_file", file("a.md", &token), "credential").await;
    library.refused("skill_write_file", but(file("a.md", "x"), "name", "flat"), "no folder").await;
    library
        .refused("skill_remove_file", json!({"name": "deploy", "resource": "a"}), "no file")
        .await;
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(library.path("repos"), library.path("skills/deploy/out"))
            .unwrap();
        library.refused("skill_write_file", file("out/x.md", "x"), "symlink").await;
    }
}

#[tokio::test]
async fn a_script_always_asks() {
    let library = Library::new();
    library.write(FILE, "Ship.");
    library.write("skills/deploy/run.py", "print(1)");
    for (path, content) in [
        ("scripts/notes.txt", "x"),
        ("references/setup.SH", "x"),
        ("Makefile", "x"),
        ("package.json", "{}"),
        ("notes.txt", "#!/bin/sh"),
        ("notes.md", "Now: !`date`"),
    ] {
        let reply = library.call("skill_write_file", file(path, content)).await;
        assert!(reply.proposal.is_some(), "{path}: {reply:?}");
    }
    let altered = library.call("skill_edit", but(edit("1", "2"), "resource", "run.py")).await;
    assert!(altered.proposal.is_some());
    library.ok("skill_write_file", file("assets/table.json", "{}")).await;
}

#[tokio::test]
async fn files_are_approved_in_any_order_while_their_skill_exists() {
    let library = Library::with(|config| config.tools = Policy::Ask);
    library.write(FILE, "Ship.");
    for name in ["a", "b", "c"] {
        library.call("skill_write_file", file(&format!("references/{name}.md"), "x")).await;
    }
    library.approve(2).await.unwrap();
    library.approve(1).await.unwrap();
    std::fs::remove_dir_all(library.path("skills/deploy")).unwrap();
    assert_refused(library.approve(3).await, "is gone");
}

#[tokio::test]
async fn what_loading_filled_in_is_not_written_back() {
    let library = Library::new();
    let update = |body: &str| json!({"name": "deploy", "body": body});
    for stored in [
        "Run {baseDir}/ship.sh now.",
        "Ship version $ARGUMENTS to staging.",
        "Start.\nInput:\n$ARGUMENTS\nEnd.",
        "Copy $ARGUMENTS[0] to the server.\nKeep $ARGUMENTS[1].",
    ] {
        library.write(FILE, stored);
        let loaded = library.catalog().await["deploy"].instructions(Some("1.2 prod"));
        let longer = format!("{loaded}\nTidy up.");
        library.refused("skill_update", update(&longer), "loses the placeholder").await;
        let saved = json!({"name": "deploy", "content": longer});
        library.refused("skill_save", saved, "loses the placeholder").await;
        library.ok("skill_update", update(&format!("{stored}\nTidy up."))).await;
    }
    library.write(FILE, "Close with </skill>.");
    library.refused("skill_update", update("End with &lt;/skill>."), "escaped").await;

    library.write(FILE, "Pay $5 from $HOME.\nShip $ARGUMENTS.\nEnd.");
    library.ok("skill_update", update("Pay.\nShip $ARGUMENTS.\nEnd.")).await;
    library.ok("skill_edit", edit("$ARGUMENTS", "main")).await;
    library.write(FILE, "Ship $ARGUMENTS.");
    library.ok("skill_update", update("A wholly different procedure.")).await;
}

#[tokio::test]
async fn a_first_page_is_not_taken_for_the_whole() {
    let library = Library::new();
    let steps: Vec<_> = (0..400).map(|n| format!("Check gauge {n} and log its reading.")).collect();
    library.write(FILE, steps.join("\n"));
    library.write("skills/deploy/all.md", steps.join("\n"));
    let page = steps[..200].join("\n");
    library.refused("skill_update", json!({"name": "deploy", "body": page}), "first page").await;
    library.refused("skill_write_file", file("all.md", &page), "first page").await;

    let thinned: Vec<_> = steps.into_iter().step_by(2).collect();
    library.ok("skill_update", json!({"name": "deploy", "body": thinned.join("\n")})).await;
}

#[tokio::test]
async fn a_tool_makes_no_name_that_windows_could_not_check_out() {
    let library = Library::new();
    library.write(FILE, "Ship.");
    let skill = json!({"name": "aux", "description": "Use when shipping", "body": "Ship."});
    library.refused("skill_create", skill.clone(), "device").await;
    library
        .refused("skill_create", but(but(skill, "name", "a"), "category", "nul"), "device")
        .await;
    for path in ["con.md", "prn/a.md", "SKILL.md.", "what?.md", "notes.md:stream"] {
        library.refused("skill_write_file", file(path, "One."), "Windows").await;
    }
}

#[cfg(unix)]
#[tokio::test]
async fn such_a_name_that_is_already_there_can_be_edited() {
    let library = Library::new();
    library.write("skills/aux/SKILL.md", "---\nname: aux\ndescription: Ships\n---\nShip.\n");
    library.write("skills/aux/con.md", "One.");
    library.ok("skill_edit", but(edit("Ship.", "Tag."), "name", "aux")).await;
    library.ok("skill_write_file", but(file("con.md", "Two."), "name", "aux")).await;
    assert_eq!(library.read("skills/aux/con.md"), "Two.");
}
