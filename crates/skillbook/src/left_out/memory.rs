//! Stands in for `memory.rs` in a build without the feature `memory`. Nothing is remembered.

use std::sync::Arc;

use skills_core::{Speaker, StoreError, Tool};

use crate::{Result, Skillbook};

pub(crate) fn tools(_: &Skillbook) -> Vec<Arc<dyn Tool>> {
    Vec::new()
}

pub(crate) async fn block(_: &Skillbook, _: &Speaker) -> Result<String, StoreError> {
    Ok(String::new())
}

pub(crate) async fn block_of_facts(_: &Skillbook, _: &Speaker) -> Result<String, StoreError> {
    Ok(String::new())
}

pub(crate) async fn erase_speaker(_: &Skillbook, _: &str) -> Result<u64> {
    Ok(0)
}
