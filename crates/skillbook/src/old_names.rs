//! The methods that release 0.1.0 had on [`Skillbook`] itself. Each forwards to its handle.

use std::{path::Path, sync::Arc};

use skills_core::{Journal, Layer, Model, Scope, Speaker};
use skills_recall::Case;

use crate::{Erased, Progress, Result, Skillbook, behaviour};

impl Skillbook {
    /// The old name of [`Library::folders`](crate::Library::folders).
    #[deprecated(note = "use `library().folders`")]
    pub fn folders(&self) -> impl Iterator<Item = (&Path, Layer)> {
        self.library().folders()
    }

    /// The old name of [`Library::write_folder`](crate::Library::write_folder).
    #[deprecated(note = "use `library().write_folder`")]
    pub fn write_folder(&self) -> &Path {
        self.library().write_folder()
    }

    /// The old name of [`Library::cache_dir`](crate::Library::cache_dir).
    #[deprecated(note = "use `library().cache_dir`")]
    pub fn cache_dir(&self) -> Option<&Path> {
        self.library().cache_dir()
    }

    /// The old name of [`Library::watch`](crate::Library::watch).
    #[deprecated(note = "use `library().watch`")]
    #[cfg(feature = "watch")]
    pub async fn watch(&self) -> std::io::Result<skills_loader::Watcher> {
        self.library().watch().await
    }

    /// The old name of [`Library::try_cases`](crate::Library::try_cases).
    #[deprecated(note = "use `library().try_cases`")]
    pub async fn try_cases(
        &self,
        model: Arc<dyn Model>,
        speaker: &Speaker,
        cases: &[Case],
        options: behaviour::Options,
        progress: impl FnMut(&behaviour::Outcome),
    ) -> Result<behaviour::Report> {
        self.library().try_cases(model, speaker, cases, options, progress).await
    }

    /// The old name of [`Records::scope`](crate::Records::scope).
    #[deprecated(note = "use `records().scope`")]
    pub fn scope(&self) -> &Scope {
        self.records().scope()
    }

    /// The old name of [`Records::scopes`](crate::Records::scopes).
    #[deprecated(note = "use `records().scopes`")]
    pub fn scopes(&self) -> &[Scope] {
        self.records().scopes()
    }

    /// The old name of [`Records::journal`](crate::Records::journal).
    #[deprecated(note = "use `records().journal`")]
    pub fn journal(&self) -> &dyn Journal {
        self.records().journal()
    }

    /// The old name of [`Records::erase_speaker`](crate::Records::erase_speaker).
    #[deprecated(note = "use `records().erase_speaker`")]
    pub async fn erase_speaker(&self, id: &str) -> Result<Erased> {
        self.records().erase_speaker(id).await
    }

    /// The old name of [`Embeddings::is_on`](crate::Embeddings::is_on).
    #[deprecated(note = "use `embeddings().is_on`")]
    pub fn is_semantic(&self) -> bool {
        self.embeddings().is_on()
    }

    /// The old name of [`Embeddings::embed`](crate::Embeddings::embed).
    #[deprecated(note = "use `embeddings().embed`")]
    pub async fn embed(&self, progress: impl FnMut(Progress) + Send + 'static) -> Result<usize> {
        self.embeddings().embed(progress).await
    }

    /// The old name of [`Maintenance::database`](crate::Maintenance::database).
    #[deprecated(note = "use `maintenance().database`")]
    #[cfg(feature = "sqlite")]
    pub fn database(&self) -> &skills_sql::Database {
        self.maintenance().database()
    }
}

#[cfg(feature = "registry")]
mod changes {
    use skills_core::{Catalog, Change, Speaker};
    use skills_registry::{Action, Call, Outcome, Registry, Undone};

    use crate::{Result, Skillbook};

    impl Skillbook {
        /// The old name of [`Changes::registry`](crate::Changes::registry).
        #[deprecated(note = "use `changes().registry`")]
        pub fn registry(&self) -> &Registry {
            self.changes().registry()
        }

