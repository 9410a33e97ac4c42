//! The native module of the Python package. `skillbook/_bridge.py` is its only caller.

mod book;
mod runtime;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::{book::Book, runtime::Runtime};
}
