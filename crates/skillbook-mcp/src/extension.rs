//! The protocol's skills extension: each skill with its frontmatter and a manifest of its files.
//!
//! Everything here reads files, and so blocks.

use std::collections::BTreeMap;

use rmcp::{
    ErrorData,
    model::{
        DIRECTORY_MIME_TYPE, GetSkillResult, ListSkillsResult, PaginatedRequestParams, Resource,
        Skill, SkillFrontmatter, SkillResource, SkillResources,
    },
};
use sha2::{Digest, Sha256};
use skills_core::{Catalog, Entry, format, text::shorten};

use crate::{
    Client,
    address::{self, Address, Bundled, OWN_FILE},
    listing,
};

/// Smaller than other lists' pages, since every file of each skill is read.
const PAGE: usize = 100;
/// A skill with more than this gets no manifest, so that it cannot hold up the list.
const MAX_FILES: usize = 512;
const MAX_BYTES: u64 = 16 << 20;

pub(crate) fn list(
    catalog: &Catalog,
    request: Option<PaginatedRequestParams>,
    client: &dyn Client,
) -> Result<ListSkillsResult, ErrorData> {
    let shown = |entry: &Entry| if client.has_skill(entry) { None } else { describe(entry) };
    let (skills, next_cursor) = listing::page(catalog, request, PAGE, shown)?;
    let mut result = ListSkillsResult::with_all_items(skills);
    result.next_cursor = next_cursor;
    Ok(result)
}

pub(crate) fn get(catalog: &Catalog, uri: &str) -> Result<GetSkillResult, ErrorData> {
    let skill = Address::resolve(catalog, uri).and_then(|address| describe(&address.entry));
    // An alias finds the skill, but is not its address.
    let skill = skill.filter(|skill| skill.uri == uri).ok_or_else(|| {
        let cause = format!("no skill is at {}; `skills/list` has them", shorten(uri, 200));
        ErrorData::invalid_params(cause, None)
    })?;
    Ok(GetSkillResult::new(skill))
}

/// What lies directly in a folder of a skill, or `None` if there is no such folder.
pub(crate) fn children(folder: &Address) -> Option<Vec<Resource>> {
    let prefix = match folder.path.trim_end_matches('/') {
        "" => String::new(),
        path => format!("{path}/"),
    };
    let mut paths = folder.entry.resources();
    paths.push(OWN_FILE.to_owned());

    let mut children = BTreeMap::new();
    for inside in paths.iter().filter_map(|path| path.strip_prefix(&prefix)) {
        let subfolder = inside.split_once('/').map(|(name, _)| name);
        let name = subfolder.unwrap_or(inside);
        let mut child =
            Resource::new(address::uri(&folder.entry, &format!("{prefix}{name}")), name);
        if subfolder.is_some() {
            child = child.with_mime_type(DIRECTORY_MIME_TYPE);
        }
        children.insert(name, child);
    }
    (!children.is_empty()).then(|| children.into_values().collect())
}

pub(crate) fn no_directory(uri: &str) -> ErrorData {
    ErrorData::invalid_params(format!("no skill has a folder at {}", shorten(uri, 200)), None)
}

/// A client offers these skills to its model, so only what recall may offer is among them.
///
/// The extension also asks that the frontmatter state a description, and a portable name that is
/// the folder's. One skill that breaks its rules would fail the whole list.
fn describe(entry: &Entry) -> Option<Skill> {
    if !entry.is_offered() {
        return None;
    }
    let text = address::own_text(entry).ok()?;
    let (plain_text, _) = format::decode(text.as_bytes());
    let frontmatter = format::frontmatter(&plain_text).ok()??;
    let frontmatter: SkillFrontmatter = serde_json::from_value(frontmatter).ok()?;

    let files = manifest(entry, &text).map_or(SkillResources::Dynamic, SkillResources::Files);
    let skill = Skill::new(address::uri(entry, OWN_FILE), frontmatter, files);
    skill.validate().is_ok().then_some(skill)
}

/// Every file that is served, or `None` if they are too many, too large or not all readable.
fn manifest(entry: &Entry, own_text: &str) -> Option<Vec<SkillResource>> {
    let paths = entry.resources();
    if paths.len() >= MAX_FILES {
        return None;
    }
    let mut files = vec![file(entry, OWN_FILE, own_text.as_bytes())];
    let mut total = 0;
    for path in paths {
        let file = file(entry, &path, Bundled::read(entry, &path).ok()?.as_bytes());
        total += file.size;
        if total > MAX_BYTES {
            return None;
        }
        files.push(file);
    }
    Some(files)
}

fn file(entry: &Entry, path: &str, bytes: &[u8]) -> SkillResource {
    let hex: String = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
    SkillResource::new(address::uri(entry, path), format!("sha256:{hex}"), bytes.len() as u64)
}
