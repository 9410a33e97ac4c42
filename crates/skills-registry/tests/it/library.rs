//! A library in a temporary folder, with as little of a loader as the tests need.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use jiff::Timestamp;
use serde_json::{Value, json};
use skills_core::{
    Catalog, Change, Entry, Files, Layer, ResourceError, ResourcePath, Role, Scope, Skill, Speaker,
    tool::{Context, Reply},
};
use skills_registry::{
    Action, Call, Config, Consent, Error, Outcome, Policy, Registry, Undone, store::MemoryStore,
};
use tempfile::TempDir;
use walkdir::WalkDir;

pub(crate) const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);

/// `skills/` is the write folder, `other/` is read-only, and `repos/` holds repositories.
pub(crate) struct Library {
    root: TempDir,
    pub(crate) store: MemoryStore,
    pub(crate) registry: Registry,
    pub(crate) speaker: Speaker,
    pub(crate) agent: Option<&'static str>,
    pub(crate) consent: Option<Arc<dyn Consent>>,
}

impl Library {
    /// Tools need no consent.
    pub(crate) fn new() -> Self {
        Self::with(|_| {})
    }

    pub(crate) fn with(configure: impl FnOnce(&mut Config)) -> Self {
        Self::on(MemoryStore::default(), "project", configure)
    }

    pub(crate) fn on(store: MemoryStore, scope: &str, configure: impl FnOnce(&mut Config)) -> Self {
        let root = tempfile::tempdir().unwrap();
        let mut config = Config::new(root.path().join("skills"), Scope::named(scope));
        (config.tools, config.repos_dir) = (Policy::Auto, Some(root.path().join("repos")));
        configure(&mut config);
        for folder in ["skills", "repos"] {
            fs::create_dir(root.path().join(folder)).unwrap();
        }
        let registry = Registry::new(Arc::new(store.clone()), config);
        let speaker = Speaker::new("me", Role::Owner);
        Self { root, store, registry, speaker, agent: None, consent: None }
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.root.path().join(path)
    }

    pub(crate) fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Every file, folder and symlink, with its content and permissions.
    pub(crate) fn disk(&self) -> BTreeMap<PathBuf, String> {
        let entries = WalkDir::new(self.root.path()).into_iter().map(Result::unwrap);
        let described = entries.map(|entry| {
            let (path, mode) = (entry.path(), entry.metadata().unwrap().permissions());
            let content = (fs::read_link(path).ok(), fs::read(path).ok());
            (path.to_owned(), format!("{content:?} {mode:?}"))
        });
        described.collect()
    }

    pub(crate) async fn catalog(&self) -> Catalog {
        let snapshot = self.registry.snapshot().await.unwrap();
        let mut entries = Vec::new();
        let mut add = |skill: Arc<Skill>, layer, scope: &Scope| {
            let mut entry = Entry::new(skill, layer);
            entry.scope = scope.clone();
            entries.push(entry);
        };
        for stored in snapshot.stored_skills(self.agent) {
            stored.scan.skills.iter().for_each(|s| add(s.clone(), stored.layer, &stored.scope));
        }
        let scope = &self.registry.config().folder_scope;
        scan(&self.path("skills")).for_each(|skill| add(skill, Layer::Project, scope));
        scan(&self.path("other")).for_each(|skill| add(skill, Layer::User, &Scope::USER));
        for link in snapshot.links() {
            let skills = scan(&link.path).filter(|skill| !link.except.contains(skill.name()));
            skills.for_each(|skill| add(skill, Layer::Linked, &link.scope));
        }
        let built_in = Skill::from_text("writing-skills", "How to write one.").unwrap();
        add(built_in.into(), Layer::BuiltIn, &Scope::USER);
        Catalog::from_iter(entries).annotated(|e, notes| snapshot.annotate(self.agent, e, notes))
    }

