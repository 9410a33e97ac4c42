//! A dream's lease, cap, memory and stop.

use skills_core::{Authorship, Entry, Scope, Skill};
use skills_feedback::{
    FeedbackStore,
    dream::{Ending, Pass, Report, Status},
};

use crate::{
    passes::{corrected_twice, lesson, merged, twins},
    world::{NOW, TIME_OUT, World, days_ago, owner, skill},
};

fn unsummarized(count: usize) -> impl Iterator<Item = Entry> {
    (0..count).map(|n| {
        let mut entry = skill(&format!("s{n}"), "Use it", "Do it.");
        (entry.notes.summary, entry.notes.authorship) = (None, Authorship::ReadOnly);
        entry
    })
}

fn with_status(report: &Report, status: Status) -> Vec<&str> {
    let actions = report.actions.iter().filter(|action| action.status == status);
    actions.map(|action| action.skills[0].as_str()).collect()
}

#[tokio::test]
async fn a_dry_run_asks_nothing_and_changes_nothing() {
    let mut world = World::of(twins());
    world.skills[0].notes.usage.first_seen = days_ago(200);
    world.options.dry_run = true;
    let report = world.dream(&[&merged()]).await;
    assert_eq!(with_status(&report, Status::Candidate), ["release", "release"]);
    assert_eq!((report.calls, world.changes()), (0, vec![]));
}

#[tokio::test]
async fn the_cap_is_shared_among_passes_and_what_failed_goes_last() {
    let mut world = corrected_twice(&owner()).await;
    world.skills.extend(unsummarized(4));
    world.options.max_calls = 2;
    let report = world.dream(&[&lesson(), ""]).await;
    assert_eq!((report.calls, report.ending), (2, Ending::OutOfCalls));
    assert_eq!(with_status(&report, Status::Rejected), ["s0"]);
    assert_eq!(with_status(&world.dream(&["Fine", "Fine"]).await, Status::Applied), ["s1", "s2"]);
}

#[tokio::test]
async fn a_model_that_is_down_is_not_asked_twenty_times() {
    let report = World::of(unsummarized(9)).dream(&[TIME_OUT]).await;
    assert_eq!((report.calls, report.ending), (3, Ending::ModelDown));
}

#[tokio::test]
async fn activity_stops_it_even_with_a_reply_in_hand() {
    let mut world = World::of(twins());
    world.wakes_after = Some(1);
    assert_eq!(world.dream(&[&merged()]).await.ending, Ending::Stopped);
    assert_eq!(world.changes(), []);

    world.wakes_after = None;
    assert_eq!(world.answer(&merged()).await.status, Status::Applied);
}

#[tokio::test]
async fn only_one_runs_in_a_library() {
    let world = World::of(twins());
    world.store.lease(&Scope::USER, "other", NOW, days_ago(-1).unwrap()).await.unwrap();
    assert_eq!(world.dream(&[&merged()]).await, Report::empty(Ending::AlreadyRunning));
}

#[tokio::test]
async fn a_question_is_asked_again_only_on_new_ground() {
    let has_merge =
        async |w: &World| w.dream(&[]).await.actions.iter().any(|a| a.kind == Pass::Merge);
    let edit = |entry: &mut Entry| {
        entry.skill =
            Skill::from_text(entry.name(), &format!("{}\n", entry.text())).unwrap().into();
    };
    let mut world = World::of(twins());
    assert_eq!(world.answer(r#"{"decision": "skip"}"#).await.status, Status::Declined);
    assert!(!has_merge(&world).await);

    edit(&mut world.skills[1]);
    world.closed.skills.insert("release".into());
    assert!(!has_merge(&world).await, "a proposal is waiting on one of them");

    world.closed.skills.clear();
    world.answer(&merged()).await;
    world.closed.topics.extend(world.changes().remove(0).topic);
    edit(&mut world.skills[1]);
    assert!(!has_merge(&world).await, "the owner said no");
}
