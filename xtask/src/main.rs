//! Verifies, benchmarks and packages the workspace.

fn main() {}
