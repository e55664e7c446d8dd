//! Builds ../kernels for each GPU, and tells src/lib.rs where the code objects are.

use wavekit_build::{Builder, Error, Toolchain};

fn main() -> Result<(), Error> {
    let builder = Builder::new(&Toolchain::find_or_install()?, "../kernels");
    for gpu in ["gfx942", "gfx1100"] {
        let code = builder.build(gpu.parse()?)?;
        println!("cargo::rustc-env=KERNELS_{gpu}={}", code.path().display());
    }
    Ok(())
}
