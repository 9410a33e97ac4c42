//! Wires in the write path, and the skills and lists that it keeps.

mod changes;
mod session;
mod stored;
mod trial;

use std::sync::Arc;

use skills_core::{Scope, Tool};
pub(crate) use skills_registry::Registry;
use skills_registry::{Consent, OtherFolder, Store};

pub use self::changes::Changes;
pub(crate) use self::{session::refusal_if_archived, stored::Stored};
use crate::{Builder, Config, Skillbook, sources::Sources, stores::Stores};

/// Whom the writing tools ask for consent.
#[derive(Clone, Default)]
pub(crate) struct Asker {
    consent: Option<Arc<dyn Consent>>,
}

impl Builder {
    /// Keeps proposals, history, agents, groups, links and stored skills in this store, whatever
    /// the [state](Self::state) is.
    ///
    /// `skills_registry::conformance::store` tests an implementation.
    pub fn registry_store(mut self, store: Arc<dyn Store>) -> Self {
        self.stores.registry = Some(store);
        self
    }
}

pub(crate) fn open(
    stores: &Stores,
    config: &Config,
    sources: &Sources,
    home: &Scope,
    visible: &[Scope],
) -> Registry {
    let target = &sources.write_to;
    let mut settings = skills_registry::Config::new(target.folder.path(), target.scope.clone());
    settings.folder_within = target.folder.confined_to().to_vec();
    settings.other_folders = other_folders(sources);
    settings.home = home.clone();
    settings.visible = visible.to_vec();
    settings.write_to = config.write_to;
    settings.repos_dir = config.repos_dir.clone();
    settings.tools = config.consent.tools;
    settings.dream = config.consent.dream;
    Registry::new(stores.registry.clone(), settings)
}

/// The default folders that are read, but for the write folder. One that was named in their
/// place, or beside them, may be shared with others, and stays read-only.
fn other_folders(sources: &Sources) -> Vec<OtherFolder> {
    let mut others = Vec::new();
    for place in sources.places.folders() {
        let path = place.folder.path();
        let is_read = sources.folders.iter().any(|source| source.folder.path() == path);
        if is_read && path != sources.write_to.folder.path() {
            let mut other = OtherFolder::new(path);
            other.within = place.folder.confined_to().to_vec();
            others.push(other);
        }
    }
    others
}

/// The writing tools.
pub(crate) fn tools(book: &Skillbook, asker: &Asker) -> Vec<Arc<dyn Tool>> {
    let consent = asker.consent.clone();
    if book.config().addons.skills {
        book.0.registry.tools(consent)
    } else {
        book.0.registry.tools_without_skills(consent)
    }
}
