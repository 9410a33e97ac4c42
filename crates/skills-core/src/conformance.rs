//! Checks that an implementation of one of this crate's traits keeps the contract.
//!
//! Each panics at the first breach, so call it from a test.

mod journal;
mod source;

pub use self::{
    journal::{journal, journal_of_turns},
    source::source,
};
