//! Skills as MCP prompts and resources.

use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::{
    ErrorData,
    model::{PaginatedRequestParams, Prompt, PromptArgument, Resource, ResourceContents},
};
use skills_core::{
    Catalog, Entry, format,
    text::{one_line, shorten},
};

pub(crate) const TEMPLATE: &str = "skill://{name}/{+path}";
pub(crate) const ARGUMENTS: &str = "arguments";
const OWN_FILE: &str = "SKILL.md";
const MARKDOWN: &str = "text/markdown";
const PAGE: usize = 500;
/// Tells a cursor of this server's from any other text.
const CURSOR_PREFIX: &str = "after:";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// One page of the entries that `shown` gives an item for, and the cursor of the next.
///
/// A cursor holds the last name of its page, so skills may come and go between pages.
pub(crate) fn page<T>(
    catalog: &Catalog,
    request: Option<PaginatedRequestParams>,
    shown: fn(&Entry) -> Option<T>,
) -> Result<(Vec<T>, Option<String>), ErrorData> {
    let cursor = cursor(request);
    let last = match &cursor {
        Some(cursor) => cursor.strip_prefix(CURSOR_PREFIX).ok_or_else(bad_cursor)?,
        None => "",
    };
    let mut items = Vec::new();
    let mut last_shown = last;
    for entry in catalog.entries().iter().skip_while(|entry| entry.name().as_str() <= last) {
        let Some(item) = shown(entry) else { continue };
        if items.len() == PAGE {
            return Ok((items, Some(format!("{CURSOR_PREFIX}{last_shown}"))));
        }
        items.push(item);
        last_shown = entry.name();
    }
    Ok((items, None))
}

/// For a list that always comes whole, and so never gives a cursor.
pub(crate) fn refuse_cursor(request: Option<PaginatedRequestParams>) -> Result<(), ErrorData> {
    cursor(request).map_or(Ok(()), |_| Err(bad_cursor()))
}

fn cursor(request: Option<PaginatedRequestParams>) -> Option<String> {
    request?.cursor.filter(|cursor| !cursor.is_empty())
}

fn bad_cursor() -> ErrorData {
    ErrorData::invalid_params("this list gave no such cursor; start again without one", None)
}

/// A person picks a prompt, so those that only a person may call are among them.
pub(crate) fn prompt(entry: &Entry) -> Option<Prompt> {
    if entry.notes.uncarried {
        return None;
    }
    let argument =
        PromptArgument::new(ARGUMENTS).with_description("What to work on").with_required(false);
    Some(Prompt::new(entry.name().as_str(), Some(summary(entry)), Some(vec![argument])))
}

/// Clients let models read resources, so only what a model may see is one.
pub(crate) fn resource(entry: &Entry) -> Option<Resource> {
    if !entry.is_visible() {
        return None;
    }
    let uri = format!("skill://{}/{OWN_FILE}", utf8_percent_encode(entry.name(), ESCAPED));
    let resource = Resource::new(uri, entry.name().as_str());
    Some(resource.with_description(summary(entry)).with_mime_type(MARKDOWN))
}

/// What a prompt puts in the conversation. This blocks.
pub(crate) fn instructions(entry: &Entry, arguments: &str) -> String {
    let warning = entry.availability.missing().map(|missing| {
        one_line(&format!("This skill is unavailable here: it needs {missing}.")) + "\n\n"
    });
    warning.unwrap_or_default() + &entry.instructions(Some(arguments))
}

/// One of a skill's files, as a `skill://` address names it.
pub(crate) struct Address {
    pub(crate) entry: Entry,
    path: String,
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
            let bytes = self.entry.source().map_err(|error| not_found(&error.to_string()))?;
            // A skill with a stray byte is still a skill to read.
            let text = format::exact_text(&bytes).unwrap_or_else(|| format::decode(&bytes).0);
            return Ok(ResourceContents::text(text, &self.uri).with_mime_type(MARKDOWN));
        }
        let bytes =
            self.entry.resource(&self.path).map_err(|error| not_found(&error.to_string()))?;
        Ok(match format::exact_text(&bytes) {
            Some(text) => ResourceContents::text(text, &self.uri),
            None => ResourceContents::blob(BASE64_STANDARD.encode(&bytes), &self.uri),
        })
    }
}

pub(crate) fn not_found(cause: &str) -> ErrorData {
    ErrorData::resource_not_found(shorten(cause, 300).into_owned(), None)
}

fn summary(entry: &Entry) -> String {
    shorten(&one_line(entry.summary()), 300).into_owned()
}
