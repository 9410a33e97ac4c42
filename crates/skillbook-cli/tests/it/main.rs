//! The program, run as a user runs it.
#![allow(clippy::unwrap_used, reason = "a fixture that cannot be built is a failed test")]

#[cfg(all(unix, feature = "supply"))]
mod adding;
#[cfg(unix)]
mod agreeing;
#[cfg(unix)]
mod asking;
mod chatting;
mod checking;
mod configuration;
mod distribution;
mod dreaming;
mod feedback;
mod following;
mod health;
mod history;
mod hooking;
#[cfg(unix)]
mod lasting;
mod learning;
mod limits;
mod loading;
mod managing;
mod memory;
#[cfg(unix)]
mod model_command;
mod more_hosts;
mod moving;
mod postgres;
mod postgres_pooled;
#[cfg(unix)]
mod proxies;
mod reading;
mod recalling;
mod releases;
mod repetition;
mod reporting;
mod sandbox;
mod semantic;
mod serving;
mod setting_up;
mod shells;
mod state;
#[cfg(unix)]
mod terminal;
mod triggers;
#[cfg(feature = "supply")]
mod vetting;
