//! The library, used as a host uses it.
#![allow(clippy::unwrap_used, reason = "a fixture that cannot be built is a failed test")]

#[cfg(feature = "feedback")]
mod background;
mod behaviour;
mod conversation;
mod host;
mod hosting;
mod semantic;
