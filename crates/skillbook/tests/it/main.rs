//! The library, used as a host uses it.
#![allow(clippy::unwrap_used, reason = "a fixture that cannot be built is a failed test")]

mod always_on;
#[cfg(feature = "registry")]
mod arguments;
#[cfg(feature = "feedback")]
mod background;
mod behaviour;
mod caches;
mod configuration;
mod conversation;
mod extending;
mod host;
mod hosting;
#[cfg(all(feature = "supply", feature = "sqlite"))]
mod killed_supply;
mod preparing;
mod ranking;
mod semantic;
