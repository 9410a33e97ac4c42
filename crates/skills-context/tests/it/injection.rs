use skills_context::{Delivery, Injection, InjectionOptions};
use skills_core::{Catalog, Cause, Recalled, text::tokens};

use crate::entry;

fn library() -> Catalog {
    [
        entry("deploy", "Use when shipping", "", "Ship $ARGUMENTS from a tag."),
        entry("handbook", "Use when unsure", "", &"Be careful. ".repeat(500)),
        entry("rollback", "Use when a release is bad", "", "Revert."),
        entry("anti-patterns/avoid-main", "Use when deploying", "", "Don't deploy main."),
    ]
    .into_iter()
    .collect()
}

fn recalled(name: &str, cause: Cause) -> Recalled {
    Recalled { name: name.to_owned(), score: 1.0, cause }
}

fn options(budget: usize) -> InjectionOptions<'static> {
    let mut options = InjectionOptions::default();
    options.budget = budget;
    options
}

#[test]
fn a_body_comes_when_it_fits_and_otherwise_a_pointer() {
    let hits = [
        recalled("handbook", Cause::Match),
        recalled("avoid-main", Cause::Match),
        recalled("rollback", Cause::SeeAlso("avoid-main".parse().unwrap())),
    ];
    let catalog = library();
    let injection = Injection::render(&catalog, &hits, options(300));
    insta::assert_snapshot!(injection.text);
    let whole: Vec<_> = injection.skills.iter().map(|(_, is_whole)| *is_whole).collect();
    assert_eq!(whole, [false, true, false]);

    for budget in 0..300 {
        assert!(tokens(&Injection::render(&catalog, &hits, options(budget)).text) <= budget);
    }
}

#[test]
fn a_named_skill_comes_whole_with_its_arguments() {
    let mut options = options(10);
    options.message = "/deploy v2.1";
    let text = Injection::render(&library(), &[recalled("deploy", Cause::Mention)], options).text;
    assert!(text.contains("Ship v2.1 from a tag."), "{text}");
}

#[test]
fn a_host_that_loads_skills_itself_gets_pointers() {
    let mut options = options(4000);
    options.delivery = &|_| Delivery::pointer("Use the Skill tool.");
    let text = Injection::render(&library(), &[recalled("deploy", Cause::Match)], options).text;
    assert!(text.contains("- deploy: Use when shipping (Use the Skill tool.)"), "{text}");
}

#[test]
fn nothing_recalled_adds_nothing() {
    assert_eq!(Injection::render(&library(), &[], options(4000)).text, "");
}

#[test]
fn a_runner_up_stays_a_pointer_when_the_best_does_and_that_brings_no_links() {
    let catalog = library();
    let forms = |second| {
        let hits = [recalled("handbook", Cause::Match), recalled("rollback", second)];
        let skills = Injection::render(&catalog, &hits, options(300)).skills;
        skills
            .iter()
            .map(|(entry, is_whole)| (entry.name().as_str(), *is_whole))
            .collect::<Vec<_>>()
    };
    assert_eq!(forms(Cause::Match), [("handbook", false), ("rollback", false)]);
    assert_eq!(forms(Cause::SeeAlso("handbook".parse().unwrap())), [("handbook", false)]);
}

#[test]
fn a_known_skill_comes_whole_or_not_again() {
    let catalog = library();
    let mut known = skills_core::Given::default();
    for name in ["handbook", "rollback"] {
        known.insert(catalog[name].name().clone(), catalog[name].digest());
    }
    let mut options = options(300);
    options.known = Some(&known);
    let render = |name| Injection::render(&catalog, &[recalled(name, Cause::Match)], options);
    assert_eq!(render("handbook").text, "");
    assert!(render("rollback").skills[0].1);
}
