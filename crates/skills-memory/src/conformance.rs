//! The contract of a [`FactStore`].

use jiff::{Timestamp, civil::date};
use skills_core::StoreError;

use crate::{Added, Fact, FactStore, Kind, Record};

const EARLIER: Timestamp = Timestamp::constant(1_800_000_000, 250_000_000);
const LATER: Timestamp = Timestamp::constant(1_900_000_000, 0);

/// Checks a store that is still empty.
///
/// # Panics
///
/// At the first answer that breaks the contract.
pub async fn store(store: &dyn FactStore) -> Result<(), StoreError> {
    a_fact_is_stored_once(store).await?;
    core_facts_and_coming_events_are_current(store).await?;
    speakers_are_kept_apart(store).await
}

async fn a_fact_is_stored_once(store: &dyn FactStore) -> Result<(), StoreError> {
    let note = fact("It's 100% 素食", Kind::Note);
    let core = fact("it's 100% 素食", Kind::Core);
    assert_eq!(store.add("once", &note, EARLIER).await?, Added::New);
    assert_eq!(store.add("once", &fact("IT'S 100% 素食.", Kind::Note), LATER).await?, Added::Known);
    let stored = store.facts("once").await?;
    assert_eq!(stored, [Record::new(stored[0].id, note, EARLIER)]);

    assert_eq!(store.add("once", &core, LATER).await?, Added::Reclassified);
    assert_eq!(store.facts("once").await?, [Record::new(stored[0].id, core, EARLIER)]);
    Ok(())
}

async fn core_facts_and_coming_events_are_current(store: &dyn FactStore) -> Result<(), StoreError> {
    let dentist = |day| fact("Dentist", Kind::Event(date(2027, 3, day)));
    let facts =
        [dentist(11), fact("Vegan", Kind::Core), dentist(10), dentist(9), fact("Hi", Kind::Note)];
    for fact in &facts {
        assert_eq!(store.add("dates", fact, EARLIER).await?, Added::New);
    }
    let all = store.facts("dates").await?;
    assert!(all.iter().map(|record| &record.fact).eq(&facts));
    assert_eq!(store.current("dates", date(2027, 3, 10)).await?, all[..3]);
    Ok(())
}

async fn speakers_are_kept_apart(store: &dyn FactStore) -> Result<(), StoreError> {
    let tea = fact("Likes tea", Kind::Core);
    let jam = fact("Likes jam", Kind::Core);
    for (speaker, fact) in [("one", &tea), ("One", &tea), ("one", &jam)] {
        assert_eq!(store.add(speaker, fact, EARLIER).await?, Added::New);
    }
    let ours = store.facts("one").await?;
    let theirs = store.facts("One").await?;
    assert_eq!(store.facts("%").await?, []);

    store.remove("one", &[ours[1].id, theirs[0].id]).await?;
    assert_eq!(store.facts("one").await?, ours[..1]);
    store.add("one", &jam, LATER).await?;
    assert!(store.facts("one").await?[1].id > ours[1].id, "a number was given out twice");

    assert_eq!(store.erase("one").await?, 2);
    assert_eq!(store.erase("one").await?, 0);
    assert_eq!(store.facts("One").await?, theirs);
    Ok(())
}

fn fact(text: &str, kind: Kind) -> Fact {
    Fact::new(text, kind).expect("a valid fact")
}
