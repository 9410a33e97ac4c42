use jiff::Timestamp;
use skills_core::{
    Digest, Journal, Scope, SessionKey, SkillKey, SkillName, StoreError, conformance,
    journal::Event,
};
use skills_sql::Database;
use tokio::task::JoinSet;

use crate::engines::{Outcome, Place};

pub(crate) const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);

on_each_engine!(
    keeps_the_contract,
    sixteen_writers_that_start_together_lose_nothing,
    one_of_many_racing_turns_wins,
    an_empty_append_is_no_activity,
    a_skill_may_be_sighted_twice_at_once,
);

pub(crate) fn chat(id: &str) -> SessionKey {
    SessionKey { scope: Scope::USER, id: id.into() }
}

fn skill(name: &str) -> SkillKey {
    SkillKey::new(Scope::USER, SkillName::new(name).expect("a valid name"))
}

pub(crate) fn loaded(name: &str) -> Event {
    Event::Loaded { skill: skill(name), digest: Digest::of(name) }
}

#[tokio::test]
async fn keeps_the_contract_in_memory() -> Outcome {
    Ok(conformance::journal(&Database::in_memory()).await?)
}

async fn keeps_the_contract(place: &Place) -> Outcome {
    conformance::journal(&place.open()).await?;
    Ok(conformance::journal_of_turns(&place.open()).await?)
}

async fn sixteen_writers_that_start_together_lose_nothing(place: &Place) -> Outcome {
    let mut writers = JoinSet::new();
    for writer in 0..16 {
        let database = place.open();
        let mut events = [loaded("deploy"), loaded("review")];
        events.rotate_left(writer % 2);
        writers.spawn(async move {
            for _ in 0..5 {
                database.append(&chat(&writer.to_string()), None, &events, NOW).await?;
            }
            database.close().await;
            Ok::<_, StoreError>(())
        });
    }
    writers.join_all().await.into_iter().collect::<Result<(), _>>()?;

    let usage = place.open().usage(&[Scope::USER]).await?;
    assert_eq!((usage[&skill("deploy")].uses, usage[&skill("review")].uses), (80, 80));
    Ok(())
}

async fn one_of_many_racing_turns_wins(place: &Place) -> Outcome {
    let mut turns = JoinSet::new();
    for _ in 0..8 {
        let database = place.open();
        database.check().await?;
        turns.spawn(async move { database.append(&chat("a"), Some(0), &[Event::Turn], NOW).await });
    }
    let won = turns.join_all().await.into_iter().collect::<Result<Vec<_>, _>>()?;

    assert_eq!(won.iter().filter(|won| **won).count(), 1);
    assert_eq!(place.open().session(&chat("a")).await?.events, [Event::Turn]);
    Ok(())
}

async fn an_empty_append_is_no_activity(place: &Place) -> Outcome {
    let database = place.open();
    assert!(database.append(&chat("a"), Some(0), &[], NOW).await?);
    assert!(!database.append(&chat("a"), Some(1), &[], NOW).await?);
    assert_eq!(database.last_activity(&[Scope::USER]).await?, None);
    Ok(())
}

async fn a_skill_may_be_sighted_twice_at_once(place: &Place) -> Outcome {
    let database = place.open();
    let odd = skill("it's \"部署\" 100%");
    database.sight(&[odd.clone(), skill("007"), odd.clone()], NOW).await?;

    let usage = database.usage(&[Scope::USER]).await?;
    assert_eq!((usage[&odd].first_seen, usage[&skill("007")].first_seen), (Some(NOW), Some(NOW)));
    Ok(())
}
