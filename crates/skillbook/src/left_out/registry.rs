//! Stands in for `registry.rs` in a build without the feature `registry`. Nothing can be changed.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use skills_core::{Catalog, Scope, Tool, tool::Reply};
use skills_loader::Loader;

use crate::{Config, Result, Skillbook, sources::Sources, stores::Stores};

/// The values of `write_to`, so that a configuration file is checked as in any other build.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum WriteTo {
    #[default]
    Folder,
    Database,
}

/// The `[consent]` table, for the same reason.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ConsentSettings {
    tools: Policy,
    dream: Policy,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Policy {
    #[default]
    Ask,
    Auto,
}

#[derive(Clone, Default)]
pub(crate) struct Asker {}

pub(crate) struct Registry;

pub(crate) fn open(_: &Stores, _: &Config, _: &Sources, _: &Scope, _: &[Scope]) -> Registry {
    Registry
}

pub(crate) struct Stored<'a> {
    _registry: &'a Registry,
}

impl<'a> Stored<'a> {
    pub(crate) async fn read(book: &'a Skillbook) -> Result<Self> {
        Ok(Self { _registry: &book.0.registry })
    }

    pub(crate) fn add_to(&self, loader: Loader) -> Loader {
        loader
    }

    pub(crate) fn annotate(&self, catalog: Catalog) -> Catalog {
        catalog
    }
}

pub(crate) fn tools(_: &Skillbook, _: &Asker) -> Vec<Arc<dyn Tool>> {
    Vec::new()
}

pub(crate) async fn refusal_if_archived(_: &Skillbook, _: &Catalog, _: &str) -> Option<Reply> {
    None
}
