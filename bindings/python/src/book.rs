//! A library, as Python holds it.

use std::{mem, sync::Arc};

use pyo3::prelude::*;

#[pyclass(frozen, module = "skillbook._native")]
pub(crate) struct Book(pub(crate) Arc<skillbook_bindings::Book>);

#[pymethods]
impl Book {
    #[new]
    fn new(options: &[u8]) -> Self {
        let options = String::from_utf8_lossy(options).into_owned();
        Self(Arc::new(skillbook_bindings::Book::new(options)))
    }
}

/// Left alone, SQLite's thread would close the database a moment later, perhaps during a fork.
/// This keeps the GIL, so that no fork can begin until it is done.
impl Drop for Book {
    fn drop(&mut self) {
        if self.0.is_inherited() {
            mem::forget(Arc::clone(&self.0));
        } else if self.0.is_open()
            && let Ok(runtime) = tokio::runtime::Builder::new_current_thread().enable_all().build()
        {
            runtime.block_on(self.0.close());
        }
    }
}
