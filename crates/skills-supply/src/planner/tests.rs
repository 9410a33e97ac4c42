//! Folders and archives as sources. Repositories are tested through the program.

use std::{
    fs::{self, File},
    io::Write,
    path::PathBuf,
};

use serde_json::{Value, json};
use tempfile::TempDir;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::*;

const SKILL: &str = "---\ndescription: Use when shipping.\n---\nTag it.\n";

struct Project(TempDir);

impl Project {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    /// Packs `pack.zip`, with a skill and whatever `fill` adds.
    fn pack(&self, fill: impl FnOnce(&mut ZipWriter<File>, SimpleFileOptions)) {
        let mut zip = ZipWriter::new(File::create(self.path("pack.zip")).unwrap());
        let options =
            SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        zip.start_file("deploy/SKILL.md", options).unwrap();
        zip.write_all(SKILL.as_bytes()).unwrap();
        fill(&mut zip, options);
        zip.finish().unwrap();
    }

    /// Makes the last file of `pack.zip` claim another unpacked size.
    fn claim_size(&self, size: u32) {
        let mut bytes = fs::read(self.path("pack.zip")).unwrap();
        let entry = bytes.windows(4).rposition(|mark| mark == b"PK\x01\x02").unwrap();
        bytes[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
        self.write("pack.zip", bytes);
    }

    fn plan(&self, request: &Request) -> Result<Plan> {
        let mut config = Config::new(self.path(".agents/skills"), None);
        config.working_dir = self.0.path().to_owned();
        plan(&config, request)
    }

    fn names(&self, source: &str) -> Vec<String> {
        self.plan(&Request::add(source)).unwrap().skills.into_iter().map(|it| it.name).collect()
    }

    /// Asserts that the source, or its one skill, is refused with each of `words`.
    #[track_caller]
    fn assert_refused(&self, source: &str, words: &[&str]) {
        let reason = match self.plan(&Request::add(source)) {
            Ok(plan) => {
                assert!(plan.is_empty(), "{plan:?}");
                plan.skills[0].reason.clone().unwrap()
            }
            Err(error) => error.to_string(),
        };
        assert!(words.iter().all(|word| reason.contains(word)), "{reason}");
    }
}

fn paths(planned: &Planned) -> Vec<&str> {
    planned.edits().iter().map(|edit| edit.path).collect()
}

#[test]
fn an_archive_gives_its_skill_without_what_tools_left_in_it() {
    let project = Project::new();
    project.pack(|zip, options| {
        zip.start_file("deploy/run.sh", options.unix_permissions(0o755)).unwrap();
        for junk in ["__MACOSX/deploy/._SKILL.md", "deploy/.env", "deploy/__pycache__/a.pyc"] {
            zip.start_file(junk, options).unwrap();
        }
        zip.start_file("deploy/.git/config", options).unwrap();
    });

    let plan = project.plan(&Request::add("pack.zip")).unwrap();

    assert_eq!(paths(&plan.skills[0]), ["SKILL.md", "run.sh"]);
    assert!(plan.skills[0].edits()[1].is_executable);
    assert_eq!(plan.skills[0].notes, [".env may hold its author's secrets, and is left out."]);
}

#[test]
fn an_archive_that_leaves_its_folder_is_refused_by_name() {
    for name in ["../out.txt", "deploy/../../out.txt", "/out.txt", "C:/out.txt", "..\\out.txt"] {
        let project = Project::new();
        project.pack(|zip, options| zip.start_file(name, options).unwrap());
        project.assert_refused("pack.zip", &["out.txt", "pack.zip", "outside"]);
    }
    for target in ["../../out", "/out"] {
        let project = Project::new();
        project.pack(|zip, options| zip.add_symlink("deploy/link", target, options).unwrap());
        project.assert_refused("pack.zip", &["deploy/link", "outside"]);
    }
}

#[test]
fn an_archive_is_held_to_its_limits_by_the_sizes_that_it_states() {
    let cases = [(300 << 20, "256 MiB"), (40 << 20, "32 MiB"), (1, "not of the size")];
    for (claimed, words) in cases {
        let project = Project::new();
        project.pack(|zip, options| {
            zip.start_file("deploy/big.bin", options).unwrap();
            zip.write_all(b"a few bytes").unwrap();
        });
        project.claim_size(claimed);
        project.assert_refused("pack.zip", &["big.bin", words]);
    }
}

#[test]
fn an_archive_of_too_many_files_is_refused() {
    for (count, limit) in [(5_000, "5,000"), (20_000, "20,000")] {
        let project = Project::new();
        project.pack(|zip, options| {
            for number in 0..count {
                zip.start_file(format!("deploy/{number}"), options).unwrap();
            }
        });
        project.assert_refused("pack.zip", &[limit]);
    }
}

#[test]
fn a_file_that_is_no_archive_is_refused() {
    let project = Project::new();
    project.write("pack.skill", "PK, and no more");
    project.assert_refused("pack.skill", &["pack.skill", "ZIP"]);
}

#[test]
fn a_source_offers_each_skill_once_and_no_samples() {
    let project = Project::new();
    for folder in
        ["skills/deploy", ".claude/skills/deploy", "tests/fixtures/broken", "ops/db/backup"]
    {
        project.write(&format!("source/{folder}/SKILL.md"), SKILL);
    }
    project.write("source/x/SKILL.md", "---\nname: Release Notes\ndescription: Notes\n---\nGo.");
    project.write("source/y/SKILL.md", "---\nname: ../../up\ndescription: Up\n---\nGo.");

    assert_eq!(project.names("source"), ["backup", "deploy", "release-notes", "up"]);
    assert_eq!(project.names("source/tests/fixtures/broken"), ["broken"]);
}

#[test]
fn one_bad_skill_hides_no_other() {
    let project = Project::new();
    project.write("source/bad/SKILL.md", vec![b'x'; 5 << 20]);
    project.write("source/good/SKILL.md", SKILL);

    let plan = project.plan(&Request::add("source")).unwrap();

    let statuses: Vec<_> = plan.skills.iter().map(|it| it.status).collect();
    assert_eq!(statuses, [Status::Refused, Status::Added]);
    assert!(!String::from_utf8(plan.lock.unwrap().after).unwrap().contains("bad"));
}

#[cfg(unix)]
#[test]
fn a_symlink_becomes_a_copy_unless_it_leaves_the_source() {
    let project = Project::new();
    project.write("source/deploy/SKILL.md", SKILL);
    project.write("source/shared/steps.md", "Shared.");
    project.write("private.txt", "Mine.");
    let links =
        [("in", "../shared"), ("out", "../../private.txt"), ("round", "round"), ("up", "..")];
    for (name, target) in links {
        std::os::unix::fs::symlink(target, project.path("source/deploy").join(name)).unwrap();
    }

    let plan = project.plan(&Request::add("source")).unwrap();

    assert_eq!(paths(&plan.skills[0]), ["SKILL.md", "in/steps.md"]);
    assert_eq!(plan.skills[0].notes.len(), 3, "{:?}", plan.skills[0].notes);
}

#[test]
fn a_lock_keeps_what_is_not_understood_and_its_line_ends() {
    let project = Project::new();
    project.write("source/deploy/SKILL.md", SKILL);
    let other = json!({"source": "pkg", "sourceType": "node_modules", "via": "x"});
    let lock = json!({"version": 1, "skills": {"other": other}, "extra": true});
    project.write("skills-lock.json", format!("\u{feff}{lock:#}\n").replace('\n', "\r\n"));

    let after = project.plan(&Request::add("source")).unwrap().lock.unwrap().after;

    assert!(after.ends_with(b"}\r\n"));
    let after: Value = serde_json::from_slice(&after).unwrap();
    assert_eq!(after["skills"]["other"], other);
    assert_eq!(after["extra"], true);
    assert_eq!(after["skills"]["deploy"]["source"], "./source");
}

#[test]
fn a_lock_that_cannot_be_read_is_never_overwritten() {
    let cases = [
        ("{\"version\": 2, \"skills\": {}}", "version 2"),
        ("{\n<<<<<<< HEAD\n", "merge conflict"),
        ("{\"skills\": []}", "no object"),
        ("[", "no lock file"),
    ];
    for (text, words) in cases {
        let project = Project::new();
        project.write("source/deploy/SKILL.md", SKILL);
        project.write("skills-lock.json", text);
        project.assert_refused("source", &["skills-lock.json", words]);
    }
}

#[test]
fn a_lock_from_a_clone_cannot_lead_out_of_a_source_or_give_git_options() {
    let project = Project::new();
    project.write("source/deploy/SKILL.md", SKILL);
    let skills = json!({
        "a": {"source": "./source", "sourceType": "local", "skillPath": "../x/SKILL.md"},
        "b": {"source": "x", "sourceType": "git", "sourceUrl": "file:///none", "ref": "--all"},
        "c": {"source": "x", "sourceType": "git", "sourceUrl": "helper::address"},
        "..": {"source": "./source", "sourceType": "local"},
    });
    project.write("skills-lock.json", json!({"version": 1, "skills": skills}).to_string());

    let plan = project.plan(&Request::restore()).unwrap();

    let expected = ["No folder", "leads out", "cannot be a branch", "no git URL"];
    assert_eq!(plan.skills.len(), expected.len());
    for (skill, words) in plan.skills.iter().zip(expected) {
        assert!(skill.reason.as_ref().unwrap().contains(words), "{skill:?}");
    }
}
