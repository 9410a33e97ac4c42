use skills_context::Roster;

use crate::entry;

fn roster(skills: &[(&str, &str)]) -> Roster {
    Roster::of(&skills.iter().map(|(name, body)| entry(name, "Use it", "", body)).collect())
}

#[test]
fn news_names_what_was_added_changed_and_removed() {
    let before = roster(&[("deploy", "Main."), ("old notes", "Old."), ("same", "Same.")]);
    let after = roster(&[("deploy", "Tags."), ("lint", "New."), ("same", "Same.")]);
    let stored = Roster::from_text(before.as_str().to_owned());
    assert_eq!(
        after.news_since(&stored).unwrap(),
        "Skills since you last saw them: added lint; changed deploy; removed old notes.\n"
    );
    assert_eq!(before.news_since(&stored), None);
}

#[test]
fn a_large_import_is_counted() {
    let names: Vec<_> = (0..500).map(|n| format!("s{n}")).collect();
    let skills: Vec<_> = names.iter().map(|name| (name.as_str(), "Do.")).collect();
    assert!(roster(&skills).news_since(&roster(&[])).unwrap().ends_with(" and 490 more.\n"));
}
