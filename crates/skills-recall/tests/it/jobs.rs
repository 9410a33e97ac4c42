//! Everyday jobs, on messages and skills that none of the fitted examples has.

use skills_core::{Entry, Layer};
use skills_recall::{Languages, Query, Recaller, Verdict};

use crate::{NOTHING, described, given, index, names, recall};

const TRACE: &str = "Traceback (most recent call last):
  File \"/srv/shop/csv_export/docker_image.py\", line 41, in duplicate_rows
    rows = reader.missing_values(postgres_table)
2031-04-02 10:15:07 INFO docker image release notes for the daily standup were written
2031-04-02 10:15:08 ERROR clean csv: duplicate rows, bad dates
KeyError: 'standup_update'";

fn procedures() -> Vec<Entry> {
    [
        ("methodical-debugging", "Use for any bug or unexpected behaviour, to find its root cause"),
        ("cuda-debugging", "Use when a CUDA kernel crashes or computes garbage"),
        ("acme-commit", "Stage the changes and write a conventional commit message"),
        ("frontend-craft", "Use when building or styling pages, components and layouts"),
        ("address-comments", "Work through the feedback that reviewers left on a pull request"),
        ("writing-plans", "Break a spec into small tasks and steps before any code is touched"),
        ("refactoring", "Improve readability and remove duplicate code without changing behaviour"),
        ("marketing-plan", "Use when drawing up the marketing plan for a quarter"),
    ]
    .map(|(name, description)| described(name, description))
    .into()
}

#[test]
fn a_symptom_or_a_word_brings_the_general_skill_for_its_job() {
    let index = index(procedures());
    for (message, skill) in [
        ("still getting a 500 on checkout", "methodical-debugging"),
        ("I press save and nothing happens", "methodical-debugging"),
        ("登录以后页面一片空白，还是报错", "methodical-debugging"),
        ("commit this", "acme-commit"),
        ("make the sidebar narrower and center the buttons", "frontend-craft"),
        ("the reviewer left three more comments, address them", "address-comments"),
        ("before coding, make a plan for the billing rewrite", "writing-plans"),
        ("refactor this, it has the same logic three times", "refactoring"),
    ] {
        assert_eq!(recall(&index, message), [skill], "{message}");
    }
}

#[test]
fn ordinary_work_brings_nothing_even_after_a_bug_report() {
    let index = index(procedures());
    for message in ["yes, go on", "thanks!", "rename it to total", "option 2", "where is that set?"]
    {
        assert_eq!(recall(&index, message), NOTHING, "{message}");
        let query = Query::new(message).after("the app crashes on start with a null pointer");
        assert_eq!(names(&index, query), NOTHING, "{message}");
    }
}

#[test]
fn a_narrow_skill_does_not_stand_in_for_a_job() {
    let narrow = procedures()
        .into_iter()
        .filter(|it| ["cuda-debugging", "marketing-plan"].contains(&it.name().as_str()));
    let index = index(narrow);
    assert_eq!(recall(&index, "I press save and nothing happens"), NOTHING);
    assert_eq!(recall(&index, "my CUDA kernel computes garbage"), ["cuda-debugging"]);
}

#[test]
fn a_skill_whose_name_says_nothing_is_known_by_its_description() {
    let skill =
        described("sherlock", "Debugs any failure: reproduce the bug, then find its root cause");
    assert_eq!(recall(&index([skill]), "it crashes with a TypeError when I log in"), ["sherlock"]);
}

#[test]
fn a_paste_is_a_sign_of_debugging_and_no_list_of_topics() {
    assert_eq!(recall(&index(procedures()), TRACE), ["methodical-debugging"]);
    assert_eq!(recall(&index([]), TRACE), NOTHING);
}

