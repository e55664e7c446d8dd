//! The `kernel!` macro.

mod parameter;
#[cfg(all(target_arch = "amdgpu", wavekit_build))]
pub mod signature;

pub use parameter::{Aggregate, Passed, Passing, Probe};

/// The first type of a pair.
pub trait First {
    /// That type.
    type Type;
}

impl<A, B> First for (A, B) {
    type Type = A;
}

/// Whether compiled Rust calls a run-time function of this name, which a kernel would replace.
pub const fn is_run_time_function(name: &str) -> bool {
    let name: &[u8] = name.as_bytes();
    matches!(name, b"memcmp" | b"bcmp" | b"strlen")
        // Casts from floats to 128 bits.
        || matches!(name, b"__fixsfti" | b"__fixdfti" | b"__fixunssfti" | b"__fixunsdfti")
}

/// Defines kernels, each exported under its own name.
///
/// The first parameter has no type. It names the `&mut` [`Workgroup`](crate::Workgroup). The others
/// come from the launch, and may be `mut`:
///
/// | Type | The launch gives |
/// | --- | --- |
/// | [`Global<T>`](crate::Global) or [`ReadOnly<T>`](crate::ReadOnly) | a buffer |
/// | a number, `bool` or a raw pointer | its value |
/// | an array or a struct that is `bytemuck`'s `Pod` or `CheckedBitPattern` | its value. Invalid bits trap. It needs wavekit-build |
/// | [`Lds<T>`](crate::Lds) | a length. Each workgroup gets that much LDS, with unspecified contents |
///
/// | Attribute | Meaning |
/// | --- | --- |
/// | `#[workgroup(X)]`, `(X, Y)` or `(X, Y, Z)` | The workgroup's size, as `u32` constants. A launch with another size traps. Without it, each launch chooses a size. |
/// | `#[covers(X)]`, `(X, Y)` or `(X, Y, Z)` | The work of one workgroup along each axis, as `usize` constants. wavekit-run's `launch_for` divides by it. Without it, a workgroup covers its threads. |
/// | `#[lds(name: [T; N], ..)]` | Arrays in LDS, each an [`Lds<T>`](crate::Lds) in the body, aligned to 16 bytes. They start with unspecified contents. |
/// | `#[instances(name = <f16, 4>, ..)]` | The kernels to make of one with type or const parameters. The other attributes may use those too. |
/// | `#[occupancy(N)]` | Asks wavekit-build for at least `N` waves on each SIMD, or the chip's most, by limiting the kernel's registers. It warns if that fails, or spills. |
/// | `#[scratch(deny)]`, `#[scratch(allow)]` | wavekit-build warns of a local array in scratch memory or in undeclared LDS. `deny` makes that an error, and any other scratch memory too; `allow` accepts it. |
///
/// A panic traps. So does a grid that is not a whole number of workgroups.
///
/// ```no_run
/// use wavekit::prelude::*;
///
/// kernel! {
///     /// Reverses each run of 128 words.
///     #[workgroup(128)]
///     #[lds(shared: [u32; 128])]
///     fn reverse(wg, data: Global<u32>) {
///         let t = wg.thread() as usize;
///         shared.store(t, data.load(wg.grid_thread()));
///         sync::barrier();
///         data.store(wg.grid_thread(), shared.load(127 - t));
///     }
///
///     /// Sums each run of `N` numbers, and adds `start`.
///     #[workgroup(N)]
///     #[instances(sums_f32 = <f32, 256>, sums_u64 = <u64, 64>)]
///     fn sums<T: wavekit::Number, const N: u32>(wg, x: Global<T>, y: Global<T>, start: [T; 1])
///     where
///         T: core::ops::Add<Output = T>,
///         Sum: wavekit::op::Operator<T>,
///     {
///         let sum = wg.reduce(x.load(wg.grid_thread()), Sum);
///         if wg.thread() == 0 {
///             y.store(wg.id() as usize, start[0] + sum);
///         }
///     }
/// }
/// ```
#[macro_export]
macro_rules! kernel {
    ($($kernels:tt)*) => {
        $crate::__private::kernel! { $crate $($kernels)* }
    };
}

/// A static that the code object exports under a name that no Rust item can have.
#[doc(hidden)]
#[macro_export]
#[cfg_attr(target_arch = "amdgpu", allow_internal_unsafe)]
macro_rules! __export {
    ($symbol:literal, $name:ident: $type:ty = $value:expr) => {
        #[cfg_attr(target_arch = "amdgpu", unsafe(export_name = $symbol))]
        static $name: $type = $value;
    };
}

/// The record of a kernel's parameters.
#[cfg(all(target_arch = "amdgpu", wavekit_build))]
#[doc(hidden)]
#[macro_export]
macro_rules! __signature {
    ($symbol:literal, $summary:literal, $covers:expr, [$(($name:literal, $passing:ty)),*]) => {
        const __KERNEL_SIGNATURE: $crate::__private::signature::Signature =
            $crate::__private::signature::Signature {
                summary: $summary,
                covers: $covers,
                parameters: &[$($crate::__private::signature::Parameter::new::<$passing>($name)),*],
            };
        $crate::__export!(
            $symbol,
            __KERNEL_RECORD: [u8; __KERNEL_SIGNATURE.len()] = __KERNEL_SIGNATURE.bytes()
        );
    };
}

/// Only wavekit-build's code objects have signatures.
#[cfg(not(all(target_arch = "amdgpu", wavekit_build)))]
#[doc(hidden)]
#[macro_export]
macro_rules! __signature {
    ($symbol:literal, $summary:literal, $covers:expr, $parameters:tt) => {
        const _: ::core::option::Option<[usize; 3]> = $covers;
    };
}

/// The exported function.
#[cfg(target_arch = "amdgpu")]
#[doc(hidden)]
#[macro_export]
#[allow_internal_unsafe]
#[allow_internal_unstable(abi_gpu_kernel)]
macro_rules! __entry {
    ([$($attributes:tt)*] $vis:vis $name:ident ($($parameters:tt)*) $body:block) => {
        $($attributes)*
        #[unsafe(no_mangle)]
        #[allow(improper_gpu_kernel_arg, improper_ctypes_definitions, clippy::too_many_arguments)]
        $vis extern "gpu-kernel" fn $name($($parameters)*) $body
    };
}

/// On the host a kernel is an ordinary function, so that it type-checks.
#[cfg(not(target_arch = "amdgpu"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __entry {
    ([$($attributes:tt)*] $vis:vis $name:ident ($($parameters:tt)*) $body:block) => {
        $($attributes)*
        #[allow(dead_code, clippy::too_many_arguments)]
        $vis fn $name($($parameters)*) $body
    };
}
