//! Methods that no release had, and that the program still calls. They go once it uses the handles.

use crate::{Progress, Result, Skillbook, Snapshot};

#[doc(hidden)]
impl Skillbook {
    pub async fn recent_turns(
        &self,
        session: Option<&str>,
        limit: usize,
    ) -> Result<Vec<skills_core::journal::TurnRecord>> {
        self.records().recent_turns(session, limit).await
    }

    pub async fn project_snapshot(&self) -> Result<Snapshot> {
        self.library().project_snapshot().await
    }

    pub fn embed_when_needed(&self, progress: impl FnMut(Progress) + Send + 'static) {
        self.embeddings().embed_when_needed(progress);
    }
}

#[cfg(feature = "feedback")]
#[doc(hidden)]
impl Skillbook {
    pub async fn teach(
        &self,
        speaker: &crate::Speaker,
        examples: impl IntoIterator<Item = crate::Example>,
    ) -> Result<crate::Taught> {
        self.learning().teach(speaker, examples).await
    }

    pub async fn forget_lessons(&self, speaker: &crate::Speaker) -> Result<usize> {
        self.learning().forget_lessons(speaker).await
    }
}

#[cfg(feature = "sqlite")]
#[doc(hidden)]
impl Skillbook {
    pub async fn checkup(&self) -> Vec<skills_core::Problem> {
        self.maintenance().checkup().await
    }

    pub async fn opening_checkup(&self, speaker: &crate::Speaker) -> Vec<skills_core::Problem> {
        self.maintenance().opening_checkup(speaker).await
    }

    pub async fn news(
        &self,
        speaker: &crate::Speaker,
        audience: &str,
    ) -> Result<Vec<skills_core::Problem>> {
        self.maintenance().news(speaker, audience).await
    }

    pub async fn cache_problem(&self) -> Option<skills_core::Problem> {
        self.maintenance().cache_problem().await
    }

    pub async fn stranded_projects(&self) -> Result<Vec<crate::StrandedProject>> {
        self.maintenance().stranded_projects().await
    }

    pub async fn adopt(&self, speaker: &crate::Speaker, old: &str) -> Result<crate::Adopted> {
        self.maintenance().adopt(speaker, old).await
    }

    pub async fn import_state(
        &self,
        file: impl tokio::io::AsyncRead + Unpin,
        existing: skills_sql::Existing,
    ) -> Result<u64, skills_sql::TransferError> {
        self.maintenance().import_state(file, existing).await
    }
}
