//! Skills as MCP prompts and resources.

use rmcp::{
    ErrorData,
    model::{PaginatedRequestParams, Prompt, PromptArgument, Resource},
};
use skills_core::{
    Catalog, Entry,
    text::{one_line, shorten},
};

use crate::address::{self, MARKDOWN, OWN_FILE};

pub(crate) const PAGE: usize = 500;
/// Tells a cursor of this server's from any other text.
const CURSOR_PREFIX: &str = "after:";

/// One page of the entries that `shown` gives an item for, and the cursor of the next.
///
/// A cursor holds the last name of its page, so skills may come and go between pages.
pub(crate) fn page<T>(
    catalog: &Catalog,
    request: Option<PaginatedRequestParams>,
    size: usize,
    shown: impl Fn(&Entry) -> Option<T>,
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
        if items.len() == size {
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
pub(crate) fn prompt(entry: &Entry, arguments: &[PromptArgument]) -> Option<Prompt> {
    if entry.notes.uncarried {
        return None;
    }
    Some(Prompt::new(entry.name().as_str(), Some(summary(entry)), Some(arguments.to_vec())))
}

/// Clients let models read resources, so only what a model may see is one.
pub(crate) fn resource(entry: &Entry) -> Option<Resource> {
    if !entry.is_visible() {
        return None;
    }
    let resource = Resource::new(address::uri(entry, OWN_FILE), entry.name().as_str());
    Some(resource.with_description(summary(entry)).with_mime_type(MARKDOWN))
}

/// What a prompt puts in the conversation. This blocks.
pub(crate) fn instructions(entry: &Entry, arguments: &str) -> String {
    let warning = entry.availability.missing().map(|missing| {
        one_line(&format!("This skill is unavailable here: it needs {missing}.")) + "\n\n"
    });
    warning.unwrap_or_default() + &entry.instructions(Some(arguments))
}

pub(crate) fn not_found(cause: &str) -> ErrorData {
    ErrorData::resource_not_found(shorten(cause, 300).into_owned(), None)
}

fn summary(entry: &Entry) -> String {
    shorten(&one_line(entry.summary()), 300).into_owned()
}
