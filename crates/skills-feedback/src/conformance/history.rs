//! The contract of a [`HistoryStore`].

use std::collections::{BTreeMap, HashMap};

use jiff::{SignedDuration, Timestamp, civil::date};
use skills_core::{Digest, Scope};

use super::{Checked, scopes, skill};
use crate::history::{HistoryStore, PastUsage, PastUse};

/// Checks a store that has nothing of any transcript.
///
/// # Panics
///
/// At the first answer that breaks the contract.
pub async fn history(store: &dyn HistoryStore) -> Checked {
    a_use_is_counted_once_and_in_its_own_scope(store).await?;

    let key = Digest::of("key");
    store.set_bookmarks(&[(key, "first".into())], day(0)).await?;
    store.set_bookmarks(&[(key, "second".into())], day(1)).await?;
    assert_eq!(store.bookmarks().await?, HashMap::from([(key, "second".into())]));
    store.note_correction(key, &Scope::USER, 7).await?;
    assert_eq!(store.past_corrections().await?, HashMap::from([(key, (Scope::USER, 7))]));
    store.allow_sources(&[key, key]).await?;
    store.allow_sources(&[key]).await?;
    assert_eq!(store.allowed_sources().await?, [key]);

    assert_eq!(store.clear_history().await?, 3);
    assert!(store.past_usage(&scopes("a")).await?.is_empty());
    assert!(store.bookmarks().await?.is_empty());
    assert!(store.past_corrections().await?.is_empty());
    assert!(store.allowed_sources().await?.is_empty());
    Ok(())
}

async fn a_use_is_counted_once_and_in_its_own_scope(store: &dyn HistoryStore) -> Checked {
    let first = PastUse::new(Digest::of("1"), skill("a"), day(0));
    let second =
        PastUse { follows_pointer: true, ..PastUse::new(Digest::of("2"), skill("a"), day(2)) };
    let elsewhere = PastUse::new(Digest::of("3"), skill("b"), day(1));
    store.keep_past_uses(&[first.clone(), elsewhere, first.clone()]).await?;
    store.keep_past_uses(&[second, first]).await?;

    let totals = PastUsage { uses: 2, followed_pointers: 1, last_used: Some(day(2)) };
    assert_eq!(store.past_usage(&scopes("a")).await?, HashMap::from([(skill("a"), totals)]));
    let days = BTreeMap::from([(date(1970, 1, 1), 1), (date(1970, 1, 3), 1)]);
    assert_eq!(store.past_uses_by_day(&scopes("a")).await?, days);
    Ok(())
}

fn day(number: i64) -> Timestamp {
    Timestamp::UNIX_EPOCH + SignedDuration::from_hours(24 * number + 12)
}
