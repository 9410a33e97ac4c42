//! What the registry adds to the catalog.

use std::sync::Arc;

use skills_core::{BoxError, Catalog, Layer, Scan, SkillName, SkillSource, async_trait};
use skills_loader::{Folder, Loader};
use skills_registry::Link;

use crate::{Result, Skillbook};

/// The registry's skills, links, lists and notes at one moment.
pub(crate) struct Stored<'a> {
    book: &'a Skillbook,
    records: Arc<skills_registry::Snapshot>,
}

impl<'a> Stored<'a> {
    pub(crate) async fn read(book: &'a Skillbook) -> Result<Self> {
        let records = book.in_time(book.0.registry.snapshot()).await?;
        Ok(Self { book, records })
    }

    /// Has `loader` read the stored skills and linked folders, and leave out what is disabled.
    pub(crate) fn add_to(&self, loader: Loader) -> Loader {
        let mut loader = loader.disable(self.records.disabled().map(|(name, _)| name.as_str()));
        for skills in self.records.stored_skills(self.book.agent()) {
            loader = loader.scanned(skills.layer, skills.scope.clone(), skills.scan.clone());
        }
        for link in self.records.links() {
            loader = loader.source(Layer::Linked, link.scope.clone(), self.linked_folder(link));
        }
        loader
    }

    /// Notes each skill's pin, groups and carriers.
    pub(crate) fn annotate(&self, catalog: Catalog) -> Catalog {
        catalog.annotated(|entry, notes| self.records.annotate(self.book.agent(), entry, notes))
    }

    fn linked_folder(&self, link: &Link) -> LinkedFolder {
        let mut folder = Folder::new(&link.path).confined(&self.book.config().repos_dir);
        if let Some(cache_dir) = self.book.library().cache_dir() {
            folder = folder.cached(cache_dir);
        }
        LinkedFolder { folder, except: link.except.clone() }
    }
}

/// A folder of a repository, less the skills that were unlinked.
struct LinkedFolder {
    folder: Folder,
    except: Vec<SkillName>,
}

#[async_trait]
impl SkillSource for LinkedFolder {
    fn name(&self) -> &str {
        self.folder.name()
    }

    async fn scan(&self) -> Result<Scan, BoxError> {
        let mut scan = self.folder.scan().await?;
        scan.skills.retain(|skill| !self.except.contains(skill.name()));
        Ok(scan)
    }
}
