//! The compiled kernels, and the device that runs them.

use anyhow::Result;
use wavekit_build::{Builder, Toolchain};
use wavekit_run::{Device, ErrorKind};

wavekit_run::include_kernels!("gpt2_kernels");

/// The simulator as `gpu`. With none named, a real GPU if there is one.
pub fn open_device(gpu: Option<&str>) -> Result<Device> {
    Ok(gpu.map_or_else(|| Device::gpu_or_simulated(&BUNDLE), Device::simulated)?)
}

/// The kernels on `device`. They are compiled now if the program was built without its chip.
pub fn load(device: &Device) -> Result<Kernels> {
    match Kernels::load(device) {
        Err(error) if error.kind() == ErrorKind::BadCode => {
            eprintln!("compiling the kernels for {}", device.target());
            let source = concat!(env!("CARGO_MANIFEST_DIR"), "/kernels");
            let builder = Builder::new(&Toolchain::find_or_install()?, source);
            let built = builder.build(device.target().parse()?)?;
            Ok(device.load_bytes(&std::fs::read(built.path())?)?.into())
        }
        loaded => Ok(loaded?),
    }
}
