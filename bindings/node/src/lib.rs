//! The native module of the npm package. `ts/bridge.ts` is its only caller.

use napi_derive::{module_init, napi};
use tokio::runtime::Builder;

/// By default there is a worker for each core, and they wake one another at every query. One is
/// enough, since reading and ranking run on blocking threads. If this fails, the default serves.
#[module_init]
fn use_one_worker() {
    if let Ok(runtime) = Builder::new_multi_thread().worker_threads(1).enable_all().build() {
        napi::bindgen_prelude::create_custom_tokio_runtime(runtime);
    }
}

/// A [`skillbook_bindings::Book`], for JavaScript.
#[napi]
pub struct Book {
    book: skillbook_bindings::Book,
}

#[napi]
impl Book {
    /// Reads no file yet.
    #[napi(constructor)]
    pub fn new(options: String) -> Self {
        Self { book: skillbook_bindings::Book::new(options) }
    }

    /// Answers a request on Tokio's threads, so the event loop is never held up.
    #[napi]
    pub async fn ask(&self, request: String) -> String {
        self.book.ask(&request).await
    }
}
