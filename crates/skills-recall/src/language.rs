//! Programming languages: those that a project is written in, and those that a text speaks of.

use std::{ffi::OsStr, fs, path::Path};

use skills_core::Skill;

use crate::words;

/// So that a huge folder costs a turn no more than a small one.
const MAX_FILES: usize = 200;
const MAX_FOLDERS: usize = 32;
/// Later in a description, a language is only an example.
const OPENING_BYTES: usize = 80;

struct Language {
    /// Other words for it too.
    names: &'static [&'static str],
    /// Frameworks and tools that imply it.
    implied_by: &'static [&'static str],
    /// The files and file extensions that show it.
    files: &'static [&'static str],
}

const LANGUAGES: [Language; 11] = [
    Language {
        names: &["javascript", "typescript", "js", "ts", "nodejs", "node", "jest", "vitest"],
        implied_by: &["react", "nextjs", "vue", "angular", "svelte", "npm", "eslint", "nestjs"],
        files: &["package.json", "js", "jsx", "ts", "tsx"],
    },
    Language {
        names: &["python", "pytest"],
        implied_by: &["django", "fastapi", "flask", "pandas", "pypi", "ruff", "pip"],
        files: &["pyproject.toml", "requirements.txt", "py"],
    },
    Language { names: &["golang"], implied_by: &["goroutine"], files: &["go.mod", "go"] },
    Language { names: &["rust"], implied_by: &["cargo", "clippy"], files: &["Cargo.toml", "rs"] },
    Language {
        names: &["java", "kotlin", "junit"],
        implied_by: &["springboot", "maven", "gradle"],
        files: &["pom.xml", "gradle", "kts", "java", "kt"],
    },
    Language {
        names: &["dotnet", "csharp", "c#", "xunit"],
        implied_by: &["aspnet", "blazor", "nuget", "msbuild"],
        files: &["csproj", "sln", "slnx", "cs"],
    },
    Language { names: &["ruby", "rspec"], implied_by: &["rails"], files: &["Gemfile", "rb"] },
    Language {
        names: &["php"],
        implied_by: &["laravel", "symfony"],
        files: &["composer.json", "php"],
    },
    Language {
        names: &["swift"],
        implied_by: &["swiftui", "xcode"],
        files: &["xcodeproj", "swift"],
    },
    Language {
        names: &["cpp", "c++"],
        implied_by: &["cmake"],
        files: &["CMakeLists.txt", "cpp", "cc", "hpp"],
    },
    Language { names: &["dart"], implied_by: &["flutter"], files: &["pubspec.yaml", "dart"] },
];

/// Every language's names.
pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    LANGUAGES.iter().flat_map(|language| language.names).copied()
}

/// A set of programming languages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Languages(u16);

impl Languages {
    /// Those of the project in `root`, by the names of the files in it and in its direct
    /// subfolders. No file is opened. This blocks.
    pub fn of_project(root: &Path) -> Self {
        let mut languages = Self::default();
        let mut folders = Vec::new();
        for entry in visible_entries(root) {
            languages = languages.and(Self::of_file(&entry.path()));
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(entry.path());
            }
        }
        folders.sort();
        for entry in folders.iter().take(MAX_FOLDERS).flat_map(|folder| visible_entries(folder)) {
            languages = languages.and(Self::of_file(&entry.path()));
        }
        languages
    }

    /// Those that a text names, or whose files it names.
    pub(crate) fn in_text(text: &str) -> Self {
        let mut languages = Self::default();
        words::split(&text.to_lowercase(), |word| {
            let is_named =
                |it: &Language| it.names.contains(&word) || it.implied_by.contains(&word);
            languages = languages.and(Self::matching(is_named));
        });
        for token in text.split([' ', '\n', ':', ',', '`', ')']).filter(|token| token.contains('.'))
        {
            languages = languages.and(Self::of_file(Path::new(token.trim_end_matches('.'))));
        }
        languages
    }

    /// Those that a skill is for: by its name, or else by how its description opens.
    pub(crate) fn of_skill(skill: &Skill) -> Self {
        // In a sentence "go" is a verb, but not in a name.
        let name = format!("-{}-", skill.name()).replace("-go-", "-golang-");
        let by_name = Self::in_text(&name.replace('.', " "));
        if !by_name.is_empty() {
            return by_name;
        }
        let description = skill.description();
        let opening = &description[..description.floor_char_boundary(OPENING_BYTES)];
        let by_opening = Self::in_text(&opening.replace(".NET", "dotnet").replace('.', " "));
        // A skill that lists several languages is a general one.
        if by_opening.0.count_ones() == 1 { by_opening } else { Self::default() }
    }

    /// Those of either set.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    fn of_file(path: &Path) -> Self {
        let name = path.file_name().and_then(OsStr::to_str).unwrap_or_default();
        let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default();
        Self::matching(|it| it.files.contains(&name) || it.files.contains(&extension))
    }

    fn matching(is_it: impl Fn(&Language) -> bool) -> Self {
        let found = LANGUAGES.iter().enumerate().filter(|(_, language)| is_it(language));
        Self(found.map(|(number, _)| 1 << number).sum())
    }
}

/// A folder that cannot be read shows no language.
fn visible_entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_FILES);
    entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
}