    pub(crate) async fn call(&self, tool: &str, arguments: Value) -> Reply {
        let catalog = self.catalog().await;
        let mut context = Context::new(&self.speaker, &catalog, NOW);
        context.agent = self.agent;
        let tools = self.registry.tools(self.consent.clone());
        let tool = tools.iter().find(|found| found.spec().name == tool).unwrap();
        tool.call(context, arguments).await.unwrap()
    }

    /// A call that must take effect.
    pub(crate) async fn ok(&self, tool: &str, arguments: Value) -> String {
        let reply = self.call(tool, arguments).await;
        assert!(reply.ok && reply.proposal.is_none(), "{reply:?}");
        reply.content
    }

    /// A call that must be refused with this reason, and change nothing.
    pub(crate) async fn refused(&self, tool: &str, arguments: Value, reason: &str) {
        let before = (self.disk(), self.registry.history(None).await.unwrap().len());
        let reply = self.call(tool, arguments).await;
        assert!(!reply.ok && reply.content.contains(reason), "no {reason:?} in {reply:?}");
        assert_eq!((self.disk(), self.registry.history(None).await.unwrap().len()), before);
    }

    pub(crate) async fn create(&self, name: &str) {
        self.ok("skill_create", skill(name)).await;
    }

    pub(crate) async fn perform(&self, action: Action) -> Result<Outcome, Error> {
        self.registry.perform(Call::new(&self.speaker, &self.catalog().await, NOW), action).await
    }

    pub(crate) async fn submit(&self, change: Change) -> Result<Outcome, Error> {
        self.registry.submit(Call::new(&self.speaker, &self.catalog().await, NOW), change).await
    }

    pub(crate) async fn approve(&self, id: i64) -> Result<Outcome, Error> {
        self.registry.approve(Call::new(&self.speaker, &self.catalog().await, NOW), id).await
    }

    pub(crate) async fn undo(&self, id: Option<i64>) -> Result<Undone, Error> {
        self.registry.undo(Call::new(&self.speaker, &Catalog::default(), NOW), id).await
    }
}

/// The arguments of `skill_create`.
pub(crate) fn skill(name: &str) -> Value {
    json!({"name": name, "description": format!("Use for {name}"), "body": "Do it."})
}

/// `arguments` with one of them replaced.
pub(crate) fn but(mut arguments: Value, key: &str, value: impl Into<Value>) -> Value {
    arguments[key] = value.into();
    arguments
}

#[track_caller]
pub(crate) fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, reason: &str) {
    assert!(matches!(&result, Err(Error::Refused(why)) if why.contains(reason)), "{result:?}");
}

fn scan(root: &Path) -> impl Iterator<Item = Arc<Skill>> {
    let entries = WalkDir::new(root).follow_links(true).into_iter().flatten();
    entries.filter_map(move |entry| {
        let path = entry.path();
        let is_flat = entry.depth() == 1 && path.extension()? == "md";
        let named = if entry.file_name().eq_ignore_ascii_case("SKILL.md") {
            path.parent()
        } else {
            is_flat.then_some(path)
        }?;
        let name = named.file_stem()?.to_str()?.parse().ok()?;
        let (skill, _) = Skill::parse(name, &fs::read(path).ok()?).ok()?;
        let category = named.parent()?.strip_prefix(root).unwrap_or(Path::new("")).to_str()?;
        Some(skill.with_category(category).with_path(path).with_files(Arc::new(Disk)).into())
    })
}

#[derive(Debug)]
struct Disk;

impl Files for Disk {
    fn source(&self, skill: &Skill) -> io::Result<Vec<u8>> {
        fs::read(skill.path().unwrap())
    }

    fn resources(&self, _: &Skill) -> Vec<String> {
        Vec::new()
    }

    fn resource(&self, _: &Skill, path: &ResourcePath) -> Result<Vec<u8>, ResourceError> {
        Err(ResourceError::NotFound(path.as_str().into()))
    }
}
