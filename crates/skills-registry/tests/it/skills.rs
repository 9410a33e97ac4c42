use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use serde_json::json;
use skills_core::{Authorship, Layer, Role, Speaker};
use skills_registry::WriteTo;

use crate::library::{Library, but, skill};

#[test]
fn what_a_model_is_told_of_the_tools() {
    let registry = Library::new().registry;
    let tools = registry.tools(None).into_iter().chain(registry.tools_without_skills(None));
    let specs = tools.map(|tool| tool.spec());
    let specs =
        specs.map(|s| format!("{} ({:?})\n{}\n{}\n", s.name, s.effect, s.description, s.schema));
    insta::assert_snapshot!(specs.collect::<Vec<_>>().join("\n"));
}

#[tokio::test]
async fn a_member_is_offered_no_tool_and_refused_by_each() {
    let mut library = Library::new();
    library.speaker = Speaker::new("guest", Role::Member);
    for spec in library.registry.tools(None).iter().map(|tool| tool.spec()) {
        assert!(!spec.is_open_to(&library.speaker));
        library.refused(&spec.name, skill("deploy"), "Only an owner or admin").await;
    }
}

#[tokio::test]
async fn create_writes_a_file_in_its_category() {
    let library = Library::new();
    let arguments = but(but(skill("deploy"), "category", "ops/ci"), "see_also", ["a", "b"]);
    assert_eq!(library.ok("skill_create", arguments).await, "Done: create deploy.");
    insta::assert_snapshot!(library.read("skills/ops/ci/deploy/SKILL.md"), @r"
    ---
    name: deploy
    description: Use for deploy
    metadata:
      see-also: a, b
    ---

    Do it.
    ");
    assert_eq!(library.catalog().await["deploy"].notes.authorship, Authorship::Agent);
}

#[tokio::test]
async fn create_refuses_what_breaks_a_rule() {
    let library = Library::new();
    library.write("skills/git/rebase/SKILL.md", "Rebase.");
    library.write("skills/broken/SKILL.md", "");
    library.write("skills/plain", "A file.");
    library.write("other/theirs/SKILL.md", "Theirs.");
    let token = format!("Send ghp_{}.", "aB3dE5fG7hJ9kL1mN2pQ4rS6");
    for (key, value, reason) in [
        ("name", "../x", "lowercase letters"),
        ("name", "/etc/x", "lowercase letters"),
        ("name", "a\0b", "lowercase letters"),
        ("name", "Deploy", "lowercase letters"),
        ("name", "", "lowercase letters"),
        ("name", &"a".repeat(65), "at most 64"),
        ("name", "git", "category folder"),
        ("name", "rebase", "already exists"),
        ("name", "broken", "already exists"),
        ("name", "theirs", "already exists"),
        ("name", "writing-skills", "already exists"),
        ("name", "plain", "in the way"),
        ("name", "venv", "never searched"),
        ("category", "../out", "In the category"),
        ("category", "/tmp", "In the category"),
        ("category", "git/rebase", "is a skill"),
        ("category", "plain", "is a file"),
        ("description", " ", "description is empty"),
        ("description", &"é".repeat(1025), "limit is 1024"),
        ("body", "\n", "body is empty"),
        ("body", &"é".repeat(12_001), "limit is 12000"),
        ("body", &token, "credential"),
        ("role", "owner", "unknown field"),
    ] {
        library.refused("skill_create", but(skill("new"), key, value), reason).await;
    }
    library.refused("skill_create", but(skill("new"), "see_also", ["a\nb"]), "see_also").await;

    let longest = but(skill(&"a".repeat(64)), "description", "é".repeat(1024));
    library.ok("skill_create", but(longest, "body", "é".repeat(12_000))).await;
}

#[tokio::test]
async fn create_names_a_near_duplicate() {
    let library = Library::new();
    let about = |name, description| but(skill(name), "description", description);
    library.ok("skill_create", about("deploy-app", "Use when deploying the app to staging")).await;
    let twin = library.ok("skill_create", about("app-deploys", "Deploy the app to staging")).await;
    assert!(twin.contains("extend deploy-app with skill_update"), "{twin}");
    let other = library.ok("skill_create", about("app-logs", "Use when reading logs")).await;
    assert_eq!(other, "Done: create app-logs.");
}

#[tokio::test]
async fn skills_written_to_one_pattern_are_no_near_duplicates() {
    let library = Library::new();
    let about = |language: &str| {
        let description = format!("Write idiomatic, well tested {language} programs");
        but(skill(&format!("{language}-style")), "description", description)
    };
    // By the time of the last, the library shows that the pattern's words are common ones.
    for number in 0..12 {
        library.write(
            &format!("skills/lang{number}-style/SKILL.md"),
            format!(
                "---\ndescription: Write idiomatic, well tested lang{number} programs\n---\nGo."
            ),
        );
    }
    assert_eq!(library.ok("skill_create", about("julia")).await, "Done: create julia-style.");
}

#[tokio::test]
async fn update_keeps_unknown_keys_and_resources() {
    let library = Library::new();
    let text = "---\nname: deploy\n# why\nversion: 1.10\ndescription: Old\n---\n\nOld steps.\n";
    library.write("skills/deploy/SKILL.md", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    library.write("skills/deploy/scripts/run.sh", "ship");
    assert_eq!(library.catalog().await["deploy"].notes.authorship, Authorship::Person);

    library.ok("skill_update", json!({"name": "deploy", "body": "New steps."})).await;

    assert_eq!(library.read("skills/deploy/SKILL.md"), text.replace("Old steps", "New steps"));
    assert_eq!(library.read("skills/deploy/scripts/run.sh"), "ship");
    assert_eq!(library.catalog().await["deploy"].notes.authorship, Authorship::Agent);

    library.write("skills/deploy/SKILL.md", b"Caf\xe9");
    library.refused("skill_update", json!({"name": "deploy", "description": "x"}), "UTF-8").await;
}

#[tokio::test]
async fn update_and_delete_refuse_what_is_not_theirs_to_write() {
    let library = Library::new();
    library.create("deploy").await;
    library.write("other/theirs/SKILL.md", "Theirs.");
    library.write("skills/secret/SKILL.md", "---\ndisable-model-invocation: true\n---\nMine.");
    for (name, reason) in [
        ("deplo", "Closest: deploy"),
        ("../skills/deploy", "No skill"),
        ("secret", "No skill"),
        ("writing-skills", "built-in skill, so it is read-only"),
        ("theirs", "outside the write folder"),
    ] {
        library.refused("skill_update", json!({"name": name, "body": "x"}), reason).await;
        library.refused("skill_delete", json!({"name": name}), reason).await;
    }
    library.refused("skill_update", json!({"name": "deploy"}), "Give a new").await;
    let long = json!({"name": "deploy", "body": "x".repeat(12_001)});
    library.refused("skill_update", long, "limit is 12000").await;

    library.write("skills/deploy/canary/SKILL.md", "A skill of its own.");
    library.refused("skill_delete", json!({"name": "deploy"}), "another skill, canary").await;
}

#[tokio::test]
async fn a_long_skill_of_a_persons_grows_a_little_at_a_time() {
    let library = Library::new();
    library.write("skills/long.md", format!("Intro.\n\n{}", "x".repeat(13_000)));
    library
        .refused("skill_update", json!({"name": "long", "body": "y".repeat(18_000)}), "limit")
        .await;
    library.ok("skill_update", json!({"name": "long", "body": "y".repeat(14_000)})).await;
    assert!(library.read("skills/long.md").starts_with("---\nname: long\ndescription: Intro.\n"));
}

#[cfg(unix)]
#[tokio::test]
async fn nothing_is_written_through_a_symlink() {
    use std::os::unix::fs::symlink;

    let library = Library::new();
    library.write("away/folder/SKILL.md", "Far.");
    library.write("skills/file/notes.txt", "");
    symlink(library.path("away/folder"), library.path("skills/folder")).unwrap();
    symlink(library.path("away/folder/SKILL.md"), library.path("skills/file/SKILL.md")).unwrap();
    symlink(library.path("repos"), library.path("skills/ops")).unwrap();
    for name in ["folder", "file"] {
        library.refused("skill_update", json!({"name": name, "body": "x"}), "symlink").await;
        library.refused("skill_delete", json!({"name": name}), "symlink").await;
    }
    library.refused("skill_create", but(skill("new"), "category", "ops"), "symlink").await;

    let cloned = Library::with(|config| {
        config.folder_within = vec![config.folder.clone()];
        config.folder.push("out");
    });
    symlink(cloned.path("repos"), cloned.path("skills/out")).unwrap();
    cloned.refused("skill_create", skill("new"), "leads out of the project").await;
}

#[tokio::test]
async fn save_creates_then_replaces() {
    let library = Library::new();
    let save = |content: &str| json!({"name": "git/rebase", "content": content});
    library.ok("skill_save", save("# Rebase\nUse when behind.")).await;
    assert_eq!(library.catalog().await["rebase"].description(), "Use when behind.");
    library.ok("skill_save", save("Use when diverged.")).await;
    assert_eq!(library.catalog().await["rebase"].description(), "Use when diverged.");

    library.ok("skill_save", save("---\ndescription: Stated\nlicense: MIT\n---\nOne.")).await;
    library.ok("skill_save", save("Two.")).await;
    let text = "---\nname: rebase\ndescription: Stated\nlicense: MIT\n---\n\nTwo.\n";
    assert_eq!(library.read("skills/git/rebase/SKILL.md"), text);

    library.refused("skill_save", save(" "), "empty").await;
    library.refused("skill_save", save("---\nversion: 2\n---\nx"), "no key `version`").await;
    for yaml in [
        "metadata: {a: b}",
        "metadata:\n  a:\n    b: c",
        "license: a\tb",
        "license: a --- b",
        &format!("compatibility: {}", "x".repeat(501)),
    ] {
        library
            .refused("skill_save", save(&format!("---\n{yaml}\n---\nx")), "could not read")
            .await;
    }
    let commented = json!({"name": "new", "content": "<!-- c -->\n---\ndescription: D\n---\nx"});
    library.refused("skill_save", commented, "does not start with").await;
    for name in ["../x", "/x", "/etc/x", "a\0b", "git", "writing-skills"] {
        assert!(!library.call("skill_save", but(save("x"), "name", name)).await.ok, "{name}");
    }
}

#[tokio::test]
async fn skills_can_live_in_the_database() {
    let library = Library::with(|config| config.write_to = WriteTo::Database);
    let disk = library.disk();
    library.ok("skill_create", but(skill("deploy"), "category", "ops")).await;
    library.refused("skill_create", skill("deploy"), "already exists").await;
    library.ok("skill_update", json!({"name": "ops/deploy", "body": "Better."})).await;
    library.ok("skill_delete", json!({"name": "deploy"})).await;
    assert!(library.catalog().await.get("deploy").is_none());
    library.undo(None).await.unwrap();

    let entry = library.catalog().await["deploy"].clone();
    assert_eq!(
        (entry.layer, entry.category(), entry.body()),
        (Layer::Database, Some("ops"), "Better.")
    );
    assert_eq!(entry.notes.authorship, Authorship::Agent);
    assert_eq!(library.disk(), disk);
}

proptest! {
    #![proptest_config(Config {
        cases: 64, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn what_the_tools_write_reads_back_equal(
        descriptions in ["[a1🌏\"'#*\\[-](---|: | #|[a \n\t\\\\\"'\u{2028}🌏]){0,12}[a:\"-]"; 2],
        bodies in ["(---|[a#])(\n---\n|name: x|[a:\" \n🌏]){0,12}[a-]"; 2],
    ) {
        tokio::runtime::Builder::new_current_thread().build()?.block_on(async {
            let library = Library::new();
            for (round, tool) in ["skill_create", "skill_update"].into_iter().enumerate() {
                let (description, body) = (&*descriptions[round], &*bodies[round]);
                library.ok(tool, json!({"name": "x", "description": description, "body": body})).await;
                let catalog = library.catalog().await;
                assert_eq!((catalog["x"].description(), catalog["x"].body()), (description, body));
            }
        });
    }
}

#[tokio::test]
async fn a_name_may_be_in_any_script_and_is_taken_in_every_form() {
    let library = Library::new();
    library.create("周报生成").await;
    assert!(library.read("skills/周报生成/SKILL.md").contains("name: 周报生成\n"));
    library.write("other/Cafe\u{301}/SKILL.md", "Theirs.");
    library.refused("skill_create", skill("café"), "already exists").await;
}
