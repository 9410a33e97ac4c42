//! Skillbook's session as JSON requests and answers, for the Python and Node.js packages.
//!
//! It knows neither language. Each package has a native module that only carries text to
//! [`Book::ask`] and back, so both get the same keys, checks and messages. The format is private
//! to the packages, which are built together with this crate.
//!
//! ```
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() {
//! let options = r#"{"state": ":memory:", "config": false}"#;
//! let book = skillbook_bindings::Book::new(options.to_owned());
//! let answer = book.ask(r#"{"compacted": {"session": "chat-42"}}"#).await;
//! assert_eq!(answer, r#"{"result":null}"#);
//! # }
//! ```

mod answer;
mod book;
mod failure;
mod options;
mod request;

pub use book::Book;
