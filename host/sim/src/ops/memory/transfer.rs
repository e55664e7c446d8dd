//! Loads, stores, atomics and copies, once each lane's address is known.

use super::shape::{Atomic, Shape};
use crate::check::races::Touch;
use crate::check::waits::Landing;
use crate::decode::{Class, Decoder};
use crate::error::{Result, bail};
use crate::machine::{Address, Machine, Row, lanes_of, reg};

/// Where each lane's access goes.
pub(super) struct Targets {
    pub addresses: [Address; 64],
    /// How many of a lane's bytes pass the buffer's range check. The rest read as zero.
    pub in_range: [u8; 64],
}

impl Targets {
    #[inline]
    pub fn new(exec: u64, address: impl Fn(usize) -> Address) -> Self {
        let mut addresses = [Address::Global(0); 64];
        lanes_of(exec).for_each(|lane| addresses[lane] = address(lane));
        Self {
            addresses,
            in_range: [u8::MAX; 64],
        }
    }

    fn len(&self, lane: usize, bytes: usize) -> usize {
        bytes.min(self.in_range[lane].into())
    }
}

/// What an instruction does at its targets.
#[derive(Clone, Copy)]
pub(super) enum Transfer {
    Load {
        shape: Shape,
        to: usize,
    },
    /// A load that exchanges elements of `bits` bits between lanes.
    Transpose {
        shape: Shape,
        to: usize,
        bits: usize,
    },
    Store {
        shape: Shape,
        from: usize,
    },
    Atomic {
        atomic: Atomic,
        operands: [usize; 2],
        to: Option<usize>,
    },
    /// A load straight into LDS, at M0 plus `offset`.
    Copy {
        shape: Shape,
        offset: u32,
    },
}

impl Transfer {
    pub fn load(d: &mut Decoder<'_>, shape: Shape, to: &str) -> Result<Self> {
        Ok(Self::Load {
            shape,
            to: d.vector_halves(to, shape.registers(), shape.loaded_halves(), true)?,
        })
    }

    pub fn store(d: &mut Decoder<'_>, shape: Shape, from: &str) -> Result<Self> {
        Ok(Self::Store {
            shape,
            from: d.vector_halves(from, shape.registers(), shape.stored_halves(), false)?,
        })
    }

    pub fn copy(d: &mut Decoder<'_>, shape: Shape, offset: i64) -> Self {
        d.class |= Class::INDEXED_BY_M0;
        d.note_scalars(reg::M0, 1, false);
        Self::Copy {
            shape,
            offset: offset as u32,
        }
    }

    /// Bytes for each lane.
    pub fn bytes(self) -> usize {
        match self {
            Self::Load { shape, .. }
            | Self::Transpose { shape, .. }
            | Self::Store { shape, .. }
            | Self::Copy { shape, .. } => shape.bytes,
            Self::Atomic { atomic, .. } => 4 * atomic.ty.registers(),
        }
    }

    /// Whether anything comes back from memory.
    pub fn returns(self) -> bool {
        !matches!(self, Self::Store { .. } | Self::Atomic { to: None, .. })
    }

    /// Accesses memory now, and returns what lands when the instruction is waited for.
    pub fn perform(self, m: &mut Machine<'_>, targets: &Targets) -> Result<Landing> {
        let lanes = m.wave.exec();
        m.count_bank_conflicts(&targets.addresses, self.bytes());
        let vectors = |first, bits, rows| Landing::Vectors {
            first,
            lanes,
            bits,
            rows,
        };
        Ok(match self {
            Self::Load { shape, to } => vectors(to, shape.loaded_bits(), load(m, targets, shape)?),
            Self::Transpose { shape, to, bits } => {
                if lanes != m.wave.isa.all_lanes() {
                    bail!(
                        Unsupported,
                        "a transposing load is undefined unless every lane is active"
                    );
                }
                vectors(to, !0, transpose(&load(m, targets, shape)?, bits))
            }
            Self::Store { shape, from } => {
                for lane in lanes_of(lanes) {
                    let words = shape.stored(&m.wave.v[from..from + shape.registers()], lane);
                    let bytes = &bytemuck::bytes_of(&words)[..targets.len(lane, shape.bytes)];
                    m.write(lane, targets.addresses[lane], bytes, Touch::Write)?;
                }
                Landing::Nothing
            }
            Self::Atomic {
                atomic,
                operands,
                to,
            } => {
                let rows = update(m, targets, atomic, operands, to.is_some())?;
                to.map_or(Landing::Nothing, |to| vectors(to, !0, rows))
            }
            Self::Copy { shape, offset } => {
                let rows = load(m, targets, shape)?;
                m.start_copy(m.wave.s[reg::M0].wrapping_add(offset), rows)?
            }
        })
    }
}

fn load(m: &mut Machine<'_>, targets: &Targets, shape: Shape) -> Result<Vec<Row>> {
    let mut rows = vec![[0; 64]; shape.registers()];
    let exec = m.wave.exec();
    for lane in lanes_of(exec) {
        let mut words = [0u32; 4];
        let bytes = &mut bytemuck::bytes_of_mut(&mut words)[..targets.len(lane, shape.bytes)];
        m.read(lane, targets.addresses[lane], bytes, Touch::Read)?;
        rows.iter_mut()
            .zip(words)
            .for_each(|(row, word)| row[lane] = shape.place(word));
    }
    if let Some(lane) = lanes_of(exec).next() {
        m.wave.note_poll(targets.addresses[lane], rows[0][lane]);
    }
    Ok(rows)
}

fn update(
    m: &mut Machine<'_>,
    targets: &Targets,
    atomic: Atomic,
    operands: [usize; 2],
    returns: bool,
) -> Result<Vec<Row>> {
    let size = 4 * atomic.ty.registers();
    let mut rows = vec![[0; 64]; atomic.ty.registers()];
    for lane in lanes_of(m.wave.exec()).filter(|&lane| targets.len(lane, size) == size) {
        let (address, mut old) = (targets.addresses[lane], [0; 8]);
        m.read(
            lane,
            address,
            &mut old[..size],
            Touch::Fetch {
                acquires: returns,
                needs_value: atomic.reads,
            },
        )?;
        let old = u64::from_le_bytes(old);
        let new = (atomic.combine)(
            atomic.ty,
            old,
            operands.map(|first| atomic.operand(m.wave, first, lane)),
        );
        m.write(
            lane,
            address,
            &new.to_le_bytes()[..size],
            Touch::AtomicWrite,
        )?;
        rows.iter_mut()
            .zip([old, old >> 32])
            .for_each(|(row, word)| row[lane] = word as u32);
    }
    Ok(rows)
}

/// gfx950's 64-bit LDS forms, and gfx12's 128-bit global form.
fn transpose(rows: &[Row], bits: usize) -> Vec<Row> {
    let elements = 32 * rows.len() / bits;
    let element = |lane: usize, e: usize| {
        let from = match rows.len() {
            4 => (lane & !7) + e,
            _ => (lane & !15) + e * (16 / elements) + lane % 16 / elements,
        };
        let at = lane % elements * bits;
        (rows[at / 32][from] >> (at % 32) & ((1 << bits) - 1)) << (e * bits % 32)
    };
    let word = |lane, register: usize| {
        (register * 32 / bits..)
            .take(32 / bits)
            .map(|e| element(lane, e))
            .sum()
    };
    (0..rows.len())
        .map(|register| std::array::from_fn(|lane| word(lane, register)))
        .collect()
}
