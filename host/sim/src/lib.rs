//! Runs a compiled AMD GPU kernel on the CPU, lane by lane, and checks it.
//!
//! ```no_run
//! use wavekit_sim::{CodeObject, Device, Launch};
//!
//! # fn main() -> Result<(), wavekit_sim::Error> {
//! let object = CodeObject::load("kernels.hsaco")?;
//! let mut device = Device::new();
//! let x = device.upload(&[1.0f32; 256]);
//! let y = device.alloc::<f32>(256);
//!
//! let launch = Launch::new(object.kernel("scale")?).threads(256);
//! let report = device.launch(&launch.slice(x).slice(y).value(2.0f32))?;
//!
//! assert_eq!(device.download(y), [2.0; 256]);
//! println!("{} instructions", report.total().instructions);
//! # Ok(())
//! # }
//! ```
//!
//! A fault or a checker's finding is an [`Error`] with a matchable [`ErrorKind`].
//! The simulator counts instructions; it knows nothing of time or caches.

#![forbid(unsafe_code)]

mod args;
mod check;
mod code;
mod decode;
mod device;
mod error;
mod isa;
mod launch;
mod machine;
mod ops;
mod report;

pub use code::{CodeObject, Kernel, Param, ParamKind};
pub use device::{Buffer, Device};
pub use error::{Error, ErrorKind};
pub use launch::{Check, Dims, Dispatch, Launch};
pub use report::{Counts, Report};
