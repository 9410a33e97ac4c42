//! Feedback and the dream, through the public interface.

mod corrections;
mod lessons;
mod listening;
mod overlaps;
mod passes;
mod proof;
mod running;
mod world;

use skills_feedback::{MemoryStore, conformance};

#[tokio::test]
async fn the_memory_store_keeps_the_contract() {
    conformance::store(&MemoryStore::default()).await.unwrap();
    conformance::lease_from_the_future(&MemoryStore::default()).await.unwrap();
}
