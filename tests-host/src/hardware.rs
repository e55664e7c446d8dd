//! The real GPU of `--hardware`.

use std::env;
use std::fs::File;
use std::io::Write;
use std::sync::OnceLock;

use wavekit_hip::Hardware;

/// The variable by which `cargo xtask test --hardware` turns the GPU on in the tests. It names a
/// file that grows by a byte with each launch there.
pub const HARDWARE_LOG: &str = "WAVEKIT_HARDWARE_LOG";

static HARDWARE: OnceLock<Hardware> = OnceLock::new();

/// Opens the GPU, so that every [`Device`](crate::Device) of this process also launches there.
pub fn use_hardware() -> anyhow::Result<&'static Hardware> {
    match HARDWARE.get() {
        Some(hardware) => Ok(hardware),
        None => Hardware::open().map(|hardware| HARDWARE.get_or_init(|| hardware)),
    }
}

/// The GPU, under `--hardware`.
pub fn hardware() -> Option<&'static Hardware> {
    match env::var_os(HARDWARE_LOG) {
        Some(_) => Some(use_hardware().unwrap_or_else(|error| panic!("{error:#}"))),
        None => HARDWARE.get(),
    }
}

pub(crate) fn count_launch() {
    if let Some(log) = env::var_os(HARDWARE_LOG) {
        let log = File::options().append(true).open(log);
        let written = log.and_then(|mut log| log.write_all(b"."));
        written.expect("counting a launch");
    }
}
