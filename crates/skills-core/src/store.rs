//! The errors of traits that others implement.

/// Any error, from code that this crate cannot know.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// A storage backend failed. The message names the store and the cause, never a password.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct StoreError(BoxError);

impl StoreError {
    /// Wraps a backend's error, or a message.
    pub fn new(error: impl Into<BoxError>) -> Self {
        Self(error.into())
    }
}
