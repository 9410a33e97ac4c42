//! The embedding model that the settings name. Both functions block.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use skills_core::{Embedder, Problem};
use skills_model::{Hub, SentenceModel};

use super::{FIRST_RUN, Progress, hugging_face, model_failed, unavailable};
use crate::Skillbook;

/// Loads the model, if it is on this machine.
pub(super) fn open(book: &Skillbook) -> Result<Arc<dyn Embedder>, Problem> {
    let folder = match place(book)? {
        Place::Folder(folder) => folder,
        Place::Hub(hub, name) => hub.cached(name).ok_or_else(|| {
            unavailable(format!("the model {name} is not downloaded yet"), FIRST_RUN)
        })?,
    };
    let model = match book.library().cache_dir() {
        Some(cache) => SentenceModel::open_with_cache(folder, cache.join("vocabularies")),
        None => SentenceModel::open(folder),
    };
    Ok(Arc::new(model.map_err(model_failed)?))
}

/// Brings the model to this machine, unless it is here.
pub(super) fn download(
    book: &Skillbook,
    progress: &mut dyn FnMut(Progress),
) -> Result<(), Problem> {
    if let Place::Hub(hub, name) = place(book)? {
        let report = |done, total| progress(Progress::Downloading { done, total });
        hub.fetch(name, report).map_err(model_failed)?;
    }
    Ok(())
}

enum Place<'a> {
    Folder(PathBuf),
    Hub(Hub, &'a str),
}

fn place(book: &Skillbook) -> Result<Place<'_>, Problem> {
    let environment = book.environment();
    let name = book.config().recall.model.as_deref().unwrap_or(SentenceModel::DEFAULT);
    if name.starts_with('.') || Path::new(name).has_root() {
        return Ok(Place::Folder(environment.resolve(name)));
    }

    // Release 0.1.0 downloaded into Skillbook's own cache, and what it left there still serves.
    let of_user = || Some(environment.cache_dir()?.join("skillbook"));
    let own =
        book.library().cache_dir().map(Path::to_owned).or_else(of_user).map(|c| c.join("models"));
    if let Some(folder) = own.as_ref().and_then(|own| Hub::new(own).cached(name)) {
        return Ok(Place::Folder(folder));
    }
    let cache = hugging_face::cache(environment).or(own);
    let cache = cache.ok_or_else(|| model_failed("there is no folder for a model; set HF_HOME"))?;
    Ok(Place::Hub(hugging_face::hub(cache, environment), name))
}
