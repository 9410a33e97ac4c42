//! `load_skill`: a skill's body, or one of its resources.

use schemars::JsonSchema;
use serde::Deserialize;
use skills_core::{
    BoxError, Entry, Lookup, ResourceError, async_trait, format,
    text::{defuse, one_line},
    tool::{Access, Context, Effect, Reply, TypedTool},
};

const MAX_LISTED_RESOURCES: usize = 50;

/// The tool `load_skill`. It reads the skill's files, so a call may block briefly.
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
}

#[async_trait]
impl TypedTool for LoadSkill {
    type Arguments = Arguments;
    const NAME: &'static str = "load_skill";
    const DESCRIPTION: &'static str = include_str!("text/load_skill.md");
    const EFFECT: Effect = Effect::Reads;
    const ACCESS: Access = Access::Everyone;

    async fn run(&self, context: Context<'_>, call: Arguments) -> Result<Reply, BoxError> {
        Ok(match context.catalog.find(&call.name) {
            Lookup::Unknown => Reply::unknown_skill(context.catalog, &call.name),
            Lookup::Disabled(entry) => {
                Reply::refused(format!("The skill {:?} is disabled.", entry.label()))
            }
            Lookup::Found(entry) if entry.meta().user_only => {
                Reply::refused(format!("Only a person can call the skill {:?}.", entry.label()))
            }
            Lookup::Found(entry) => match call.resource.filter(|path| !path.trim().is_empty()) {
                Some(path) => resource(entry, &path),
                None => skill(entry, call.arguments.as_deref().unwrap_or_default()),
            },
        })
    }
}

fn skill(entry: &Entry, arguments: &str) -> Reply {
    let mut parts = vec![one_line(&format!("Skill {}: {}", entry.label(), entry.description()))];
    if let Some(missing) = entry.availability.missing() {
        let warning = format!("It is unavailable here: it needs {missing}. Tell the user so.");
        parts.push(one_line(&warning));
    }
    parts.push(entry.instructions(Some(arguments)));
    if let Some(resources) = resources(entry) {
        parts.push(resources);
        let folder = entry.folder().map(|folder| format!("They are in {}.", folder.display()));
        parts.extend(folder.as_deref().map(one_line));
    }
    if !entry.meta().see_also.is_empty() {
        parts.push(one_line(&format!("See also: {}.", entry.meta().see_also.join(", "))));
    }
    let mut reply = Reply::ok(defuse(&parts.join("\n\n")));
    reply.loaded = Some(entry.clone());
    reply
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

fn resource(entry: &Entry, path: &str) -> Reply {
    // Bodies give a resource's path with the skill's folder in front, and models copy that.
    let inside = entry
        .folder()
        .and_then(|folder| std::path::Path::new(path).strip_prefix(folder).ok()?.to_str());
    match entry.resource(inside.unwrap_or(path)) {
        Ok(bytes) => match format::decode(&bytes).0 {
            text if text.contains('\0') => {
                Reply::refused(format!("{path:?} is not text. It has {} bytes.", bytes.len()))
            }
            text => Reply::ok(defuse(&text)),
        },
        Err(error) => {
            let is_unknown = matches!(error, ResourceError::NotFound(_));
            let known = is_unknown.then(|| resources(entry)).flatten();
            let known = known.map(|list| format!("\n\n{list}")).unwrap_or_default();
            Reply::refused(format!("Skill {}: {error}.{known}", entry.label()))
        }
    }
}
