//! Tells the linker that Node.js will supply its own symbols.

fn main() {
    napi_build::setup();
}
