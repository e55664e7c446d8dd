//! The device that tests launch on.

use std::ops::{Deref, DerefMut};

use wavekit_sim::{Error, Launch, Report};

/// The simulator's device. Tests launch through it so that `--hardware` can run them on a GPU.
#[derive(Debug, Default)]
pub struct Device(wavekit_sim::Device);

impl Device {
    /// A device with no buffers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs a grid to its end.
    pub fn launch(&mut self, launch: &Launch<'_>) -> Result<Report, Error> {
        self.0.launch(launch)
    }
}

impl Deref for Device {
    type Target = wavekit_sim::Device;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Device {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
