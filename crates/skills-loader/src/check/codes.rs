//! Every kind of problem that loading or checking can report.

/// A kind of [`Problem`](skills_core::Problem).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Code {
    /// The stable name.
    pub name: &'static str,
    /// What it means, in a line.
    pub meaning: &'static str,
    /// Whether [`Report::fix`](super::Report::fix) repairs it, where there is one right answer.
    pub is_fixable: bool,
}

/// A name that is not among [`CODES`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no problem code {name:?}; the nearest is `{nearest}`")]
pub struct UnknownCode {
    name: String,
    nearest: &'static str,
}

impl Code {
    /// The code of this name.
    pub fn named(name: &str) -> Result<&'static Self, UnknownCode> {
        CODES.iter().find(|code| code.name == name).ok_or_else(|| {
            let likeness = |code: &Self| strsim::sorensen_dice(name, code.name);
            let nearest = CODES.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            UnknownCode { name: name.to_owned(), nearest: nearest.map_or("", |code| code.name) }
        })
    }
}

const fn code(name: &'static str, meaning: &'static str) -> Code {
    Code { name, meaning, is_fixable: false }
}

const fn fixable(name: &'static str, meaning: &'static str) -> Code {
    Code { name, meaning, is_fixable: true }
}

/// Every code, in the order in which a skill meets them: finding, reading, checking.
pub const CODES: &[Code] = &[
    code("untrusted-key", "A project's configuration sets what it may not, which is ignored."),
    code("source-failed", "A source returned an error or panicked."),
    code("source-timeout", "A source gave no answer in time."),
    code("missing-folder", "A path that was named does not exist, or is not a folder."),
    code("unreadable", "A file or folder cannot be read."),
    code("not-a-file", "A skill's file is a folder, pipe, socket or device."),
    code("too-deep", "A folder lies more than 32 below its root."),
    code("dead-symlink", "A link points to nothing."),
    code("symlink-loop", "A link leads back to itself."),
    code("symlink-escape", "A project's link leaves the project, or ends at no Markdown file."),
    code("invalid-name", "A name is not Unicode, or has a control character or a backslash."),
    code("name-clash", "Two skills in one root, or in the paths checked, have one name."),
    code("file-too-large", "A file is over 4 MiB."),
    code("empty-file", "A skill's file is empty."),
    code("not-text", "A file is binary, or UTF-16 without a byte order mark."),
    code("invalid-encoding", "Bytes that are not UTF-8 were replaced."),
    code("frontmatter-too-large", "The frontmatter is over 64 KiB."),
    code("frontmatter-too-complex", "The frontmatter nests too deeply, or expands past 1 MiB."),
    code("invalid-yaml", "The frontmatter is not YAML, and cannot be repaired."),
    code("toml-frontmatter", "The frontmatter is TOML, so its keys have no effect."),
    code("unclosed-frontmatter", "The closing `---` is missing."),
    fixable("unquoted-value", "A value has a colon, quote or other character that YAML reserves."),
    fixable("unquoted-hash", "A description has a ` #`, where other readers cut it short."),
    fixable("missing-space", "A key is not followed by a colon and a space."),
    fixable("tab-indentation", "The frontmatter is indented with tabs or no-break spaces."),
    fixable("repeated-key", "A key stands twice. Only an exact copy is removed."),
    code("control-character", "The frontmatter has a control character or a colour code."),
    code("bad-indentation", "A key is out of line with its siblings."),
    code("stray-line", "A line of the frontmatter has no key."),
    code("broken-collection", "A list or mapping has brackets or quotes that do not match."),
    code("no-skills", "A path that was given to `check` holds no skill."),
    code("missing-description", "There is no description. It is an error if no prose stands in."),
    code("vague-description", "A description is a placeholder, or says little beyond the name."),
    code("duplicate-description", "Two skills' descriptions have the same words."),
    code("dead-see-also", "A related skill does not exist."),
    code("dead-link", "The body points to a bundled file that does not exist."),
    code("unmet-requirement", "This machine lacks what the skill requires."),
    code("long-always-on", "An always-on body is over 1,000 tokens."),
    code("credential", "The file holds what looks like a real credential."),
    code("hidden-text", "The file holds characters that a reviewer cannot see."),
    code("fix-failed", "A repaired file could not be written."),
    code("spec-layout", "Strict: the skill is not a folder with a `SKILL.md`."),
    code("spec-frontmatter", "Strict: the file does not open with frontmatter in UTF-8."),
    code("spec-yaml", "Strict: the frontmatter uses YAML that the reference validator refuses."),
    code("spec-name", "Strict: `name` is missing, malformed, or not the folder's."),
    code("spec-description", "Strict: `description` is not 1 to 1,024 characters of text."),
    code("spec-key", "Strict: a top-level key is not in the specification."),
    code("spec-value", "Strict: an optional key has a value of the wrong kind or length."),
];
