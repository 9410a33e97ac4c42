//! One bad file is named, and hides no other.

use std::fs::File;

use skills_loader::MAX_DEPTH;

use crate::fixture::{Tree, names, tree};

/// The problems of a library that has a good skill beside whatever `spoil` adds.
fn problems_after(spoil: impl FnOnce(&Tree)) -> Vec<String> {
    let tree = tree("//- good/SKILL.md");
    spoil(&tree);
    let scan = tree.scan("");
    assert_eq!(names(&scan), ["good"]);
    tree.problems(&scan.problems)
}

#[test]
fn a_missing_folder_is_a_problem_unless_it_is_optional() {
    let tree = tree("//- file.txt");
    for path in ["absent", "file.txt", "file.txt/below"] {
        assert_eq!(tree.problems(&tree.scan(path).problems), [format!("missing-folder {path}")]);
        assert_eq!(tree.folder(path).optional().scan_blocking().problems, []);
    }
}

#[test]
fn a_huge_file_is_refused_by_its_size() {
    let problems = problems_after(|tree| {
        File::create(tree.prepare("huge/SKILL.md")).unwrap().set_len(1 << 30).unwrap();
    });
    assert_eq!(problems, ["file-too-large huge/SKILL.md"]);
}

#[test]
fn an_alias_bomb_is_refused() {
    let level = |n| format!("a{}: &a{0} [{}]\n", n + 1, format!("*a{n},").repeat(9));
    let bomb = format!("---\na0: &a0 x\n{}---\n", (0..12).map(level).collect::<String>());
    let problems = problems_after(|tree| tree.write("bomb/SKILL.md", bomb));
    assert_eq!(problems, ["frontmatter-too-complex bomb/SKILL.md:2"]);
}

#[test]
fn a_folder_in_a_files_place_is_refused() {
    let problems = problems_after(|tree| tree.write("odd/SKILL.md/inner.txt", "x"));
    assert_eq!(problems, ["not-a-file odd/SKILL.md"]);
}

#[test]
fn the_walk_stops_at_its_depth() {
    let tree = tree("");
    let deepest = "d/".repeat(MAX_DEPTH);
    tree.write(&format!("{deepest}SKILL.md"), "Found.");
    tree.write(&format!("{deepest}beyond/SKILL.md"), "Not found.");
    let scan = tree.scan("");
    assert_eq!(names(&scan), [deepest.trim_end_matches('/')]);
    assert_eq!(tree.problems(&scan.problems), [format!("too-deep {deepest}beyond")]);
}

#[cfg(unix)]
#[test]
fn a_pipe_is_never_opened() {
    let problems = problems_after(|tree| {
        let pipe = tree.prepare("pipe/SKILL.md");
        assert!(std::process::Command::new("mkfifo").arg(pipe).status().unwrap().success());
    });
    assert_eq!(problems, ["not-a-file pipe/SKILL.md"]);
}

#[cfg(target_os = "linux")]
#[test]
fn an_unreadable_file_is_named() {
    // Permissions do not stop root, but nobody can read the first page of their own memory.
    let problems = problems_after(|tree| tree.link("locked/SKILL.md", "/proc/self/mem"));
    assert_eq!(problems, ["unreadable locked/SKILL.md"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_cannot_be_shown_is_refused() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
    let problems = problems_after(|tree| {
        tree.write("a\nb/SKILL.md", "Text.");
        std::fs::create_dir(tree.path("").join(OsStr::from_bytes(b"caf\xe9"))).unwrap();
    });
    assert_eq!(problems, ["invalid-name a\nb/SKILL.md", "invalid-name caf\u{fffd}"]);
}
