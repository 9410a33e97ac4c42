//! Drafts that change one passage of a skill, or one of its bundled files.

use skills_core::{Entry, ResourcePath, format, layout, platform::Platform, text};

use super::{
    Drafter,
    place::{Extent, Place, WritableSkill},
    rules, warnings, write_back,
};
use crate::{
    error::{Result, refuse},
    folder,
    record::{Key, Value},
    tree::{Node, join},
};

const MAX_DEPTH: usize = 8;
const MAX_NAME_BYTES: usize = 255;

/// What to do to one file of a skill.
pub(crate) enum FileChange {
    Replace(Replacement),
    Write(String),
    Remove,
}

/// An exact passage, and what takes its place.
pub(crate) struct Replacement {
    pub(crate) old: String,
    pub(crate) new: String,
    /// The passage may occur more than once.
    pub(crate) everywhere: bool,
}

impl Drafter {
    /// With no `path`, it is the skill's own Markdown that changes.
    pub(super) fn change_file(
        &mut self,
        name: &str,
        path: Option<&str>,
        change: FileChange,
    ) -> Result<()> {
        let entry = self.find(name)?;
        let path = path.map(|path| inside(&entry, path)).transpose()?;
        let kept = self.open(&entry, Extent::Markdown)?;
        match (path.filter(|path| !layout::is_skill_file(path)), change) {
            (Some(path), change) => self.change_resource(kept, &path, change),
            (None, FileChange::Replace(replacement)) => {
                let source = kept.source().unwrap_or_default();
                let text = replacement.apply(&entry.label(), source)?;
                self.write("update", kept, Node::file(text))
            }
            (None, _) => refuse!("SKILL.md is the skill itself. Edit, update or delete the skill."),
        }
    }

    fn change_resource(
        &mut self,
        kept: WritableSkill,
        path: &str,
        change: FileChange,
    ) -> Result<()> {
        let before = match &kept.place {
            Place::Folder { path: markdown } => self.read_resource(&kept, markdown, path)?,
            Place::Store { .. } => stored_resource(&kept, path)?,
        };
        if before.is_none() && matches!(change, FileChange::Write(_)) {
            rules::check_path(Platform::Windows, path)?;
        }
        let bytes = match &before {
            Some(file @ Node::File { .. }) => file.source(),
            Some(Node::Folder { .. }) => refuse!("{path} is a folder. Name one file."),
            Some(Node::Symlink(_)) => {
                refuse!("{path} is a symlink, and nothing is written through one.")
            }
            None => None,
        };
        let old = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default()).into_owned();
        let text = match (change, bytes) {
            (FileChange::Write(text), _) => {
                write_back::check_tags(&old, &text)?;
                write_back::check_is_whole(&old, &text)?;
                Some(text)
            }
            (_, None) => refuse!("{} has no file {path}. Load it to see its files.", kept.key),
            (FileChange::Replace(replacement), Some(bytes)) => {
                Some(replacement.apply(path, bytes)?)
            }
            (FileChange::Remove, Some(_)) => None,
        };
        let after = match text {
            Some(text) => Some(self.checked_file(path, before.clone(), &old, text)?),
            None => None,
        };

        let verb = if after.is_some() { "write" } else { "remove" };
        self.does(&format!("{verb} {path} in"), &kept.key);
        // The skill's author stays who it was, since its Markdown is untouched.
        match kept.place {
            Place::Folder { path: markdown } => {
                let (folder, _) = markdown.rsplit_once('/').unwrap_or_default();
                self.draft.plan.replace(join(folder, path), before, after);
                self.draft.plan.needs.push(markdown);
            }
            Place::Store { category } => {
                let mut files = kept.node.unwrap_or_else(|| Node::folder([]));
                files.set(path, after);
                let value = Value::Skill { category, files: files.into() };
                self.set(Key::skill(kept.key), Some(value));
            }
        }
        Ok(())
    }

    fn read_resource(
        &self,
        kept: &WritableSkill,
        markdown: &str,
        path: &str,
    ) -> Result<Option<Node>> {
        let Some((folder, _)) = markdown.rsplit_once('/') else {
            refuse!("{} has no folder of its own, so it can have no bundled files.", kept.key);
        };
        let root = &self.draft.plan.folder;
        let is_support = path.split('/').next().is_some_and(layout::is_support_folder);
        for (end, _) in path.match_indices('/').filter(|_| !is_support) {
            let inner = &path[..end];
            if folder::is_skill(&root.join(folder).join(inner)) {
                refuse!("{inner} is another skill. Name that one to change its files.");
            }
        }
        folder::read(root, &join(folder, path))
    }

    fn checked_file(
        &mut self,
        path: &str,
        before: Option<Node>,
        old: &str,
        text: String,
    ) -> Result<Node> {
        if text.len() > format::MAX_FILE_BYTES {
            refuse!("{path} would have {} bytes, and the limit is 4 MiB. Split it.", text.len());
        }
        rules::check_content(&text, old)?;
        let is_executable = before.as_ref().is_some_and(Node::is_executable);
        self.draft.warnings.extend(warnings::of_file(path, &text, old, is_executable));
        Ok(match before {
            Some(file) => file.with_source(text.into()),
            None if text.starts_with("#!") => Node::script(text),
            None => Node::file(text),
        })
    }
}

