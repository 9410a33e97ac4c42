//! The project, the default folders and `AGENTS.md`.

use skills_core::{Layer, Scope};
use skills_loader::{Environment, Loader, Places};

use crate::fixture::{Tree, tree};

fn places(tree: &Tree, working_dir: &str) -> Places {
    Places::discover(&Environment::new(tree.path(working_dir)).with_home(tree.path("home")))
}

fn write_folder(tree: &Tree, places: &Places) -> (String, Layer) {
    let place = places.write_folder().expect("there is a home");
    (tree.relative(place.folder.path()), place.layer)
}

#[test]
fn folders_go_from_the_repository_root_to_the_working_directory_and_then_home() {
    let tree = tree("//- repo/.git/HEAD\n//- repo/web/index.html");
    let places = places(&tree, "repo/web");
    let folders = places.folders();
    assert_eq!(
        folders.iter().map(|place| tree.relative(place.folder.path())).collect::<Vec<_>>(),
        [
            "repo/skills",
            "repo/.claude/skills",
            "repo/.agents/skills",
            "repo/web/skills",
            "repo/web/.claude/skills",
            "repo/web/.agents/skills",
            "home/.config/skillbook/skills",
            "home/.codex/skills",
            "home/.claude/skills",
            "home/.agents/skills",
        ]
    );
    assert_eq!((folders[5].layer, &folders[5].scope), (Layer::Project, places.scope()));
    assert_eq!((folders[6].layer, &folders[6].scope), (Layer::User, &Scope::USER));
    assert_eq!(write_folder(&tree, &places), ("repo/.agents/skills".into(), Layer::Project));
}

#[test]
fn outside_a_repository_only_a_skill_folder_makes_a_project() {
    let tree = tree("//- notes/skills/file/SKILL.md\n//- notes/below/a.txt");
    assert_ne!(places(&tree, "notes").scope(), &Scope::USER);
    let below = places(&tree, "notes/below");
    assert_eq!(below.scope(), &Scope::USER);
    assert_eq!(write_folder(&tree, &below), ("home/.agents/skills".into(), Layer::User));
}

#[tokio::test]
async fn a_home_that_is_a_repository_keeps_its_skills_as_the_users() {
    let tree = tree("//- home/.git/HEAD\n//- home/.agents/skills/lint/SKILL.md");
    let places = places(&tree, "home");
    let catalog = Loader::new().places(places.folders()).load().await;
    assert_eq!(catalog["lint"].layer, Layer::User);
    assert!(catalog.hidden().is_empty() && catalog.problems().is_empty());
    assert_eq!(write_folder(&tree, &places), ("home/.agents/skills".into(), Layer::User));
}

#[test]
fn worktrees_share_a_scope_and_other_repositories_do_not() {
    let tree = tree(
        "
        //- repo/.git/worktrees/fix/commondir
        ../..
        //- fix/.git
        gitdir: ../repo/.git/worktrees/fix
        //- repo/.git/modules/sub/HEAD
        //- repo/sub/.git
        gitdir: ../.git/modules/sub
        //- other/.git/HEAD
        ",
    );
    let scope = |dir| places(&tree, dir).scope().clone();
    assert_eq!(scope("fix"), scope("repo"));
    assert_ne!(scope("other"), scope("repo"));
    assert_ne!(scope("repo/sub"), scope("repo"));
    assert_eq!(places(&tree, "fix").root(), tree.path("fix"));
}

#[cfg(unix)]
#[tokio::test]
async fn a_projects_links_end_in_the_project_or_the_users_skills() {
    let tree = tree(
        "
        //- home/diary/SKILL.md
        //- home/.claude/skills/.store/lint/SKILL.md
        //- repo/.git/HEAD
        //- repo/skills/lint -> ../../home/.claude/skills/.store/lint
        //- repo/skills/diary -> ../../home/diary
        //- repo/.claude -> ../home/stash
        //- home/stash/skills/x/SKILL.md
        ",
    );
    let catalog = Loader::new().places(places(&tree, "repo").folders()).load().await;
    assert_eq!(catalog.entries().len(), 1);
    assert_eq!(catalog["lint"].layer, Layer::Project);
    assert_eq!(
        tree.problems(catalog.problems()),
        ["symlink-escape repo/skills/diary", "symlink-escape repo/.claude/skills"]
    );
}

#[test]
fn instructions_go_from_the_root_down() {
    let tree = tree("//- AGENTS.md\n//- repo/.git/HEAD\n//- repo/other/AGENTS.md");
    tree.write("repo/AGENTS.md", "\u{feff}Use tabs.\r\nTest first.\r\n");
    tree.write("repo/web/AGENTS.md", "Use spaces.");
    let (found, problems) = places(&tree, "repo/web").instructions();
    let texts: Vec<_> = found.iter().map(|file| &file.text).collect();
    assert_eq!(texts, ["Use tabs.\nTest first.", "Use spaces."]);
    assert_eq!(problems, []);
}

#[test]
fn instructions_in_another_encoding_are_reported() {
    let tree = tree("");
    tree.write("AGENTS.md", b"Menu:\ncaf\xe9");
    let (found, problems) = places(&tree, "").instructions();
    assert_eq!(found[0].text, "Menu:\ncaf\u{fffd}");
    assert_eq!(tree.problems(&problems), ["invalid-encoding AGENTS.md:2"]);
}

#[cfg(unix)]
#[test]
fn instructions_are_confined_and_limited() {
    let tree = tree("//- home/key\n//- repo/.git/HEAD\n//- repo/AGENTS.md -> ../home/key");
    std::fs::File::create(tree.prepare("repo/web/AGENTS.md")).unwrap().set_len(1 << 30).unwrap();
    let (found, problems) = places(&tree, "repo/web").instructions();
    assert_eq!(found, []);
    assert_eq!(
        tree.problems(&problems),
        ["symlink-escape repo/AGENTS.md", "file-too-large repo/web/AGENTS.md"]
    );
}

#[cfg(unix)]
#[test]
fn instructions_may_be_a_link_to_markdown_alone() {
    let tree = tree(
        "
        //- repo/.git/HEAD
        //- repo/.env
        //- repo/CLAUDE.md
        //- repo/AGENTS.md -> CLAUDE.md
        //- repo/web/AGENTS.md -> ../.env
        ",
    );
    let (found, problems) = places(&tree, "repo/web").instructions();
    assert_eq!(found.len(), 1);
    assert_eq!(tree.problems(&problems), ["symlink-escape repo/web/AGENTS.md"]);
}
