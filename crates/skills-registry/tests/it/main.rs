//! The write path, through the public interface.

mod bundles;
mod consent;
mod dream;
mod history;
mod library;
mod links;
mod lists;
mod skills;

use std::sync::Arc;

use skills_registry::{conformance, store::MemoryStore};

#[tokio::test]
async fn the_memory_store_keeps_the_contract() {
    conformance::store(Arc::new(MemoryStore::default())).await.unwrap();
}
