use skills_core::Catalog;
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
