//! Tells a skill's author what to mend.
//!
//! ```
//! use skills_core::{Catalog, Skill};
//! use skills_loader::check::Check;
//!
//! let text = "---\ndescription: Use when shipping a release\nsee-also: rollback\n---\nTag it.";
//! let catalog: Catalog = [Skill::from_text("deploy", text)?].into_iter().collect();
//!
//! let report = Check::new().catalog(&catalog);
//! assert_eq!(report.problems[0].code, "dead-see-also");
//! assert!(report.passed, "it is only a warning");
//! # Ok::<(), skills_core::Problem>(())
//! ```

mod codes;
mod content;
mod descriptions;
mod links;
mod plugins;
mod spec;

use std::{
    collections::{BTreeSet, HashSet},
    path::{Path, PathBuf},
};

use skills_core::{
    Catalog, Entry, HiddenBy, Layer, Problem, Scan, Scope, Severity, Skill, format, layout,
};

pub use self::codes::{CODES, Code, UnknownCode};
use self::links::Names;
use crate::{
    Folder, disk, folder,
    loader::{Layered, Lists, drop_repeats, merge},
    parallel,
};

/// What to hold skills to. Its methods block.
#[derive(Clone, Debug, Default)]
pub struct Check {
    is_strict: bool,
    allowed: Vec<&'static str>,
    known: Vec<String>,
}

/// What a [`Check`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The problems that are not allowed, by path and line.
    pub problems: Vec<Problem>,
    /// How many skills were read.
    pub skills: usize,
    /// There is no error, and in a strict check no warning.
    pub passed: bool,
    fixable: BTreeSet<PathBuf>,
}

/// What [`Report::fix`] did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Fixed {
    /// The files that were rewritten.
    pub files: Vec<PathBuf>,
    /// Why others could not be.
    pub problems: Vec<Problem>,
}

impl Check {
    /// A check for what keeps a skill from working here.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also holds skills to the Agent Skills specification, and fails on a warning.
    pub fn strict(self, is_strict: bool) -> Self {
        Self { is_strict, ..self }
    }

    /// Leaves out the problems with this code, which must be one of [`CODES`].
    pub fn allow(mut self, code: &str) -> Result<Self, UnknownCode> {
        self.allowed.push(Code::named(code)?.name);
        Ok(self)
    }

    /// Names skills that exist elsewhere, such as built-in ones, and so may be referred to.
    pub fn known(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.known.extend(names.into_iter().map(Into::into));
        self
    }

    /// Checks Markdown files, skills' folders or whole roots.
    ///
    /// The result is the same on any machine: no default folder or requirement is looked at.
    pub fn paths(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Report {
        let paths = paths.into_iter().map(|path| disk::absolute(path.as_ref()));
        let mut scans: Vec<_> = paths.map(|path| scan(&path)).collect();
        drop_repeats(scans.iter_mut());
        let mut skills = Vec::new();
        let mut problems = Vec::new();
        for scan in scans {
            skills.extend(scan.skills);
            problems.extend(scan.problems);
        }
        // One source for each plugin and one for the rest, so that namesakes clash where they
        // would have shadowed each other.
        let mut sources = vec![Scan { skills: Vec::new(), problems }];
        for skills in plugins::by_namespace(skills) {
            sources.push(Scan { skills, problems: Vec::new() });
        }
        let layered = |scan| Layered { layer: Layer::User, scope: Scope::USER, scan };
        let catalog = merge(sources.into_iter().map(layered).collect(), &Lists::default(), None);
        let hidden = catalog.hidden().iter().map(|hidden| &hidden.entry);
        self.report(&catalog, catalog.entries().iter().chain(hidden).collect())
    }

    /// Checks a loaded catalog, with its requirements.
    ///
    /// Left out are the skills that are shadowed or disabled, and those that are compiled in.
    pub fn catalog(&self, catalog: &Catalog) -> Report {
        let clashed = catalog.hidden().iter().filter(|hidden| hidden.by == HiddenBy::Clash);
        let entries = catalog.entries().iter().chain(clashed.map(|hidden| &hidden.entry));
        let is_editable = |entry: &&Entry| !matches!(entry.layer, Layer::BuiltIn | Layer::Package);
        self.report(catalog, entries.filter(is_editable).collect())
    }

    fn report(&self, catalog: &Catalog, mut entries: Vec<&Entry>) -> Report {
        let names = Names::new(catalog, &self.known);
        let lint = |entries: &mut [&Entry]| -> Vec<_> {
            entries.iter().flat_map(|entry| self.lint(entry, &names)).collect()
        };
        let mut problems = catalog.problems().to_vec();
        problems.extend(parallel::chunks(&mut entries, lint).into_iter().flatten());
        problems.extend(descriptions::repeated(&entries));
        problems.retain(|problem| !self.allowed.contains(&&*problem.code));
        problems.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));

