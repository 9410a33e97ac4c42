//! YAML into a small tree, and text back into a YAML scalar.

mod full;
mod node;
mod plain;
mod scalar;

pub(super) use self::{
    full::Error,
    node::Node,
    scalar::{quoted, scalar},
};

pub(super) fn parse(source: &str) -> Result<Node, Error> {
    match plain::parse(source) {
        Some(node) => Ok(node),
        None => full::parse(source),
    }
}
