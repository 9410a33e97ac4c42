//! Adds embeddings to the sets. All vectors are kept under `target`, since they take minutes.

use std::{
    collections::hash_map::Entry,
    fs,
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result, anyhow};
use foldhash::HashMap;
use skills_core::{BoxError, Digest, Embedder};
use skills_recall::{Query, semantic::Vectors};

use crate::set::Set;

pub(crate) fn add(model: &Path, sets: &mut [Set]) -> Result<()> {
    let folder = crate::workspace().join("target/fit");
    fs::create_dir_all(&folder)?;
    let model = open(model)?;
    let vectors = Vectors::open(Arc::clone(&model), Some(&folder));
    let for_messages = Arc::new(Remembering::new(model, &folder));
    let by_messages = Vectors::open(for_messages.clone(), Some(&folder));
    for set in sets {
        eprintln!("Embedding {}.", set.name);
        let catalog = set.index.catalog();
        vectors.fill(catalog, |_, _| ControlFlow::Continue(())).map_err(|error| anyhow!(error))?;
        let meanings = by_messages.meanings(catalog).context("a skill changed meanwhile")?;
        for message in &mut set.messages {
            let likeness = meanings.likeness(&Query::new(&message.text));
            message.likeness = Some(likeness.map_err(|error| anyhow!(error))?);
        }
        set.embedder = Some(for_messages.clone());
        for_messages.save()?;
    }
    Ok(())
}

#[cfg(feature = "semantic")]
fn open(folder: &Path) -> Result<Arc<dyn Embedder>> {
    Ok(Arc::new(skills_model::SentenceModel::open(folder)?))
}

#[cfg(not(feature = "semantic"))]
fn open(_: &Path) -> Result<Arc<dyn Embedder>> {
    anyhow::bail!("this build lacks the feature `semantic`; run it through `cargo xtask`")
}

/// Embeds each text once.
struct Remembering {
    model: Arc<dyn Embedder>,
    file: PathBuf,
    vectors: Mutex<HashMap<Digest, Vec<f32>>>,
}

impl Remembering {
    fn new(model: Arc<dyn Embedder>, folder: &Path) -> Self {
        let file = folder.join(format!("messages-{}.json", Digest::of(model.id())));
        let kept = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self { model, file, vectors: Mutex::new(kept.unwrap_or_default()) }
    }

    fn save(&self) -> Result<()> {
        let vectors = self.vectors.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(fs::write(&self.file, serde_json::to_vec(&*vectors)?)?)
    }
}

impl Embedder for Remembering {
    fn id(&self) -> &str {
        self.model.id()
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, BoxError> {
        let mut known = self.vectors.lock().unwrap_or_else(PoisonError::into_inner);
        let mut vectors = Vec::new();
        for text in texts {
            let digest = Digest::of(text);
            if let Entry::Vacant(unknown) = known.entry(digest) {
                unknown.insert(self.model.embed(&[text])?.concat());
            }
            vectors.push(known[&digest].clone());
        }
        Ok(vectors)
    }
}
