//! Tests of loading and checking, against real folders.

mod caching;
mod checking;
mod fixture;
mod layers;
#[cfg(unix)]
mod links;
mod places;
mod refusals;
mod resources;
mod sources;
mod walking;
mod watching;