        /// The old name of [`Changes::request`](crate::Changes::request).
        #[deprecated(note = "use `changes().request`")]
        pub fn request<'a>(&'a self, speaker: &'a Speaker, catalog: &'a Catalog) -> Call<'a> {
            self.changes().request(speaker, catalog)
        }

        /// The old name of [`Changes::perform`](crate::Changes::perform).
        #[deprecated(note = "use `changes().perform`")]
        pub async fn perform(&self, speaker: &Speaker, action: Action) -> Result<Outcome> {
            self.changes().perform(speaker, action).await
        }

        /// The old name of [`Changes::submit`](crate::Changes::submit).
        #[deprecated(note = "use `changes().submit`")]
        pub async fn submit(&self, speaker: &Speaker, change: Change) -> Result<Outcome> {
            self.changes().submit(speaker, change).await
        }

        /// The old name of [`Changes::approve`](crate::Changes::approve).
        #[deprecated(note = "use `changes().approve`")]
        pub async fn approve(&self, speaker: &Speaker, id: i64) -> Result<Outcome> {
            self.changes().approve(speaker, id).await
        }

        /// The old name of [`Changes::reject`](crate::Changes::reject).
        #[deprecated(note = "use `changes().reject`")]
        pub async fn reject(&self, speaker: &Speaker, id: i64, reason: Option<&str>) -> Result<()> {
            self.changes().reject(speaker, id, reason).await
        }

        /// The old name of [`Changes::undo`](crate::Changes::undo).
        #[deprecated(note = "use `changes().undo`")]
        pub async fn undo(&self, speaker: &Speaker, id: Option<i64>) -> Result<Undone> {
            self.changes().undo(speaker, id).await
        }
    }
}

#[cfg(feature = "feedback")]
mod learning {
    use skills_core::{Catalog, Speaker};
    use skills_feedback::{
        Feedback,
        dream::Report,
        store::{Forget, Forgotten},
    };
    use tokio::task::JoinHandle;

    use crate::{DreamOptions, DreamTimer, Result, Skillbook};

    impl Skillbook {
        /// The old name of [`Learning::feedback`](crate::Learning::feedback).
        #[deprecated(note = "use `learning().feedback`")]
        pub async fn feedback(&self, speaker: &Speaker) -> Result<Vec<Feedback>> {
            self.learning().feedback(speaker).await
        }

        /// The old name of [`Learning::forget`](crate::Learning::forget).
        #[deprecated(note = "use `learning().forget`")]
        pub async fn forget(&self, speaker: &Speaker, what: &Forget) -> Result<Forgotten> {
            self.learning().forget(speaker, what).await
        }

        /// The old name of [`Learning::summarize_since`](crate::Learning::summarize_since).
        #[deprecated(note = "use `learning().summarize_since`")]
        pub fn summarize_since(&self, before: &Catalog) -> JoinHandle<()> {
            self.learning().summarize_since(before)
        }

        /// The old name of [`Learning::dream`](crate::Learning::dream).
        #[deprecated(note = "use `learning().dream`")]
        pub async fn dream(&self, speaker: &Speaker, options: DreamOptions) -> Result<Report> {
            self.learning().dream(speaker, options).await
        }

        /// The old name of [`Learning::dream_until`](crate::Learning::dream_until).
        #[deprecated(note = "use `learning().dream_until`")]
        pub async fn dream_until(
            &self,
            speaker: &Speaker,
            options: DreamOptions,
            stop: impl Future<Output = ()>,
        ) -> Result<Report> {
            self.learning().dream_until(speaker, options, stop).await
        }

        /// The old name of [`Learning::dream_timer`](crate::Learning::dream_timer).
        #[deprecated(note = "use `learning().dream_timer`")]
        pub fn dream_timer(
            &self,
            speaker: Speaker,
            report: impl FnMut(Result<Report>) + Send + 'static,
        ) -> DreamTimer {
            self.learning().dream_timer(speaker, report)
        }
    }
}
