//! Wires in each speaker's memory.

use std::sync::Arc;

use skills_core::{Speaker, StoreError, Tool};
use skills_memory::Memory;

use crate::Skillbook;

impl Skillbook {
    /// Every speaker's facts. They can be read and erased even while the addon is off.
    pub fn memory(&self) -> Memory {
        let memory = Memory::new(self.0.stores.facts.clone());
        memory.time_zone(self.time_zone()).budget(self.config().memory.budget)
    }

    pub(crate) fn memory_tools(&self) -> Vec<Arc<dyn Tool>> {
        if self.config().addons.memory { self.memory().tools() } else { Vec::new() }
    }

    /// The speaker's block, unless the settings withhold it.
    pub(crate) async fn memory_block(&self, speaker: &Speaker) -> Result<String, StoreError> {
        if !(self.config().addons.memory && self.config().memory.block) {
            return Ok(String::new());
        }
        Ok(self.memory().block(&speaker.id, self.now()).await?.text)
    }
}
