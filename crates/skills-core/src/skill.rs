//! One skill: its name, what its frontmatter says, and its text.

use std::{
    borrow::Cow,
    collections::HashSet,
    io,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use crate::{
    Digest, Files, Meta, Problem, ResourceError, ResourcePath, SkillName,
    format::{self, Text},
    layout, placeholders,
};

/// The category of skills that say what not to do. They are injected as constraints.
pub const ANTI_PATTERNS: &str = "anti-patterns";

/// A Markdown procedure for an agent.
#[derive(Clone, Debug)]
pub struct Skill {
    name: SkillName,
    category: Option<Box<str>>,
    path: Option<PathBuf>,
    plugin_root: Option<Box<str>>,
    meta: Meta,
    digest: Digest,
    text: OnceLock<Text>,
    files: Option<Arc<dyn Files>>,
}

impl Skill {
    /// Reads the bytes of a `SKILL.md`, and tells what had to be repaired on the way.
    ///
    /// The problems have a line but no path, which only the caller knows.
    pub fn parse(name: SkillName, bytes: &[u8]) -> Result<(Self, Vec<Problem>), Problem> {
        let format::Document { text, mut meta, problems } = format::read(bytes)?;
        meta.aliases.retain(|alias| name != alias.as_str());
        let digest = Digest::of(bytes);
        let skill = Self {
            name,
            category: None,
            path: None,
            plugin_root: None,
            meta,
            digest,
            text: text.into(),
            files: None,
        };
        Ok((skill, problems))
    }

    /// Like [`parse`](Self::parse), for text whose repairs are of no interest.
    pub fn from_text(name: &str, text: &str) -> Result<Self, Problem> {
        Self::parse(SkillName::new(name)?, text.as_bytes()).map(|(skill, _)| skill)
    }

    /// A skill known from an earlier [`parse`](Self::parse), whose text stays in `files` until
    /// it is asked for. A large library costs little memory this way.
    pub fn deferred(name: SkillName, meta: Meta, digest: Digest, files: Arc<dyn Files>) -> Self {
        let text = OnceLock::new();
        Self {
            name,
            category: None,
            path: None,
            plugin_root: None,
            meta,
            digest,
            text,
            files: Some(files),
        }
    }

    /// Lets go of the text, which `files` can give again: see [`deferred`](Self::deferred).
    pub fn defer(self, files: Arc<dyn Files>) -> Self {
        Self { text: OnceLock::new(), files: Some(files), ..self }
    }

    /// Sets the `/`-separated folders above the skill. An empty text means none.
    pub fn with_category(self, category: &str) -> Self {
        Self { category: (!category.is_empty()).then(|| category.into()), ..self }
    }

    /// Gives it another name. The present one becomes an alias.
    pub fn renamed(mut self, name: SkillName) -> Self {
        self.meta.aliases.push(self.name.to_string());
        Self { name, ..self }
    }

    /// Keeps it from models, as `disable-model-invocation` does.
    pub fn for_users_only(mut self) -> Self {
        self.meta.user_only = true;
        self
    }

    /// Sets the folder of the plugin that it belongs to, which fills `${CLAUDE_PLUGIN_ROOT}`.
    #[doc(hidden)]
    pub fn in_plugin(self, root: &Path) -> Self {
        Self { plugin_root: Some(root.to_string_lossy().into()), ..self }
    }

    /// Sets the path of its Markdown file on this machine.
    pub fn with_path(self, path: impl Into<PathBuf>) -> Self {
        Self { path: Some(path.into()), ..self }
    }

    /// Sets where its bundled resources are.
    pub fn with_files(self, files: Arc<dyn Files>) -> Self {
        Self { files: Some(files), ..self }
    }

    /// The name of its folder.
    pub fn name(&self) -> &SkillName {
        &self.name
    }

    /// The `/`-separated folders above it.
    pub fn category(&self) -> Option<&str> {
        self.category.as_deref()
    }

    /// `category/name`, or the name alone.
    pub fn qualified_name(&self) -> Cow<'_, str> {
        match self.category() {
            Some(category) => format!("{category}/{}", self.name).into(),
            None => self.name.as_str().into(),
        }
    }

    /// The path of its Markdown file, if it has one on this machine.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// What its frontmatter says.
    pub fn meta(&self) -> &Meta {
        &self.meta
    }

    /// When to use it.
    pub fn description(&self) -> &str {
        &self.meta.description
    }

    /// The fingerprint of the file's bytes.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// Whether it lies in the category [`ANTI_PATTERNS`].
    pub fn is_anti_pattern(&self) -> bool {
        self.category().is_some_and(|category| category.split('/').next() == Some(ANTI_PATTERNS))
    }

    /// The text below the frontmatter, with `\n` line ends and no blank lines around it.
    ///
    /// The first call on a [deferred](Self::deferred) skill reads its file. If the file has
    /// changed since the scan this is the newer body, and if it is gone the body is empty.
    pub fn body(&self) -> &str {
        self.loaded().body()
    }

    /// The folder that holds its Markdown file, if it has one on this machine.
    pub fn folder(&self) -> Option<&Path> {
        self.path()?.parent()
    }

    /// The body with its placeholders filled in: `{baseDir}` and `${CLAUDE_SKILL_DIR}` become the
    /// skill's folder. Arguments, if given, fill `$ARGUMENTS`, `$ARGUMENTS[0]` and, where the skill
    /// [declares any](Meta::declares_arguments), `$0` and `$name`.
    ///
    /// Arguments that the body has no place for are added at its end.
    pub fn instructions(&self, arguments: Option<&str>) -> String {
        let plugin_root = self.plugin_root.as_deref();
        placeholders::expand(self.body(), &self.meta, &self.folder_text(), plugin_root, arguments)
    }

    /// Whether it declares arguments, or its body has a place for them.
    pub fn takes_arguments(&self) -> bool {
        self.meta.declares_arguments || self.body().contains("$ARGUMENTS")
    }

    /// The paths that the body writes from a placeholder for its folder, such as
    /// `{baseDir}/run.sh`, each once and with what it stands for.
    #[doc(hidden)]
    pub fn folder_paths(&self) -> impl Iterator<Item = (&str, String)> {
        let folder = self.folder_text();
        let root = self.plugin_root.as_deref();
        let mut seen = HashSet::new();
        // Lazy, since a body can have very many, and callers show only the first.
        placeholders::folder_paths(self.body(), root.is_some())
            .filter(move |path| seen.insert(*path))
            .map(move |path| (path, placeholders::expand(path, &self.meta, &folder, root, None)))
    }

    /// The whole file as text, with `\n` line ends. Read when needed, like [`body`](Self::body).
    pub fn text(&self) -> &str {
        self.loaded().whole()
    }

    /// The body that [`digest`](Self::digest) stands for, without keeping it in memory: for a
    /// pass over a whole library. `None` if a deferred skill's file has changed since the scan.
    pub fn exact_body(&self) -> Option<Cow<'_, str>> {
        if let Some(text) = self.text.get() {
            return (!text.is_stale).then(|| text.body().into());
        }
        let text = self.fetch();
        (!text.is_stale).then(|| text.into_body().into())
    }

    /// The file's bytes as they are stored now, or its text where nothing else was kept.
    pub fn source(&self) -> io::Result<Vec<u8>> {
        match &self.files {
            Some(files) => files.source(self),
            None => Ok(self.text().into()),
        }
    }

    /// The paths of its bundled files, less the [hidden](layout::is_hidden_resource) ones.
    pub fn resources(&self) -> Vec<String> {
        let Some(files) = &self.files else { return Vec::new() };
        let mut paths = files.resources(self);
        paths.retain(|path| !layout::is_hidden_resource(path));
        paths
    }

    /// One bundled file. The path may start with a placeholder for the skill's folder. It cannot
    /// leave that folder, nor lead to a [hidden](layout::is_hidden_resource) file.
    pub fn resource(&self, path: &str) -> Result<Vec<u8>, ResourceError> {
        let relative = placeholders::without_folder(path).and_then(|rest| rest.strip_prefix('/'));
        let inside = ResourcePath::new(relative.unwrap_or(path))?;
        if layout::is_hidden_resource(inside.as_str()) {
            return Err(ResourceError::Hidden(path.to_owned()));
        }
        let files = self.files.as_ref().ok_or_else(|| ResourceError::NotFound(path.to_owned()))?;
        files.resource(self, &inside)
    }

    fn folder_text(&self) -> Cow<'_, str> {
        self.folder().map_or(".".into(), Path::to_string_lossy)
    }

    fn loaded(&self) -> &Text {
        self.text.get_or_init(|| self.fetch())
    }

    fn fetch(&self) -> Text {
        let bytes = self.files.as_ref().and_then(|files| files.source(self).ok());
        let bytes = bytes.unwrap_or_default();
        let mut text = Text::of(&bytes);
        text.is_stale = Digest::of(&bytes) != self.digest;
        text
    }
}

impl From<crate::NameError> for Problem {
    fn from(error: crate::NameError) -> Self {
        Self::error("invalid-name", error.to_string(), "rename it")
    }
}
