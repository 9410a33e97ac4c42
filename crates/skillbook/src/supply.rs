//! The handle through which a person takes in other people's skills.

mod forecast;
mod preview;
mod rivalry;

use std::{path::Path, sync::Arc};

use skills_core::{Catalog, Lookup, SkillName, Speaker};
use skills_registry::{Action, FileEdit, Install, Outcome};
use skills_supply::{Monitor, Plan, Request};

pub use self::preview::{Cost, Effects, Namesake, Preview, TakenMessage};
use crate::{Result, Skillbook, error::blocking, feedback::only_writers};

/// Adds and updates other people's skills, in two steps: a preview, and then the change.
///
/// [`Skillbook::supply`] gives it. Skills go to the [write folder](crate::Library::write_folder),
/// and their sources into its `skills-lock.json`.
///
/// ```no_run
/// # async fn example(book: skillbook::Skillbook, owner: skillbook::Speaker) -> skillbook::Result<()> {
/// use skillbook::skills_supply::Request;
///
/// let preview = book.supply().preview(&owner, Request::add("acme/skills")).await?;
/// for (skill, effects) in preview.skills() {
///     println!("{} takes messages from {:?}", skill.name, effects.takes_from);
/// }
/// book.supply().apply(&owner, preview).await?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Supply<'a> {
    book: &'a Skillbook,
    config: skills_supply::Config,
}

impl Skillbook {
    /// Adds and updates other people's skills.
    pub fn supply(&self) -> Supply<'_> {
        let environment = self.environment();
        let library = self.library();
        let mut config = skills_supply::Config::new(library.write_folder(), environment.home());
        config.working_dir = environment.working_dir().to_owned();
        config.cache_dir = library.cache_dir().map(|cache| cache.join("supply"));
        Supply { book: self, config }
    }
}

impl Supply<'_> {
    /// Has `monitor` follow the fetches, which it can also stop.
    #[must_use]
    pub fn monitored(mut self, monitor: Arc<dyn Monitor>) -> Self {
        self.config.monitor = monitor;
        self
    }

    /// Fetches and vets the skills, and tells what they would do to the library. Changes nothing.
    ///
    /// Only an owner or admin may ask, since a preview quotes messages that recall was taught.
    pub async fn preview(&self, speaker: &Speaker, request: Request) -> Result<Preview> {
        only_writers(speaker, "add or update skills")?;
        // Loading finishes an interrupted change, so the plan sees files and a lock that agree.
        let loaded = self.book.load_catalog().await;
        let config = self.config.clone();
        let plan = blocking(move || skills_supply::plan(&config, &request)).await??;
        forecast::preview(self.book, loaded, plan).await
    }

    /// Writes exactly what was previewed, and the lock file, as one change that can be undone.
    ///
    /// Skills that are refused or in conflict stay as they are. If a file that it would write has
    /// changed since the preview, it writes nothing and fails.
    pub async fn apply(&self, speaker: &Speaker, preview: Preview) -> Result<Outcome> {
        let plan = preview.plan;
        let install = blocking(move || {
            plan.keep_originals();
            install(&plan)
        });
        self.book.changes().perform(speaker, Action::Install(install.await?)).await
    }
}

/// Makes the deletion of an added skill take its entry in the lock along, or else the next restore
/// would bring it back.
pub(crate) async fn with_lock(
    book: &Skillbook,
    catalog: &Catalog,
    action: Action,
) -> Result<Action> {
    let Action::Delete { name } = action else { return Ok(action) };
    let config = book.supply().config;
    let catalog = catalog.clone();
    blocking(move || {
        // A lock that cannot be read must not keep a skill from being deleted.
        let unlock = |name| skills_supply::unlock(&config, &name).ok().flatten();
        let Some(lock) = name_in_folder(&catalog, &name, &config.folder).and_then(unlock) else {
            return Action::Delete { name };
        };
        let mut install = Install::default();
        install.delete(name);
        install.lock(lock.path, lock.before, lock.after);
        Action::Install(install)
    })
    .await
}

/// The name of the skill that a person means by `name`, if that lies in `folder`. This blocks.
fn name_in_folder(catalog: &Catalog, name: &str, folder: &Path) -> Option<SkillName> {
    let entry = match catalog.find(name) {
        Lookup::Disabled(entry) => entry,
        _ => catalog.resolve(name)?,
    };
    forecast::lies_in(entry, folder).then(|| entry.name().clone())
}

fn install(plan: &Plan) -> Install {
    let mut install = Install::default();
    for skill in &plan.skills {
        if !skill.status.writes_files() && !skill.changes_lock {
            continue;
        }
        let edits = skill.edits().into_iter().map(|edit| FileEdit {
            path: edit.path.to_owned(),
            before: edit.before.map(<[u8]>::to_vec),
            after: edit.after.map(<[u8]>::to_vec),
            is_executable: edit.is_executable,
        });
        install.skill(&skill.folder, edits.collect());
    }
    if let Some(lock) = plan.lock.clone() {
        install.lock(lock.path, lock.before, lock.after);
    }
    install
}
