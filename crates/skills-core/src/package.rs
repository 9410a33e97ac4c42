//! A folder of skills compiled into a crate.

use std::{
    io,
    path::Path,
    sync::{Arc, OnceLock},
};

use include_dir::{Dir, File};

use crate::{
    BoxError, Files, Problem, ResourceError, ResourcePath, Scan, Skill, SkillName, SkillSource,
    async_trait, layout,
};

/// The skills that a crate ships inside itself. Made by [`package!`](crate::package).
#[derive(Debug)]
pub struct Package {
    name: &'static str,
    root: &'static Dir<'static>,
    scan: OnceLock<Scan>,
}

/// Compiles a folder of skills into a [`Package`], without registering it.
#[macro_export]
macro_rules! package {
    ($folder:tt) => {{
        use $crate::__private::include_dir;
        static ROOT: include_dir::Dir<'static> = include_dir::include_dir!($folder);
        $crate::Package::new(::std::env!("CARGO_PKG_NAME"), &ROOT)
    }};
}

/// Ships a folder of skills inside this crate, for every program that links it.
///
/// ```
/// skills_core::ship_skills!("$CARGO_MANIFEST_DIR/tests/package");
/// # fn main() {}
/// ```
///
/// Cargo notices an edit to one of the files, but not a new one. To catch that too, have a
/// build script print `cargo::rerun-if-changed=` and the folder.
#[macro_export]
macro_rules! ship_skills {
    ($folder:tt) => {
        $crate::register_source!($crate::package!($folder));
    };
}

impl Package {
    #[doc(hidden)]
    pub fn new(name: &'static str, root: &'static Dir<'static>) -> Self {
        Self { name, root, scan: OnceLock::new() }
    }

    /// The package's skills, read on the first call.
    pub fn skills(&self) -> &Scan {
        self.scan.get_or_init(|| {
            let mut scan = Scan::default();
            self.walk(self.root, &mut scan);
            if skill_file(self.root).is_none() {
                self.add_flat_files(&mut scan);
            }
            scan
        })
    }

    fn walk(&self, folder: &'static Dir<'static>, scan: &mut Scan) {
        let file = skill_file(folder);
        if let Some(file) = file {
            let name = Some(last_step(folder.path())).filter(|name| !name.is_empty());
            self.add(name.unwrap_or(self.name), Embedded { file, folder: Some(folder) }, scan);
        }
        for child in folder.dirs() {
            let name = last_step(child.path());
            let is_support = file.is_some() && layout::is_support_folder(name);
            if !is_support && !layout::is_skipped_folder(name) {
                self.walk(child, scan);
            }
        }
    }

    fn add_flat_files(&self, scan: &mut Scan) {
        for file in self.root.files() {
            if let Some(name) = layout::flat_skill_name(last_step(file.path()))
                && !layout::is_plain_document(name, file.contents())
            {
                self.add(name, Embedded { file, folder: None }, scan);
            }
        }
    }

    fn add(&self, name: &str, files: Embedded, scan: &mut Scan) {
        let place = Path::new(self.name).join(files.file.path());
        let parsed = SkillName::new(name)
            .map_err(Problem::from)
            .and_then(|name| Skill::parse(name, files.file.contents()));
        match parsed {
            Ok((skill, problems)) => {
                let above = files.folder.and_then(|folder| folder.path().parent());
                let category = above.and_then(Path::to_str).unwrap_or_default();
                scan.skills.push(skill.with_category(category).with_files(Arc::new(files)).into());
                scan.problems.extend(problems.into_iter().map(|problem| problem.at(&place)));
            }
            Err(problem) => scan.problems.push(problem.at(place)),
        }
    }
}

#[async_trait]
impl SkillSource for Package {
    fn name(&self) -> &str {
        self.name
    }

    async fn scan(&self) -> Result<Scan, BoxError> {
        Ok(self.skills().clone())
    }
}

/// One skill's files. A flat skill has no folder.
#[derive(Debug)]
struct Embedded {
    file: &'static File<'static>,
    folder: Option<&'static Dir<'static>>,
}

impl Files for Embedded {
    fn source(&self, _: &Skill) -> io::Result<Vec<u8>> {
        Ok(self.file.contents().to_vec())
    }

    fn resources(&self, _: &Skill) -> Vec<String> {
        let Some(root) = self.folder else { return Vec::new() };
        let mut paths = Vec::new();
        let mut pending = vec![root];
        while let Some(folder) = pending.pop() {
            pending
                .extend(folder.dirs().filter(|d| !layout::is_skipped_folder(last_step(d.path()))));
            let files = folder.files().filter(|file| file.path() != self.file.path());
            let inside = files.filter_map(|file| file.path().strip_prefix(root.path()).ok());
            paths.extend(inside.map(|path| path.to_string_lossy().into_owned()));
        }
        paths.sort();
        paths
    }

    fn resource(&self, _: &Skill, path: &ResourcePath) -> Result<Vec<u8>, ResourceError> {
        self.folder
            .and_then(|folder| folder.get_file(folder.path().join(path.as_str())))
            .map(|file| file.contents().to_vec())
            .ok_or_else(|| ResourceError::NotFound(path.as_str().to_owned()))
    }
}

fn skill_file(folder: &'static Dir<'static>) -> Option<&'static File<'static>> {
    folder.files().find(|file| layout::is_skill_file(last_step(file.path())))
}

fn last_step(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
