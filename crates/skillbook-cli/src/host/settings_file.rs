//! A host's settings file, in JSON or TOML: read, and rewritten without harm to the rest of it.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use jsonc_parser::{ParseOptions, cst::CstRootNode};
use serde_json::Value;
use skills_core::Problem;
use tempfile::NamedTempFile;

/// `.claude.json` holds the history of every project, and grows to megabytes.
const MAX_BYTES: u64 = 64 << 20;
const MAX_LINKS: usize = 40;
const BOM: &str = "\u{feff}";

/// Comments and trailing commas, but nothing that would hide a slip.
const JSON: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The settings in a file, or null if there is none.
pub(crate) fn read(path: &Path) -> Result<Value, Problem> {
    let file = SettingsFile::open(path)?;
    if file.is_toml() {
        toml::from_str(&file.text).map_err(|error| file.bad_toml(error.message(), error.span()))
    } else {
        let value = jsonc_parser::parse_to_serde_value::<Option<Value>>(&file.text, &JSON);
        Ok(value.map_err(|error| file.bad_json(&error))?.unwrap_or_default())
    }
}

/// A file's text as it was found. That of a missing file is empty.
pub(crate) struct SettingsFile {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    has_bom: bool,
}

impl SettingsFile {
    pub(crate) fn open(path: &Path) -> Result<Self, Problem> {
        let text = match fs::metadata(path) {
            Err(e)
                if matches!(e.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
            {
                Ok(String::new())
            }
            Ok(file) if !file.is_file() => Err(io::Error::other("it is not a regular file")),
            Ok(file) if file.len() > MAX_BYTES => Err(io::Error::other("it is over 64 MiB")),
            _ => fs::read_to_string(path),
        };
        let text = text.map_err(|error| {
            let cause = format!("cannot read the host's settings: {error}");
            Problem::error("host-settings", cause, "make it a UTF-8 file that you can read")
                .at(path)
        })?;
        let (has_bom, text) = (text.starts_with(BOM), text.trim_start_matches(BOM).to_owned());
        Ok(Self { path: path.to_owned(), text, has_bom })
    }

    pub(crate) fn is_toml(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "toml")
    }

    /// Parses the file's text, or an edited version of it.
    pub(crate) fn json(&self, text: &str) -> Result<CstRootNode, Problem> {
        CstRootNode::parse(text, &JSON).map_err(|error| self.bad_json(&error))
    }

    pub(crate) fn toml(&self) -> Result<toml_edit::DocumentMut, Problem> {
        self.text.parse().map_err(|e: toml_edit::TomlError| self.bad_toml(e.message(), e.span()))
    }

    /// It parses, but is not what the host expects.
    pub(crate) fn invalid(&self, cause: impl Into<String>) -> Problem {
        Problem::error("host-settings", cause, "mend the file, and try again").at(&self.path)
    }

    /// The text, on the disk but not yet in the file's place.
    pub(crate) fn draft(&self, text: &str) -> Result<Draft, Problem> {
        let draft = || {
            let target = self.target();
            let folder = target.parent().unwrap_or(&target);
            fs::create_dir_all(folder)?;
            let mut file = crate::draft::create(folder)?;
            if let Ok(permissions) = fs::metadata(&target).map(|old| old.permissions()) {
                if permissions.readonly() {
                    return Err(io::Error::other("it is read-only"));
                }
                file.as_file().set_permissions(permissions)?;
            }
            write!(file, "{}{text}", if self.has_bom { BOM } else { "" })?;
            file.as_file().sync_all()?;
            Ok(Draft { file, target })
        };
        draft().map_err(|error| unwritable(&self.path, &error))
    }

    /// Clears away the drafts that a killed run left beside the file.
    pub(crate) fn remove_abandoned_drafts(&self) {
        if let Some(folder) = self.target().parent() {
            crate::draft::remove_abandoned(folder);
        }
    }

    /// A dotfile is often a link into a repository, and must stay one.
    fn target(&self) -> PathBuf {
        let mut target = self.path.clone();
        for _ in 0..MAX_LINKS {
            let Ok(next) = fs::read_link(&target) else { break };
            target = target.with_file_name("").join(next);
        }
        target
    }

    fn bad_json(&self, error: &jsonc_parser::errors::ParseError) -> Problem {
        self.invalid(format!("this is not JSON: {}", error.kind())).on_line(error.line_display())
    }

    fn bad_toml(&self, cause: &str, span: Option<std::ops::Range<usize>>) -> Problem {
        let before = self.text.bytes().take(span.map_or(0, |span| span.start));
        let line = before.filter(|byte| *byte == b'\n').count() + 1;
        self.invalid(format!("this is not TOML: {cause}")).on_line(line)
    }
}

/// A new text for a file. Dropped, it leaves no trace.
pub(crate) struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    /// Puts it in the file's place, in one step.
    pub(crate) fn keep(self) -> Result<(), Problem> {
        self.file.persist(&self.target).map(drop).map_err(|e| unwritable(&self.target, &e.error))
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Problem {
    let help = "make it writable, or add by hand what `--dry-run` shows";
    Problem::error("host-settings", format!("cannot write the host's settings: {error}"), help)
        .at(path)
}
