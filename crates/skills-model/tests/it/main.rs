//! The models, as a host uses them.

#![allow(clippy::unwrap_used)]

#[cfg(feature = "chat")]
mod chat;
#[cfg(feature = "embeddings")]
mod embeddings;