#[test]
fn neither_length_nor_a_path_brings_a_skill() {
    let index = index(procedures());
    let long = "I was thinking about what you said yesterday and I agree with most of it. Keep the \
        first name, since that is what everyone calls it, and leave the second one where it is. \
        We can come back to the rest another day, when there is more time and the others are here. \
        For now it is good enough that the numbers match what we had on paper last week, which they \
        do, so thank you for that. I will write to you again after lunch.";
    assert_eq!(recall(&index, long), NOTHING);
    assert_eq!(recall(&index, "open @docs/release-notes/changelog.md"), NOTHING);
}

#[test]
fn the_previous_message_strengthens_a_terse_one() {
    let index = index(procedures());
    let chance = |previous| {
        index.why("methodical-debugging", &Query::new("same on mobile").after(previous)).chance
    };
    assert!(chance("login fails with a 500") > 1.3 * chance("add a name column"));
}

#[test]
fn a_session_gets_one_skill_for_one_job() {
    let second = described("troubleshooting", "Use when there is a bug, a crash or any failure");
    let index = index(procedures().into_iter().chain([second]));
    let query = Query::new("still getting a 500 on checkout");
    let [first] = &names(&index, query)[..] else { panic!("not one skill") };
    let other = if first == "troubleshooting" { "methodical-debugging" } else { "troubleshooting" };

    let held = given(&index.catalog()[other]);
    assert_eq!(names(&index, query.pointed(&held)), NOTHING);
    assert_eq!(
        index.why(first, &query.pointed(&held)).verdict,
        Verdict::SameJob { by: other.into() }
    );
}

#[test]
fn a_skill_for_one_language_does_its_job_only_in_that_language() {
    let about = "Write unit tests with fixtures and mocks, and raise coverage";
    let index = index([described("golang-testing", about), described("python-testing", about)]);
    let in_project_with = |file: &str| {
        let project = tempfile::tempdir().unwrap();
        std::fs::create_dir(project.path().join("server")).unwrap();
        std::fs::write(project.path().join("server").join(file), "").unwrap();
        let recaller =
            Recaller::new(index.clone()).with_languages(Languages::of_project(project.path()));
        let picks = recaller.recall(&Query::new("add unit tests for the parser"));
        picks.into_iter().map(|pick| pick.name).collect::<Vec<_>>()
    };
    assert_eq!(in_project_with("go.mod"), ["golang-testing"]);
    assert_eq!(in_project_with("pyproject.toml"), ["python-testing"]);
    assert_eq!(in_project_with("Cargo.toml"), NOTHING);
}

#[test]
fn an_everyday_word_does_not_bring_its_namesake() {
    let index = index([
        described("notion", "Use when creating or searching pages in a Notion workspace"),
        described("slack", "Use when posting messages to Slack channels"),
    ]);
    assert_eq!(recall(&index, "search Notion for the onboarding page"), ["notion"]);
    assert_eq!(recall(&index, "the scheduler has no notion of time zones"), NOTHING);
    assert_eq!(recall(&index, "leave some slack in the timeout"), NOTHING);
}

#[test]
fn a_built_in_skill_on_skills_needs_a_message_on_skills() {
    let mut skill =
        described("writing-skills", "Use when writing a new skill or saving a workflow");
    skill.layer = Layer::BuiltIn;
    let index = index([skill]);
    assert_eq!(recall(&index, "save what we just did as a skill"), ["writing-skills"]);
    assert_eq!(recall(&index, "my son's writing skills need work, any ideas?"), NOTHING);
}

#[test]
fn what_follows_a_command_is_its_input_but_a_route_is_no_command() {
    let index = index(procedures());
    assert_eq!(recall(&index, "/standup the docker image is too large"), ["standup"]);
    assert_eq!(recall(&index, "/hosts-own:quick shrink the docker image"), NOTHING);
    assert_eq!(recall(&index, "/checkout still gives me a 500 error"), ["methodical-debugging"]);
}

#[test]
fn a_refused_skill_does_not_come_by_its_words() {
    let query = Query::new("the deploy broke production, but do not run /rollback");
    assert_eq!(index([]).why("rollback", &query).verdict, Verdict::Refused);
}
