//! Symlinks: names, loops, repeats and confinement.

use std::fs;

use crate::fixture::{names, tree};

#[test]
fn a_linked_skill_takes_the_name_and_path_of_the_link() {
    let tree = tree(
        "
        //- store/changelog-v2/SKILL.md
        //- store/text.md
        //- store/daily.md
        //- skills/release-notes -> ../store/changelog-v2
        //- skills/triage/SKILL.md -> ../../store/text.md
        //- skills/standup.md -> ../store/daily.md
        ",
    );
    let scan = tree.scan("skills");
    assert_eq!(names(&scan), ["release-notes", "standup", "triage"]);
    assert_eq!(scan.skills[0].path(), Some(&*tree.path("skills/release-notes/SKILL.md")));
}

#[test]
fn loops_and_dead_links_are_reported_and_each_skill_is_found_once() {
    let tree = tree(
        "
        //- skills/a/SKILL.md
        //- skills/b/SKILL.md
        //- skills/a/to-b -> ../b
        //- skills/b/to-a -> ../a
        //- skills/above -> ..
        //- skills/gone -> nowhere
        //- skills/itself -> itself
        ",
    );
    let scan = tree.scan("skills");
    assert_eq!(names(&scan), ["a", "b"]);
    assert_eq!(
        tree.problems(&scan.problems),
        [
            "symlink-loop skills/a/to-b/to-a",
            "symlink-loop skills/above",
            "symlink-loop skills/b/to-a/to-b",
            "dead-symlink skills/gone",
            "symlink-loop skills/itself",
        ]
    );
}

#[test]
fn links_that_fork_and_meet_again_do_not_multiply_the_work() {
    let tree = tree("//- 30/end/SKILL.md");
    for level in 0..30 {
        for fork in ["l", "r"] {
            tree.link(&format!("{level}/{fork}"), format!("../{}", level + 1));
        }
    }
    assert_eq!(names(&tree.scan("0")), [format!("{}end", "l/".repeat(30))]);
}

#[test]
fn a_skill_keeps_its_own_name_beside_a_link_to_it() {
    let tree = tree(
        "
        //- alias -> real
        //- real/SKILL.md
        ---
        description: Use when: late
        ---
        ",
    );
    let scan = tree.scan("");
    assert_eq!(names(&scan), ["real"]);
    assert_eq!(tree.problems(&scan.problems), ["unquoted-value real/SKILL.md:2"]);
}

#[test]
fn hard_links_are_skills_of_their_own() {
    let tree = tree("//- a/SKILL.md");
    fs::hard_link(tree.path("a/SKILL.md"), tree.prepare("b/SKILL.md")).unwrap();
    assert_eq!(names(&tree.scan("")), ["a", "b"]);
}

#[test]
fn a_confined_folder_follows_only_links_that_end_inside() {
    let tree = tree(
        "
        //- private/diary/SKILL.md
        //- repo/vendor/lint/SKILL.md
        //- repo/skills/lint -> ../vendor/lint
        //- repo/skills/folder -> ../../private/diary
        //- repo/skills/file/SKILL.md -> ../../../private/diary/SKILL.md
        //- repo/skills/flat.md -> ../../private/diary/SKILL.md
        //- repo/whole -> ../private
        ",
    );
    let scan = |path| tree.folder(path).confined([tree.path("repo")]).scan_blocking();
    assert_eq!(names(&scan("repo/skills")), ["lint"]);
    assert_eq!(
        tree.problems(&scan("repo/skills").problems),
        [
            "symlink-escape repo/skills/file/SKILL.md",
            "symlink-escape repo/skills/flat.md",
            "symlink-escape repo/skills/folder",
        ]
    );
    assert_eq!(
        tree.problems(&scan("repo/whole/diary").problems),
        ["symlink-escape repo/whole/diary"]
    );
}

#[test]
fn a_link_that_appears_after_the_scan_is_confined_too() {
    let tree = tree(
        "
        //- private/SKILL.md
        //- private/key.txt
        //- repo/lint/SKILL.md
        ",
    );
    let scan = tree.folder("repo").confined([tree.path("repo")]).scan_blocking();
    fs::remove_dir_all(tree.path("repo/lint")).unwrap();
    tree.link("repo/lint", "../private");
    assert!(scan.skills[0].source().is_err());
    assert!(scan.skills[0].resource("key.txt").is_err());
}

#[test]
fn a_confined_link_to_a_file_ends_at_markdown() {
    let tree = tree(
        "
        //- repo/.env
        //- repo/.notes.md
        //- repo/config/secrets.yml
        //- repo/.git/notes/SKILL.md
        //- repo/.github/lint.md
        //- repo/docs/relay.md -> ../.env
        //- repo/skills/lint.md -> ../.github/lint.md
        //- repo/skills/a.md -> ../.env
        //- repo/skills/b.md -> ../.notes.md
        //- repo/skills/c/SKILL.md -> ../../config/secrets.yml
        //- repo/skills/d.md -> ../docs/relay.md
        //- repo/skills/e -> ../.git/notes
        ",
    );
    let scan = tree.folder("repo/skills").confined([tree.path("repo")]).scan_blocking();
    assert_eq!(names(&scan), ["lint"]);
    let codes: Vec<_> = scan.problems.iter().map(|problem| &problem.code).collect();
    assert_eq!(codes, ["symlink-escape"; 5]);
    assert!(names(&tree.scan("repo/skills")).contains(&"a".into()), "a named folder is trusted");

    fs::remove_file(tree.path("repo/skills/lint.md")).unwrap();
    tree.link("repo/skills/lint.md", "../.env");
    assert!(scan.skills[0].source().is_err());
}

#[test]
fn a_clone_does_not_make_a_whole_project_one_skills_files() {
    let tree = tree("//- repo/SKILL.md\n//- repo/private.yml\n//- repo/skills -> .");
    for folder in ["repo/skills", "repo"] {
        let scan = tree.folder(folder).confined([tree.path("repo")]).scan_blocking();
        assert!(scan.skills[0].resources().is_empty(), "{folder}");
        assert!(scan.skills[0].resource("private.yml").is_err(), "{folder}");
    }
}
