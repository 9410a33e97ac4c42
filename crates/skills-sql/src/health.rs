//! Finds out what would keep the database from working, before a write fails on it.

use std::time::Duration;

use skills_core::{Problem, StoreError};

use crate::{
    Database,
    columns::damaged,
    engine::{Engine, Pool},
    query::{query, query_scalar},
    waiting::Lock,
};

/// Far longer than any writer that is not stuck keeps the others out.
const STUCK_AFTER: Duration = Duration::from_millis(500);

impl Database {
    /// Tries a write that changes nothing, and returns a warning for each lock that another
    /// process holds. It waits for none of them.
    ///
    /// # Errors
    ///
    /// If the database cannot be read or written, as when its disk is full.
    pub async fn check_writing(&self) -> Result<Vec<Problem>, StoreError> {
        self.run(async {
            let pool = self.pool().await?;
            let mut holders = Vec::new();
            match pool.try_begin(Lock::Shared, STUCK_AFTER).await? {
                Some(mut transaction) => {
                    query(self.engine().idle_write()).execute(&mut transaction).await?;
                    transaction.commit().await?;
                }
                None => holders.push(pool.writer().await),
            }
            #[cfg(feature = "registry")]
            holders.extend(crate::registry::RegistryLock::try_take(self).await?.err());
            Ok(holders.iter().map(|holder| holder.problem().at(self.to_string())).collect())
        })
        .await
    }

    /// Reads all of an SQLite file of at most `max_bytes`, and fails if any part is damaged.
    /// A server looks after its own files.
    pub async fn check_pages(&self, max_bytes: u64) -> Result<(), StoreError> {
        self.run(async {
            let Pool::Sqlite(_, Some(_)) = self.pool().await? else { return Ok(()) };
            let mut connection = self.read().await?;
            let size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
            let size: i64 = query_scalar(size).fetch_one(&mut connection).await?;
            if size.unsigned_abs() > max_bytes {
                return Ok(());
            }
            let verdict: String =
                query_scalar("PRAGMA quick_check(1)").fetch_one(&mut connection).await?;
            if verdict == "ok" { Ok(()) } else { Err(damaged("the file fails SQLite's check")) }
        })
        .await
    }
}

impl Engine {
    /// A statement that needs all that a write needs, and leaves the data as they are.
    fn idle_write(&self) -> &'static str {
        match self {
            // SQLite skips a row that an update leaves as it was, but never this.
            Self::Memory | Self::File(_) => "PRAGMA user_version = 0",
            Self::Server(_) => "UPDATE skillbook_migrations SET number = number WHERE number = 1",
        }
    }
}
