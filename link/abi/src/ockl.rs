//! Where code that was written for ockl expects more than wavekit's own functions give.

use crate::collectives::{self, Via, with_workgroup};
use core::ops::Add;
use wavekit::op::{Operator, Sum};
use wavekit::sync::{self, Memory, Ordering, Scope};
use wavekit::{WAVE_SIZE, Wave};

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
pub fn workgroup_reduce<O: Operator<i32>>(value: i32, op: O) -> i32 {
    sync::fence(Scope::Workgroup, Ordering::Release, Memory::Global);
    let result: i32 = with_workgroup(
        #[inline(always)]
        |wg| {
            // ockl has this short cut, so code that was tuned for it may rely on one.
            if wg.size() <= WAVE_SIZE {
                Wave::new().reduce(value, op)
            } else {
                wg.reduce(value, op)
            }
        },
    );
    sync::fence(Scope::Workgroup, Ordering::Acquire, Memory::Global);
    result
}
