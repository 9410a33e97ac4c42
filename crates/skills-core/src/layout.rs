//! Which files and folders of a library hold skills, judged by their names.
//!
//! Every walker shares these rules, so a folder means the same on disk and inside a package.

const SEARCHED_HIDDEN: [&str; 3] = [".system", ".curated", ".experimental"];
const DEPENDENCIES: [&str; 3] = ["node_modules", "venv", "site-packages"];
const SUPPORT: [&str; 4] = ["assets", "references", "scripts", "templates"];
const DOCUMENTS: [&str; 7] =
    ["readme", "changelog", "license", "licence", "contributing", "agents", "claude"];

/// Whether a file of this name makes its folder a skill.
pub fn is_skill_file(file_name: &str) -> bool {
    file_name.eq_ignore_ascii_case("SKILL.md")
}

/// Whether a folder of this name is never searched: hidden, or full of dependencies.
pub fn is_skipped_folder(name: &str) -> bool {
    (name.starts_with('.') && !SEARCHED_HIDDEN.contains(&name)) || DEPENDENCIES.contains(&name)
}

/// Whether a folder of this name, directly inside a skill, holds only that skill's resources.
pub fn is_support_folder(name: &str) -> bool {
    SUPPORT.iter().any(|support| name.eq_ignore_ascii_case(support))
}

/// The name of the skill that a Markdown file directly in a root would be.
///
/// Repository documents, such as `README.md` and `README.de.md`, have none. Once the file is
/// read, [`is_plain_document`] has the last word.
pub fn flat_skill_name(file_name: &str) -> Option<&str> {
    let (stem, extension) = file_name.rsplit_once('.')?;
    let first_word = stem.split(['.', '-', '_']).next().unwrap_or(stem);
    // `claude-api.md` is a skill, while `README-de.md` and `LICENSE-MIT.md` are not.
    let is_document = DOCUMENTS.iter().any(|document| {
        stem.eq_ignore_ascii_case(document) || first_word == document.to_ascii_uppercase()
    });
    let is_hidden = stem.is_empty() || stem.starts_with('.');
    (extension.eq_ignore_ascii_case("md") && !is_document && !is_hidden).then_some(stem)
}

/// Whether a flat file is a document rather than a skill: named in capitals, and with no
/// description in its frontmatter.
pub fn is_plain_document(name: &str, bytes: &[u8]) -> bool {
    is_in_capitals(name) && !crate::format::may_have_description(bytes)
}

/// Whether a `/`-separated path in a skill's folder is kept from its readers. Hidden files hold
/// secrets, and installed dependencies are no part of the skill.
pub fn is_hidden_resource(path: &str) -> bool {
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    let is_hidden_folder = |name: &str| name.starts_with('.') || DEPENDENCIES.contains(&name);
    file.starts_with('.') || folders.split('/').any(is_hidden_folder)
}

/// A translation counts too: `DESIGN.pt-BR` and `SECURITY_zh`, but not `CI-go`.
fn is_in_capitals(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name);
    let capitals = stem.chars().filter(|c| c.is_uppercase()).count();
    let mut others = stem.split(['-', '_', ' ']).filter(|word| word.contains(char::is_lowercase));
    match (others.next(), others.next()) {
        (None, _) => capitals > 0,
        (Some(language), None) => {
            language.len() == 2 && capitals >= 4 && !stem.starts_with(language)
        }
        _ => false,
    }
}
