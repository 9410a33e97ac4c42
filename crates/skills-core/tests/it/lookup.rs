use skills_core::{Catalog, Entry, Hidden, HiddenBy, Layer, Lookup, Skill, SkillName};

fn entry(qualified: &str, text: &str) -> Entry {
    let (category, name) = qualified.rsplit_once('/').unwrap_or(("", qualified));
    Entry::new(Skill::from_text(name, text).expect("a skill").with_category(category), Layer::User)
}

fn catalog() -> Catalog {
    let listed = ["git-workflow", "mobile/deploy", "migrate-v1", "tests", "c++"];
    let mut entries: Vec<_> = listed.iter().map(|name| entry(name, "Text.")).collect();
    entries.push(entry("invoices", "---\nname: billing\n---\nText."));
    let hidden = vec![
        Hidden { entry: entry("web/deploy", "Text."), by: HiddenBy::Clash },
        Hidden { entry: entry("test", "Text."), by: HiddenBy::Disabling },
    ];
    Catalog::new(entries, hidden, Vec::new())
}

fn find(name: &str) -> String {
    match catalog().find(name) {
        Lookup::Found(entry) => entry.qualified_name().into_owned(),
        Lookup::Disabled(_) => "disabled".into(),
        Lookup::Unknown => "unknown".into(),
    }
}

#[test]
fn case_separators_and_one_slip_are_forgiven() {
    for name in ["Git Workflow", "git_workflow", "$git-workflow", "git-workflwo", "git-worklow"] {
        assert_eq!(find(name), "git-workflow");
    }
}

#[test]
fn aliases_and_categories_lead_to_their_skill() {
    assert_eq!(find("billing"), "invoices");
    assert_eq!(find("deploy"), "mobile/deploy");
    assert_eq!(find("web/deploy"), "web/deploy");
}

#[test]
fn a_guess_never_stands_in_for_another_skill() {
    assert_eq!(find("test"), "disabled");
    for name in ["migrate-v2", "c", "git-flow", "", "../deploy"] {
        assert_eq!(find(name), "unknown", "{name}");
    }
}

#[test]
fn near_names_are_suggested() {
    let catalog = catalog();
    assert_eq!(catalog.near("git-flow", |_| true)[0].name(), "git-workflow");
    assert!(catalog.near("zebra", |_| true).is_empty());
}

#[test]
fn a_name_is_never_a_path_or_more_than_a_line() {
    for name in ["../x", "/etc/x", "a\0b", "a\nb", "..", " "] {
        assert!(SkillName::new(name).is_err(), "{name:?}");
    }
    for name in ["A", "a--b", "-a", "a.b", &"a".repeat(65)] {
        assert!(SkillName::new(name).is_ok() && SkillName::portable(name).is_err(), "{name}");
    }
}
