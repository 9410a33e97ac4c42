//! Tries the library as its users would link it, and prints what it found.

use serde_json::json;
use skills_core::{Layer, Registration, Scope};
use skills_loader::{Folder, Loader, check::Check};
use skills_recall::{Index, Query};

/// Takes a folder of skills, a message, and the folders to check.
#[tokio::main]
async fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [folder, message, embedded @ ..] = &arguments[..] else { panic!("too few arguments") };

    let loader = Loader::new().registered().source(Layer::User, Scope::USER, Folder::new(folder));
    let catalog = loader.disable(DISTRIBUTION::DISABLED.iter().copied()).load().await;
    let packages: Vec<_> = Registration::all().iter().map(|found| found.package()).collect();
    let disabled = catalog
        .hidden()
        .iter()
        .map(|hidden| json!({"name": hidden.entry.name(), "category": hidden.entry.category()}));
    let findings = json!({
        "packages": packages,
        "disabled": Vec::from_iter(disabled),
        "problems": ([catalog.problems(), &Check::new().paths(embedded).problems].concat()),
        "hits": Index::build(catalog.clone()).recall(&Query::new(message)),
    });
    println!("{findings}");
}
