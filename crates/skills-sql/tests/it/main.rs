//! Tests against real engines. Those on PostgreSQL are ignored unless asked for, and need the URL
//! of a server in `SKILLBOOK_TEST_POSTGRES`.

#[macro_use]
mod engines;

mod feedback;
mod journal;
mod memory;
mod opening;
mod registry;
mod transfer;
