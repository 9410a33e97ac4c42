//! Rebuilds when a built-in skill is added, which Cargo would not notice by itself.

fn main() {
    println!("cargo::rerun-if-changed=skills");
}
