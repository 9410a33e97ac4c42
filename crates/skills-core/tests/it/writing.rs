use proptest::prelude::*;
use skills_core::format::{Revision, compose, revise};

use crate::{file, parse, seeded};

fn revised(text: &str, edit: impl FnOnce(&mut Revision)) -> String {
    let mut revision = Revision::default();
    edit(&mut revision);
    revise(&"sample".parse().expect("a valid name"), text, &revision).expect("readable text")
}

#[test]
fn unknown_keys_and_comments_survive() {
    let text = "<!-- c -->\n---\nname: x\n# why\ndescription: >\n  Old\nv: 1.10\n---\n\nBody\n";
    let new = revised(text, |revision| revision.description = Some("New".into()));
    assert_eq!(new, text.replace(">\n  Old", "New"));
}

#[test]
fn see_also_replaces_every_spelling_and_keeps_its_neighbours() {
    for yaml in [
        "seeAlso: [old]\nmetadata:\n    acme:\n      related_skills: [older]\n      os: [linux]",
        r#"metadata: {"acme": {"os": ["linux"], "see_also": ["old"]}}"#,
        r#"metadata: '{"acme": {"os": ["linux"]}}'"#,
        "os: linux\nmetadata:\n  see-also: old",
        "os: linux\nmetadata: {}",
    ] {
        let new = revised(&file(yaml), |r| r.see_also = Some(vec!["a".into(), "b".into()]));
        let (skill, problems) = parse(&new).unwrap();
        assert_eq!(skill.meta().see_also, ["a", "b"], "{new}");
        assert_eq!(skill.meta().requires.os, ["linux"], "{new}");
        assert_eq!(problems, []);
    }
}

#[test]
fn plain_markdown_gains_frontmatter() {
    let new = revised("Do it.", |revision| revision.description = Some("Use when".into()));
    assert_eq!(new, "---\nname: sample\ndescription: Use when\n---\n\nDo it.\n");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn what_is_written_reads_back(
        description in "[a1é🌏\"'#*\\[-](---|: | #|[a \n\t\\\\\"'\u{85}\u{a0}\u{2028}\u{1b}🌏]){0,12}[a:\"-]",
        body in "[a#-](\n---\n|name: x|[a \n🌏]){0,12}[a-]",
    ) {
        let text = compose(&"sample".parse()?, &Revision::new(&description, &body));
        let (skill, problems) = parse(&text)?;
        prop_assert_eq!((skill.description(), skill.body()), (&*description, &*body));
        prop_assert_eq!(problems, []);
    }
}
