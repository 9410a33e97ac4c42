//! A store that lasts as long as the process.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use skills_core::{Scope, StoreError, async_trait};
use tokio::sync::OwnedMutexGuard;

use super::{Commit, NewRow, Record, Row, Status, Store, StoreState, Writer};

/// A [`Store`] in memory. Its clones share their contents.
#[derive(Clone, Debug, Default)]
pub struct MemoryStore {
    tables: Arc<Mutex<Tables>>,
    lock: Arc<tokio::sync::Mutex<()>>,
}

#[derive(Debug, Default)]
struct Tables {
    revision: i64,
    records: BTreeMap<(Scope, String), String>,
    log: BTreeMap<i64, (Row, String)>,
}

struct MemoryWriter {
    store: MemoryStore,
    _lock: OwnedMutexGuard<()>,
}

impl MemoryStore {
    fn tables(&self) -> MutexGuard<'_, Tables> {
        self.tables.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl Store for MemoryStore {
    async fn pulse(&self) -> Result<StoreState, StoreError> {
        let tables = self.tables();
        let has_pending = tables.log.values().any(|(row, _)| row.status == Status::Pending);
        Ok(StoreState { revision: tables.revision, has_pending })
    }

    async fn records(&self, scopes: &[Scope]) -> Result<Vec<Record>, StoreError> {
        let records = self.tables().records.clone().into_iter();
        let records = records.map(|((scope, key), value)| Record { scope, key, value });
        Ok(records.filter(|record| scopes.contains(&record.scope)).collect())
    }

    async fn rows(
        &self,
        scopes: Option<&[Scope]>,
        statuses: &[Status],
    ) -> Result<Vec<Row>, StoreError> {
        let is_wanted = |row: &&Row| {
            statuses.contains(&row.status) && scopes.is_none_or(|all| all.contains(&row.scope))
        };
        Ok(self.tables().log.values().map(|(row, _)| row).filter(is_wanted).cloned().collect())
    }

    async fn plan(&self, id: i64) -> Result<Option<String>, StoreError> {
        Ok(self.tables().log.get(&id).map(|(_, plan)| plan.clone()))
    }

    async fn lock(&self) -> Result<Box<dyn Writer>, StoreError> {
        let lock = self.lock.clone().lock_owned().await;
        Ok(Box::new(MemoryWriter { store: self.clone(), _lock: lock }))
    }

    async fn try_lock(&self) -> Result<Option<Box<dyn Writer>>, StoreError> {
        let Ok(lock) = self.lock.clone().try_lock_owned() else { return Ok(None) };
        Ok(Some(Box::new(MemoryWriter { store: self.clone(), _lock: lock })))
    }
}

#[async_trait]
impl Writer for MemoryWriter {
    async fn commit(&mut self, commit: Commit) -> Result<Option<i64>, StoreError> {
        let mut tables = self.store.tables();
        tables.revision += i64::from(!commit.put.is_empty() || !commit.remove.is_empty());
        for key in commit.remove {
            tables.records.remove(&key);
        }
        for Record { scope, key, value } in commit.put {
            tables.records.insert((scope, key), value);
        }
        for (id, status, remark) in commit.statuses {
            if let Some((row, _)) = tables.log.get_mut(&id) {
                row.status = status;
                row.remark = remark;
            }
        }
        Ok(commit.row.map(|NewRow { scope, status, head, remark, plan }| {
            let id = tables.log.last_key_value().map_or(1, |(last, _)| last + 1);
            tables.log.insert(id, (Row { id, scope, status, head, remark }, plan));
            id
        }))
    }
}
