//! Wires in each speaker's memory.

use std::sync::Arc;

use skills_core::{Speaker, StoreError, Tool};
use skills_memory::{Block, FactStore, Memory};

use crate::{Builder, Result, Skillbook};

impl Builder {
    /// Keeps each speaker's facts in this store, whatever the [state](Self::state) is.
    ///
    /// `skills_memory::conformance::store` tests an implementation.
    pub fn fact_store(mut self, store: Arc<dyn FactStore>) -> Self {
        self.stores.facts = Some(store);
        self
    }
}

impl Skillbook {
    /// Every speaker's facts. They can be read and erased even while the addon is off.
    pub fn memory(&self) -> Memory {
        let memory = Memory::new(self.0.stores.facts.clone());
        memory.time_zone(self.time_zone()).budget(self.config().memory.budget)
    }
}

pub(crate) fn tools(book: &Skillbook) -> Vec<Arc<dyn Tool>> {
    if book.config().addons.memory { book.memory().tools() } else { Vec::new() }
}

/// The speaker's block, unless the settings withhold it.
pub(crate) async fn block(book: &Skillbook, speaker: &Speaker) -> Result<String, StoreError> {
    Ok(whole_block(book, speaker).await?.map(|block| block.text).unwrap_or_default())
}

/// Like [`block`], but nothing if it has no fact, and so would only tell the date.
pub(crate) async fn block_of_facts(
    book: &Skillbook,
    speaker: &Speaker,
) -> Result<String, StoreError> {
    let block = whole_block(book, speaker).await?.filter(|block| block.shown + block.omitted > 0);
    Ok(block.map(|block| block.text).unwrap_or_default())
}

async fn whole_block(book: &Skillbook, speaker: &Speaker) -> Result<Option<Block>, StoreError> {
    let config = book.config();
    if !config.addons.memory || !config.memory.block {
        return Ok(None);
    }
    Ok(Some(book.memory().block(&speaker.id, book.now()).await?))
}

/// Returns how many facts there were.
pub(crate) async fn erase_speaker(book: &Skillbook, id: &str) -> Result<u64> {
    Ok(book.memory().erase(id).await?)
}
