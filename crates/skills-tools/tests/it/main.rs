//! The tools as a model calls them, and as providers are told of them.
#![allow(clippy::unwrap_used, reason = "a fixture that cannot be built is a failed test")]

mod fidelity;
mod formats;
mod listing;
mod loading;
mod profiles;
mod threads;

use serde_json::Value;
use skills_core::{
    Catalog, Entry, Layer, Role, Speaker,
    tool::{Context, Reply},
};
use skills_tools::{Profile, Toolbox};

fn library() -> Catalog {
    let package = skills_core::package!("$CARGO_MANIFEST_DIR/tests/skills");
    package.skills().skills.iter().map(|skill| Entry::new(skill.clone(), Layer::Package)).collect()
}

async fn call(catalog: &Catalog, tool: &str, arguments: Value) -> Reply {
    let speaker = Speaker::new("u1", Role::Member);
    let context = Context::new(&speaker, catalog, jiff::Timestamp::UNIX_EPOCH);
    Toolbox::new(Profile::Default, []).call(context, tool, arguments).await.unwrap()
}
