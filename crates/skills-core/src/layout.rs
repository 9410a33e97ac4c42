//! Which files and folders of a library hold skills, judged by their names.
//!
//! Every walker shares these rules, so a folder means the same on disk and inside a package.

const SEARCHED_HIDDEN: [&str; 3] = [".system", ".curated", ".experimental"];
const DEPENDENCIES: [&str; 3] = ["node_modules", "venv", "site-packages"];
const SUPPORT: [&str; 4] = ["assets", "references", "scripts", "templates"];
const DOCUMENTS: [&str; 7] =
    ["readme", "changelog", "license", "licence", "contributing", "agents", "claude"];

const SECRET_NAMES: [&str; 7] =
    ["credentials", "id_dsa", "id_ecdsa", "id_ed25519", "id_rsa", "kubeconfig", "token.json"];
/// Secret in a file of settings, though `secrets.md` or `credentials.py` only speaks of them.
const SECRET_STEMS: [&str; 4] = ["credentials", "secret", "secrets", "client_secret"];
const SETTINGS: [&str; 6] = ["ini", "json", "toml", "txt", "yaml", "yml"];
const SECRET_EXTENSIONS: [&str; 8] = ["env", "jks", "kdbx", "key", "keystore", "p12", "pfx", "ppk"];
/// Endings that mark a copy or a variant, and leave a file what it was.
const VARIANTS: [&str; 10] = [
    "bak",
    "backup",
    "old",
    "orig",
    "local",
    "dev",
    "development",
    "prod",
    "production",
    "staging",
];
const SAMPLES: [&str; 3] = ["example", "sample", "template"];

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
/// secrets, as do those [named for them](is_secret_file), and installed dependencies are no part of
/// the skill.
pub fn is_hidden_resource(path: &str) -> bool {
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    let is_hidden_folder = |name: &str| name.starts_with('.') || DEPENDENCIES.contains(&name);
    file.starts_with('.') || is_secret_file(file) || folders.split('/').any(is_hidden_folder)
}

/// Whether a file is named as credentials are, such as `id_rsa`, `secrets.yml` or `prod.env.bak`.
pub fn is_secret_file(file_name: &str) -> bool {
    let lower = file_name.to_lowercase();
    let mut name = lower.trim_end_matches('~');
    while let Some((original, ending)) = name.rsplit_once('.')
        && VARIANTS.contains(&ending)
    {
        name = original;
    }
    let (stem, extension) = name.rsplit_once('.').unwrap_or_default();
    let is_secret = SECRET_NAMES.contains(&name)
        || (name == "env" && name != lower)
        || SECRET_EXTENSIONS.contains(&extension)
        || (SECRET_STEMS.contains(&stem) && SETTINGS.contains(&extension));
    is_secret && !SAMPLES.iter().any(|sample| stem.contains(sample))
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
