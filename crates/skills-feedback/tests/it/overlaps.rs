use skills_core::{Catalog, template};
use skills_feedback::overlaps;

use crate::world::skill;

fn pairs(catalog: &Catalog) -> Vec<String> {
    overlaps(catalog).iter().map(|overlap| overlap.skills.join(" ")).collect()
}

#[test]
fn the_same_job_in_other_words_overlaps_and_a_neighbouring_job_does_not() {
    let catalog = Catalog::from_iter([
        skill(
            "deploy-staging",
            "Deploy the app to staging",
            "Run the tests, build the Docker image, push it, then run `kubectl rollout restart` in the staging namespace.",
        ),
        skill(
            "staging-release",
            "Use when releasing the app to the staging cluster",
            "Build and push the Docker image after the tests pass. Restart with `kubectl rollout restart` on staging.",
        ),
        skill(
            "rollback",
            "Roll back a bad deploy of the app",
            "Find the previous revision, run `kubectl rollout undo`, and tell the channel.",
        ),
        skill(
            "git-commit",
            "Write a git commit message",
            "Use an imperative subject under 50 characters. The body explains why.",
        ),
        skill(
            "commit-messages",
            "How to write good commit messages",
            "Keep the subject short and imperative, and explain why in the body. Reference the ticket.",
        ),
        skill(
            "git-rebase",
            "Rebase a git branch",
            "Fetch, rebase on main, resolve each conflict, and push with a lease.",
        ),
    ]);
    let mut found = pairs(&catalog);
    found.sort();
    assert_eq!(found, ["commit-messages git-commit", "deploy-staging staging-release"]);
}

#[test]
fn copies_are_found_among_many_skills_from_one_template() {
    let body = |n: usize| format!("Check the service, then tune knob{n} and dial{n} for gauge{n}.");
    let many = (0..500).map(|n| skill(&format!("job{n}"), &format!("Handles part{n}"), &body(n)));
    let catalog = many.chain([skill("copy", "Something else", &body(321))]).collect();
    assert_eq!(pairs(&catalog), ["copy job321"]);
}

#[test]
fn the_template_of_new_skills_is_no_overlap() {
    let fresh =
        |name| skill(name, template::DESCRIPTION, &format!("# {name}\n\n{}", template::BODY));
    assert_eq!(pairs(&Catalog::from_iter([fresh("taxes"), fresh("sourdough")])), [""; 0]);
}

#[test]
fn one_job_overlaps_whatever_the_bodies_unless_the_names_tell_them_apart() {
    let catalog = Catalog::from_iter([
        skill("renew", "Use to renew an expired TLS certificate on the gateway", "Run certbot."),
        skill("certs", "Use to renew a lapsed TLS certificate on the gateway", "Ask the vault."),
        skill("sdk-java", "Use to send queue messages with the Java client library", "Add a jar."),
        skill("sdk-ruby", "Use to send queue messages with the Ruby client library", "Get a gem."),
    ]);
    assert_eq!(pairs(&catalog), ["certs renew"]);
}
