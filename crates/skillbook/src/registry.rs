//! Wires in the write path, and the skills and lists that it keeps.

mod managing;

use std::sync::Arc;

use skills_core::{
    BoxError, Catalog, Layer, Scan, Scope, SkillName, SkillSource, Speaker, Tool, async_trait,
};
use skills_loader::{Folder, Loader};
use skills_registry::{Call, Consent, Link, OtherFolder, Registry};

use crate::{Config, Result, Session, Skillbook, sources::Sources, state::Stores, tools::Asker};

pub(crate) fn open(
    stores: &Stores,
    config: &Config,
    sources: &Sources,
    home: &Scope,
    visible: &[Scope],
) -> Registry {
    let shelf = &sources.write_to;
    let mut settings = skills_registry::Config::new(shelf.folder.path(), shelf.scope.clone());
    settings.folder_within = shelf.folder.confined_to().to_vec();
    settings.other_folders = other_folders(sources);
    (settings.home, settings.visible) = (home.clone(), visible.to_vec());
    (settings.write_to, settings.repos_dir) = (config.write_to, config.repos_dir.clone());
    (settings.tools, settings.dream) = (config.consent.tools, config.consent.dream);
    Registry::new(stores.registry.clone(), settings)
}

/// The default folders that are read, but for the write folder. One that was named in their
/// place, or beside them, may be shared with others, and stays read-only.
fn other_folders(sources: &Sources) -> Vec<OtherFolder> {
    let mut others = Vec::new();
    for place in sources.places.folders() {
        let path = place.folder.path();
        let is_read = sources.shelves.iter().any(|shelf| shelf.folder.path() == path);
        if is_read && path != sources.write_to.folder.path() {
            let mut other = OtherFolder::new(path);
            other.within = place.folder.confined_to().to_vec();
            others.push(other);
        }
    }
    others
}

impl Skillbook {
    /// The one way to change the library, with its proposals and history.
    pub fn registry(&self) -> &Registry {
        &self.0.registry
    }

    /// What the [registry](Self::registry) needs to know of a request that is made now.
    pub fn request<'a>(&'a self, speaker: &'a Speaker, catalog: &'a Catalog) -> Call<'a> {
        let mut call = Call::new(speaker, catalog, self.now());
        call.agent = self.agent();
        call
    }

    /// What `loader` finds, with the stored skills, links, lists and notes.
    pub(crate) async fn with_records(&self, loader: &Loader) -> Result<Catalog> {
        let records = self.in_time(self.registry().snapshot()).await?;
        let mut loader = loader.clone().disable(records.disabled().map(|(name, _)| name.as_str()));
        for shelf in records.shelves(self.agent()) {
            loader = loader.scanned(shelf.layer, shelf.scope.clone(), shelf.scan.clone());
        }
        for link in records.links() {
            loader = loader.source(Layer::Linked, link.scope.clone(), self.linked(link));
        }
        let catalog = loader.load().await;
        #[cfg(feature = "feedback")]
        let catalog = self.in_time(self.with_learned(catalog)).await?;
        Ok(catalog.annotated(|entry, notes| records.annotate(self.agent(), entry, notes)))
    }

    pub(crate) fn writing_tools(&self, Asker { consent }: Asker) -> Vec<Arc<dyn Tool>> {
        if self.config().addons.skills {
            self.registry().tools(consent)
        } else {
            self.registry().tools_without_skills(consent)
        }
    }

    fn linked(&self, link: &Link) -> Linked {
        let folder = Folder::new(&link.path).confined(&self.config().repos_dir);
        let folder = self.cache_dir().iter().fold(folder, Folder::cached);
        Linked { folder, except: link.except.clone() }
    }
}

impl Session {
    /// Asks `consent` about the model's changes. Without it, they wait as proposals.
    #[must_use]
    pub fn with_consent(mut self, consent: Arc<dyn Consent>) -> Self {
        self.asker.consent = Some(consent);
        self
    }
}

/// A folder of a repository, less the skills that were unlinked.
struct Linked {
    folder: Folder,
    except: Vec<SkillName>,
}

#[async_trait]
impl SkillSource for Linked {
    fn name(&self) -> &str {
        self.folder.name()
    }

    async fn scan(&self) -> Result<Scan, BoxError> {
        let mut scan = self.folder.scan().await?;
        scan.skills.retain(|skill| !self.except.contains(skill.name()));
        Ok(scan)
    }
}