        // A linked skill belongs to someone else's repository.
        let own =
            entries.iter().filter(|entry| matches!(entry.layer, Layer::Project | Layer::User));
        let own: HashSet<_> = own.filter_map(|entry| entry.path()).collect();
        let fixable = problems.iter().filter(|problem| {
            own.contains(&*problem.path) && Code::named(&problem.code).is_ok_and(|c| c.is_fixable)
        });
        Report {
            skills: entries.len(),
            passed: problems.iter().all(|p| !self.is_strict && p.severity == Severity::Warning),
            fixable: fixable.map(|problem| problem.path.clone()).collect(),
            problems,
        }
    }

    fn lint(&self, entry: &Entry, names: &Names) -> Vec<Problem> {
        // Read afresh, so that a large library's text does not stay in memory.
        let bytes = match entry.source() {
            Ok(bytes) => bytes,
            Err(error) => return vec![disk::unreadable(&error).at(place(entry))],
        };
        let text = format::decode(&bytes).0;
        let mut problems = Vec::new();
        problems.extend(descriptions::weak(entry, &text));
        problems.extend(content::lint(entry, &text));
        problems.extend(links::dead_see_also(entry, &text, names));
        problems.extend(links::dead_resources(entry, &text));
        if self.is_strict {
            problems.extend(spec::lint(entry, &bytes));
        }
        problems.into_iter().map(|problem| problem.at(place(entry))).collect()
    }
}

impl Report {
    /// Repairs the problems that have one right answer, and touches no other byte.
    ///
    /// Each file is replaced in one step. Check again to see what is left.
    pub fn fix(&self) -> Fixed {
        let mut fixed = Fixed::default();
        for path in &self.fixable {
            match fix_file(path) {
                Ok(true) => fixed.files.push(path.clone()),
                Ok(false) => {}
                Err(error) => {
                    let message = format!("the file could not be repaired: {error}");
                    let help = "make it and its folder writable, or edit it by hand";
                    fixed.problems.push(Problem::error("fix-failed", message, help).at(path));
                }
            }
        }
        fixed
    }
}

fn fix_file(path: &Path) -> Result<bool, disk::ReadError> {
    // A link stays a link.
    let real = dunce::canonicalize(path)?;
    let Some(bytes) = format::fix(&disk::read(&real)?) else { return Ok(false) };
    disk::replace(&real, &bytes)?;
    Ok(true)
}

fn scan(path: &Path) -> Scan {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut scan = match path.metadata() {
        Ok(metadata) if metadata.is_dir() => Folder::new(path).scan_blocking(),
        Ok(_) if layout::flat_skill_name(&name).is_some() => folder::read_skill(path),
        Ok(_) => Scan::default(),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound && !path.is_symlink() => {
            let message = "there is no such file or folder";
            let problem = Problem::error("missing-folder", message, "correct the path");
            Scan { skills: Vec::new(), problems: vec![problem.at(path)] }
        }
        Err(_) => Folder::new(path).scan_blocking(),
    };
    if scan.skills.is_empty() && scan.problems.is_empty() {
        let help = "name a SKILL.md, a skill's folder, or a folder of skills";
        scan.problems.push(Problem::warning("no-skills", "there is no skill here", help).at(path));
    }
    scan
}

/// The skill's file, or its name where it has none.
fn place(skill: &Skill) -> PathBuf {
    skill.path().map_or_else(|| (*skill.qualified_name()).into(), PathBuf::from)
}

/// Puts a problem on the line of the first of `keys` that the frontmatter has.
fn on_key(problem: Problem, text: &str, keys: &[&str]) -> Problem {
    match keys.iter().find_map(|key| format::line_of_key(text, key)) {
        Some(line) => problem.on_line(line),
        None => problem,
    }
}

/// Turns byte offsets into line numbers.
struct Lines(Vec<usize>);

impl Lines {
    fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(at, _)| at).collect())
    }

    fn at(&self, offset: usize) -> usize {
        self.0.partition_point(|newline| *newline < offset) + 1
    }
}
