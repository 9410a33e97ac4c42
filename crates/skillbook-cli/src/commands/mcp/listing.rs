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

pub(super) const TEMPLATE: &str = "skill://{name}/{+path}";
pub(super) const ARGUMENTS: &str = "arguments";
const OWN_FILE: &str = "SKILL.md";
const MARKDOWN: &str = "text/markdown";
const PAGE: usize = 500;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// One page of the entries that `shown` gives an item for, and the cursor of the next.
///
/// A cursor is the last name of its page, so skills may come and go between pages.
pub(super) fn page<T>(
    catalog: &Catalog,
    request: Option<PaginatedRequestParams>,
    shown: fn(&Entry) -> Option<T>,
) -> (Vec<T>, Option<String>) {
    let cursor = request.and_then(|request| request.cursor).unwrap_or_default();
    let rest =
        catalog.entries().iter().skip_while(|entry| entry.name().as_str() <= cursor.as_str());
    let mut rest = rest.filter_map(|entry| Some((entry, shown(entry)?)));
    let (entries, items): (Vec<_>, Vec<_>) = rest.by_ref().take(PAGE).unzip();
    (items, rest.next().and(entries.last()).map(|entry| entry.name().to_string()))
}

/// A person picks a prompt, so those that only a person may call are among them.
pub(super) fn prompt(entry: &Entry) -> Option<Prompt> {
    let argument =
        PromptArgument::new(ARGUMENTS).with_description("What to work on").with_required(false);
    let prompt = || Prompt::new(entry.name().as_str(), Some(summary(entry)), Some(vec![argument]));
    (!entry.notes.uncarried).then(prompt)
}

/// Clients let models read resources, so only what a model may see is one.
pub(super) fn resource(entry: &Entry) -> Option<Resource> {
    let uri = format!("skill://{}/{OWN_FILE}", utf8_percent_encode(entry.name(), ESCAPED));
    let resource = || Resource::new(uri, entry.name().as_str()).with_description(summary(entry));
    entry.is_visible().then(|| resource().with_mime_type(MARKDOWN))
}

/// What a prompt puts in the conversation. This blocks.
pub(super) fn instructions(entry: &Entry, arguments: &str) -> String {
    let warning = entry.availability.missing().map(|missing| {
        one_line(&format!("This skill is unavailable here: it needs {missing}.")) + "\n\n"
    });
    warning.unwrap_or_default() + &entry.instructions(Some(arguments))
}

/// The file at `uri`, and its skill if it is the skill's own file. This blocks.
pub(super) fn read(
    catalog: &Catalog,
    uri: &str,
) -> Result<(ResourceContents, Option<Entry>), ErrorData> {
    let missing =
        |cause: String| ErrorData::resource_not_found(shorten(&cause, 300).into_owned(), None);
    let address = uri.strip_prefix("skill://").unwrap_or_default();
    let (name, path) = address.split_once('/').unwrap_or((address, ""));
    let [name, path] = [name, path].map(|part| percent_decode_str(part).decode_utf8_lossy());
    let entry = catalog.resolve(&name).filter(|entry| !entry.meta().user_only);
    let entry = entry.ok_or_else(|| missing(format!("no skill is at {uri}")))?;
    if path.is_empty() || path == OWN_FILE {
        let contents = ResourceContents::text(entry.text(), uri).with_mime_type(MARKDOWN);
        return Ok((contents, Some(entry.clone())));
    }
    let bytes = entry.resource(&path).map_err(|error| missing(error.to_string()))?;
    let contents = match format::decode(&bytes).0 {
        text if text.contains('\0') => ResourceContents::blob(BASE64_STANDARD.encode(&bytes), uri),
        text => ResourceContents::text(text, uri),
    };
    Ok((contents, None))
}

fn summary(entry: &Entry) -> String {
    shorten(&one_line(entry.summary()), 300).into_owned()
}
