//! Finds the project, the default skill folders and the `AGENTS.md` files.

use std::path::{Path, PathBuf};

use skills_core::{Layer, Problem, Scope, format};

use crate::{
    Environment, Folder,
    confinement::{Confinement, REPOSITORY_MARKS},
    disk,
};

/// The write folder. It is last in its layer, so that what is written there takes effect.
const SHARED: [&str; 2] = [".agents", "skills"];
const IN_PROJECT: [&[&str]; 3] = [&["skills"], &[".claude", "skills"], &SHARED];
const IN_HOME: [&[&str]; 3] = [&[".codex", "skills"], &[".claude", "skills"], &SHARED];

/// Where skills and instructions are looked for when nobody names a folder.
#[derive(Clone, Debug)]
pub struct Places {
    /// From the project's root down to the working directory.
    project_dirs: Vec<PathBuf>,
    repository: Option<PathBuf>,
    user_folders: Vec<PathBuf>,
    home: Option<PathBuf>,
    scope: Scope,
}

/// A folder with its standing among the others.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Place {
    /// The folder. It need not exist, and a project's is confined.
    pub folder: Folder,
    /// [`Layer::Project`] or [`Layer::User`].
    pub layer: Layer,
    /// What its skills' records are stored under.
    pub scope: Scope,
}

/// One `AGENTS.md`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Instructions {
    /// Where it is.
    pub path: PathBuf,
    /// What it says, with `\n` line ends.
    pub text: String,
}

impl Places {
    /// Looks for a repository at and above the working directory. This blocks.
    pub fn discover(environment: &Environment) -> Self {
        let given = environment.working_dir();
        // The parents of a link, or of `..`, are not the directories that hold it.
        let start = dunce::canonicalize(given).unwrap_or_else(|_| given.to_owned());
        let is_root = |dir: &&Path| REPOSITORY_MARKS.iter().any(|mark| dir.join(mark).exists());
        let repository = start.ancestors().find(is_root).map(Path::to_owned);
        let root = repository.as_ref().unwrap_or(&start);
        let inside = start.ancestors().take_while(|dir| dir.starts_with(root));
        let mut project_dirs: Vec<_> = inside.map(Path::to_owned).collect();
        project_dirs.reverse();

        let home = environment.home().map(Path::to_owned);
        let configured = environment.config_dir().map(|dir| join(dir, &["skillbook", "skills"]));
        let in_home = home.iter().flat_map(|home| IN_HOME.map(|steps| join(home, steps)));
        let user_folders = configured.into_iter().chain(in_home).collect();

        let mut places = Self { project_dirs, repository, user_folders, home, scope: Scope::USER };
        if places.repository.is_some() || places.project_folders().any(|path| path.is_dir()) {
            places.scope = Scope::named(&main_worktree(places.root()).to_string_lossy());
        }
        places
    }

    /// Names the project's scope, for a host or fleet whose checkouts lie in different places.
    pub fn with_scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// The root of the repository, or worktree, that the working directory is in.
    pub fn repository(&self) -> Option<&Path> {
        self.repository.as_deref()
    }

    /// The project's root: the repository's, else the working directory.
    pub fn root(&self) -> &Path {
        &self.project_dirs[0]
    }

    /// The project's scope, which a repository's worktrees share.
    ///
    /// A directory that is in no repository and has no skill folder is in the user's.
    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// The default folders, from low to high.
    pub fn folders(&self) -> Vec<Place> {
        let project = self.project_folders().map(|path| self.in_project(path));
        project.chain(self.user_folders.iter().map(|path| of_user(path))).collect()
    }

    /// The repository's main checkout, if the project is another worktree of it. This blocks.
    #[doc(hidden)]
    pub fn main_checkout(&self) -> Option<PathBuf> {
        let own = own_git_folder(self.repository()?)?;
        // Any archive can hold a `.git` file, so the repository must know of this worktree too.
        let registered =
            dunce::canonicalize(own.join(read_text(&own.join("gitdir"))?.trim())).ok()?;
        let main = main_worktree(self.root());
        (registered == self.root().join(".git") && main.join(".git").is_dir()).then_some(main)
    }

