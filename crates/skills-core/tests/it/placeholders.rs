use skills_core::Skill;

fn instructions(body: &str, arguments: Option<&str>) -> String {
    let skill = Skill::from_text("fix", body).expect("a skill").with_path("/skills/fix/SKILL.md");
    skill.instructions(arguments)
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
    assert_eq!(instructions(body, Some("bug 12")), "Fix 12 (bug 12), not $ARGUMENTS_FILE.");
    assert_eq!(instructions(body, None), body);
}

#[test]
fn arguments_with_no_place_are_added_and_stay_text() {
    assert_eq!(instructions("Fix it.", Some("{baseDir}")), "Fix it.\n\nArguments: {baseDir}");
    assert_eq!(instructions("Fix $ARGUMENTS.", Some("{baseDir}")), "Fix {baseDir}.");
    assert_eq!(instructions("Fix it.", Some("")), "Fix it.");
}
