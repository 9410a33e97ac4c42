//! What an import leaves out, what it keeps of an earlier version, and archives.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use std::{fs, io::Write};

use skills_registry::{Bundle, WriteTo};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{
    bundles::import,
    library::{Library, assert_refused},
};

fn left_out(bundle: &Bundle) -> Vec<String> {
    bundle.left_out().iter().map(|it| format!("{} {:?}", it.path, it.reason)).collect()
}

/// An entry whose name ends in `.sh` is executable, and one whose text starts with `->` a symlink.
fn pack(library: &Library, path: &str, entries: &[(&str, &str)]) {
    let mut zip = ZipWriter::new(fs::File::create(library.path(path)).unwrap());
    for (name, text) in entries {
        let mode = if name.ends_with(".sh") { 0o755 } else { 0o644 };
        let options = SimpleFileOptions::default().unix_permissions(mode);
        if let Some(target) = text.strip_prefix("->") {
            zip.add_symlink(*name, target, options).unwrap();
        } else {
            zip.start_file(*name, options).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
    }
    zip.finish().unwrap();
}

#[test]
fn secrets_hidden_files_and_dependencies_are_left_out_unless_asked_for() {
    let library = Library::new();
    for path in [
        "SKILL.md",
        "secrets.md",
        "scripts/run.py",
        "scripts/.env.local",
        "scripts/__pycache__/run.pyc",
        "node_modules/pad/index.js",
        "env/pyvenv.cfg",
        ".config/a",
        ".config/b",
        "id_rsa",
        "prod.env",
    ] {
        library.write(&format!("in/{path}"), "Text.");
    }
    library.write("in/notes.txt", format!("ghp_{}", "aB3dE5fG7hJ9kL1mN2pQ4rS6"));

    let bundle = Bundle::read(&library.path("in")).unwrap();
    assert_eq!(
        left_out(&bundle).join(", "),
        ".config Hidden, env Dependencies, id_rsa Secret, node_modules Dependencies, \
         notes.txt Secret, prod.env Secret, scripts/.env.local Hidden, \
         scripts/__pycache__ Dependencies"
    );
    assert!(bundle.left_out().iter().all(|it| !bundle.has(&it.path)));
    assert!(bundle.has("secrets.md") && bundle.has("scripts/run.py"));

    let wanted = [".config/a", "notes.txt", "node_modules/"].map(String::from);
    let bundle = Bundle::read_keeping(&library.path("in"), &wanted).unwrap();
    assert!(bundle.has(".config/a") && !bundle.has(".config/b"));
    assert!(bundle.has("notes.txt") && bundle.has("node_modules/pad/index.js"));
    assert_refused(Bundle::read_keeping(&library.path("in"), &[".nope".into()]), "to keep");

    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(".config/a", library.path("in/plain.txt")).unwrap();
        assert!(!Bundle::read(&library.path("in")).unwrap().has("plain.txt"));
    }
}

