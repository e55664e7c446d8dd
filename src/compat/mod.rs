//! The names of CUDA, HIP and OpenCL, without their leading underscores, for porting line by line.
//!
//! A mask is a `u64` at both wave sizes and means "these lanes, of those that are active", so all
//! ones is always valid. Disjoint groups may make one call together, each with its own mask. A lane
//! outside its own mask gets an unspecified but ordinary value.
//!
//! ```no_run
//! use wavekit::WAVE_SIZE;
//! use wavekit::compat::*;
//!
//! fn sum_in_lane_0(mut value: f32) -> f32 {
//!     let mut offset = WAVE_SIZE / 2;
//!     while offset > 0 {
//!         value += shfl_down_sync(!0, value, offset, WAVE_SIZE);
//!         offset /= 2;
//!     }
//!     value
//! }
//! ```

mod block;
pub(crate) mod fence;
mod warp;

pub use crate::bits::{
    funnel_left as funnelshift_l, funnel_left_clamped as funnelshift_lc,
    funnel_right as funnelshift_r, funnel_right_clamped as funnelshift_rc,
};
pub use block::*;
pub use fence::*;
pub use warp::*;
