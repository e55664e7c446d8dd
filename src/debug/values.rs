//! The values of a record. Each is a tag and then words; docs/reference/formats.md lists them.

use crate::arch::log::Sink;
use crate::words;
use core::fmt::{self, Write};
use half::{bf16, f16};

const UNSIGNED: u32 = 1;
const SIGNED: u32 = 2;
const FLOAT: u32 = 3;
const BFLOAT: u32 = 4;
const BOOL: u32 = 5;
const CHAR: u32 = 6;
const STRING: u32 = 7;
const FORMATTED: u32 = 8;
const LIST: u32 = 9;

/// Ends a text. UTF-8 has no such byte.
const END: u8 = 0xff;

/// A type that the host formats.
pub trait Wire {
    fn put(&self, sink: &mut Sink);
}

macro_rules! scalars {
    ($($tag:ident: $($type:ty),* => $bits:expr;)*) => {$($(
        impl Wire for $type {
            #[inline(always)]
            fn put(&self, sink: &mut Sink) {
                sink.word($tag | (size_of::<Self>() as u32) << 8);
                for word in 0..size_of::<Self>().div_ceil(4) {
                    sink.word(words::get(&$bits(*self), word));
                }
            }
        }
    )*)*};
}

scalars! {
    UNSIGNED: u8, u16, u32, u64, u128, usize => core::convert::identity;
    SIGNED: i8, i16, i32, i64, i128, isize => core::convert::identity;
    FLOAT: f16, f32, f64 => core::convert::identity;
    BFLOAT: bf16 => core::convert::identity;
    BOOL: bool => u32::from;
    CHAR: char => u32::from;
}

impl Wire for str {
    #[inline(always)]
    fn put(&self, sink: &mut Sink) {
        text(sink, STRING, |text| text.write_str(self));
    }
}

impl<T: Wire> Wire for [T] {
    #[inline(always)]
    fn put(&self, sink: &mut Sink) {
        sink.word(LIST);
        sink.word(self.len() as u32);
        for index in 0..self.len() {
            self[index].put(sink);
        }
    }
}

impl<T: Wire, const N: usize> Wire for [T; N] {
    #[inline(always)]
    fn put(&self, sink: &mut Sink) {
        self.as_slice().put(sink);
    }
}

impl<T: Wire + ?Sized> Wire for &T {
    #[inline(always)]
    fn put(&self, sink: &mut Sink) {
        T::put(self, sink);
    }
}

/// Packs bytes into a sink's words.
pub struct Text<'a> {
    sink: &'a mut Sink,
    word: u32,
    bits: u32,
}

impl Text<'_> {
    #[inline(always)]
    fn byte(&mut self, byte: u8) {
        self.word |= u32::from(byte) << self.bits;
        self.bits += 8;
        if self.bits == 32 || byte == END {
            self.sink.word(self.word);
            (self.word, self.bits) = (0, 0);
        }
    }
}

impl Write for Text<'_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(|byte| self.byte(byte));
        Ok(())
    }
}

#[inline(always)]
fn text(sink: &mut Sink, tag: u32, write: impl FnOnce(&mut Text) -> fmt::Result) {
    sink.word(tag);
    let (word, bits): (u32, u32) = (0, 0);
    let mut text: Text = Text { sink, word, bits };
    // If a type's own formatting gives up, the line has what it wrote.
    let _ = write(&mut text);
    text.byte(END);
}

/// Adds text that is formatted already.
#[inline(always)]
pub fn formatted(sink: &mut Sink, write: impl FnOnce(&mut dyn Write) -> fmt::Result) {
    text(sink, FORMATTED, |text| write(text));
}

/// A value to print. A call of `put` on a reference to it finds [`OnHost`] first.
pub struct Shown<'a, T: ?Sized>(pub &'a T);

/// For the types that the host formats.
pub trait OnHost {
    /// Adds the value itself.
    fn put(&self, sink: &mut Sink, format: impl FnOnce(&mut dyn Write) -> fmt::Result);
}

impl<T: Wire + ?Sized> OnHost for Shown<'_, T> {
    #[inline(always)]
    fn put(&self, sink: &mut Sink, _: impl FnOnce(&mut dyn Write) -> fmt::Result) {
        self.0.put(sink);
    }
}

/// For all other types.
pub trait OnDevice {
    /// Adds the text that `format` makes of the value.
    #[inline(always)]
    fn put(&self, sink: &mut Sink, format: impl FnOnce(&mut dyn Write) -> fmt::Result) {
        formatted(sink, format);
    }
}

impl<T: ?Sized> OnDevice for &Shown<'_, T> {}
