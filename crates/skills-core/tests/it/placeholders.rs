use proptest::prelude::*;
use skills_core::Skill;

use crate::seeded;

fn skill(keys: &str, body: &str) -> Skill {
    let text = format!("---\ndescription: Fix\n{keys}\n---\n{body}");
    Skill::from_text("fix", &text).expect("a skill").with_path("/skills/fix/SKILL.md")
}

fn instructions(body: &str, arguments: Option<&str>) -> String {
    skill("", body).instructions(arguments)
}

#[test]
fn every_spelling_of_the_folder_is_filled_in() {
    let body = "Run {baseDir}/a, ${CLAUDE_SKILL_DIR}/b and ${baseDir}/c for {user} at $5.";
    let expected = "Run /skills/fix/a, /skills/fix/b and /skills/fix/c for {user} at $5.";
    assert_eq!(instructions(body, None), expected);
}

#[test]
fn arguments_go_in_whole_or_by_position() {
    let body = "Fix $ARGUMENTS[1]$ARGUMENTS[7] ($ARGUMENTS), not $ARGUMENTS_FILE.";
    let expected = r#"Fix 12$ARGUMENTS[7] ("a bug" 12), not $ARGUMENTS_FILE."#;
    assert_eq!(instructions(body, Some(r#" "a bug" 12 "#)), expected);
    assert_eq!(instructions(body, None), body);
}

#[test]
fn arguments_with_no_place_are_added_and_stay_text() {
    assert_eq!(instructions("Fix it.", Some("{baseDir}")), "Fix it.\n\nARGUMENTS: {baseDir}");
    assert_eq!(instructions("Fix $ARGUMENTS.", Some("{baseDir}")), "Fix {baseDir}.");
    assert_eq!(instructions("Fix it.", Some("")), "Fix it.");
}

#[test]
fn quotes_and_backslashes_group_words_and_nothing_else_is_special() {
    for (arguments, expected) in [
        (r#""first draft" final"#, "first draft|final"),
        ("'first draft' \"Bob's\"", "first draft|Bob's"),
        (r"first\ draft C:\logs", r"first draft|C:\logs"),
        (r#"--title="a \"b\"" x"#, r#"--title=a "b"|x"#),
        ("don't Bob's", "don't|Bob's"),
        ("'tis \"open", "'tis|\"open"),
        ("\"\" b", "|b"),
        ("#12 $HOME/*", "#12|$HOME/*"),
    ] {
        assert_eq!(instructions("$ARGUMENTS[0]|$ARGUMENTS[1]", Some(arguments)), expected);
    }
}

#[test]
fn declared_names_are_filled_by_position() {
    let body = "$file|$file-type|$mode|$files|${file}|$HOME";
    for keys in [
        "arguments: [file, file-type, mode]",
        "arguments: file file-type mode",
        "arguments:\n- name: file\n- {name: file-type, optional: true}\n- mode",
        "metadata:\n  arguments: file, file-type, mode",
    ] {
        let filled = skill(keys, body).instructions(Some("a.rs rust"));
        assert_eq!(filled, "a.rs|rust||$files|${file}|$HOME", "{keys}");
    }
}

#[test]
fn a_bare_number_is_a_placeholder_only_where_arguments_are_declared() {
    let body = r"$0, $1. $2 $1x $1.50 $1,000 \$1 \\$1 \$HOME";
    for keys in ["arguments: from to", "argument-hint: [from] [to]"] {
        let filled = skill(keys, body).instructions(Some("a b"));
        assert_eq!(filled, r"a, b. $2 $1x $1.50 $1,000 $1 \\b \$HOME", "{keys}");
    }
    assert_eq!(instructions("awk '{print $1}' $ARGUMENTS", Some("a b")), "awk '{print $1}' a b");
}

#[test]
fn long_arguments_in_many_places_do_not_multiply() {
    let filled = instructions(&"$ARGUMENTS ".repeat(1000), Some(&"x".repeat(1 << 20)));
    assert!(filled.len() < 10 << 20 && filled.starts_with('x'));
}

#[test]
fn each_path_from_the_folder_is_told_once() {
    let skill = skill("", "Run `${baseDir}/a.sh`, ${baseDir}/a.sh and cd {baseDir}.");
    let paths: Vec<_> = skill.folder_paths().map(|(from, to)| format!("{from}={to}")).collect();
    assert_eq!(paths, ["${baseDir}/a.sh=/skills/fix/a.sh", "{baseDir}=/skills/fix"]);
}

const PIECES: &str =
    r#"(\$|\$ARGUMENTS|\$é|\{baseDir\}|\[|\]|[0-9]{1,21}|[\\"'{}.,/ \n]|é|🌏|a){0,24}"#;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_body_or_arguments_cause_a_panic(body in PIECES, arguments in PIECES) {
        let skill = skill("arguments: [é, a, '1']", &body);
        let filled = skill.instructions(Some(&arguments));
        let has_placeholder = skill.instructions(None).contains("{baseDir}");
        prop_assert!(!has_placeholder);
        prop_assert!(skill.folder_paths().all(|(written, _)| body.contains(written)));
        if !body.contains(['$', '{']) {
            prop_assert!(filled.starts_with(skill.body()) && filled.ends_with(arguments.trim()));
        }
    }
}
