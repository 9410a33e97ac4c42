//! Memory as a model and a host meet it.

mod block;
mod tools;

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::{Value, json};
use skills_core::{
    Catalog, Role, Speaker, StoreError,
    tool::{Context, Reply},
};
use skills_memory::{Memory, MemoryFactStore, conformance};

const NOW: &str = "2027-03-10T12:00:00Z";

fn memory() -> Memory {
    Memory::new(Arc::new(MemoryFactStore::default()))
}

fn at(time: &str) -> Timestamp {
    time.parse().expect("a valid time")
}

/// Calls a tool as a member, who has the fewest rights.
async fn call(memory: &Memory, speaker: &str, tool: &str, arguments: Value) -> Reply {
    let tool = memory.tools().into_iter().find(|found| found.spec().name == tool).expect("a tool");
    let (speaker, catalog) = (Speaker::new(speaker, Role::Member), Catalog::default());
    tool.call(Context::new(&speaker, &catalog, at(NOW)), arguments).await.expect("a working store")
}

/// The memory in which speaker `a` has these facts, each `core`, `note` or dated.
async fn remembering(facts: &[(&str, &str)]) -> Memory {
    let memory = memory();
    for (kind, fact) in facts {
        let arguments = match *kind {
            "core" | "note" => json!({ "fact": fact, "kind": kind }),
            date => json!({ "fact": fact, "kind": "event", "date": date }),
        };
        let reply = call(&memory, "a", "memory_add", arguments).await;
        assert!(reply.ok, "{}", reply.content);
    }
    memory
}

#[tokio::test]
async fn the_store_in_memory_keeps_the_contract() -> Result<(), StoreError> {
    conformance::store(&MemoryFactStore::default()).await
}
