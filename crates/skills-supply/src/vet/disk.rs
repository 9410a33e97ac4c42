//! Vets skills where they lie, hidden files included.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use skills_core::{Catalog, Severity, Skill, layout, parallel};
use walkdir::{DirEntry, WalkDir};

use super::{
    Finding, in_order, judge,
    passage::{MAX_FILE_BYTES, Passage, Place},
    vet, vet_file,
};

/// Of a skill with more files or bytes, the rest is reported instead of being read.
const MAX_FILES: usize = 10_000;
const MAX_SKILL_BYTES: usize = 256 << 20;

/// What was found in several skills.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Vetted {
    /// How many skills were read.
    pub skills: usize,
    /// Their findings, skill by skill. A file on disk is named by its path there.
    pub findings: Vec<Finding>,
}

/// The skills below a folder.
#[derive(Default)]
struct Survey {
    /// The name of each, and its folder or its one file.
    skills: Vec<(String, PathBuf)>,
    /// The places that could not be searched.
    gaps: Vec<Finding>,
}

/// Vets a skill's folder or its `SKILL.md`, a single file, or every skill below a folder.
///
/// A folder that holds no `SKILL.md` at any depth is read whole. It is an error only that the path
/// itself cannot be reached: whatever cannot be read below it is a finding.
pub fn vet_path(path: &Path) -> io::Result<Vetted> {
    if !fs::metadata(path)?.is_dir() {
        return Ok(Vetted { skills: 1, findings: vet_named_file(path) });
    }
    let Survey { skills, gaps } = survey(path);
    if !skills.iter().any(|(_, path)| path.is_dir()) {
        let is_empty = fs::read_dir(path)?.next().is_none();
        let skills = if is_empty { 0 } else { skills.len().max(1) };
        return Ok(Vetted { skills, findings: vet_folder(&folder_name(path), path) });
    }
    let mut findings = parallel::map(skills.iter(), parallel::cores(), |(name, path)| {
        if path.is_dir() { vet_folder(name, path) } else { vet_lone_file(name, path) }
    });
    findings.push(gaps);
    Ok(Vetted { skills: skills.len(), findings: findings.concat() })
}

/// Vets every skill of a library.
///
/// That includes those which are disabled, shadowed or too broken to load, since another agent that
/// reads the same folders may still use them.
pub fn vet_catalog(catalog: &Catalog) -> Vetted {
    let hidden = catalog.hidden().iter().map(|hidden| &hidden.entry);
    let entries: Vec<_> = catalog.entries().iter().chain(hidden).collect();
    let findings = parallel::map(entries.iter(), parallel::cores(), |it| vet_skill(&it.skill));
    let mut vetted = Vetted { skills: entries.len(), findings: findings.concat() };

    let mut seen: HashSet<_> = entries.iter().filter_map(|entry| entry.skill.path()).collect();
    for problem in catalog.problems().iter().filter(|it| it.severity == Severity::Error) {
        let path = problem.path.as_path();
        let is_markdown = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md"));
        if is_markdown && path.is_file() && seen.insert(path) {
            vetted.skills += 1;
            vetted.findings.extend(vet_named_file(path));
        }
    }
    vetted
}

/// Vets its whole folder if it has one, and else what its source serves.
fn vet_skill(skill: &Skill) -> Vec<Finding> {
    let name = skill.name().as_str();
    if let Some(path) = skill.path().filter(|path| path.exists()) {
        return match skill_folder(path) {
            Some(folder) => vet_folder(name, folder),
            None => vet_lone_file(name, path),
        };
    }
    let mut findings = match skill.source() {
        Ok(bytes) => vet(name, [("SKILL.md", bytes)]),
        Err(error) => unread(name, Path::new("SKILL.md"), &error.to_string()),
    };
    for path in skill.resources() {
        findings.extend(match skill.resource(&path) {
            Ok(bytes) => vet_file(name, &path, &bytes),
            Err(error) => unread(name, Path::new(&path), &error.to_string()),
        });
    }
    in_order(findings)
}

/// A `SKILL.md` stands for its folder.
fn vet_named_file(path: &Path) -> Vec<Finding> {
    match skill_folder(path) {
        Some(folder) => vet_folder(&folder_name(folder), folder),
        None => vet_lone_file(&path.file_stem().unwrap_or_default().to_string_lossy(), path),
    }
}

