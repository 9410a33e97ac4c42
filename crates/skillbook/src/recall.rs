//! Gives recall all that is known beside the skills: the project, the lessons, a host's evidence.

use std::sync::{Arc, OnceLock};

use skills_core::Ranker;
use skills_recall::{Evidence, Index, Languages, Lessons, Recaller};

use crate::Skillbook;

/// Makes a host's ranker for one snapshot of the library.
pub(crate) type MakeRanker = dyn Fn(&Index) -> Arc<dyn Ranker> + Send + Sync;

/// What a host changed about ranking, and what is found out once for all turns.
#[derive(Clone, Default)]
pub(crate) struct Ranking {
    pub(crate) evidence: Vec<Arc<dyn Evidence>>,
    pub(crate) ranker: Option<Arc<MakeRanker>>,
    languages: OnceLock<Languages>,
}

impl Skillbook {
    /// What chooses the skills for a message. This blocks.
    pub(crate) fn recaller(&self, index: Index, lessons: Arc<Lessons>) -> Recaller {
        let ranking = &self.0.ranking;
        let languages = *ranking.languages.get_or_init(|| self.project_languages());
        let mut recaller = Recaller::new(index)
            .with_eagerness(self.config().recall.eagerness)
            .with_languages(languages)
            .with_lessons(lessons, self.0.scope.clone());
        for evidence in &ranking.evidence {
            recaller = recaller.with_evidence(Arc::clone(evidence));
        }
        if let Some(make_ranker) = &ranking.ranker {
            let ranker = make_ranker(recaller.index());
            recaller = recaller.with_ranker(ranker);
        }
        recaller
    }

    /// The programming languages of the repository.
    fn project_languages(&self) -> Languages {
        let Some(repository) = self.0.sources.places.repository() else {
            // The working directory may be a home folder, which says nothing of the work.
            return Languages::default();
        };
        let at_root = Languages::of_project(repository);
        let working_dir = self.environment().working_dir();
        if working_dir == repository {
            at_root
        } else {
            at_root.and(Languages::of_project(working_dir))
        }
    }
}
