//! Gives one tool call its context, and runs it.

use std::sync::Arc;

use serde_json::Value;
use skills_core::{
    Catalog, Ranker, SkillKey, Speaker,
    tool::{Context, Reply},
};
use skills_tools::Toolbox;

use crate::{Error, Result, Skillbook};

/// What the [`Context`] of one call is made of.
pub(crate) struct ToolRun<'a> {
    book: &'a Skillbook,
    speaker: &'a Speaker,
    catalog: &'a Catalog,
    pub(crate) ranker: Option<Arc<dyn Ranker>>,
    pub(crate) called_by_person: Vec<SkillKey>,
}

impl<'a> ToolRun<'a> {
    pub(crate) fn new(book: &'a Skillbook, speaker: &'a Speaker, catalog: &'a Catalog) -> Self {
        Self { book, speaker, catalog, ranker: None, called_by_person: Vec::new() }
    }

    pub(crate) async fn run(
        self,
        toolbox: &Toolbox,
        name: &str,
        arguments: Value,
    ) -> Result<Reply> {
        let mut context = Context::new(self.speaker, self.catalog, self.book.now());
        context.agent = self.book.agent();
        context.called = &self.called_by_person;
        context.ranker = self.ranker.as_deref();
        context.shared_ranker = self.ranker.as_ref();
        if let Some(bytes) = self.book.0.host.max_reply_bytes {
            context.max_reply_bytes = bytes;
        }
        toolbox.call(context, name, arguments).await.map_err(Error::Tool)
    }
}