fn survey(root: &Path) -> Survey {
    let mut survey = Survey::default();
    let mut walk = WalkDir::new(root).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                survey.gaps.extend(unwalked(&folder_name(root), root, &error));
                continue;
            }
        };
        let path = entry.path();
        let name = entry.file_name().to_string_lossy();
        // Installers link skills into a library, so a link to a skill's folder is followed.
        let is_skill = holds_skill_file(path);
        if is_skill {
            survey.skills.push((folder_name(path), path.to_owned()));
        } else if let Some(name) = layout::flat_skill_name(&name).filter(|_| is_flat(&entry)) {
            survey.skills.push((name.to_owned(), path.to_owned()));
        } else if entry.path_is_symlink() && path.is_dir() && !stays_inside(path, root) {
            // It may lead to skills, but to follow it could be to walk the whole disk.
            let cause = "it is a link to a folder elsewhere, which is vetted only if it is named";
            survey.gaps.extend(unread(&name, path, cause));
        }
        if entry.file_type().is_dir() && (is_skill || name == ".git") {
            walk.skip_current_dir();
        }
    }
    survey
}

/// Whether a file stands where a skill without a folder can: in the root, or in any `skills`.
fn is_flat(entry: &DirEntry) -> bool {
    let is_in_library = entry.path().parent().is_some_and(|folder| folder.ends_with("skills"));
    !entry.path().is_dir() && (entry.depth() == 1 || is_in_library)
}

fn holds_skill_file(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| layout::is_skill_file(&entry.file_name().to_string_lossy()))
}

/// The folder of a `SKILL.md`.
fn skill_folder(file: &Path) -> Option<&Path> {
    let folder = file.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    layout::is_skill_file(&file.file_name()?.to_string_lossy()).then_some(folder)
}

fn vet_folder(skill: &str, folder: &Path) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut files = 0;
    let mut bytes_read = 0;
    let mut walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                findings.extend(unwalked(skill, folder, &error));
                continue;
            }
        };
        let path = entry.path();
        if entry.file_type().is_dir() {
            if entry.depth() == 1 && entry.file_name() == ".git" {
                walk.skip_current_dir();
                let passage = Passage::new(Place::Binary, 1, "it is git's own folder");
                findings.extend(judge(skill, &path.to_string_lossy(), &passage));
            }
            continue;
        }
        files += 1;
        if files > MAX_FILES || bytes_read > MAX_SKILL_BYTES {
            let cause = "the skill is over the limit of 10,000 files or 256 MiB, from this file on";
            findings.extend(unread(skill, path, cause));
            break;
        }
        if entry.path_is_symlink() && !stays_inside(path, folder) {
            findings.extend(unread(skill, path, "it is a link that leaves the skill's folder"));
        } else if !path.is_dir() {
            let bytes = read(path);
            bytes_read += bytes.as_ref().map_or(0, Vec::len);
            findings.extend(vet_read(skill, path, bytes));
        }
    }
    in_order(findings)
}

fn vet_lone_file(skill: &str, path: &Path) -> Vec<Finding> {
    in_order(vet_read(skill, path, read(path)))
}

fn vet_read(skill: &str, path: &Path, bytes: io::Result<Vec<u8>>) -> Vec<Finding> {
    match bytes {
        Ok(bytes) => vet_file(skill, &path.to_string_lossy(), &bytes),
        Err(error) => unread(skill, path, &error.to_string()),
    }
}

/// Reads one byte past the limit at most, which is enough to tell that a file is over it.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    // To open a named pipe would wait for ever.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A link that leads nowhere does not: on another machine it may lead anywhere.
fn stays_inside(link: &Path, folder: &Path) -> bool {
    match (dunce::canonicalize(link), dunce::canonicalize(folder)) {
        (Ok(target), Ok(folder)) => target.starts_with(folder),
        _ => false,
    }
}

fn unread(skill: &str, path: &Path, cause: &str) -> Vec<Finding> {
    judge(skill, &path.to_string_lossy(), &Passage::new(Place::Unread, 1, cause))
}

fn unwalked(skill: &str, root: &Path, error: &walkdir::Error) -> Vec<Finding> {
    let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
    unread(skill, error.path().unwrap_or(root), &cause)
}

/// A path such as `.` has no name until it is resolved.
fn folder_name(folder: &Path) -> String {
    let resolved = dunce::canonicalize(folder).unwrap_or_default();
    folder.file_name().or(resolved.file_name()).unwrap_or_default().to_string_lossy().into_owned()
}
