//! Remembers facts about each speaker, and gives them to a model as tools and a prompt block.
//!
//! Knows nothing of skills, or of where facts are kept.
//!
//! - [`Memory`] adds and finds [`Fact`]s, and has the [tools](Memory::tools) for a model to do so.
//! - Its [`Block`] is the text to send with each of a speaker's messages.
//! - A [`FactStore`] keeps the facts. [`MemoryFactStore`] lasts as long as the process.
//!
//! ```
//! use std::sync::Arc;
//!
//! use skills_memory::{Fact, Kind, Memory, MemoryFactStore};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), skills_core::BoxError> {
//! let memory = Memory::new(Arc::new(MemoryFactStore::default()));
//! let now = jiff::Timestamp::now();
//! memory.add("user-1", &Fact::new("Prefers metric units", Kind::Core)?, now).await?;
//!
//! assert!(memory.block("user-1", now).await?.text.contains("Prefers metric units"));
//! assert!(!memory.block("user-2", now).await?.text.contains("metric"));
//! # Ok(()) }
//! ```

mod block;
#[cfg(feature = "conformance")]
pub mod conformance;
mod fact;
mod memory;
mod quote;
mod search;
mod store;
mod tools;

pub use block::Block;
pub use fact::{Fact, FactError, Kind, Record};
pub use memory::Memory;
pub use store::{Added, FactStore, MemoryFactStore};
