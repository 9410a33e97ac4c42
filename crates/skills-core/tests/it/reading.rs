use proptest::prelude::*;
use skills_core::format::{self, MAX_FILE_BYTES};

use crate::{file, parse, read, seeded};

const CLEAN: &str =
    "---\ndescription: Plan a café menu\nrequires:\n  bins: [jq]\n---\nOne.\nTwo.\n";

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let utf16 = |order: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(order).collect()
    };
    let variants = [
        CLEAN.replace('\n', "\r\n").into_bytes(),
        CLEAN.replace('\n', "\r").into_bytes(),
        CLEAN.replace("---\n", "---  \n").into_bytes(),
        CLEAN.trim_end().into(),
        format!("\u{feff}{CLEAN}").into_bytes(),
        format!("\n\n<!-- generated\nfile -->\n{CLEAN}\n\n").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    let (clean, _) = parse(CLEAN).unwrap();
    for bytes in variants {
        let (skill, problems) = parse(&bytes).unwrap();
        assert_eq!((skill.meta(), skill.body()), (clean.meta(), "One.\nTwo."));
        assert_eq!(problems, []);
    }
}

#[test]
fn bytes_that_are_not_utf8_are_replaced_and_reported() {
    let (skill, problems) = parse(b"---\ndescription: Old\n---\nSay \x93hi\x94.").unwrap();
    assert_eq!(skill.body(), "Say \u{fffd}hi\u{fffd}.");
    assert_eq!((&*problems[0].code, problems[0].line), ("invalid-encoding", Some(4)));
}

#[test]
fn prose_stands_in_for_a_missing_description() {
    let text =
        "Title\n=====\n<!-- note\nmore -->\n```\ncode\n```\n![logo](a.png)\n> Rename photos.\n";
    let (skill, _) = parse(text).unwrap();
    assert_eq!(skill.description(), "Rename photos.");
    assert!(skill.meta().description_inferred);
}

#[test]
fn a_leading_rule_is_no_frontmatter() {
    let (skill, _) = parse("---\nJust some words here\n---\nMore.").unwrap();
    assert!(skill.body().contains("Just some words"));
}

#[test]
fn numbers_are_the_text_that_was_written() {
    for written in ["1.10", "0x1F", "2025-03-09", "true"] {
        let (skill, problems) = read(&format!("description: {written}"));
        assert_eq!((skill.description(), problems.len()), (written, 0));
    }
}

#[test]
fn a_differing_name_is_an_alias() {
    assert_eq!(
        read("name: other\nmetadata:\n  aliases: a, b").0.meta().aliases,
        ["other", "a", "b"]
    );
    assert!(read("name: sample").0.meta().aliases.is_empty());
}

#[test]
fn related_skills_and_triggers_come_from_every_level() {
    let (skill, _) =
        read("seeAlso: a, b\ntags: [x]\nmetadata:\n  acme:\n    related_skills: [c, a]");
    assert_eq!(skill.meta().see_also, ["a", "b", "c"]);
    assert_eq!(skill.meta().triggers, ["x"]);
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let laughs: String =
        (1..10).map(|n| format!("\nl{n}: &l{n} [{}]", format!("*l{},", n - 1).repeat(9))).collect();
    let wide = format!("a: &a {}\nb: [{}]", "x".repeat(30_000), "*a,".repeat(9_000));
    let cases = [
        (" \n".to_owned(), "empty-file"),
        ("-\0-\0-\0".to_owned(), "not-text"),
        ("x".repeat(MAX_FILE_BYTES + 1), "file-too-large"),
        (file(&"key: value\n".repeat(7_000)), "frontmatter-too-large"),
        (file(&format!("l0: &l0 [x]{laughs}")), "frontmatter-too-complex"),
        (file(&format!("description: a: b\nl0: &l0 [x]{laughs}")), "frontmatter-too-complex"),
        (file(&wide), "frontmatter-too-complex"),
        (file(&format!("a: {}", "[".repeat(60_000))), "frontmatter-too-complex"),
    ];
    for (text, code) in cases {
        assert_eq!(parse(text).unwrap_err().code, code);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_bytes_give_a_skill_or_a_problem(bytes in prop::collection::vec(any::<u8>(), 0..200)) {
        if let Err(problem) = parse([b"---\na: ", &bytes[..], b"\n---\n"].concat()) {
            prop_assert!(!problem.message.is_empty() && !problem.help.is_empty());
        }
    }

    #[test]
    fn fixing_any_frontmatter_keeps_its_meaning(
        yaml in "((name|description|requires|bins|-|é)?[:：]?[ \t\u{a0}]?[a\"'\\[{}#*&|>: ]{0,5}\n[ \t]{0,3}){1,6}"
    ) {
        let text = file(&yaml);
        if let Some(fixed) = format::fix(text.as_bytes()) {
            let (before, after) = (parse(&text).unwrap().0, parse(fixed).unwrap().0);
            prop_assert_eq!((before.meta(), before.body()), (after.meta(), after.body()));
        }
    }
}

#[test]
fn toml_frontmatter_is_reported_and_describes_nothing() {
    for fence in ["+++", "---"] {
        let text = format!("\n{fence}\ndescription = \"Use when: late\"\n{fence}\nTag it.\n");
        let (skill, problems) = parse(text).unwrap();
        assert_eq!((&*problems[0].code, problems[0].line), ("toml-frontmatter", Some(2)));
        assert_eq!(skill.description(), "Tag it.");
    }
    assert_eq!(parse("---\narea = width * height\n---\nMeasure.").unwrap().1, []);
}

#[test]
fn a_file_in_capitals_is_a_document_unless_it_has_a_description() {
    use skills_core::layout::is_plain_document;

    for name in ["DESIGN", "RELEASE-NOTES.zh", "SECURITY_zh-CN", "ROADMAP.v2"] {
        assert!(is_plain_document(name, b"---\ntitle: Plans\n---\nText."), "{name}");
        assert!(!is_plain_document(name, b"---\ndescription: Use to plan\n---\nText."), "{name}");
    }
    for name in ["standup", "Standup", "CI-go", "JIRA-triage", "go-HTTP", "周报"] {
        assert!(!is_plain_document(name, b"Text."), "{name}");
    }
}

#[test]
fn text_is_told_from_other_bytes() {
    use skills_core::format::exact_text;

    assert_eq!(exact_text(b"\xff\xfea\0\r\0\n\0").as_deref(), Some("a\r\n"));
    for bytes in [&b"a\0b"[..], b"caf\xe9", b"%PDF-1.4\n", b"\xff\xfe\x00\xd8"] {
        assert_eq!(exact_text(bytes), None, "{bytes:?}");
    }
}
