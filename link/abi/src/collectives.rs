//! Reductions, scans and votes.

use wavekit::__private::{self, require_launch_shape};
use wavekit::bytemuck::Pod;
use wavekit::half::{bf16, f16};
use wavekit::op::{And, Max, Min, Operator, Or, Scan, Sum, Xor};
use wavekit::{Dynamic, Number, Wave, Widen, Workgroup, compat};

/// Runs one collective of the caller's workgroup, whose code object may be of any version.
#[inline(always)]
pub fn with_workgroup<R>(collective: impl FnOnce(&mut Workgroup<Dynamic>) -> R) -> R {
    require_launch_shape();
    __private::with_workgroup(collective)
}

/// The same for one of `compat`'s barriers with a vote.
#[inline(always)]
pub fn barrier_vote<R>(vote: impl FnOnce(bool) -> R, condition: bool) -> R {
    require_launch_shape();
    vote(condition)
}

/// A type whose collectives with the operator `O` are those of another type, or its own.
pub trait Via<O>: Sized {
    type Shared: Number;

    fn via(self, collective: impl FnOnce(Self::Shared) -> Self::Shared) -> Self;
}

macro_rules! via {
    ($($type:ty: $($op:ident)* => $shared:ty, $to:expr, $from:expr;)*) => {$($(
        impl Via<$op> for $type {
            type Shared = $shared;

            #[inline(always)]
            fn via(self, collective: impl FnOnce($shared) -> $shared) -> Self {
                $from(collective($to(self)))
            }
        }
    )*)*};
}

via! {
    u32: Sum Min Max And Or Xor => u32, u32::from, u32::from;
    u64: Sum Min Max And Or Xor => u64, u64::from, u64::from;
    i32: Min Max => i32, i32::from, i32::from;
    i64: Min Max => i64, i64::from, i64::from;
    f32: Sum Min Max => f32, f32::from, f32::from;
    f64: Sum Min Max => f64, f64::from, f64::from;
    i32: Sum And Or Xor => u32, i32::cast_unsigned, u32::cast_signed;
    i64: Sum And Or Xor => u64, i64::cast_unsigned, u64::cast_signed;
    f16: Sum Min Max => f32, f16::widen, f16::narrow;
    bf16: Sum Min Max => f32, bf16::widen, bf16::narrow;
}

/// Defines a collective, whose code the types of one [`Via::Shared`] have in common.
macro_rules! shared {
    ($(fn $name:ident($value:ident, $op:ident $(, $flag:ident)?) = $body:expr;)*) => {$(
        #[inline(always)]
        pub fn $name<T: Via<O>, O: Operator<T::Shared>>(value: T, op: O $(, $flag: bool)?) -> T {
            fn shared<T: Number, O: Operator<T>>($value: T, $op: O $(, $flag: bool)?) -> T {
                $body
            }
            value.via(|value| shared(value, op $(, $flag)?))
        }
    )*};
}

shared! {
    fn wave_reduce(value, op) = Wave::new().reduce(value, op);
    fn wave_scan(value, op, inclusive) = part(Wave::new().scan(value, op), inclusive);
    fn workgroup_reduce(value, op) = with_workgroup(#[inline(always)] |wg| wg.reduce(value, op));
    fn workgroup_scan(value, op, inclusive) =
        part(with_workgroup(#[inline(always)] |wg| wg.scan(value, op)), inclusive);
}

#[inline(always)]
fn part<T>(scan: Scan<T>, inclusive: bool) -> T {
    if inclusive {
        scan.inclusive
    } else {
        scan.exclusive
    }
}

/// The function of `compat` that reduces with this operator.
pub trait Masked<T> {
    fn shared(mask: u64, value: T) -> T;
}

macro_rules! masked {
    ($($op:ident: $function:ident),*) => {$(
        impl<T: Number> Masked<T> for $op
        where
            $op: Operator<T>,
        {
            fn shared(mask: u64, value: T) -> T {
                compat::$function(mask, value)
            }
        }
    )*};
}

masked! {
    Sum: reduce_add_sync, Min: reduce_min_sync, Max: reduce_max_sync,
    And: reduce_and_sync, Or: reduce_or_sync, Xor: reduce_xor_sync
}

#[inline(always)]
pub fn masked_reduce<T: Via<O>, O: Masked<T::Shared>>(mask: u64, value: T, _op: O) -> T {
    value.via(|value| O::shared(mask, value))
}

#[inline(always)]
pub fn workgroup_broadcast<T: Pod>(value: T, thread: u32) -> T {
    with_workgroup(
        #[inline(always)]
        |wg| wg.broadcast(value, thread),
    )
}

#[inline(always)]
pub fn workgroup_count(condition: bool) -> u32 {
    with_workgroup(
        #[inline(always)]
        |wg| wg.count(condition),
    )
}
