//! The steps that reductions and scans with a built-in operator are made of.
//!
//! A tree runs with every lane switched on. Where lanes may be idle it runs in whole-wave mode, with
//! the identity in those lanes. Code between [`Tree::enter`] and [`Tree::leave`] must therefore be
//! straight-line, stay in registers, and share no per-lane value, not even the lane number, with the
//! code around it.

use super::segment::Segment;
use crate::arch::{fused, lanes};
use crate::number::Accumulator;
use crate::op::{Kind, Op};
use crate::pattern::{Dpp, Form};
use crate::route::Shuffle;
use core::marker::PhantomData;

/// Combines values of type `A` with the operator `O` over the segments of a wave.
#[derive(Clone, Copy)]
pub(super) struct Tree<O, A> {
    pub segment: Segment,
    identity: A,
    /// Whether some steps are inline assembly.
    assembly: bool,
    op: PhantomData<O>,
}

impl<O: Op, A: Accumulator> Tree<O, A> {
    /// LLVM would quieten both operands again at every step, so all steps are assembly.
    pub const FLOAT_EXTREME: bool = A::FLOAT && !A::WIDE && !matches!(O::KIND, Kind::Sum);

    /// `assembly` says whether the caller uses steps that are assembly for other operators too.
    #[inline(always)]
    pub fn new(segment: Segment, assembly: bool) -> Self {
        let hide = |word: u32| {
            if segment.full || word == 0 {
                word
            } else {
                lanes::hide_constant(word)
            }
        };
        Self {
            segment,
            identity: A::identity::<O>().map(hide),
            assembly: assembly || Self::FLOAT_EXTREME,
            op: PhantomData,
        }
    }

    /// Whether [`Self::extend`] and [`Self::absorb`] are assembly. LLVM fuses a move that leaves
    /// some lanes without a source only when it can give them 0.
    #[inline(always)]
    pub fn scans_in_assembly() -> bool {
        !A::WIDE && A::identity::<O>().split()[0] != 0
    }

    /// Takes the caller's value into the tree.
    #[inline(always)]
    pub fn enter(self, value: A) -> A {
        self.enter_for(value, self.assembly)
    }

    /// As [`Self::enter`], where `assembly` says whether assembly is the first to read the value.
    #[inline(always)]
    pub fn enter_for(self, mut value: A, assembly: bool) -> A {
        if Self::FLOAT_EXTREME {
            value = value.map(fused::quieten);
        } else if assembly && self.segment.full {
            value = value.map(fused::enter);
        }
        if self.segment.full {
            value
        } else {
            value.zip(self.identity, lanes::set_inactive)
        }
    }

    /// Ends a run of steps. Anything but another step needs this before it reads `value`.
    #[inline(always)]
    pub fn settle(self, value: A) -> A {
        if self.assembly {
            value.map(fused::leave)
        } else {
            value
        }
    }

    /// Hands a settled result back to the active lanes.
    #[inline(always)]
    pub fn leave(self, mut value: A) -> A {
        if !self.segment.full {
            value = value.map(lanes::whole_wave).map(lanes::pin_to_lane);
        }
        value.map(lanes::freeze)
    }

    #[inline(always)]
    fn fused(form: Form, pattern: Dpp, a: A, b: A) -> A {
        a.zip(
            b,
            #[inline(always)]
            |a, b| fused::step(A::opcode::<O>(), form, pattern, a, b),
        )
    }

    /// Combines each lane with its source. A lane without one gets a meaningless value.
    #[inline(always)]
    pub fn exchange(self, value: A, pattern: Dpp) -> A {
        if Self::FLOAT_EXTREME {
            Self::fused(Form::InPlace, pattern, value, value)
        } else {
            value
                .map(
                    #[inline(always)]
                    |word| lanes::dpp_move(pattern, word),
                )
                .combine::<O>(value)
        }
    }

    /// Combines each lane with its source. A lane without one keeps its value.
    #[inline(always)]
    pub fn extend(self, value: A, pattern: Dpp) -> A {
        if Self::scans_in_assembly() {
            Self::fused(Form::InPlace, pattern, value, value)
        } else {
            self.absorb(value, value, pattern)
        }
    }

    /// As [`Self::extend`], with the sources in `other`.
    #[inline(always)]
    pub fn absorb(self, value: A, other: A, pattern: Dpp) -> A {
        if Self::scans_in_assembly() {
            Self::fused(Form::Absorb, pattern, value, other)
        } else {
            let update =
                inlined!(|identity: u32, word: u32| lanes::dpp_update(pattern, identity, word));
            self.identity.zip(other, update).combine::<O>(value)
        }
    }

    /// Combines two values of one lane.
    #[inline(always)]
    pub fn join(self, value: A, other: A) -> A {
        if Self::FLOAT_EXTREME {
            Self::fused(Form::Absorb, Dpp::OWN, value, other)
        } else {
            other.combine::<O>(value)
        }
    }

    /// Takes one step for two values and leaves both in one register: `second` in the banks that
    /// `pattern` writes, and `first` in the others. It is assembly, and for 32-bit types only.
    #[inline(always)]
    pub fn interleave(self, first: A, second: A, pattern: Dpp) -> A {
        let first: A = self.exchange(
            first,
            Dpp {
                banks: 0xF,
                ..pattern
            },
        );
        Self::fused(Form::Replace, pattern, first, second)
    }

    /// A constant shuffle in segments of `width` lanes. Its route must need no lane number.
    #[inline(always)]
    pub fn shuffle(self, kind: Shuffle, value: A, argument: u32, width: u32) -> A {
        value.map(
            #[inline(always)]
            |word| Segment::full(width).route(kind, word, argument),
        )
    }
}
