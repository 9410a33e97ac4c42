//! Skills from elsewhere, and what is in them.
//!
//! Knows nothing of how a change to a library is applied.

pub mod vet;