#[test]
fn a_secret_is_left_out_whatever_its_encoding_or_the_ending_of_its_name() {
    let library = Library::new();
    let token = format!("ghp_{}", "aB3dE5fG7hJ9kL1mN2pQ4rS6");
    let utf_16 = format!("\u{feff}{token}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin_1 = [b"caf\xe9 ", token.as_bytes()].concat();
    let files: [(&str, Vec<u8>); 7] = [
        ("SKILL.md", "Text.".into()),
        ("env.local", "A=1".into()),
        ("env.py", "Text.".into()),
        ("latin.txt", latin_1),
        ("prod.env.bak", "A=1".into()),
        ("sample.env", "A=".into()),
        ("wide.txt", utf_16),
    ];
    for (name, bytes) in files {
        library.write(&format!("in/{name}"), bytes);
    }

    let bundle = Bundle::read(&library.path("in")).unwrap();
    assert_eq!(
        left_out(&bundle).join(", "),
        "env.local Secret, latin.txt Secret, prod.env.bak Secret, wide.txt Secret"
    );
}

#[tokio::test]
async fn importing_again_drops_only_what_an_import_wrote_and_nobody_changed() {
    let library = Library::new();
    for path in ["SKILL.md", "docs/dropped.md", "docs/edited.md", "old/dropped.md"] {
        library.write(&format!("v1/deploy/{path}"), "One.");
    }
    import(&library, "v1/deploy").await.unwrap();
    let ours = ["docs/edited.md", "docs/added.md", ".env", "node_modules/pad/index.js"];
    for path in ours {
        library.write(&format!("skills/deploy/{path}"), "Mine.");
    }
    library.write("v2/deploy/SKILL.md", "Two.");
    let before = library.disk();

    import(&library, "v2/deploy").await.unwrap();

    assert_eq!(library.read("skills/deploy/SKILL.md"), "Two.");
    assert!(ours.iter().all(|path| library.read(&format!("skills/deploy/{path}")) == "Mine."));
    assert!(!library.path("skills/deploy/docs/dropped.md").exists());
    assert!(!library.path("skills/deploy/old").exists());
    library.undo(None).await.unwrap();
    assert_eq!(library.disk(), before);
}

#[tokio::test]
async fn a_database_skill_keeps_an_added_file_through_every_import() {
    let library = Library::with(|config| config.write_to = WriteTo::Database);
    library.write("in/deploy/SKILL.md", "One.");
    library.write("in/deploy/dropped.md", "One.");
    import(&library, "in/deploy").await.unwrap();
    let added = serde_json::json!({"name": "deploy", "resource": "added.md", "content": "Mine."});
    library.ok("skill_write_file", added).await;
    fs::remove_file(library.path("in/deploy/dropped.md")).unwrap();
    for text in ["Two.", "Three."] {
        library.write("in/deploy/SKILL.md", text);
        import(&library, "in/deploy").await.unwrap();
        assert_eq!(library.catalog().await["deploy"].resources(), ["added.md"]);
    }
}

#[tokio::test]
async fn an_archive_is_imported_as_its_folder_would_be() {
    let library = Library::new();
    let entries = [
        ("kit/deploy/SKILL.md", "Ship."),
        ("kit/deploy/scripts/run.sh", "ship"),
        ("kit/deploy/.env", "A=1"),
        ("__MACOSX/kit/deploy/._SKILL.md", "x"),
    ];
    pack(&library, "download.skill", &entries);
    pack(&library, "lint.zip", &[("SKILL.md", "Lint."), ("docs\\rules.md", "Rules.")]);

    import(&library, "download.skill").await.unwrap();
    import(&library, "lint.zip").await.unwrap();

    assert_eq!(left_out(&Bundle::read(&library.path("download.skill")).unwrap()), [".env Hidden"]);
    assert_eq!(library.read("skills/lint/docs/rules.md"), "Rules.");
    assert_eq!(library.read("skills/deploy/scripts/run.sh"), "ship");
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let script = library.path("skills/deploy/scripts/run.sh").metadata().unwrap();
        assert_eq!(script.mode() & 0o777, 0o755);
    }
}

#[tokio::test]
async fn a_bad_archive_is_refused_whole() {
    let library = Library::new();
    let deep = format!("a/{}x", "d/".repeat(40));
    for (entry, reason) in [
        (("a/../../x", "x"), "outside the skill's folder"),
        (("a\\..\\..\\x", "x"), "outside the skill's folder"),
        (("/x", "x"), "outside the skill's folder"),
        (("C:/x", "x"), "outside the skill's folder"),
        (("a/link", "->../../x"), "is a symlink"),
        (("a/skill.md", "x"), "clashes"),
        (("a/SKILL.md/x", "x"), "clashes"),
        (("b/SKILL.md", "x"), "several skills"),
        ((&deep, "x"), "32 folders deep"),
    ] {
        pack(&library, "bad.zip", &[("a/SKILL.md", "Go."), entry]);
        assert_refused(import(&library, "bad.zip").await, reason);
    }
    pack(&library, "bad.zip", &[("a/README.md", "x")]);
    assert_refused(import(&library, "bad.zip").await, "has no SKILL.md");
    library.write("bad.zip", "Only text.");
    assert_refused(import(&library, "bad.zip").await, "cannot be read as a ZIP archive");

    // The directory's entry states the unpacked size, 24 bytes after its signature.
    pack(&library, "bad.zip", &[("a/SKILL.md", "Go.")]);
    let mut bytes = fs::read(library.path("bad.zip")).unwrap();
    let size = bytes.windows(4).position(|start| start == b"PK\x01\x02").unwrap() + 24;
    bytes[size..size + 4].copy_from_slice(&(65_u32 << 20).to_le_bytes());
    library.write("bad.zip", bytes);
    assert_refused(import(&library, "bad.zip").await, "past 64 MiB");
    assert_eq!(fs::read_dir(library.path("skills")).unwrap().count(), 0);
}
