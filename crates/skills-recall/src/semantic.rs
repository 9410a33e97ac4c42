//! Ranks by meaning as well as by words, with the vectors of any [`Embedder`].
//!
//! [`Vectors`] computes and keeps one vector for each skill. Its [`Meanings`] of a catalog turn a
//! message into a [`Likeness`], which a [`Query`] fuses with the lexical scores.
//!
//! ```
//! # use std::{ops::ControlFlow, sync::Arc};
//! # use skills_core::{BoxError, Catalog, Embedder, Skill};
//! use skills_recall::{Index, Query, semantic::Vectors};
//! # struct Model;
//! # impl Embedder for Model {
//! #     fn id(&self) -> &str { "model" }
//! #     fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, BoxError> {
//! #         Ok(vec![vec![1.0]; texts.len()])
//! #     }
//! # }
//! # let embedder = Arc::new(Model);
//!
//! let index = Index::build(Catalog::from_iter([Skill::from_text("rollback", "Undo a deploy.")?]));
//! let vectors = Vectors::open(embedder, None);
//! vectors.fill(index.catalog(), |_done, _total| ControlFlow::Continue(()))?;
//! let meanings = vectors.meanings(index.catalog()).ok_or("some skills have no vector")?;
//!
//! let query = Query::new("the release broke production");
//! let likeness = meanings.likeness(&query)?;
//! assert_eq!(index.recall(&query.similarity(likeness.similarity()))[0].name, "rollback");
//! # Ok::<(), BoxError>(())
//! ```

mod file;
mod passages;
pub(crate) mod vector;
mod vectors;

use std::{fmt, sync::Arc};

use skills_core::{BoxError, Embedder, Entry, Hit};

pub use crate::similarity::Likeness;
use crate::{Index, Query, similarity::WEIGHT};
use vector::Vector;
pub use vectors::Vectors;

// Fitted with all-MiniLM-L6-v2; docs/semantic-recall.md has the method.

/// Any two texts are a little alike. Under this fused score they have nothing in common.
pub(crate) const UNRELATED: f32 = 0.25;

/// The vectors of one catalog's skills. Clones are cheap.
#[derive(Clone)]
pub struct Meanings {
    embedder: Arc<dyn Embedder>,
    /// In the catalog's order.
    vectors: Arc<[Vector]>,
}

impl Meanings {
    /// How near each skill lies to the query's message. This runs the model, so it blocks.
    pub fn likeness(&self, query: &Query) -> Result<Likeness, BoxError> {
        if !query.text.chars().any(char::is_alphanumeric) {
            return Ok(Likeness::default());
        }
        let message = vector::embed(&*self.embedder, &[query.text])?.concat();
        let scores = self.vectors.iter().map(|vector| Ok(WEIGHT * vector.cosine(&message)?));
        let scores = scores.collect::<Result<_, BoxError>>()?;
        Ok(Likeness { scores, message })
    }

    /// [`Ranker::rank`](skills_core::Ranker::rank), on the fused scores. `index` is the catalog's.
    pub fn rank(
        &self,
        index: &Index,
        text: &str,
        limit: usize,
        keep: &dyn Fn(&Entry) -> bool,
    ) -> Result<Vec<Hit>, BoxError> {
        let query = Query::new(text);
        let likeness = self.likeness(&query)?;
        let mut hits = index.hits(
            &index.combined_scores(&query.similarity(likeness.similarity())),
            limit,
            keep,
        );
        hits.retain(|hit| hit.score >= UNRELATED);
        Ok(hits)
    }
}

impl fmt::Debug for Meanings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Meanings").field("model", &self.embedder.id()).finish_non_exhaustive()
    }
}
