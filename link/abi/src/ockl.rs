//! Where code that was written for ockl expects more than wavekit's own functions give.

use crate::collectives::{self, Via};
use core::ops::Add;
use wavekit::op::{Operator, Sum};

/// ockl starts an exclusive sum from +0.0, and wavekit from -0.0.
#[inline(always)]
pub fn float_sum_scan<T: Via<Sum>>(value: T, inclusive: bool) -> T
where
    T::Shared: Via<Sum, Shared = T::Shared> + Add<Output = T::Shared> + Default,
    Sum: Operator<T::Shared>,
{
    value.via(|value| {
        let sum: T::Shared = collectives::wave_scan(value, Sum, inclusive);
        if inclusive {
            sum
        } else {
            sum + T::Shared::default()
        }
    })
}

/// HIP's `__syncthreads_count`, `_and` and `_or` are this call alone, so it orders global memory too.
#[inline(always)]
pub fn workgroup_reduce<O: Operator<u32>>(value: i32, op: O) -> i32
where
    u32: Via<O, Shared = u32>,
{
    let result: u32 = collectives::workgroup_reduce(value.cast_unsigned(), op);
    result.cast_signed()
}
