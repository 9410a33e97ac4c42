//! The write path, through the public interface.

mod bundles;
mod consent;
mod dream;
mod editing;
mod history;
mod importing;
mod library;
mod links;
mod lists;
mod own_folders;
mod recovery;
mod skills;

use std::sync::Arc;

use skills_registry::{conformance, store::MemoryStore};

#[tokio::test]
async fn the_memory_store_keeps_the_contract() {
    conformance::store(Arc::new(MemoryStore::default())).await.unwrap();
}
