//! Printing, and the panic handler.

mod values;

pub use crate::arch::log::print;
pub use values::{OnDevice, OnHost, Shown};

use crate::arch::launch;
use core::fmt::Arguments;

/// Prints a line from each thread that gets here, as std's does. It shows on the host when the
/// launch is waited for, in `wavekit-run`. Any other launch prints nothing.
///
/// The host formats numbers, `bool`, `char`, strings, and arrays and slices of them, so those cost a
/// few stores each. Any other type, and a width that is an argument, bring `core::fmt` into the
/// kernel. A wave's lines keep their order; those of different waves can come in any.
///
/// ```no_run
/// use wavekit::prelude::*;
///
/// kernel! {
///     fn look(wg, x: Global<f32>) {
///         let at = wg.grid_thread();
///         if x.load(at).is_nan() {
///             wavekit::println!("x[{at}] follows {:8.3}", x.load(at - 1));
///         }
///     }
/// }
/// ```
#[cfg(any(target_arch = "amdgpu", doc))]
#[macro_export]
#[doc(alias = "printf")]
macro_rules! println {
    ($($arguments:tt)*) => {
        $crate::__private::println!($crate $($arguments)*)
    };
}

/// Prints an expression with its line, its thread and its value, and returns the value, as std's
/// does. See [`println!`](crate::println).
#[cfg(any(target_arch = "amdgpu", doc))]
#[macro_export]
macro_rules! dbg {
    ($($value:expr)? $(,)?) => {
        $crate::__dbg!($($value)?)
    };
    ($($value:expr),+ $(,)?) => {
        ($($crate::__dbg!($value)),+)
    };
}

#[cfg(target_arch = "amdgpu")]
mod macros {
    #[doc(hidden)]
    #[macro_export]
    macro_rules! __dbg {
        (@site $($rest:expr),*) => {
            ::core::concat!(
                "[", ::core::file!(), ":", ::core::line!(), ":", ::core::column!(),
                ", workgroup \0?\0, thread \0?\0]" $(, $rest)*
            )
        };
        () => { $crate::__private::print($crate::__dbg!(@site), $crate::__private::place) };
        ($value:expr) => {
            match $value {
                value => {
                    let site = $crate::__dbg!(@site " ", ::core::stringify!($value), " = \0#?\0");
                    $crate::__private::print(site, |sink| {
                        $crate::__private::place(sink);
                        let value = &value;
                        $crate::__put!(sink, "{:#?}", value);
                    });
                    value
                }
            }
        };
    }

    /// Adds what `$value` refers to to a record.
    #[doc(hidden)]
    #[macro_export]
    macro_rules! __put {
        ($sink:ident, $format:literal, $value:ident) => {{
            #[allow(unused_imports)]
            use $crate::__private::{OnDevice as _, OnHost as _};
            let shown = &$crate::__private::Shown($value);
            shown.put($sink, |text| {
                text.write_fmt(::core::format_args!($format, $value))
            });
        }};
    }
}

/// A site that is one value and no text.
const WHOLE: &str = "\0\0";

/// Prints a line that the device formats.
#[inline(always)]
pub fn print_formatted(line: Arguments) {
    print(WHOLE, |sink| {
        values::formatted(sink, |text| text.write_fmt(line))
    });
}

/// Adds the ids of the workgroup and of the thread to a record.
#[inline(always)]
pub fn place(sink: &mut crate::arch::log::Sink) {
    values::Wire::put(&launch::workgroup(), sink);
    values::Wire::put(&launch::thread(), sink);
}

#[cfg(all(target_arch = "amdgpu", feature = "panic-handler"))]
#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    if cfg!(wavekit_debug)
        && let Some(location) = info.location()
    {
        crate::arch::log::fail(true, None, "\0\0:\0\0:\0\0: \0\0", |sink| {
            values::Wire::put(location.file(), sink);
            values::Wire::put(&location.line(), sink);
            values::Wire::put(&location.column(), sink);
            values::formatted(sink, |text| write!(text, "{}", info.message()));
        });
    }
    core::intrinsics::abort()
}
