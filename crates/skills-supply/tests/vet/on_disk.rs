//! Which files are read, and what is said of those that cannot be.

use std::fs::{self, File};

use skills_supply::vet::vet_path;
use tempfile::TempDir;

use crate::{PIPED, high, is_high};

fn folder_of(files: &[(&str, &str)]) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

/// The message of each high finding.
fn messages(root: &TempDir) -> Vec<String> {
    let findings = vet_path(root.path()).unwrap().findings.into_iter();
    findings.filter(is_high).map(|finding| finding.message).collect()
}

#[test]
fn every_skill_of_a_repository_is_vetted_and_nothing_else() {
    let root = folder_of(&[
        (".claude/skills/one/SKILL.md", PIPED),
        ("README.md", PIPED),
        ("ci/install.sh", PIPED),
        ("skills/flat.md", PIPED),
        ("skills/ops/two/SKILL.md", "Hello"),
        ("skills/ops/two/.cache/run", PIPED),
    ]);
    let vetted = vet_path(root.path()).unwrap();
    let skills: Vec<_> = vetted.findings.iter().map(|it| it.skill.as_str()).collect();
    assert_eq!(skills, ["one", "flat", "two"]);
    assert_eq!(vetted.skills, 3);
}

#[test]
fn a_folder_with_no_skill_in_it_is_read_whole() {
    assert_eq!(messages(&folder_of(&[("scripts/run", PIPED)])).len(), 1);
    assert_eq!(vet_path(folder_of(&[]).path()).unwrap().skills, 0);
}

#[test]
fn programs_and_archives_are_known_by_their_bytes() {
    let packed: [&[u8]; 4] = [b"\x7fELF\x02\0", b"MZ\x90\0", b"PK\x03\x04\0", b"\x1f\x8b\x08\0"];
    for bytes in packed {
        assert_eq!(high("notes.txt", bytes), ["unvetted-file"], "{bytes:?}");
    }
    assert!(high("template.docx", b"PK\x03\x04\0").is_empty());
}

#[test]
fn a_file_over_the_limit_is_a_finding() {
    let root = folder_of(&[("SKILL.md", "Hello")]);
    File::create(root.path().join("big")).unwrap().set_len(1 << 30).unwrap();
    assert_eq!(messages(&root), ["has a file that was not read: it is over the limit of 16 MiB"]);
}

#[cfg(unix)]
#[test]
fn a_link_out_and_a_special_file_are_findings() {
    use std::os::unix::{fs::symlink, net::UnixListener};

    let root = folder_of(&[("a/SKILL.md", "Hello"), ("outside", PIPED)]);
    symlink("SKILL.md", root.path().join("a/inside")).unwrap();
    symlink(".", root.path().join("a/loop")).unwrap();
    symlink("../outside", root.path().join("a/out")).unwrap();
    symlink("gone", root.path().join("a/dangling")).unwrap();
    let _socket = UnixListener::bind(root.path().join("a/socket")).unwrap();
    let link = "has a file that was not read: it is a link that leaves the skill's folder";
    let special = "has a file that was not read: it is not a regular file";
    assert_eq!(messages(&root), [link, link, special]);
}

#[cfg(unix)]
#[test]
fn a_linked_skill_is_followed_and_a_linked_library_is_named() {
    use std::os::unix::fs::symlink;

    let elsewhere = folder_of(&[("one/SKILL.md", PIPED)]);
    let root = folder_of(&[]);
    symlink(elsewhere.path().join("one"), root.path().join("linked")).unwrap();
    symlink(elsewhere.path(), root.path().join("more")).unwrap();
    let findings = vet_path(root.path()).unwrap().findings;
    let found: Vec<_> = findings.iter().map(|it| (it.skill.as_str(), it.code.as_str())).collect();
    assert_eq!(found, [("linked", "download-and-run"), ("more", "unvetted-file")]);
}
