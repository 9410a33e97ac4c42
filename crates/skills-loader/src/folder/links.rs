//! Decides which links to directories a walk follows.

use std::{
    collections::HashSet,
    iter,
    path::{Path, PathBuf},
    sync::Arc,
};

use skills_core::Problem;

use crate::confinement;

/// The route that a walk took to a part of the tree: the root, or a link below another route.
#[derive(Debug)]
pub(super) struct Route {
    /// How many bytes of a relative path lead up to `real`.
    prefix: usize,
    real: PathBuf,
    /// Where the link really lies, and the route to it.
    from: Option<(PathBuf, Arc<Route>)>,
}

impl Route {
    pub(super) fn root(real: PathBuf) -> Arc<Self> {
        Arc::new(Self { prefix: 0, real, from: None })
    }

    pub(super) fn is_linked(&self) -> bool {
        self.from.is_some()
    }

    /// The real path of a relative one that has no further link in it.
    pub(super) fn real(&self, relative: &str) -> PathBuf {
        let mut real = self.real.clone();
        real.extend(relative[self.prefix..].split('/').filter(|step| !step.is_empty()));
        real
    }

    /// The real places of the links that were followed to get here.
    fn links(&self) -> impl Iterator<Item = &Path> {
        iter::successors(self.from.as_ref(), |(_, route)| route.from.as_ref()).map(|(at, _)| &**at)
    }
}

/// The targets that a walk has entered. Each is entered once, so that links that fork and meet
/// again cannot multiply the work.
#[derive(Debug, Default)]
pub(super) struct Followed(pub(super) HashSet<PathBuf>);

impl Followed {
    /// The route through the link at `relative`, or `None` if another link has led to `target`.
    pub(super) fn follow(
        &mut self,
        route: &Arc<Route>,
        relative: &str,
        target: PathBuf,
    ) -> Result<Option<Arc<Route>>, Problem> {
        let link = route.real(relative);
        if iter::once(&*link).chain(route.links()).any(|link| link.starts_with(&target)) {
            return Err(confinement::symlink_loop());
        }
        let from = Some((link, Arc::clone(route)));
        let is_new = self.0.insert(target.clone());
        Ok(is_new.then(|| Arc::new(Route { prefix: relative.len(), real: target, from })))
    }
}
