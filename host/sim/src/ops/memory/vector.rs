//! Global, flat, scratch and buffer instructions.

use super::buffer::BufferAddress;
use super::cache_policy;
use super::shape::{Atomic, Shape};
use super::transfer::{Targets, Transfer};
use crate::check::waits::{Landing, Queue};
use crate::decode::{Decoder, Location, Run, Scalar, WHOLE, run};
use crate::error::Result;
use crate::machine::{Address, Wave};

pub(in crate::ops) fn vector(d: &mut Decoder<'_>, unit: &str, name: &str) -> Result<Run> {
    if let "wbinvl1" | "wbinvl1_vol" | "wbl2" | "invl2" | "inv" | "wb" | "wbinv" | "gl0_inv"
    | "gl1_inv" = name
    {
        d.modifiers.append(&mut d.operands);
        cache_policy(d);
        let returns = d.isa.is_gfx12() && name == "inv";
        return run(move |m| {
            m.issue(Queue::Vector { returns }, Landing::Nothing);
            Ok(())
        });
    }
    let offset = d.number("offset")?.unwrap_or(0);
    let transfer = transfer(d, name, unit == "buffer", offset)?;
    let returns = transfer.returns();
    let queue = if unit == "flat" {
        Queue::Flat { returns }
    } else {
        Queue::Vector { returns }
    };
    let addressing = match unit {
        "buffer" => Addressing::Buffer(BufferAddress::decode(d, offset as u32)?),
        _ => Addressing::Sum(Sum::decode(d, unit, offset)?),
    };
    run(move |m| {
        let targets = match &addressing {
            Addressing::Buffer(buffer) => buffer.targets(m.wave, transfer.bytes())?,
            Addressing::Sum(sum) => sum.targets(m.wave),
        };
        let landing = transfer.perform(m, &targets)?;
        m.issue(queue, landing);
        Ok(())
    })
}

/// Takes the data operands, and leaves those that make the address.
fn transfer(d: &mut Decoder<'_>, name: &str, is_buffer: bool, offset: i64) -> Result<Transfer> {
    let returns = cache_policy(d);
    let words: Vec<_> = name.split('_').collect();
    let shape = |d: &Decoder<'_>, words: &[&str]| Shape::parse(words).ok_or_else(|| d.unknown());
    if d.operands.len() < 2 {
        return Err(d.unknown());
    }
    let data = usize::from(!is_buffer);
    match &words[..] {
        ["load", "lds", rest @ ..] => Ok(Transfer::copy(d, shape(d, rest)?, offset)),
        ["load", rest @ ..] if d.flag("lds") => Ok(Transfer::copy(d, shape(d, rest)?, offset)),
        ["load", "tr", "b128"] if d.isa.lanes == 32 => {
            let to = d.operands.remove(0);
            Ok(Transfer::Transpose {
                shape: shape(d, &["b128"])?,
                to: d.vector_destination(to, 4)?,
                bits: 16,
            })
        }
        ["load", rest @ ..] => {
            let to = d.operands.remove(0);
            Transfer::load(d, shape(d, rest)?, to)
        }
        ["store", rest @ ..] => {
            let from = d.operands.remove(data);
            Transfer::store(d, shape(d, rest)?, from)
        }
        ["atomic", rest @ ..] => {
            let atomic = Atomic::parse(rest).ok_or_else(|| d.unknown())?;
            let count = atomic.ty.registers();
            let to = (returns && !is_buffer).then(|| d.operands.remove(0));
            let mut to = to.map(|to| d.vector_destination(to, count)).transpose()?;
            let from = d.operands.remove(data);
            let from = d.vector_source(from, count * atomic.operands)?;
            // A buffer atomic returns the old value in place of its operand.
            if returns && is_buffer {
                d.note_vectors(from, count, WHOLE, true);
                to = Some(from);
            }
            Ok(Transfer::Atomic {
                atomic,
                operands: [from, from + count * (atomic.operands - 1)],
                to,
            })
        }
        _ => Err(d.unknown()),
    }
}

enum Addressing {
    Buffer(BufferAddress),
    Sum(Sum),
}

/// An address that is the sum of vector registers, scalar registers and an immediate.
struct Sum {
    vector: Location,
    scalar: Scalar,
    offset: i64,
    space: fn(u64) -> Address,
}

impl Sum {
    fn decode(d: &mut Decoder<'_>, unit: &str, offset: i64) -> Result<Self> {
        let (vector, scalar) = match d.operands[..] {
            [vector] => (vector, "off"),
            [vector, scalar] => (vector, scalar),
            _ => return Err(d.bad_operands()),
        };
        let vector = d.location(vector)?;
        if let Location::Vector(first, count) = vector {
            d.note_vectors(first, count, WHOLE, false);
        }
        let space: fn(u64) -> Address = match unit {
            "global" => Address::Global,
            "scratch" => |address| Address::Private(address as u32),
            _ => Address::flat,
        };
        Ok(Self {
            vector,
            scalar: d.scalar_source(scalar, unit == "global")?,
            offset,
            space,
        })
    }

    fn targets(&self, wave: &Wave) -> Targets {
        let base = self.scalar.get(wave).wrapping_add_signed(self.offset);
        Targets::new(wave.exec(), |lane| {
            (self.space)(base.wrapping_add(match self.vector {
                Location::Vector(first, 2) => wave.vector_pair(first, lane),
                Location::Vector(first, _) => wave.v[first][lane].into(),
                _ => 0,
            }))
        })
    }
}
