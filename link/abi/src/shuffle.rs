//! Shuffles that take the fast path if the C caller's arguments are constants.

use wavekit::__private::{Shuffle, shuffle_constant, shuffle_variable, shuffle_width};
use wavekit::bytemuck::{self, Pod};

/// A shuffle of one word, given the argument and the width.
type Move = extern "C" fn(u32, u32, u32) -> u32;

unsafe extern "C" {
    /// See `choose.ll`.
    #[link_name = "wavekit.abi.choose_shuffle"]
    safe fn choose(constant: Move, variable: Move, word: u32, argument: u32, width: u32) -> u32;
}

macro_rules! shuffles {
    ($($name:ident: $kind:ident),*) => {$(
        #[inline(always)]
        pub fn $name<T: Pod>(value: T, argument: u32, width: u32) -> T {
            extern "C" fn constant(word: u32, argument: u32, width: u32) -> u32 {
                shuffle_constant(Shuffle::$kind, word, argument, width)
            }
            extern "C" fn variable(word: u32, argument: u32, width: u32) -> u32 {
                shuffle_variable(Shuffle::$kind, word, argument, width)
            }
            let width: u32 = shuffle_width(width);
            by_words(value, |word| choose(constant, variable, word, argument, width))
        }
    )*};
}

shuffles!(index: Index, up: Up, down: Down, xor: Xor);

/// Applies `f` to the one or two words of a scalar.
#[inline(always)]
fn by_words<T: Pod>(value: T, f: impl Fn(u32) -> u32) -> T {
    match size_of::<T>() {
        1 => bytemuck::cast(f(bytemuck::cast::<T, u8>(value).into()) as u8),
        2 => bytemuck::cast(f(bytemuck::cast::<T, u16>(value).into()) as u16),
        4 => bytemuck::cast(f(bytemuck::cast(value))),
        _ => {
            let [low, high]: [u32; 2] = bytemuck::cast(value);
            bytemuck::cast([f(low), f(high)])
        }
    }
}
