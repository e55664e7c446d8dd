//! GPT-2 on wavekit, through its published crates alone.
#![forbid(unsafe_code)]

mod config;
mod estimate;
mod files;
mod kernels;
mod model;
mod text;
mod weights;

pub use config::Config;
pub use estimate::Estimate;
pub use files::Files;
pub use kernels::open_device;
pub use model::Model;
pub use text::Text;
pub use weights::Weights;
