use serde_json::{Value, json};

use crate::library::Library;

fn link(repo: &str, path: &str) -> Value {
    json!({"repo": repo, "path": path})
}

fn with_repository() -> Library {
    let library = Library::new();
    library.write("repos/tools/skills/lint/SKILL.md", "Lint.");
    library.write("repos/tools/skills/format/SKILL.md", "Format.");
    library.write("repos/tools/docs/index.md", "No skill.");
    library
}

#[tokio::test]
async fn a_linked_folder_follows_its_repository_and_is_read_only() {
    let library = with_repository();
    assert_eq!(library.ok("skill_link", link("tools", "skills")).await, "Done: link format, lint.");
    library.write("repos/tools/skills/lint/SKILL.md", "Lint harder.");
    library.write("repos/tools/skills/audit/SKILL.md", "Audit.");

    let catalog = library.catalog().await;
    assert_eq!((catalog["lint"].body(), catalog["audit"].body()), ("Lint harder.", "Audit."));
    library.refused("skill_update", json!({"name": "lint", "body": "x"}), "read-only").await;
    library.refused("skill_delete", json!({"name": "lint"}), "read-only").await;
}

#[tokio::test]
async fn unlink_takes_one_skill_off_every_agent_and_leaves_the_repository() {
    let library = with_repository();
    library.ok("skill_link", link("tools", ".")).await;
    library.ok("agent_create", json!({"name": "coder", "skills": ["lint", "format"]})).await;
    let disk = library.disk();

    library.ok("skill_unlink", json!({"name": "lint"})).await;
    assert!(library.catalog().await.get("lint").is_none());
    assert_eq!(library.registry.snapshot().await.unwrap().agents()["coder"].skills, ["format"]);

    library.ok("skill_unlink", json!({"name": "format"})).await;
    assert_eq!(library.registry.snapshot().await.unwrap().links(), []);
    assert_eq!(library.disk(), disk);
    library.refused("skill_unlink", json!({"name": "lint"}), "No skill").await;
    library.refused("skill_unlink", json!({"name": "writing-skills"}), "not a linked").await;
}

#[tokio::test]
async fn a_link_never_replaces_a_skill() {
    let library = with_repository();
    library.create("lint").await;
    library.refused("skill_link", link("tools", "skills/lint"), "already has lint").await;
    let reply = library.ok("skill_link", link("tools", "skills")).await;
    assert_eq!(reply, "Done: link format (not lint, which the library already has).");
}

#[tokio::test]
async fn a_link_cannot_leave_the_repositories_folder() {
    let library = with_repository();
    library.write("away/secret/SKILL.md", "Far.");
    let away = library.path("away").display().to_string();
    for (arguments, reason) in [
        (link("..", "away"), "outside"),
        (link("tools", "../../away"), "outside"),
        (link("tools", &away), "outside"),
        (link(&away, "."), "outside"),
        (link(".", "."), "outside"),
        (link("nope", "."), "has no"),
        (link("a\0b", "."), "has no"),
        (link("tools", "docs"), "no SKILL.md"),
    ] {
        library.refused("skill_link", arguments, reason).await;
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(away, library.path("repos/tools/out")).unwrap();
        library.refused("skill_link", link("tools", "out/secret"), "outside").await;
    }
    let unset = Library::with(|config| config.repos_dir = None);
    unset.refused("skill_link", link("tools", "."), "repos_dir").await;
}
