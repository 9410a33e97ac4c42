//! Brings a tree up to date with the disk, and collects its skills.
//!
//! The walk goes one depth at a time. The directories of a depth are visited in parallel, while
//! links are decided in order, so the result never depends on which thread came first.

use std::{
    collections::HashSet,
    io,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use skills_core::{Files, Problem, Skill, SkillName, layout};

use super::{
    MAX_DEPTH,
    files::OnDisk,
    links::{Followed, Route},
    stamp::{Root, Status},
    tree::{Content, Dir, SkillFile},
};
use crate::{
    confinement::Confinement,
    disk::{self, ReadError},
    parallel,
};

/// How much of the text that one walk reads stays in memory. The rest is read again on demand.
const RESIDENT_BYTES: usize = 2 << 20;

pub(super) struct Walk {
    root: Root,
    start: Arc<Route>,
    confinement: Confinement,
    files: Arc<dyn Files>,
    bytes_read: AtomicUsize,
}

/// A directory that the walk has come to, and has yet to compare with the disk.
struct ReachedDir<'a> {
    dir: &'a mut Dir,
    /// From the root, with `/` between the steps.
    path: String,
    /// The links that led here.
    route: Arc<Route>,
}

#[derive(Default)]
pub(super) struct Found {
    pub(super) skills: Vec<Arc<Skill>>,
    pub(super) problems: Vec<Problem>,
    /// The real directories that links lead into.
    pub(super) targets: Vec<PathBuf>,
    /// The tree has learned something worth storing.
    pub(super) has_changed: bool,
    /// The skills behind a link, with the real path of their file.
    linked: Vec<(Arc<Skill>, PathBuf)>,
}

impl Walk {
    pub(super) fn new(root: Root, real: PathBuf, confinement: Confinement) -> Self {
        let files = Arc::new(OnDisk(confinement.clone()));
        Self { root, start: Route::root(real), confinement, files, bytes_read: AtomicUsize::new(0) }
    }

    pub(super) fn run(&self, tree: &mut Dir) -> Found {
        let mut found = Found::default();
        let mut followed = Followed::default();
        let mut level =
            vec![ReachedDir { dir: tree, path: String::new(), route: self.start.clone() }];
        for _ in 0..=MAX_DEPTH {
            for part in parallel::chunks(&mut level, |dirs| self.refresh_dirs(dirs)) {
                found.append(part);
            }
            let (links, dirs) =
                level.into_iter().flat_map(subdirectories).partition(|it| it.dir.is_link);
            level = dirs;
            level.extend(self.follow(links, &mut followed, &mut found.problems));
        }
        for left_over in &level {
            found.problems.push(too_deep().at(self.root.join(&left_over.path)));
        }

        self.add_linked(&mut found);
        found.skills.sort_by(|a, b| a.path().cmp(&b.path()));
        found.problems.sort_by(|a, b| a.path.cmp(&b.path));
        found.targets.extend(followed.0);
        found
    }

