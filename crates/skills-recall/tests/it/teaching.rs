//! Lessons.

use std::{fs, sync::Arc};

use skills_core::{Digest, Scope};
use skills_recall::{Example, Index, Lessons, Query, Recaller, TriggerTests};

use crate::{NOTHING, described, index};

const SLANG: &str = "the hamsters fell off the wheel again";

fn lesson(index: &Index, text: &str, skills: &[&str], project: &str) -> Example {
    let skills = skills.iter().map(|name| index.catalog()[name].key());
    Example::new(text, skills.collect(), Scope::named(project))
}

fn taught(index: &Index, examples: &[Example]) -> Recaller {
    Recaller::new(index.clone())
        .with_lessons(Arc::new(Lessons::build(examples)), Scope::named("here"))
}

fn recall(recaller: &Recaller, text: &str) -> Vec<String> {
    recaller.recall(&Query::new(text)).into_iter().map(|pick| pick.name).collect()
}

#[test]
fn a_lesson_teaches_its_message_and_those_like_it() {
    let index = index([]);
    assert_eq!(recall(&taught(&index, &[]), SLANG), NOTHING);
    let recaller = taught(&index, &[lesson(&index, SLANG, &["rollback"], "here")]);
    assert_eq!(recall(&recaller, SLANG), ["rollback"]);
    assert_eq!(recall(&recaller, "ugh, hamsters fell off their wheel tonight"), ["rollback"]);
    assert_eq!(recall(&recaller, "draw a wheel"), NOTHING);
}

#[test]
fn a_lesson_that_nothing_was_needed_silences_its_message_and_lowers_those_like_it() {
    let index = index([]);
    let recaller = taught(&index, &[lesson(&index, "time for the daily standup", &[], "here")]);
    assert_eq!(recall(&recaller, "Time for the daily standup!"), NOTHING);
    let like_it = Query::new("nearly time for our standup");
    assert!(recaller.why("standup", &like_it).chance < index.why("standup", &like_it).chance);
}

#[test]
fn this_projects_lesson_outweighs_anothers() {
    let index = index([]);
    let theirs = lesson(&index, SLANG, &["postmortem"], "elsewhere");
    let ours = lesson(&index, SLANG, &["rollback"], "here");
    assert_eq!(recall(&taught(&index, std::slice::from_ref(&theirs)), SLANG), ["postmortem"]);
    let both = taught(&index, &[ours, theirs]);
    assert_eq!(recall(&both, SLANG), ["rollback"]);
    let chance = |name| both.why(name, &Query::new("hamsters on the loose")).chance;
    assert!(chance("rollback") > chance("postmortem"));
}

#[test]
fn a_lesson_on_another_projects_namesake_says_nothing_here() {
    let index = index([]);
    let mut theirs = lesson(&index, "roll back the deploy", &["standup"], "elsewhere");
    theirs.skills[0].scope = Scope::named("elsewhere");
    assert_eq!(recall(&taught(&index, &[theirs]), "roll back the deploy"), ["rollback"]);
}

#[test]
fn a_trigger_test_is_not_answered_by_its_own_lesson_or_kept_prompt() {
    let mut skill = described("pager", "Use when an alert fires");
    skill.notes.prompts = vec![SLANG.to_owned()];
    let index = index([skill]);
    let recaller = taught(&index, &[lesson(&index, SLANG, &["pager"], "here")]);
    assert_eq!(recall(&recaller, SLANG), ["pager"]);

    let file = format!("should = [{:?}]", SLANG.to_uppercase());
    let outcomes = recaller.test(&TriggerTests::parse(file.as_bytes(), Some("pager")).unwrap());
    assert!(!outcomes[0].passed && outcomes[0].why.score == 0.0, "{outcomes:?}");
}

#[test]
fn a_synced_or_stored_index_answers_as_a_fresh_one_and_holds_no_text() {
    let index = index([]);
    let gone = lesson(&index, "feed the hamsters", &["standup"], "here");
    let kept = [
        lesson(&index, SLANG, &["rollback"], "here"),
        lesson(&index, "oil the wheel", &[], "here"),
    ];
    let synced = Lessons::build(&[gone, kept[0].clone()]).synced(&kept);

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("lessons");
    synced.save(&file, Digest::of("v2")).unwrap();
    let (opened, version) = Lessons::open(&file).unwrap();
    assert_eq!(version, Digest::of("v2"));
    let query = Query::new("the hamsters need a wheel");
    let stored = Recaller::new(index.clone()).with_lessons(Arc::new(opened), Scope::named("here"));
    assert_eq!(stored.why("rollback", &query), taught(&index, &kept).why("rollback", &query));

    let mut bytes = fs::read(&file).unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains("hamster"));
    bytes[20] ^= 1;
    fs::write(&file, bytes).unwrap();
    assert!(Lessons::open(&file).is_none());
}

#[test]
fn a_shortlist_is_full_and_holds_a_skill_that_shares_no_word_with_the_message() {
    let index = index([described("systematic-debugging", "Use for any bug, to find its cause")]);
    let query = Query::new("I click save and nothing happens, still a 500").limit(4);
    let mut shortlist = taught(&index, &[]).shortlist(&query);
    assert!(shortlist.contains(&"systematic-debugging".to_owned()), "{shortlist:?}");
    shortlist.sort();
    shortlist.dedup();
    assert_eq!(shortlist.len(), 4);
}
