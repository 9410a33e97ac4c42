//! Shadowing, clashes, disabled lists and requirements.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use skills_core::{Catalog, HiddenBy, Layer, MachineProbe, Scope, Skill};
use skills_loader::{Environment, Loader};

use crate::fixture::{Tree, tree};

const TWO_DEPLOYS: &str = "
    //- project/deploy/SKILL.md
    Ship from main.
    //- user/deploy/SKILL.md
    Ship from a tag.
";

fn loader(tree: &Tree) -> Loader {
    Loader::new().source(Layer::User, Scope::USER, tree.folder("user").optional()).source(
        Layer::Project,
        Scope::named("shop"),
        tree.folder("project").optional(),
    )
}

fn hidden(catalog: &Catalog) -> Vec<(&str, HiddenBy)> {
    catalog.hidden().iter().map(|hidden| (hidden.entry.body(), hidden.by)).collect()
}

#[tokio::test]
async fn a_higher_layer_shadows_a_lower() {
    let tree = tree(TWO_DEPLOYS);
    let catalog = loader(&tree).load().await;
    assert_eq!(catalog["deploy"].body(), "Ship from a tag.");
    assert_eq!(hidden(&catalog), [("Ship from main.", HiddenBy::Shadowing)]);
    assert_eq!(catalog.problems(), []);
}

#[tokio::test]
async fn a_host_can_give_another_order() {
    let tree = tree(TWO_DEPLOYS);
    let catalog = loader(&tree).order([Layer::User, Layer::Project]).load().await;
    assert_eq!(catalog["deploy"].body(), "Ship from main.");
    assert_eq!(catalog["deploy"].scope, Scope::named("shop"));
}

#[tokio::test]
async fn a_later_source_wins_within_a_layer_and_a_clone_leaves_the_original_alone() {
    let tree = tree(TWO_DEPLOYS);
    let base = loader(&tree);
    let stored = [Skill::from_text("deploy", "Ship on Fridays.").unwrap()].into_iter().collect();
    let catalog = base.clone().scanned(Layer::User, Scope::USER, stored).load().await;
    assert_eq!(catalog["deploy"].body(), "Ship on Fridays.");
    assert_eq!(base.load().await["deploy"].body(), "Ship from a tag.");
}

#[tokio::test]
async fn disabling_a_skill_does_not_uncover_the_one_below() {
    let tree = tree(TWO_DEPLOYS);
    let catalog = loader(&tree).disable(["deploy"]).load().await;
    assert!(catalog.entries().is_empty());
    assert_eq!(
        hidden(&catalog),
        [("Ship from a tag.", HiddenBy::Disabling), ("Ship from main.", HiddenBy::Shadowing)]
    );
}

#[tokio::test]
async fn of_two_namesakes_in_a_root_the_first_is_listed_and_both_load() {
    let tree = tree(
        "
        //- user/web/deploy/SKILL.md
        Web.
        //- user/mobile/deploy/SKILL.md
        Mobile.
        ",
    );
    let catalog = loader(&tree).load().await;
    assert_eq!(catalog["deploy"].body(), "Mobile.");
    assert_eq!(catalog.resolve("web/deploy").unwrap().body(), "Web.");
    assert_eq!(tree.problems(catalog.problems()), ["name-clash user/web/deploy/SKILL.md"]);

    let catalog = loader(&tree).disable(["mobile/deploy"]).load().await;
    assert_eq!(catalog["deploy"].body(), "Web.");
    assert_eq!(catalog.problems(), []);
}

#[cfg(unix)]
#[tokio::test]
async fn one_skill_reached_by_two_paths_counts_once_but_a_copy_is_shadowed() {
    let tree = tree(
        "
        //- user/lint/SKILL.md
        ---
        description: Use when: linting
        ---
        //- project/lint -> ../user/lint
        //- project/other-name -> ../user/lint
        //- user/copy/SKILL.md
        Same.
        ",
    );
    let copy = tree.prepare("project/copy/SKILL.md");
    std::fs::hard_link(tree.path("user/copy/SKILL.md"), copy).unwrap();
    let catalog = loader(&tree).load().await;
    assert_eq!(catalog.entries().len(), 2);
    assert_eq!(hidden(&catalog), [("Same.", HiddenBy::Shadowing)]);
    assert_eq!(tree.problems(catalog.problems()), ["unquoted-value user/lint/SKILL.md:2"]);
}

#[cfg(unix)]
#[tokio::test]
async fn requirements_are_checked_anew_on_each_load() {
    use std::{fs, os::unix::fs::PermissionsExt};
    let tree = tree(
        "
        //- bin/ffmpeg
        //- user/video/SKILL.md
        ---
        requires: {bins: [ffmpeg], env: [TOKEN]}
        ---
        ",
    );
    let machine = Environment::new(tree.path("")).with_variable("PATH", tree.path("bin"));
    let with = |token| Arc::new(machine.clone().with_variable("TOKEN", token));
    let loader = loader(&tree).host(with(""));
    let missing =
        |catalog: Catalog| catalog["video"].availability.missing().map(ToString::to_string);

    assert_eq!(missing(loader.load().await).unwrap(), "`ffmpeg` on PATH, the variable TOKEN");
    fs::set_permissions(tree.path("bin/ffmpeg"), fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(missing(loader.load().await).unwrap(), "the variable TOKEN");
    assert_eq!(missing(loader.host(with("x")).load().await), None);
}

#[tokio::test]
async fn a_program_is_looked_for_once_in_a_load() {
    #[derive(Default)]
    struct Counting(AtomicUsize);
    impl MachineProbe for Counting {
        fn has_program(&self, _: &str) -> bool {
            self.0.fetch_add(1, SeqCst);
            true
        }
        fn has_variable(&self, _: &str) -> bool {
            true
        }
        fn os(&self) -> &str {
            "linux"
        }
    }
    let needs_git = |name| Skill::from_text(name, "---\nrequires: {bins: [git]}\n---\n").unwrap();
    let (host, skills) = (Arc::new(Counting::default()), ["a", "b"].map(needs_git));
    let loader = Loader::new().scanned(Layer::User, Scope::USER, skills.into_iter().collect());
    loader.host(host.clone()).load().await;
    assert_eq!(host.0.load(SeqCst), 1);
}

#[test]
fn an_environment_never_prints_its_variables() {
    let environment = Environment::new("work").with_variable("TOKEN", "hunter2");
    assert!(!format!("{environment:?}").contains("hunter2"));
}