    /// The links that lead to a directory worth entering.
    fn follow<'a>(
        &self,
        mut links: Vec<ReachedDir<'a>>,
        followed: &mut Followed,
        problems: &mut Vec<Problem>,
    ) -> Vec<ReachedDir<'a>> {
        let target = |link: &ReachedDir| match self.root.status(&link.path) {
            Ok(status) if !status.is_dir => Ok(None),
            _ => self.confinement.resolve(&self.root.join(&link.path)).map(Some),
        };
        let targets =
            parallel::chunks(&mut links, |links| Vec::from_iter(links.iter().map(target)));
        let mut entered = Vec::new();
        for (link, target) in links.into_iter().zip(targets.into_iter().flatten()) {
            let Some(target) = target.transpose() else { continue };
            match target.and_then(|target| followed.follow(&link.route, &link.path, target)) {
                Ok(Some(route)) => entered.push(ReachedDir { route, ..link }),
                Ok(None) => {}
                Err(problem) => problems.push(problem.at(self.root.join(&link.path))),
            }
        }
        entered
    }

    /// Adds the skills behind links, less those that were also reached by another route.
    fn add_linked(&self, found: &mut Found) {
        if found.linked.is_empty() {
            return;
        }
        let root = self.root.join("");
        let real_root = self.start.real("");
        let direct = found.skills.iter().filter_map(|skill| skill.path()?.strip_prefix(&root).ok());
        let mut seen: HashSet<_> = direct.map(|path| real_root.join(path)).collect();
        let mut repeats = HashSet::new();
        for (skill, real) in found.linked.drain(..) {
            if seen.insert(real) {
                found.skills.push(skill);
            } else {
                repeats.extend(skill.path().map(PathBuf::from));
            }
        }
        found.problems.retain(|problem| !repeats.contains(&problem.path));
    }

    fn refresh_dirs(&self, dirs: &mut [ReachedDir]) -> Found {
        let mut found = Found::default();
        let mut file_path = String::new();
        for ReachedDir { dir, path, route } in dirs {
            if let Err(error) = self.refresh_listing(dir, path, &mut found) {
                // What it held before must not be served any longer.
                dir.stamp = None;
                dir.files = Default::default();
                dir.dirs = Default::default();
                found.problems.extend(self.refusal(error.into(), path));
            }
            for file in &mut dir.files {
                file_path.clone_from(path);
                push_step(&mut file_path, &file.name);
                self.refresh_file(file, &file_path, route, &mut found);
            }
        }
        found
    }

    fn refresh_listing(&self, dir: &mut Dir, path: &str, found: &mut Found) -> io::Result<()> {
        let stamp = self.root.status(path)?.stamp;
        if stamp.is_none() || stamp != dir.stamp {
            let problems = dir.relist(&self.root.join(path), path.is_empty())?;
            let stamp = stamp.filter(|_| problems.is_empty());
            found.has_changed |= stamp.is_some();
            found.problems.extend(problems);
            dir.stamp = stamp;
        }
        Ok(())
    }

    fn refresh_file(&self, file: &mut SkillFile, path: &str, route: &Route, found: &mut Found) {
        let real =
            match file.is_link.then(|| self.confinement.resolve_markdown(&self.root.join(path))) {
                Some(Ok(real)) => {
                    found.targets.extend(real.parent().map(PathBuf::from));
                    Some(real)
                }
                Some(Err(problem)) => return found.problems.push(problem),
                None => route.is_linked().then(|| route.real(path)),
            };
        if let Err(error) = self.refresh_content(file, path, found) {
            return found.problems.extend(self.refusal(error, path));
        }
        let placed = |problem: &Problem| problem.clone().at(self.root.join(path));
        found.problems.extend(file.problems.iter().map(placed));

        let skill = match file.content.take() {
            None => return,
            Some(Content::Live(skill)) => skill,
            Some(Content::Stored(stored)) => {
                let (Ok(name), (meta, digest)) = (self.name(path), *stored) else { return };
                self.place(Skill::deferred(name, meta, digest, self.files.clone()), path)
            }
        };
        file.content = Some(Content::Live(skill.clone()));
        match real {
            Some(real) => found.linked.push((skill, real)),
            None => found.skills.push(skill),
        }
    }

    fn refresh_content(
        &self,
        file: &mut SkillFile,
        path: &str,
        found: &mut Found,
    ) -> Result<(), ReadError> {
        // The stamp is taken first. If the file changes during the read, it will not match again.
        let Status { is_file, size, stamp, .. } = self.root.status(path)?;
        if stamp.is_some() && stamp == file.stamp {
            return Ok(());
        }
        disk::admit(is_file, size)?;
        let bytes = disk::read_admitted(self.root.file(path)?, size)?;
        let is_document = !layout::is_skill_file(&file.name)
            && layout::flat_skill_name(&file.name)
                .is_some_and(|name| layout::is_plain_document(name, &bytes));
        file.content = None;
        file.problems = Default::default();
        if !is_document {
            match self.parse(path, &bytes) {
                Ok((skill, problems)) => {
                    file.content = Some(Content::Live(skill));
                    file.problems = problems.into();
                }
                Err(problem) => file.problems = [problem].into(),
            }
        }
        file.stamp = stamp;
        found.has_changed |= stamp.is_some();
        Ok(())
    }

    fn parse(&self, path: &str, bytes: &[u8]) -> Result<(Arc<Skill>, Vec<Problem>), Problem> {
        let (skill, problems) = Skill::parse(self.name(path)?, bytes)?;
        let is_resident = self.bytes_read.fetch_add(bytes.len(), Relaxed) < RESIDENT_BYTES;
        let files = self.files.clone();
        let skill = if is_resident { skill.with_files(files) } else { skill.defer(files) };
        Ok((self.place(skill, path), problems))
    }

    /// The name of the skill whose file is at `path`.
    fn name(&self, path: &str) -> Result<SkillName, Problem> {
        Ok(match path.rsplit('/').nth(1) {
            Some(folder) => SkillName::new(folder),
            None if layout::is_skill_file(path) => {
                SkillName::new(&disk::folder_name(&self.root.join("")))
            }
            None => SkillName::new(layout::flat_skill_name(path).unwrap_or(path)),
        }?)
    }

    fn place(&self, skill: Skill, path: &str) -> Arc<Skill> {
        let category = path.rsplitn(3, '/').nth(2).unwrap_or_default();
        skill.with_category(category).with_path(self.root.join(path)).into()
    }

    /// What was deleted during the walk is no problem.
    fn refusal(&self, error: ReadError, path: &str) -> Option<Problem> {
        let is_gone = matches!(&error, ReadError::Io(e) if e.kind() == io::ErrorKind::NotFound);
        (!is_gone).then(|| Problem::from(error).at(self.root.join(path)))
    }
}

impl Found {
    fn append(&mut self, other: Self) {
        self.skills.extend(other.skills);
        self.linked.extend(other.linked);
        self.problems.extend(other.problems);
        self.targets.extend(other.targets);
        self.has_changed |= other.has_changed;
    }
}

fn subdirectories(
    ReachedDir { dir, path, route }: ReachedDir<'_>,
) -> impl Iterator<Item = ReachedDir<'_>> {
    dir.dirs.iter_mut().map(move |dir| {
        let mut path = path.clone();
        push_step(&mut path, &dir.name);
        ReachedDir { dir, path, route: route.clone() }
    })
}

fn push_step(path: &mut String, step: &str) {
    if !path.is_empty() {
        path.push('/');
    }
    path.push_str(step);
}

fn too_deep() -> Problem {
    let message = format!("the folder is more than {MAX_DEPTH} deep, so it was not searched");
    Problem::error("too-deep", message, "move its skills nearer to the root")
}