fn stored_resource(kept: &WritableSkill, path: &str) -> Result<Option<Node>> {
    let Some(files) = &kept.node else { return Ok(None) };
    for (end, _) in path.match_indices('/') {
        if let Some(Node::File { .. }) = files.get(&path[..end]) {
            refuse!("{} is a file, so nothing can go below it.", &path[..end]);
        }
    }
    Ok(files.get(path).cloned())
}

/// A path that a tool may write, from the skill's folder.
fn inside(entry: &Entry, path: &str) -> Result<String> {
    // A loaded body gives a file's path with the skill's folder in front, and models copy that.
    let relative =
        entry.folder().and_then(|folder| std::path::Path::new(path).strip_prefix(folder).ok());
    let shown = text::shorten(path, 200);
    let Ok(path) = ResourcePath::new(relative.and_then(|it| it.to_str()).unwrap_or(path)) else {
        refuse!("{shown:?} is no path inside the skill's folder. Give one like references/api.md.");
    };
    let steps: Vec<_> = path.as_str().split('/').collect();
    let is_odd = |step: &&str| step.len() > MAX_NAME_BYTES || text::one_line(step) != **step;
    if steps.len() > MAX_DEPTH || steps.iter().any(is_odd) {
        refuse!("{shown:?} is too long, too deep, or has control characters. Give a plainer path.");
    }
    if layout::is_hidden_resource(path.as_str()) {
        refuse!("{shown:?} is hidden or among dependencies, which tools leave alone.");
    }
    if steps[0].ends_with('}') {
        refuse!("{shown:?} starts with a placeholder. Give the path from the skill's folder.");
    }
    if steps[1..].iter().any(|step| layout::is_skill_file(step)) {
        refuse!("{shown:?} would be a skill of its own. Create or update that skill instead.");
    }
    Ok(path.as_str().to_owned())
}

impl Replacement {
    /// The text with the passage replaced, and every other byte as it was.
    fn apply(mut self, file: &str, bytes: Vec<u8>) -> Result<String> {
        let Ok(text) = String::from_utf8(bytes) else {
            refuse!("{file} is not UTF-8 text, so it cannot be edited in place.");
        };
        let Some(first_letter) = self.old.chars().next() else {
            refuse!("`old` is empty. To add text, quote the line before it in `old` and `new`.");
        };
        // A model writes `\n`, whatever the file has.
        let with_returns = |text: &str| text.replace("\r\n", "\n").replace('\n', "\r\n");
        if text.contains("\r\n") && text.contains(&with_returns(&self.old)) {
            self.old = with_returns(&self.old);
            self.new = with_returns(&self.new);
        }
        let Some(start) = text.find(&self.old) else {
            refuse!(
                "{file} does not have that exact text. Load it with no arguments, and copy the \
                 passage with its spaces and placeholders."
            );
        };
        if !self.everywhere && text[start + first_letter.len_utf8()..].contains(&self.old) {
            refuse!("{file} has that text more than once. Quote more of it, or set `all`.");
        }
        // Counted first, since many long replacements could fill the memory.
        let growth = self.new.len().saturating_sub(self.old.len());
        if text.matches(&self.old).count().saturating_mul(growth) > format::MAX_FILE_BYTES {
            refuse!("{file} would grow past the limit of 4 MiB.");
        }
        Ok(text.replace(&self.old, &self.new))
    }
}
