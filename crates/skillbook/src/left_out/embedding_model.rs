//! Stands in for `semantic/model.rs` in a build without the feature `semantic`.

use std::sync::Arc;

use skills_core::{Embedder, Problem};

use super::{Progress, unavailable};
use crate::Skillbook;

pub(super) fn open(_: &Skillbook) -> Result<Arc<dyn Embedder>, Problem> {
    let help = "build with `--features semantic`, or set `semantic = false` under [recall]";
    Err(unavailable("this build lacks the feature `semantic`".to_owned(), help))
}

pub(super) fn download(book: &Skillbook, _: &mut dyn FnMut(Progress)) -> Result<(), Problem> {
    open(book).map(drop)
}
