//! The verdicts are those of `skills-ref`, except where a test says otherwise.

use skills_core::{SkillName, spec};

fn text(name: &str, rest: &str) -> Vec<u8> {
    format!("---\nname: {name}\n{rest}\n---\nGo.\n").into()
}

fn codes(folder: &str, bytes: &[u8]) -> Vec<String> {
    spec::check(folder, bytes).into_iter().map(|problem| problem.code.into_owned()).collect()
}

#[test]
fn a_name_is_compared_in_normal_form_and_read_as_text() {
    let named = |folder, name| codes(folder, &text(name, "description: Ships"));
    for name in ["null", "007", "1e3", "true", "0x1f", "周报生成", "отчёт-2"] {
        assert_eq!(named(name, name), [""; 0], "{name}");
    }
    assert_eq!(named("cafe\u{301}", "café"), [""; 0]);
    for name in ["हिंदी", "Отчёт", "a_b", "a--b", "ǅ", &"周".repeat(65)] {
        assert_eq!(named(name, name), ["spec-name"], "{name}");
    }
    assert_eq!(SkillName::portable("cafe\u{301}").unwrap(), "café");
    assert!(SkillName::portable("a／b").is_err());
}

#[test]
fn text_may_hold_what_syntax_may_not() {
    for yaml in [
        "description: \"Ships\tit\"",
        "description: 'It''s\n  late\tnow'",
        "description: |\n  Ships\tit\n\n  [any] key: {value}",
        "description: Ships\n# a\tb\nlicense: MIT # a\tb",
        "description: Ships\n  [more] here",
        "description:\n  Ships\n  [more] and\n  *more* here",
        "description: null",
        "description: Ships\n...",
    ] {
        assert_eq!(codes("x", &text("x", yaml)), [""; 0], "{yaml}");
    }
    for yaml in [
        "description: Ships\tit",
        "description: Ships\t",
        "description:\tShips",
        "description: Ships\n  and\tmore",
        "description: \"Ships\"\t",
        "description: Ships\nmetadata:\n  {a: b}",
        "description: Ships\n\"metadata\": {a: b}",
        "description: |\n  Ships\nlicense: &a MIT",
    ] {
        assert_eq!(codes("x", &text("x", yaml)), ["spec-yaml"], "{yaml}");
    }
    assert_eq!(codes("x", b"---\nname: x\ndescription: Ships\n...\nGo."), ["spec-yaml"]);
    assert_eq!(codes("x", b"----\nname: x\ndescription: Ships\n---\nGo."), ["spec-frontmatter"]);
}

#[test]
fn the_specification_is_stricter_than_its_validator_on_values() {
    for yaml in ["compatibility: ''", "metadata:\n  a:\n    b: c\n  d:\n    - e", "metadata: x"] {
        assert_eq!(codes("x", &text("x", &format!("description: Ships\n{yaml}"))), ["spec-value"]);
    }
}

#[test]
fn a_change_answers_only_for_the_faults_that_it_adds() {
    let old = text("x", "description: Ships\nversion: 1\nowner: me\nmetadata:\n  a:\n    b: c");
    let gained = |yaml| spec::check_change("x", Some(&old), &text("x", yaml));
    assert_eq!(gained("description: Sails\nversion: 2\nmetadata:\n  a:\n    b: d\n  e: f"), []);
    assert!(gained("description: Ships\nversion: 1\nauthor: me")[0].message.contains("`author`"));
    assert_eq!(gained("description: Ships\nmetadata:\n  z:\n    b: c")[0].code, "spec-value");
}
