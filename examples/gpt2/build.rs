//! Builds the kernels for each GPU that they list, and writes a method for each.

use wavekit_build::{Builder, Error, Toolchain};

fn main() -> Result<(), Error> {
    let builder = Builder::new(&Toolchain::find_or_install()?, "kernels");
    // The debug build, the release build and clippy then share the kernels' build.
    let builder = builder.target_dir("../../target/wavekit");
    builder.bind(builder.gpus()?)
}