    /// The project's default folders as they are in its `main` checkout, from low to high.
    #[doc(hidden)]
    pub fn folders_of_checkout(&self, main: &Path) -> Vec<Place> {
        let mut places = Vec::new();
        for path in self.project_folders() {
            let Ok(inside) = path.strip_prefix(self.root()) else { continue };
            let trusted = self.user_folders.iter().map(PathBuf::as_path).chain([main]);
            let folder = Folder::new(main.join(inside)).optional().confined(trusted);
            places.push(Place { folder, layer: Layer::Project, scope: self.scope.clone() });
        }
        places
    }

    /// Where new skills go: `.agents/skills` in the repository, else in the home directory.
    pub fn write_folder(&self) -> Option<Place> {
        let in_repository = self.repository().map(|root| join(root, &SHARED));
        (in_repository.filter(|path| !self.is_users(path)).map(|path| self.in_project(path)))
            .or_else(|| Some(of_user(&join(self.home.as_ref()?, &SHARED))))
    }

    /// A folder that the project names itself, and so is not trusted to lead outside it.
    pub fn project_folder(&self, path: impl AsRef<Path>) -> Place {
        let folder = Folder::new(self.root().join(path)).confined(self.trusted());
        Place { folder, layer: Layer::Project, scope: self.scope.clone() }
    }

    /// The `AGENTS.md` files from the project's root down to the working directory, and why any
    /// was left out. This blocks.
    pub fn instructions(&self) -> (Vec<Instructions>, Vec<Problem>) {
        let confinement = Confinement::to(&self.trusted());
        let mut found = Vec::new();
        let mut problems = Vec::new();
        let mut seen = Vec::new();
        let paths = self.project_dirs.iter().map(|dir| dir.join("AGENTS.md"));
        for path in paths.filter(|path| path.symlink_metadata().is_ok()) {
            let read =
                confinement.resolve_markdown(&path).and_then(|real| Ok((disk::read(&real)?, real)));
            match read {
                Ok((bytes, real)) => {
                    let (text, is_lossy) = format::decode(&bytes);
                    problems.extend(is_lossy.then(|| format::invalid_encoding(&text).at(&path)));
                    let text = text.trim().to_owned();
                    if !text.is_empty() && !seen.contains(&real) {
                        found.push(Instructions { path, text });
                        seen.push(real);
                    }
                }
                Err(problem) => problems.push(problem.at(path)),
            }
        }
        (found, problems)
    }

    fn project_folders(&self) -> impl Iterator<Item = PathBuf> {
        let all = self.project_dirs.iter().flat_map(|dir| IN_PROJECT.map(|steps| join(dir, steps)));
        all.filter(|path| !self.is_users(path))
    }

    /// In the home directory, the project's folders and the user's are the same ones.
    fn is_users(&self, path: &Path) -> bool {
        let in_real_home = || {
            let home = self.home.as_ref()?;
            Some(home.join(path.strip_prefix(dunce::canonicalize(home).ok()?).ok()?))
        };
        self.user_folders.contains(&in_real_home().unwrap_or_else(|| path.to_owned()))
    }

    fn in_project(&self, path: PathBuf) -> Place {
        let place = self.project_folder(path);
        Place { folder: place.folder.optional(), ..place }
    }

    fn trusted(&self) -> Vec<PathBuf> {
        self.user_folders.iter().cloned().chain([self.root().to_owned()]).collect()
    }
}

fn of_user(path: &Path) -> Place {
    Place { folder: Folder::new(path).optional(), layer: Layer::User, scope: Scope::USER }
}

fn join(dir: &Path, steps: &[&str]) -> PathBuf {
    steps.iter().fold(dir.to_owned(), |path, step| path.join(step))
}

/// The one path that all worktrees of a Git repository lead to.
fn main_worktree(root: &Path) -> PathBuf {
    let Some(own) = own_git_folder(root) else { return root.to_owned() };
    let common = read_text(&own.join("commondir")).unwrap_or_default();
    let Ok(mut shared) = dunce::canonicalize(own.join(common.trim())) else {
        return root.to_owned();
    };
    if shared.ends_with(".git") {
        shared.pop();
    }
    shared
}

/// Where the `.git` file of a worktree or a submodule leads.
fn own_git_folder(root: &Path) -> Option<PathBuf> {
    Some(root.join(read_text(&root.join(".git"))?.strip_prefix("gitdir:")?.trim()))
}

fn read_text(path: &Path) -> Option<String> {
    String::from_utf8(disk::read(path).ok()?).ok()
}
