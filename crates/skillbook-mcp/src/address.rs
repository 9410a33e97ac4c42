//! A skill's files, by their `skill://` addresses.

use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::{ErrorData, model::ResourceContents};
use skills_core::{Catalog, Entry, format};

use crate::listing::not_found;

pub(crate) const TEMPLATE: &str = "skill://{name}/{+path}";
pub(crate) const OWN_FILE: &str = "SKILL.md";
pub(crate) const MARKDOWN: &str = "text/markdown";
const ESCAPED_IN_NAMES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
const ESCAPED_IN_PATHS: &AsciiSet = &ESCAPED_IN_NAMES.remove(b'/');

/// The address of the file or folder at `path` in a skill's folder.
pub(crate) fn uri(entry: &Entry, path: &str) -> String {
    let name = utf8_percent_encode(entry.name(), ESCAPED_IN_NAMES);
    format!("skill://{name}/{}", utf8_percent_encode(path, ESCAPED_IN_PATHS))
}

/// One of a skill's files or folders, as a `skill://` address names it.
pub(crate) struct Address {
    pub(crate) entry: Entry,
    pub(crate) path: String,
    uri: String,
}

impl Address {
    pub(crate) fn resolve(catalog: &Catalog, uri: &str) -> Option<Self> {
        let address = uri.strip_prefix("skill://")?;
        let (name, path) = address.split_once('/').unwrap_or((address, ""));
        let name = percent_decode_str(name).decode_utf8_lossy();
        let path = percent_decode_str(path).decode_utf8_lossy();
        let entry = catalog.resolve(&name)?.clone();
        Some(Self { entry, path: path.into_owned(), uri: uri.to_owned() })
    }

    pub(crate) fn is_own_file(&self) -> bool {
        self.path.is_empty() || self.path == OWN_FILE
    }

    /// Text as it was written, and any other file as its bytes. This blocks.
    pub(crate) fn read(&self) -> Result<ResourceContents, ErrorData> {
        if self.is_own_file() {
            let text = own_text(&self.entry)?;
            return Ok(ResourceContents::text(text, &self.uri).with_mime_type(MARKDOWN));
        }
        Ok(match Bundled::read(&self.entry, &self.path)? {
            Bundled::Text(text) => ResourceContents::text(text, &self.uri),
            Bundled::Other(bytes) => {
                ResourceContents::blob(BASE64_STANDARD.encode(bytes), &self.uri)
            }
        })
    }
}

/// A skill's own file, as a client gets it. This blocks.
pub(crate) fn own_text(entry: &Entry) -> Result<String, ErrorData> {
    let bytes = entry.source().map_err(|error| not_found(&error.to_string()))?;
    // A skill with a stray byte is still a skill to read.
    Ok(format::exact_text(&bytes).unwrap_or_else(|| format::decode(&bytes).0).into_owned())
}

/// A bundled file, as a client gets it.
pub(crate) enum Bundled {
    /// In UTF-8, whatever the file's encoding.
    Text(String),
    Other(Vec<u8>),
}

impl Bundled {
    /// This blocks.
    pub(crate) fn read(entry: &Entry, path: &str) -> Result<Self, ErrorData> {
        let bytes = entry.resource(path).map_err(|error| not_found(&error.to_string()))?;
        Ok(match format::exact_text(&bytes) {
            Some(text) => Self::Text(text.into_owned()),
            None => Self::Other(bytes),
        })
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Other(bytes) => bytes,
        }
    }
}
