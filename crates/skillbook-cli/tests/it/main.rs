//! The program, run as a user runs it.
#![allow(clippy::unwrap_used, reason = "a fixture that cannot be built is a failed test")]

mod checking;
mod configuration;
mod reading;
mod recalling;
mod sandbox;
