//! Links the skills that an agent wrote into the folder of a host that would not find them.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use skillbook::{Environment, Skillbook};
use skills_core::{Authorship, Catalog, Problem};

use crate::{Host, setup::is_inside};

const WRITE_FOLDER: &str = ".agents/skills";

/// Gives each agent-written skill of the write folder a link in the host's
/// [own folder](Host::link_folder), and removes the links to skills that are gone.
///
/// # Errors
///
/// If a link cannot be made. The skill is then still recalled, and Skillbook's tool loads it.
pub async fn link_written_skills(host: &'static dyn Host, book: &Skillbook) -> Result<(), Problem> {
    let Some(links) = Links::new(host, book.environment(), book.library().write_folder()) else {
        return Ok(());
    };
    let catalog = book.catalog().await;
    let folder = links.folder.clone();
    let updated = tokio::task::spawn_blocking(move || links.update(&catalog)).await;
    updated.unwrap_or_else(|panic| Err(panic.into())).map_err(|error| {
        let cause =
            format!("{} will not list the skills that an agent wrote: {error}", host.name());
        Problem::warning("host-link", cause, "make this a folder that you can link in").at(folder)
    })
}

struct Links {
    /// The host's folder.
    folder: PathBuf,
    /// The project's root or the home directory, which holds the write folder.
    base: PathBuf,
    is_in_project: bool,
}

impl Links {
    fn new(host: &dyn Host, environment: &Environment, write_folder: &Path) -> Option<Self> {
        // A folder that the user named is a library apart from the host's.
        let base =
            write_folder.parent()?.parent().filter(|_| write_folder.ends_with(WRITE_FOLDER))?;
        let project = Some(base).filter(|base| environment.home() != Some(base));
        let folder = host.link_folder(environment, project)?;
        Some(Self { folder, base: base.to_owned(), is_in_project: project.is_some() })
    }

    fn update(&self, catalog: &Catalog) -> io::Result<()> {
        let write_folder = self.base.join(WRITE_FOLDER);
        let real = dunce::canonicalize(&self.folder).ok();
        let is_write_folder = real.is_some() && real == dunce::canonicalize(&write_folder).ok();
        if is_write_folder || (self.is_in_project && !is_inside(&self.folder, &self.base)) {
            return Ok(());
        }
        self.remove_dead_links()?;
        for entry in catalog.entries() {
            // A constraint comes whole from the hook, and is nothing to call.
            if entry.notes.authorship != Authorship::Agent || entry.is_anti_pattern() {
                continue;
            }
            let Some(own) = entry.folder().filter(|own| own.ends_with(entry.name().as_str()))
            else {
                continue;
            };
            let link = self.folder.join(entry.name().as_str());
            if let Ok(inside) = own.strip_prefix(&write_folder)
                && link.symlink_metadata().is_err()
            {
                fs::create_dir_all(&self.folder)?;
                link_folder(&self.way_to_write_folder().join(inside), &link)?;
            }
        }
        Ok(())
    }

    fn remove_dead_links(&self) -> io::Result<()> {
        let way = self.way_to_write_folder();
        let whole = self.base.join(WRITE_FOLDER);
        for found in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let link = found.path();
            let is_ours = |target: PathBuf| {
                // A junction holds the whole path.
                target.starts_with(&way)
                    || (cfg!(windows) && dunce::simplified(&target).starts_with(&whole))
            };
            if fs::read_link(&link).is_ok_and(is_ours) && !link.exists() {
                // Windows takes a link to a folder for a folder.
                fs::remove_file(&link).or_else(|_| fs::remove_dir(&link))?;
            }
        }
        Ok(())
    }

    /// Relative where it can be, so that a link can be committed.
    fn way_to_write_folder(&self) -> PathBuf {
        let above = dunce::canonicalize(self.folder.join("../..")).ok();
        if above.is_some() && above == dunce::canonicalize(&self.base).ok() {
            return Path::new("../..").join(WRITE_FOLDER).components().collect();
        }
        self.base.join(WRITE_FOLDER)
    }
}

#[cfg(unix)]
fn link_folder(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Most users may make no symlink, but anyone may make a junction.
#[cfg(windows)]
fn link_folder(target: &Path, link: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_dir(target, link).or_else(|_| {
        junction::create(std::path::absolute(link.with_file_name("").join(target))?, link)
    })
}
