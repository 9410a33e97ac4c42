//! Stands in for `feedback.rs` in a build without the feature `feedback`. Nothing is learned.

use std::{collections::BTreeMap, ops::ControlFlow, sync::Arc};

use jiff::{Timestamp, civil::Date};
use skills_core::{
    Catalog, Entry, Scope, Speaker, StoreError,
    journal::{Event, SessionLog},
};
use skills_recall::Lessons;

use crate::{Erased, Result, Session, Skillbook, Snapshot};

#[derive(Default)]
pub(crate) struct LessonIndex {}

impl LessonIndex {
    pub(crate) async fn current(&self, _: &Skillbook) -> Result<Arc<Lessons>> {
        Ok(Arc::default())
    }

    pub(crate) async fn embed(
        &self,
        _: &Skillbook,
        _: impl FnMut(usize, usize) -> ControlFlow<()>,
    ) -> Result<()> {
        Ok(())
    }
}

pub(crate) async fn annotate(_: &Skillbook, catalog: Catalog) -> Result<Catalog> {
    Ok(catalog)
}

pub(crate) async fn add_past_uses(_: &Skillbook, catalog: Catalog) -> Result<Catalog, StoreError> {
    Ok(catalog)
}

pub(crate) async fn past_uses_by_day(
    _: &Skillbook,
    _: &[Scope],
) -> Result<BTreeMap<Date, u64>, StoreError> {
    Ok(BTreeMap::new())
}

pub(crate) fn summarize_new_skills(_: &Skillbook, _: &Catalog) {}

pub(crate) async fn erase_speaker(_: &Skillbook, _: &str) -> Result<Erased> {
    Ok(Erased::default())
}

pub(crate) async fn fold(_: &Skillbook, _: Timestamp) -> Result<(), StoreError> {
    Ok(())
}

pub(crate) async fn note_answer(_: &Session, _: &str) -> Result<()> {
    Ok(())
}

pub(crate) async fn previous_message(_: &Session) -> Result<Option<String>> {
    Ok(None)
}

pub(crate) async fn learn_from_turn(
    _: &Session,
    _: &Speaker,
    _: &str,
    _: &Snapshot,
    _: &SessionLog,
    _: &[Event],
) -> Result<()> {
    Ok(())
}

pub(crate) async fn learn_from_load(_: &Session, _: &Entry) -> Result<()> {
    Ok(())
}
