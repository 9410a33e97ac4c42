use skills_core::{Registration, ResourceError, conformance};

skills_core::ship_skills!("$CARGO_MANIFEST_DIR/tests/package");

#[tokio::test]
async fn a_shipped_folder_is_registered_and_read_by_the_rules_of_a_folder() {
    let source = Registration::all()[0].source();
    conformance::source(&*source).await;

    let scan = source.scan().await.unwrap();
    let names: Vec<_> = scan.skills.iter().map(|skill| skill.qualified_name()).collect();
    assert_eq!(names, ["rails/rails.db_debug", "standup"]);

    let skill = &scan.skills[0];
    assert_eq!(skill.resources(), ["references/plans.md", "templates/blank/SKILL.md"]);
    assert!(skill.resource(".\\references/plans.md").unwrap().starts_with(b"A sequential"));
    for path in ["../../standup.md", "/etc/passwd", "C:\\x", "references/../../x"] {
        assert!(matches!(skill.resource(path), Err(ResourceError::Outside(_))), "{path}");
    }
}
