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
        recalled("rollback", Cause::SeeAlso("handbook".parse().unwrap())),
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
