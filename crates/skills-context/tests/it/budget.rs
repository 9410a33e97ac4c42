use proptest::{prelude::*, test_runner::RngSeed};
use skills_context::{Budget, Prompt, PromptOptions, Style};
use skills_core::{Catalog, Entry, text::tokens};

use crate::{days_ago, entry, now};

fn many(count: usize) -> Vec<Entry> {
    let categories = ["ops/", "data/", "data/", ""];
    let skill = |n: usize| {
        let path = format!("{}skill-{n:03}", categories[n % categories.len()]);
        entry(&path, &format!("Use when task number {n} has to be done well"), "", "Do it.")
    };
    (0..count).map(skill).collect()
}

fn render(entries: Vec<Entry>, budget: usize) -> Prompt {
    let mut options = PromptOptions::default();
    options.budget = Budget::Total(budget);
    options.index.now = Some(now());
    Prompt::render(&entries.into_iter().collect(), &options)
}

#[test]
fn paths_go_first_then_summaries_then_names() {
    assert_eq!(render(many(40), 4000).text.matches("SKILL.md").count(), 40);

    let summaries = render(many(40), 800);
    assert_eq!(summaries.text.matches("Use when").count(), 40);
    assert!(summaries.text.matches("SKILL.md").count() < 10);

    let names = render(many(40), 330);
    assert!(names.omitted.is_empty() && names.name_only.len() > 35, "{}", names.text);
}

#[test]
fn pinned_and_recently_used_skills_outlast_the_rest() {
    let mut entries = many(400);
    entries[397].notes.pinned = true;
    entries[398].notes.usage.last_used = days_ago(2);
    entries[399].notes.usage.last_used = days_ago(200);
    let prompt = render(entries, 160);
    insta::assert_snapshot!(prompt.text);
    assert!(prompt.text.contains(&format!("{} more skills", prompt.omitted.len())));
}

#[test]
fn an_always_on_body_that_does_not_fit_is_listed_instead() {
    let long = entry("handbook", "Use always", "always: true", &"Be careful. ".repeat(500));
    let short = entry("tone", "Use always", "always: true", "Be brief.");
    let prompt = render(vec![long, short], 300);
    assert!(prompt.always_on == ["tone"] && prompt.demoted == ["handbook"]);
    assert!(prompt.text.contains("- handbook: Use always") && !prompt.text.contains("careful"));
}

#[test]
fn with_no_room_the_model_is_still_told() {
    let prompt = render(many(3), 0);
    assert_eq!(prompt.text, "Not listed: 3 more skills. Find them with `skill_search`.\n");
    assert_eq!(prompt.omitted.len(), 3);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn the_budget_holds_and_no_skill_vanishes(
        skills in prop::collection::vec(("[a-z<&é漢 ]{1,200}", 0..4u8), 0..60),
        budget in 40..1500usize,
        style in prop_oneof![Just(Style::Plain), Just(Style::Xml)],
    ) {
        let skill = |(n, (text, kind)): (usize, &(String, u8))| {
            let always = format!("always: {}", *kind == 0);
            let mut entry = entry(&format!("c{}/s{n}x", n % 7), &format!("d{text}"), &always, text);
            entry.notes.pinned = *kind == 1;
            entry
        };
        let catalog: Catalog = skills.iter().enumerate().map(skill).collect();
        let mut options = PromptOptions::default();
        (options.budget, options.index.style) = (Budget::Total(budget), style);
        options.role = Some("Help.".to_owned());
        let prompt = Prompt::render(&catalog, &options);

        prop_assert!(tokens(&prompt.text) <= budget, "{}", prompt.text);
        for entry in catalog.entries() {
            let is_named = prompt.text.contains(entry.name().as_str());
            prop_assert_ne!(is_named, prompt.omitted.contains(entry.name()));
        }
    }
}
