//! What a chance buys, and who can move it.

#![allow(clippy::unwrap_used, reason = "a fixture that cannot be built is a failed test")]

use std::sync::Arc;

use proptest::{prelude::*, test_runner::RngSeed};
use skills_core::{Catalog, Entry, Hit, Ranker};
use skills_recall::{Eagerness, Evidence, Finding, Query, Recaller};

use crate::{entry, index};

/// Gives these skills these chances, whatever the message.
struct Fixed(Vec<(&'static str, f32)>);

impl Ranker for Fixed {
    fn rank(&self, _: &str, _: usize, _: &(dyn Fn(&Entry) -> bool + Sync)) -> Vec<Hit> {
        self.0
            .iter()
            .map(|(name, score)| Hit { name: name.parse().unwrap(), score: *score })
            .collect()
    }
}

fn with_chances(chances: &[(&'static str, f32)]) -> Recaller {
    let index = index([
        entry("manual", "description: The whole manual", &"Mind the gap. ".repeat(600)),
        entry("pager", "description: Answer an alert\nsee_also: [postmortem]", "Acknowledge."),
    ]);
    Recaller::new(index).with_ranker(Arc::new(Fixed(chances.to_vec())))
}

/// Each name, in capitals if the skill comes whole.
fn forms(recaller: &Recaller, query: Query) -> Vec<String> {
    let picks = recaller.recall(&query).into_iter();
    picks.map(|pick| if pick.is_whole { pick.name.to_uppercase() } else { pick.name }).collect()
}

fn given_for(chances: &[(&'static str, f32)]) -> Vec<String> {
    forms(&with_chances(chances), Query::new("anything"))
}

#[test]
fn a_body_needs_a_high_chance_and_a_long_one_a_higher() {
    assert_eq!(
        given_for(&[("standup", 0.8), ("rollback", 0.5), ("clean-csv", 0.1)]),
        ["STANDUP", "rollback"]
    );
    assert_eq!(given_for(&[("manual", 0.8)]), ["manual"]);
    assert_eq!(given_for(&[("manual", 0.98)]), ["MANUAL"]);
}

#[test]
fn the_runner_up_never_gets_more_than_the_best() {
    assert_eq!(given_for(&[("manual", 0.8), ("standup", 0.79)]), ["manual", "standup"]);
}

#[test]
fn only_a_skill_that_comes_whole_brings_its_links() {
    assert_eq!(given_for(&[("pager", 0.9)]), ["PAGER", "postmortem"]);
    assert_eq!(given_for(&[("pager", 0.5)]), ["pager"]);
}

#[test]
fn a_pointer_comes_once_and_does_not_use_up_the_body() {
    let likely = with_chances(&[("standup", 0.5)]);
    let pointed = crate::given(&likely.index().catalog()["standup"]);
    let query = Query::new("anything").pointed(&pointed);
    assert_eq!(forms(&likely, query), crate::NOTHING);
    assert_eq!(forms(&with_chances(&[("standup", 0.9)]), query), ["STANDUP"]);
}

#[test]
fn at_most_three_come_and_none_takes_the_place_of_a_given_one() {
    let chances =
        [("standup", 0.58), ("rollback", 0.56), ("clean-csv", 0.54), ("postmortem", 0.52)];
    assert_eq!(given_for(&chances), ["standup", "rollback", "clean-csv"]);
    let recaller = with_chances(&chances);
    let held = crate::given(&recaller.index().catalog()["standup"]);
    assert_eq!(forms(&recaller, Query::new("anything").given(&held)), ["rollback", "clean-csv"]);
}

#[test]
fn eagerness_moves_the_least_chance() {
    let recaller = with_chances(&[("standup", 0.58), ("rollback", 0.45), ("clean-csv", 0.25)]);
    let count =
        |eagerness| recaller.clone().with_eagerness(eagerness).recall(&Query::new("it")).len();
    assert_eq!([Eagerness::Quiet, Eagerness::Normal, Eagerness::Eager].map(count), [1, 2, 3]);
}

struct Freeze;

impl Evidence for Freeze {
    fn name(&self) -> &str {
        "freeze"
    }

    fn find(&self, _: &Query, _: &Catalog) -> Vec<Finding> {
        vec![
            Finding::new("rollback", -12.0, "deploys are frozen"),
            Finding::new("standup", f32::NAN, "no number"),
            Finding::new("nonesuch", 12.0, "no skill"),
        ]
    }
}

#[test]
fn an_outsiders_evidence_counts_and_is_explained() {
    let recaller = Recaller::new(index([])).with_evidence(Arc::new(Freeze));
    assert_eq!(recaller.recall(&Query::new("roll back the deploy")), []);
    assert_eq!(recaller.recall(&Query::new("write the daily standup"))[0].name, "standup");
    let why = recaller.why("rollback", &Query::new("roll back the deploy"));
    let last = why.evidence.last().unwrap();
    assert_eq!(
        (&*last.kind, &*last.reason, last.chance),
        ("freeze", "deploys are frozen", why.chance)
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(11), ..ProptestConfig::default() })]

    #[test]
    fn any_message_gives_chances_that_fall_down_the_list_and_agree_with_why(
        text in "(roll back|deploy|slow query|ERROR|```|\n| |@a/b.rs:1|测试|\\PC{1,4}){0,30}",
        previous in "\\PC{0,20}",
    ) {
        let recaller = Recaller::new(index([])).with_eagerness(Eagerness::Eager);
        let query = Query::new(&text).after(&previous);
        let picks = recaller.recall(&query);
        prop_assert!(picks.is_sorted_by(|a, b| a.chance >= b.chance && a.score >= b.score));
        for pick in recaller.search(&query.limit(10)) {
            let why = recaller.why(&pick.name, &query);
            prop_assert!((0.0..=1.0).contains(&pick.chance));
            prop_assert_eq!(why.chance, pick.chance);
            prop_assert_eq!(why.is_recalled(), picks.iter().any(|it| it.name == pick.name));
        }
    }
}
