//! The tools that change one passage of a skill, or one of its bundled files.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{reasoned, reply, tool};
use crate::draft::{FileChange, Replacement, Request};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Passage {
    /// The skill's exact name.
    name: String,
    /// The exact text to replace, with enough around it to occur only once.
    old: String,
    /// What takes its place.
    new: String,
    /// A bundled file to edit instead of SKILL.md, by its path in the skill's folder.
    resource: Option<String>,
    /// Replace every occurrence.
    all: Option<bool>,
    /// Why, in one sentence, for the person who decides.
    reason: Option<String>,
}

tool!(Edit, "skill_edit", Destroys, |writer, context, it: Passage| {
    let replacement = Replacement { old: it.old, new: it.new, everywhere: it.all == Some(true) };
    let path = it.resource.filter(|path| !path.trim().is_empty());
    let request = Request::File { name: it.name, path, change: FileChange::Replace(replacement) };
    reply(writer.write(context, reasoned(Self::NAME, it.reason.as_deref()), request).await)
});

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NewFile {
    /// The skill's exact name.
    name: String,
    /// The file's path in the skill's folder, such as "references/api.md".
    resource: String,
    /// The file's whole text.
    content: String,
    /// Why, in one sentence, for the person who decides.
    reason: Option<String>,
}

tool!(WriteFile, "skill_write_file", Destroys, |writer, context, it: NewFile| {
    let change = FileChange::Write(it.content);
    let request = Request::File { name: it.name, path: Some(it.resource), change };
    reply(writer.write(context, reasoned(Self::NAME, it.reason.as_deref()), request).await)
});

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct OldFile {
    /// The skill's exact name.
    name: String,
    /// The file's path in the skill's folder.
    resource: String,
    /// Why, in one sentence, for the person who decides.
    reason: Option<String>,
}

tool!(RemoveFile, "skill_remove_file", Destroys, |writer, context, it: OldFile| {
    let change = FileChange::Remove;
    let request = Request::File { name: it.name, path: Some(it.resource), change };
    reply(writer.write(context, reasoned(Self::NAME, it.reason.as_deref()), request).await)
});
