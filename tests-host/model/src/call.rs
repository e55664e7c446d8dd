//! The description of one call.

use crate::{Closure, Number, Op};

/// One call of a collective.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Call {
    /// The threads that work together.
    pub group: Group,
    /// What they do.
    pub verb: Verb,
}

/// The threads that work together in a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    /// `Lanes<WIDTH, false>`.
    Tile(u32),
    /// `Lanes<WIDTH, true>`.
    FullTile(u32),
    /// `Workgroup`.
    Workgroup,
    /// The functions of `compat` that take no mask. A shuffle has this width, or [`Input::width`].
    Warp(Option<u32>),
    /// The `_sync` functions of `compat`.
    Masked {
        /// The constant mask, or else [`Input::mask`].
        mask: Option<u64>,
        /// A shuffle's constant width, or else [`Input::width`].
        width: Option<u32>,
    },
}

/// What a call does. An `Option<u32>` is a constant argument, or else [`Input::argument`]. A `usize`
/// is the number of values in each thread. A condition is the lowest bit of the thread's word.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is the library's method of that name")]
pub enum Verb {
    Lane,
    Shuffle(Shuffle, Plain, Option<u32>),
    Broadcast(Plain, Option<u32>),
    BroadcastFirst(Plain),
    Ballot,
    Active,
    Any,
    All,
    Count,
    Elect,
    Rank,
    MatchAny(Plain),
    MatchBits(u32),
    MatchAll(Plain),
    Reduce(Op, Number, usize),
    ReduceEach(Op, Number, usize),
    Scan(Op, Number, usize),
    ReduceBy(Closure),
    ScanBy(Closure, usize),
}

/// How a shuffle's argument names its source.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is the library's shuffle of that name")]
pub enum Shuffle {
    Index,
    Up,
    Down,
    Xor,
}

impl Shuffle {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Index, Self::Up, Self::Down, Self::Xor];
}

/// A type that is only moved or compared: its name on the device, and its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plain(pub &'static str, pub usize);

impl Plain {
    /// One register.
    pub const U32: Self = Self("u32", 4);
    /// Two registers.
    pub const U64: Self = Self("u64", 8);

    /// Types of at most 64 bits.
    pub const SMALL: [Self; 12] = [
        Self("u8", 1),
        Self("i16", 2),
        Self("f16", 2),
        Self("bf16", 2),
        Self("[u8; 3]", 3),
        Self::U32,
        Self("f32", 4),
        Self("[u16; 3]", 6),
        Self("Odd", 7),
        Self::U64,
        Self("usize", 8),
        Self("f64", 8),
    ];

    /// Types of more than 64 bits.
    pub const LARGE: [Self; 3] = [Self("u128", 16), Self("[u32; 5]", 20), Self("[Odd; 3]", 21)];
}

/// What one thread passes to a call.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// Its values: [`Call::inputs`] words.
    pub words: Vec<u64>,
    /// A lane, a thread, a distance or a mask to xor with.
    pub argument: u32,
    /// The width of a `compat` shuffle.
    pub width: u32,
    /// The lanes of a `_sync` function.
    pub mask: u64,
}

impl Verb {
    /// The size of one value in bytes.
    pub fn bytes(self) -> usize {
        match self {
            Self::Shuffle(_, plain, _)
            | Self::Broadcast(plain, _)
            | Self::BroadcastFirst(plain)
            | Self::MatchAny(plain)
            | Self::MatchAll(plain) => plain.1,
            Self::Reduce(_, number, _)
            | Self::ReduceEach(_, number, _)
            | Self::Scan(_, number, _) => number.bytes(),
            Self::ReduceBy(closure) | Self::ScanBy(closure, _) => closure.bytes(),
            Self::Rank => 8,
            _ => 4,
        }
    }

    /// The words of one value.
    pub fn words(self) -> usize {
        self.bytes().div_ceil(8)
    }

    /// The number of values in each thread.
    pub fn items(self) -> usize {
        match self {
            Self::Reduce(.., items)
            | Self::ReduceEach(.., items)
            | Self::Scan(.., items)
            | Self::ScanBy(_, items) => items,
            _ => 1,
        }
    }
}

impl Call {
    /// The words that each thread passes.
    pub fn inputs(self) -> usize {
        self.verb.words() * self.verb.items()
    }

    /// The words that each thread gets. A scan gives its inclusive items, its exclusive items, and
    /// its total.
    pub fn outputs(self) -> usize {
        match self.verb {
            Verb::Reduce(..) => 1,
            Verb::Scan(..) | Verb::ScanBy(..) => 2 * self.inputs() + self.verb.words(),
            Verb::MatchAll(_) if self.is_compat() => 2,
            _ => self.inputs(),
        }
    }

    /// Whether it is a function of `compat`.
    pub fn is_compat(self) -> bool {
        matches!(self.group, Group::Warp(_) | Group::Masked { .. })
    }

    /// Whether every thread must take part.
    pub fn needs_all_threads(self) -> bool {
        matches!(self.group, Group::FullTile(_) | Group::Workgroup)
    }

    /// The length of the runs of threads that can affect each other.
    pub(crate) fn span(self, threads: usize, wave: u32) -> usize {
        match self.group {
            Group::Tile(width) | Group::FullTile(width) => width as usize,
            Group::Workgroup => threads,
            Group::Warp(_) | Group::Masked { .. } => wave as usize,
        }
    }
}
