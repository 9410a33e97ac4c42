//! What a long-running host does: load, index, query, and notice an edit.

use std::{fs, path::Path, sync::Arc};

use anyhow::{Result, ensure};
use skills_core::{Catalog, Entry, Layer, Scope, Skill};
use skills_loader::{Folder, Loader};
use skills_recall::{Index, Query};

use crate::{
    library,
    measure::{Row, compare, cost},
    peer,
};

const QUERIES: usize = 400;
const HITS: usize = 10;

pub(crate) fn rows(folder: &Path) -> Result<Vec<Row>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let fresh = || Loader::new().source(Layer::User, Scope::USER, Folder::new(folder));
    let files = library::files(folder)?;
    let rounds = if files.len() > 20_000 { 1 } else { 5 };

    // Both indexes get the text in memory, so that neither is timed on the disk.
    let catalog = Arc::new(in_memory(&runtime.block_on(fresh().load()))?);
    let (index, mut tantivy) = (Index::build(catalog.clone()), peer::build(&catalog)?.optimised()?);
    let mut rows = Vec::new();
    for (work, length) in [("warm query, 10 words", 10), ("warm query, 150 words", 150)] {
        let texts = library::messages(&files, QUERIES + 1, length)?;
        rows.push(compare(
            (work, "tantivy"),
            QUERIES,
            |n| cost(|| Ok(index.search(&Query::new(&texts[n]).limit(HITS)))),
            |n| cost(|| tantivy.search(&texts[n], HITS)),
        )?);
    }
    drop((index, tantivy));

    rows.push(compare(
        ("index build", "tantivy"),
        rounds,
        |_| cost(|| Ok(Index::build(catalog.clone()))),
        |_| cost(|| peer::build(&catalog)),
    )?);
    drop(catalog);

    rows.push(compare(
        ("catalog with no cache", "read and parse YAML"),
        rounds + 2,
        |_| cost(|| Ok(runtime.block_on(fresh().load()))),
        |_| cost(|| read_and_parse(folder)),
    )?);

    let loader = fresh();
    let mut index = Index::build(runtime.block_on(loader.load()));
    rows.push(compare(
        ("one edit, in a running host", "loading and indexing afresh"),
        rounds,
        |round| {
            let word = library::edit(&files[round], round)?;
            cost(|| {
                index = index.synced(runtime.block_on(loader.load()));
                ensure!(!index.search(&Query::new(&word)).is_empty(), "the edit does not show");
                Ok(())
            })
        },
        |_| cost(|| Ok(Index::build(runtime.block_on(fresh().load())))),
    )?);
    Ok(rows)
}

fn in_memory(catalog: &Catalog) -> Result<Catalog> {
    let read = |entry: &Entry| Ok(Skill::parse(entry.name().clone(), &entry.source()?)?.0);
    catalog.entries().iter().map(read).collect()
}

/// The least that any loader must do, on one thread.
fn read_and_parse(folder: &Path) -> Result<Vec<serde_yaml::Value>> {
    let mut parsed = Vec::new();
    for entry in fs::read_dir(folder)? {
        let text = library::read(&entry?.path().join("SKILL.md"))?;
        let frontmatter = text.strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
        parsed.extend(frontmatter.and_then(|(yaml, _)| serde_yaml::from_str(yaml).ok()));
    }
    Ok(parsed)
}
