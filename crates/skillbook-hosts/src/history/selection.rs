//! Which transcripts are meant, and which the user has let the dream read.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use skillbook::{Environment, Result, Skillbook, skills_loader::Places};
use skills_core::{Digest, Problem, Scope};

use super::blocking;
use crate::{ALL, Host, transcript::Transcript};

/// An agent that serves as Skillbook's model runs in a folder whose name starts so. No person typed
/// what it is asked there.
const MODEL_FOLDER_PREFIX: &str = "skillbook-model-";

/// Whose transcripts to read, and of which projects.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Each host, with whether all of its projects are meant, or only the present one.
    hosts: Vec<(&'static dyn Host, bool)>,
}

/// One host's transcripts in one directory, the latest first.
pub(super) struct Place {
    pub(super) host: &'static dyn Host,
    pub(super) directory: PathBuf,
    pub(super) transcripts: Vec<Transcript>,
}

impl Selection {
    /// Every host's, of the present project: its repository with all worktrees, or else the
    /// working directory alone.
    pub fn this_project() -> Self {
        Self { hosts: ALL.iter().map(|host| (*host, false)).collect() }
    }

    /// Every host's, of every project.
    pub fn every_project() -> Self {
        Self { hosts: ALL.iter().map(|host| (*host, true)).collect() }
    }

    /// Only this host's.
    pub fn only(mut self, host: &dyn Host) -> Self {
        self.hosts.retain(|(other, _)| other.id() == host.id());
        self
    }

    /// What the user has [let be kept](super::Archive::keep) before, as seen from `book`'s project.
    pub async fn allowed(book: &Skillbook) -> Result<Self> {
        let allowed = book.learning().history().allowed().await?;
        if allowed.is_empty() {
            return Ok(Self::default());
        }
        let environment = book.environment().clone();
        blocking(move || {
            let is_allowed = |(host, is_everywhere): &(&dyn Host, bool)| {
                allowed.contains(&source(*host, *is_everywhere, &environment))
            };
            let widest = |host: &&'static dyn Host| {
                [(*host, true), (*host, false)].into_iter().find(is_allowed)
            };
            Self { hosts: ALL.iter().filter_map(widest).collect() }
        })
        .await
    }

    /// Whether it names no host.
    pub fn is_empty(&self) -> bool {
        self.hosts.is_empty()
    }

    /// What the user's leave is kept under. This blocks.
    pub(super) fn sources(&self, environment: &Environment) -> Vec<Digest> {
        self.hosts.iter().map(|(host, is_all)| source(*host, *is_all, environment)).collect()
    }

    /// The places that it covers, the latest first, and what could not be listed. This blocks.
    pub(super) fn places(&self, environment: &Environment) -> (Vec<Place>, Vec<Problem>) {
        let here = project_of(environment.working_dir(), environment);
        let mut places = Vec::new();
        let mut problems = Vec::new();
        for &(host, is_everywhere) in &self.hosts {
            let listing = host.transcripts(environment).unwrap_or_default();
            problems.extend(listing.problems);
            let mut by_directory = BTreeMap::<_, Vec<_>>::new();
            for transcript in listing.transcripts {
                by_directory.entry(transcript.directory.clone()).or_default().push(transcript);
            }
            for (directory, mut transcripts) in by_directory {
                let is_meant = is_everywhere || project_of(&directory, environment) == here;
                if is_meant && is_a_persons(&directory) {
                    transcripts.sort_by_cached_key(|it| (Reverse(it.modified), it.key()));
                    places.push(Place { host, directory, transcripts });
                }
            }
        }
        places.sort_by_key(|place| Reverse(place.transcripts.first().map(|it| it.modified)));
        (places, problems)
    }
}

/// It has the home folder in it, since several people's machines may share one state.
fn source(host: &dyn Host, is_everywhere: bool, environment: &Environment) -> Digest {
    let project = (!is_everywhere).then(|| project_of(environment.working_dir(), environment));
    let home = environment.home().unwrap_or(Path::new("")).display();
    Digest::of(format!("{home}\0{}\0{}", host.id(), project.unwrap_or_default()))
}

/// A name that all directories of one project share.
fn project_of(directory: &Path, environment: &Environment) -> String {
    let places = Places::discover(&environment.clone().with_working_dir(directory));
    if *places.scope() == Scope::USER {
        places.root().to_string_lossy().into_owned()
    } else {
        places.scope().to_string()
    }
}

fn is_a_persons(directory: &Path) -> bool {
    let is_models =
        |step: &std::ffi::OsStr| step.to_string_lossy().starts_with(MODEL_FOLDER_PREFIX);
    // A relative path would be taken for one in the present project.
    directory.is_absolute() && !directory.iter().any(is_models)
}
