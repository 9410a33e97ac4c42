//! The index of one catalog: built, kept in step, and stored.

mod files;
mod lock;
mod parts;
mod roles;
mod score;

use std::{
    fmt, io, iter,
    path::Path,
    sync::{Arc, OnceLock},
};

use parts::Part;
pub(crate) use roles::Roles;
pub use score::WordScore;
pub(crate) use score::{Matches, TermMatch};
use skills_core::{Catalog, Entry, Hit, Ranker};

use crate::{
    Languages,
    message::Message,
    segment::{Damaged, Segment},
};

/// An immutable index of one [`Catalog`], which it holds. Clones are cheap and share it.
///
/// Making one reads the bodies of the skills that it has not seen, and a query on an
/// [opened](Self::open) one reads from its file, so both may block.
#[derive(Clone)]
pub struct Index {
    catalog: Arc<Catalog>,
    parts: Arc<[Part]>,
    /// Takes the place of `parts` once a query has found their file damaged.
    rebuilt: Arc<OnceLock<Vec<Part>>>,
    roles: Arc<OnceLock<Roles>>,
    /// One for each entry, filled in as candidates need them.
    languages: Arc<[OnceLock<Languages>]>,
}

impl Index {
    /// Indexes every listed skill, on all cores if there are many.
    pub fn build(catalog: impl Into<Arc<Catalog>>) -> Self {
        Self::from_segments(catalog.into(), Vec::new())
    }

    /// The index of a later snapshot of the library, for which only the skills that changed are
    /// read. This one stays as it is.
    pub fn synced(&self, catalog: impl Into<Arc<Catalog>>) -> Self {
        let catalog = catalog.into();
        if self.parts().iter().any(|part| part.file.is_some()) {
            // Joining the files of a split index would copy all of it for the smallest change.
            let parts = parts::cover_loosely(&catalog, self.segments());
            return Self::new(catalog, parts);
        }
        Self::from_segments(catalog, self.segments())
    }

    /// Like [`build`](Self::build), with the help of what [`save`](Self::save) left at `path`.
    ///
    /// The file is disposable. Missing, stale or garbled, the answers are those of a fresh index,
    /// and a file that a query finds damaged is removed.
    pub fn open(path: &Path, catalog: impl Into<Arc<Catalog>>) -> Self {
        Self::from_segments(catalog.into(), files::open(path))
    }

    /// Keeps the index at `path` for the next [`open`](Self::open), and recent changes beside it
    /// with `.overlay` added to the name. It writes only what is not there yet. Any number of
    /// processes may open and save at once.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        if self.parts().len() > files::PARTS_PER_PATH {
            return files::save(&parts::cover(&self.catalog, self.segments()), path);
        }
        files::save(self.parts(), path)
    }

    /// [Opens](Self::open) and [saves](Self::save) an index that is split among a few files, so
    /// that catalogs can share the file of the skills that they have in common.
    ///
    /// `file_of` says where each skill belongs, the hidden ones too. Given the `earlier` index of
    /// the same library, it reads no file again that is in memory. Of several processes that lack
    /// the same file, one builds it while the others wait. A file that cannot be written costs
    /// only time.
    #[doc(hidden)]
    pub fn split_among<'f>(
        file_of: impl Fn(&Entry) -> &'f Path,
        catalog: impl Into<Arc<Catalog>>,
        earlier: Option<&Self>,
    ) -> Self {
        let catalog = catalog.into();
        let parts = files::cover(&catalog, earlier.map_or(&[], Self::parts), file_of);
        Self::new(catalog, parts)
    }

    /// The catalog that it indexes.
    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.catalog
    }

    fn from_segments(catalog: Arc<Catalog>, segments: Vec<Arc<Segment>>) -> Self {
        let parts = parts::cover(&catalog, segments);
        Self::new(catalog, parts)
    }

    fn new(catalog: Arc<Catalog>, parts: Vec<Part>) -> Self {
        let parts = parts.into();
        let languages = catalog.entries().iter().map(|_| OnceLock::new()).collect();
        Self { catalog, parts, rebuilt: Arc::default(), roles: Arc::default(), languages }
    }

    fn parts(&self) -> &[Part] {
        self.rebuilt.get().map_or(&self.parts, Vec::as_slice)
    }

    fn segments(&self) -> Vec<Arc<Segment>> {
        self.parts().iter().map(|part| Arc::clone(&part.segment)).collect()
    }

    /// The lexical score of each entry, in the catalog's order.
    pub(crate) fn scores(&self, text: &str) -> Vec<f32> {
        self.matches(&Message::new(text)).scores()
    }

    /// What each word and pair of `text` adds to the score of the entry at `position`.
    pub(crate) fn word_scores(&self, text: &str, position: usize) -> Vec<WordScore> {
        let message = Message::new(text);
        let mut scores = Vec::new();
        for (term, found) in iter::zip(&message.terms, self.matches(&message).of_entry(position)) {
            if found.score > 0.0 {
                scores.push(WordScore { word: message.spelling(term), score: found.score });
            }
        }
        scores
    }

    pub(crate) fn matches(&self, message: &Message) -> Matches<'_> {
        self.read(|parts| Matches::new(parts, self.catalog.entries().len(), message))
    }

    /// Which skills suit which everyday jobs.
    pub(crate) fn roles(&self) -> &Roles {
        self.roles.get_or_init(|| self.read(Roles::new))
    }

    /// The programming languages that the entry at `position` is for.
    pub(crate) fn languages_of(&self, position: usize) -> Languages {
        let entry = &self.catalog.entries()[position];
        *self.languages[position].get_or_init(|| Languages::of_skill(entry))
    }

    fn read<'i, T>(&'i self, read: impl Fn(&'i [Part]) -> Result<T, Damaged>) -> T {
        // Runs twice at most: rebuilt parts have no file that could be damaged.
        loop {
            match read(self.parts()) {
                Ok(answer) => return answer,
                Err(_) => self.rebuilt.get_or_init(|| parts::cover(&self.catalog, Vec::new())),
            };
        }
    }
}

impl Ranker for Index {
    fn rank(&self, text: &str, limit: usize, keep: &(dyn Fn(&Entry) -> bool + Sync)) -> Vec<Hit> {
        self.hits(&self.scores(text), limit, keep)
    }
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let skills = self.catalog.entries().len();
        f.debug_struct("Index").field("skills", &skills).finish_non_exhaustive()
    }
}
