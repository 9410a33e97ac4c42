use std::fs;

use skills_core::Skill;
use skills_registry::{Action, Bundle, Error, Outcome, WriteTo, template};

use crate::library::{Library, assert_refused};

pub(crate) async fn import(library: &Library, path: &str) -> Result<Outcome, Error> {
    let bundle = Bundle::read(&library.path(path))?;
    let (name, agent) = (bundle.name().unwrap_or_default().into(), library.agent.map(String::from));
    library.perform(Action::Import { name, category: None, agent, bundle }).await
}

#[test]
fn the_template_is_a_sound_skill() {
    let name = "deploy".parse().unwrap();
    let text = template(&name, None);
    assert_eq!(Skill::parse(name, text.as_bytes()).unwrap().1, []);
    insta::assert_snapshot!(text);
}

#[tokio::test]
async fn import_then_export_gives_the_same_bytes() {
    let utf16 = "\u{feff}Café.\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let broken_yaml = b"---\ndescription: Use when: late\n---\nGo.".to_vec();
    for agent in [None, Some("coder")] {
        let mut library = Library::new();
        library.agent = agent;
        for bytes in [&utf16, &broken_yaml, &b"Caf\xe9, as Latin-1 has it \0".to_vec()] {
            library.write("in/My Notes.md", bytes);
            import(&library, "in/My Notes.md").await.unwrap();
            Bundle::export(&library.catalog().await["My Notes"], &library.path("out.md")).unwrap();
            assert_eq!(&fs::read(library.path("out.md")).unwrap(), bytes);
        }
    }
}

#[tokio::test]
async fn a_folder_overwrites_what_is_in_its_way_and_can_be_undone() {
    let library = Library::new();
    for (path, text) in [("SKILL.md", "Old."), ("notes/a.txt", "x"), ("lib", "x")] {
        library.write(&format!("skills/ops/deploy/{path}"), text);
    }
    for (path, text) in
        [("SKILL.md", "New."), ("notes", "y"), ("lib/b.txt", "y"), (".git/HEAD", "y")]
    {
        library.write(&format!("in/deploy/{path}"), text);
    }
    let before = library.disk();

    import(&library, "in/deploy").await.unwrap();

    let [ours, theirs] = ["skills/ops/deploy", "in/deploy"].map(|p| Bundle::read(&library.path(p)));
    assert_eq!(ours.unwrap(), theirs.unwrap());
    assert!(!library.path("skills/ops/deploy/.git").exists());
    assert_eq!(import(&library, "in/deploy/SKILL.md").await.unwrap(), Outcome::Unchanged);
    library.undo(None).await.unwrap();
    assert_eq!(library.disk(), before);
}

#[tokio::test]
async fn a_database_skill_keeps_its_resources() {
    let library = Library::with(|config| config.write_to = WriteTo::Database);
    library.write("in/deploy/SKILL.md", "Ship.");
    library.write("in/deploy/assets/logo.png", b"\x89PNG\0\xff");
    import(&library, "in/deploy").await.unwrap();

    let catalog = library.catalog().await;
    assert_eq!(catalog["deploy"].resources(), ["assets/logo.png"]);
    Bundle::export(&catalog["deploy"], &library.path("out/deploy/")).unwrap();
    let [ours, theirs] = ["out/deploy", "in/deploy"].map(|p| Bundle::read(&library.path(p)));
    assert_eq!(ours.unwrap(), theirs.unwrap());
    assert_refused(Bundle::export(&catalog["deploy"], &library.path("out")), "not empty");
}

#[tokio::test]
async fn what_is_no_skill_is_refused_by_name() {
    let library = Library::new();
    library.write("in/empty.md", "");
    library.write("in/huge/SKILL.md", "Go.");
    fs::File::create(library.path("in/huge/data.bin")).unwrap().set_len(65 << 20).unwrap();
    assert_refused(import(&library, "in/empty.md").await, "empty.md: the file is empty");
    assert_refused(import(&library, "repos").await, "has no SKILL.md");
    assert_refused(import(&library, "in/huge").await, "data.bin takes the skill past");
    assert!(matches!(import(&library, "in/nope.md").await, Err(Error::Io { .. })));
    #[cfg(unix)]
    {
        library.write("in/leaky/SKILL.md", "Go.");
        std::os::unix::fs::symlink("../empty.md", library.path("in/leaky/key")).unwrap();
        assert_refused(import(&library, "in/leaky").await, "no file inside the skill");
    }
}
