//! Checks that a [`Store`] keeps the contract.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use skills_core::{Scope, StoreError};
use tokio::task::JoinSet;

use crate::store::{Commit, NewRow, Record, Status, Store};

/// Checks a store that is still empty. Call it from a test.
///
/// # Panics
///
/// At the first answer that breaks the contract.
pub async fn store(store: Arc<dyn Store>) -> Result<(), StoreError> {
    records_are_kept_by_scope(&*store).await?;
    rows_keep_their_order_and_change_status(&*store).await?;
    writers_take_turns(store).await
}

async fn records_are_kept_by_scope(store: &dyn Store) -> Result<(), StoreError> {
    let ours = record("ours", "it's 100%", "é🌏");
    let theirs = record("theirs", "it's 100%", "b");
    let other_case = record("ours", "IT'S 100%", &"long ".repeat(100_000));
    let scopes = [ours.scope.clone(), theirs.scope.clone()];
    let empty = store.pulse().await?;
    assert_eq!(store.records(&scopes).await?, []);

    let mut writer = store.lock().await?;
    let put = vec![other_case.clone(), ours.clone(), theirs.clone()];
    assert_eq!(writer.commit(Commit { put: put.clone(), ..Commit::default() }).await?, None);
    let filled = store.pulse().await?;
    assert_ne!(filled.revision, empty.revision);
    let mut found = store.records(&scopes).await?;
    found.sort();
    assert_eq!(found, put);
    assert_eq!(store.records(&[]).await?, []);
    assert_eq!(store.pulse().await?, filled);

    let remove = vec![(other_case.scope, other_case.key)];
    writer.commit(Commit { remove, ..Commit::default() }).await?;
    assert_ne!(store.pulse().await?.revision, filled.revision);
    let replaced = Record { value: "new".into(), ..ours };
    writer.commit(Commit { put: vec![replaced.clone()], ..Commit::default() }).await?;
    assert_eq!(store.records(&scopes[..1]).await?, [replaced]);
    assert_eq!(store.records(&scopes[1..]).await?, [theirs]);
    Ok(())
}

async fn rows_keep_their_order_and_change_status(store: &dyn Store) -> Result<(), StoreError> {
    let mut writer = store.lock().await?;
    assert!(!store.pulse().await?.has_pending);
    let mut ids = Vec::new();
    for &status in Status::ALL {
        let scope = Scope::named(status.as_str());
        let word = status.as_str();
        let head = format!("head {word}");
        let plan = format!("plan {word}");
        let row = Some(NewRow { scope, status, head, remark: None, plan });
        ids.extend(writer.commit(Commit { row, ..Commit::default() }).await?);
    }
    assert!(ids.is_sorted_by(|a, b| a < b) && ids.len() == Status::ALL.len());
    assert!(store.pulse().await?.has_pending);
    let rows = store.rows(None, Status::ALL).await?;
    assert!(rows.iter().map(|row| (&row.id, &row.status)).eq(ids.iter().zip(Status::ALL)));
    assert_eq!((&*rows[0].head, &rows[0].remark), ("head waiting", &None));
    assert_eq!(store.plan(ids[0]).await?.as_deref(), Some("plan waiting"));
    assert_eq!(store.plan(-1).await?, None);
    assert_eq!(store.rows(Some(&[Scope::named("waiting")]), Status::ALL).await?, rows[..1]);
    assert_eq!(store.rows(Some(&[]), Status::ALL).await?, []);
    assert_eq!(store.rows(None, &[]).await?, []);

    let pending = store.rows(None, &[Status::Pending]).await?.remove(0);
    let statuses = vec![(pending.id, Status::Abandoned, Some("it's stale".into()))];
    writer.commit(Commit { statuses, ..Commit::default() }).await?;
    assert!(!store.pulse().await?.has_pending);
    let found = store.rows(Some(&[pending.scope]), &[Status::Abandoned]).await?;
    assert_eq!((found[0].id, found[0].remark.as_deref()), (pending.id, Some("it's stale")));
    Ok(())
}

/// More writers than a pool has connections each add one to a count that they read under the lock.
async fn writers_take_turns(store: Arc<dyn Store>) -> Result<(), StoreError> {
    let is_held = Arc::new(AtomicBool::new(false));
    let mut writers = JoinSet::new();
    for _ in 0..24 {
        let store = store.clone();
        let is_held = is_held.clone();
        writers.spawn(async move {
            let mut writer = store.lock().await?;
            assert!(!is_held.swap(true, Ordering::SeqCst), "two writers hold the lock");
            let count = store.records(&[Scope::named("turns")]).await?.len();
            tokio::task::yield_now().await;
            let put = vec![record("turns", &count.to_string(), "")];
            let done = writer.commit(Commit { put, ..Commit::default() }).await;
            is_held.store(false, Ordering::SeqCst);
            done
        });
    }
    for done in writers.join_all().await {
        done?;
    }
    assert_eq!(store.records(&[Scope::named("turns")]).await?.len(), 24);
    Ok(())
}

fn record(scope: &str, key: &str, value: &str) -> Record {
    Record { scope: Scope::named(scope), key: key.into(), value: value.into() }
}
