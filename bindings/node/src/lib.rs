//! The native module of the npm package. `ts/bridge.ts` is its only caller.

use napi_derive::napi;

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
