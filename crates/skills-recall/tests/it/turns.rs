//! Which skills one message gets.

use skills_core::{Cause, Entry, Ranker};
use skills_recall::{Bar, Query, Similarity};

use crate::{NOTHING, described, entry, given, index, names, recall, unavailable};

fn five_alike() -> [Entry; 5] {
    ["p", "q", "r", "u", "v"].map(|name| described(name, "Tune Kafka consumer lag"))
}

#[test]
fn of_skills_that_say_the_same_only_the_first_by_name_is_recalled() {
    assert_eq!(recall(&index(five_alike()), "kafka consumer lag"), ["p"]);
}

#[test]
fn no_twin_takes_the_place_of_a_given_skill() {
    let index = index(five_alike());
    for held in ["p", "r"] {
        let given = given(&index.catalog()[held]);
        assert_eq!(names(&index, Query::new("kafka consumer lag").given(&given)), NOTHING);
    }
}

#[test]
fn a_skill_is_given_again_once_it_has_changed() {
    let given = given(&index([]).catalog()["standup"]);
    let query = Query::new("/standup").given(&given);
    assert_eq!(names(&index([]), query), NOTHING);
    assert_eq!(names(&index([described("standup", "Edited")]), query), ["standup"]);
}

#[test]
fn an_always_on_skill_is_in_the_prompt_already() {
    let index = index([entry("tone", "description: House tone of voice\nalways: true", "")]);
    let query = Query::new("what is our tone of voice?");
    assert_eq!(names(&index, query), NOTHING);
    assert_eq!(names(&index, query.with_always_on()), ["tone"]);
}

#[test]
fn see_also_goes_one_hop_to_offered_skills() {
    let index = index([
        entry("pager", "description: Answer a pager alert\nsee_also: [pods, gone, triage]", ""),
        entry("triage", "description: Sort by harm\nsee_also: [postmortem, pager]", ""),
        unavailable(described("pods", "List pods")),
    ]);
    let recalled = index.recall(&Query::new("a pager alert"));
    let causes: Vec<_> = recalled.iter().map(|skill| (&*skill.name, skill.cause.clone())).collect();
    let link = Cause::SeeAlso("pager".parse().unwrap());
    assert_eq!(causes, [("pager", Cause::Match), ("triage", link)]);
}

#[test]
fn a_search_offers_what_a_model_may_have_and_a_ranker_what_it_is_asked_for() {
    let index = index([unavailable(described("pods", "List pods"))]);
    assert_eq!(index.search(&Query::new("pods")), []);
    assert_eq!(index.rank("pods", usize::MAX, &|_| true)[0].name, "pods");
    assert_eq!(index.rank("pods", 0, &|_| true), []);
}

#[test]
fn a_similarity_recalls_without_a_shared_word_under_its_own_floor() {
    let index = index([]);
    let mut scores = [0.1; 10];
    scores[index.catalog().position("rollback").unwrap()] = 0.6;
    let with = |floor| {
        let similarity = Similarity { scores: &scores, bar: Bar { floor, ratio: 0.7 } };
        names(&index, Query::new("undo it").similarity(similarity))
    };
    assert_eq!(with(0.5), ["rollback"]);
    assert_eq!(with(0.7), NOTHING);
}
