use crate::{parse, read};

const GATE: &str = "requires:\n  bins: [jq]";

#[test]
fn a_broken_description_is_kept_as_written_and_costs_no_other_key() {
    let cases = [
        ("Audit. Use when: asked", "Audit. Use when: asked", "unquoted-value"),
        ("Use for:\n  audits: all kinds", "Use for: audits: all kinds", "unquoted-value"),
        ("\n  Use when: asked", "Use when: asked", "unquoted-value"),
        (
            "Wrapped\nwithout any indentation at all",
            "Wrapped without any indentation at all",
            "unquoted-value",
        ),
        ("[beta] Reply", "[beta] Reply", "unquoted-value"),
        ("[TODO]", "[TODO]", "unquoted-value"),
        ("!important things", "!important things", "unquoted-value"),
        ("*.csv files", "*.csv files", "unquoted-value"),
        ("\"Say \"hi\" twice\"", "Say \"hi\" twice", "unquoted-value"),
        ("\"Ship\" or \"Go\"", "\"Ship\" or \"Go\"", "unquoted-value"),
        ("'The user's notes'", "The user's notes", "unquoted-value"),
        ("\"Open C:\\dir\"", "Open C:\\dir", "unquoted-value"),
        ("Post in #support now", "Post in #support now", "unquoted-hash"),
        ("#1 choice", "#1 choice", "unquoted-hash"),
    ];
    for (written, meant, code) in cases {
        let (skill, problems) = read(&format!("description: {written}\n{GATE}"));
        assert_eq!(skill.description(), meant);
        assert_eq!(skill.meta().requires.bins, ["jq"], "{written}");
        assert_eq!(problems, [code], "{written}");
    }
}

#[test]
fn requirements_hold_whatever_is_broken_around_them() {
    let cases = [
        ("requires:\n\tbins: [jq]", "tab-indentation"),
        ("requires:\n\u{a0}\u{a0}bins: [jq]", "tab-indentation"),
        ("requires:\n  bins:[jq]\n  env: []", "missing-space"),
        ("requires:\n    bins: [jq]\n  env: []", "bad-indentation"),
        ("license: MIT\n  requires:\n    bins: [jq]", "bad-indentation"),
        ("requires:\n  bins: [jq", "broken-collection"),
        ("requires:\n  bins: [jq]\nrequires:\n  env: []", "repeated-key"),
        ("hint: [a] [b]\nrequires:\n  bins: [jq]", "broken-collection"),
        ("metadata:\n  note: a: b\n  acme:\n    requires:\n      bins: [jq]", "unquoted-value"),
        ("tags:\n- @a\n- b\nrequires:\n  bins: [jq]", "unquoted-value"),
        ("all: &all [jq]\nnote: a: b\nrequires:\n  bins: *all", "unquoted-value"),
        (r#"metadata: {"acme": {"requires": {"bins": ["jq"]}}"#, "broken-collection"),
        (r#"metadata: {"acme": {"a": "b" "requires": {"bins": ["jq"]}}}"#, "broken-collection"),
    ];
    for (yaml, code) in cases {
        let (skill, problems) = read(&format!("description: Fine\n{yaml}"));
        assert_eq!(
            (skill.description(), &*skill.meta().requires.bins),
            ("Fine", &["jq".into()][..]),
            "{yaml}"
        );
        assert_eq!(problems, [code], "{yaml}");
    }
}

#[test]
fn valid_yaml_draws_no_problem() {
    for yaml in [
        "description: \"Post to #general\" # why",
        "description: |\n  Use when: a #tag\nlicense: MIT # short",
        "description: Plain\n# a comment\nlicense: MIT",
        "description:\n  - One\n  - Two",
        "{\"description\": \"JSON\"}",
    ] {
        let (skill, problems) = read(yaml);
        assert!(problems.is_empty() && !skill.meta().description_inferred, "{yaml}: {problems:?}");
    }
}

#[test]
fn a_forgotten_closing_fence_loses_nothing() {
    for rest in ["", "\n---\nMore."] {
        let text = format!("---\ndescription: Fine\n{GATE}\n\n# Title\n\nDo it.\n{rest}");
        let (skill, problems) = parse(text).unwrap();
        assert_eq!((skill.description(), skill.meta().requires.bins.len()), ("Fine", 1));
        assert!(skill.body().starts_with("# Title"));
        assert_eq!(problems[0].code, "unclosed-frontmatter");
    }
}

#[test]
fn a_problem_has_its_line_in_the_file() {
    let (_, problems) = parse("\n<!-- c -->\n---\nname: a\ndescription: a: b\n---\n").unwrap();
    assert_eq!(problems[0].line, Some(5));
}

#[test]
fn what_yaml_would_swallow_stays_out_of_a_description_or_in_it_as_written() {
    for (line, description, codes) in [
        ("\u{1b}[1;31mdescription: Ship it\u{1b}[0m", "Ship it", &["control-character"][..]),
        ("description: Ship it\0", "Ship it", &["control-character"]),
        ("description: &more things", "&more things", &["unquoted-value"]),
        ("description: &text Ship it\nsummary: *text", "Ship it", &[]),
    ] {
        let text = format!("---\nname: deploy\n{line}\n---\nBody.");
        let (skill, problems) =
            skills_core::Skill::parse("deploy".parse().unwrap(), text.as_bytes()).unwrap();
        assert_eq!(skill.description(), description);
        assert_eq!(problems.iter().map(|problem| &*problem.code).collect::<Vec<_>>(), codes);
    }
}
