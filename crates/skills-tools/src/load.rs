//! `load_skill`: a skill's body, or one of its resources.
//!
//! Both come as they are on disk, since a model copies from them and writes them back. A tool's
//! reply stands in no section of the prompt, so there is none for them to close.

use schemars::JsonSchema;
use serde::Deserialize;
use skills_core::{
    BoxError, Entry, Lookup, ResourceError, async_trait, format,
    text::{defuse, one_line, shorten},
    tool::{Access, Context, Effect, Reply, TypedTool},
};

use crate::{blocking::blocking, page};

const MAX_LISTED_RESOURCES: usize = 50;
const MAX_LISTED_PATHS: usize = 20;

/// The tool `load_skill`.
#[derive(Clone, Copy, Debug, Default)]
pub struct LoadSkill;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    /// The skill's name.
    name: String,
    /// A bundled file to read instead of the skill, by its path in the skill's folder.
    resource: Option<String>,
    /// What the user gave the skill to work on, if it takes arguments.
    arguments: Option<String>,
    /// The page to read, if an answer said that it has several.
    page: Option<usize>,
}

#[async_trait]
impl TypedTool for LoadSkill {
    type Arguments = Arguments;
    const NAME: &'static str = "load_skill";
    const DESCRIPTION: &'static str = include_str!("text/load_skill.md");
    const EFFECT: Effect = Effect::Reads;
    const ACCESS: Access = Access::Everyone;

    async fn run(&self, context: Context<'_>, call: Arguments) -> Result<Reply, BoxError> {
        let entry = match find(context, &call.name) {
            Ok(entry) => entry.clone(),
            Err(refusal) => return Ok(Reply::refused(refusal)),
        };
        let max_reply_bytes = context.max_reply_bytes;
        blocking(move || read(entry, call, max_reply_bytes)).await
    }
}

/// One page of the skill, or of the resource that was asked for. This reads files, so it blocks.
fn read(entry: Entry, call: Arguments, max_reply_bytes: usize) -> Reply {
    let number = call.page.unwrap_or(1).max(1);
    if let Some(path) = call.resource.filter(|path| !path.trim().is_empty()) {
        return match resource(&entry, &path) {
            Ok(text) => page::reply(&text, number, max_reply_bytes),
            Err(refusal) => Reply::refused(defuse(&refusal)),
        };
    }
    let arguments = call.arguments.as_deref().filter(|text| !text.trim().is_empty());
    let mut reply = page::reply(&skill(&entry, arguments), number, max_reply_bytes);
    // Reading on is no second use.
    if number == 1 {
        reply.loaded = Some(entry);
    }
    reply
}

fn find<'a>(context: Context<'a>, name: &str) -> Result<&'a Entry, String> {
    match context.catalog.find(name) {
        Lookup::Unknown => Err(Reply::unknown_skill(context.catalog, name).content),
        Lookup::Disabled(entry) => Err(format!("The skill {:?} is disabled.", entry.label())),
        Lookup::Found(entry)
            if entry.meta().user_only && !context.called.contains(&entry.key()) =>
        {
            Err(format!("Only a person can call the skill {:?}.", entry.label()))
        }
        Lookup::Found(entry) => Ok(entry),
    }
}

fn skill(entry: &Entry, arguments: Option<&str>) -> String {
    let mut above = vec![one_line(&format!("Skill {}: {}", entry.label(), entry.description()))];
    if let Some(missing) = entry.availability.missing() {
        above.push(one_line(&format!(
            "It is unavailable here: it needs {missing}. Tell the user so. Follow it only if they \
            want to go on regardless."
        )));
    }
    let body = if arguments.is_some() {
        above.push("It is filled in for this call. To edit it, load it with no arguments.".into());
        entry.instructions(arguments)
    } else {
        above.extend(placeholders(entry));
        entry.body().to_owned()
    };

    let mut below = Vec::new();
    if let Some(resources) = resources(entry) {
        below.push(resources);
        let folder = entry.folder().map(|folder| format!("They are in {}.", folder.display()));
        below.extend(folder.as_deref().map(one_line));
    }
    if !entry.meta().see_also.is_empty() {
        below.push(one_line(&format!("See also: {}.", entry.meta().see_also.join(", "))));
    }
    let inert = |part: &String| defuse(part).into_owned();
    let parts: Vec<_> =
        above.iter().map(inert).chain([body]).chain(below.iter().map(inert)).collect();
    parts.join("\n\n")
}

/// What the placeholders of a body that was not filled in stand for.
fn placeholders(entry: &Entry) -> Vec<String> {
    let mut notes = Vec::new();
    let line = |(written, real)| one_line(&format!("- {written} is {real}"));
    let paths: Vec<_> = entry.folder_paths().take(MAX_LISTED_PATHS).map(line).collect();
    if !paths.is_empty() {
        notes.push(format!("Where it has a placeholder, use the real path:\n{}", paths.join("\n")));
    }
    if entry.takes_arguments() {
        notes.push("No arguments were given. Take them from the user's request.".to_owned());
    }
    notes
}

fn resources(entry: &Entry) -> Option<String> {
    let paths = entry.resources();
    let (shown, rest) = paths.split_at(paths.len().min(MAX_LISTED_RESOURCES));
    let mut lines: Vec<_> = shown.iter().map(|path| format!("- {}", one_line(path))).collect();
    if !rest.is_empty() {
        lines.push(format!("- and {} more", rest.len()));
    }
    let list = lines.join("\n");
    (!list.is_empty()).then(|| format!("Bundled files, which `resource` reads:\n{list}"))
}

/// The file's text, or why the model cannot have it.
fn resource(entry: &Entry, path: &str) -> Result<String, String> {
    // Bodies give a resource's path with the skill's folder in front, and models copy that.
    let inside = entry
        .folder()
        .and_then(|folder| std::path::Path::new(path).strip_prefix(folder).ok()?.to_str());
    let bytes = entry.resource(inside.unwrap_or(path)).map_err(|error| {
        let is_unknown = matches!(error, ResourceError::NotFound(_));
        let known = is_unknown.then(|| resources(entry)).flatten();
        let known = known.map(|list| format!("\n\n{list}")).unwrap_or_default();
        format!("Skill {}: {}.{known}", entry.label(), shorten(&error.to_string(), 400))
    })?;
    if let Some(text) = format::exact_text(&bytes) {
        return Ok(text.into_owned());
    }
    let mut refusal = format!("{path:?} is not text in UTF-8. It has {} bytes.", bytes.len());
    if let Some(folder) = entry.folder() {
        refusal += &format!(" Open it with another tool: it is in {}.", folder.display());
    }
    Err(refusal)
}
