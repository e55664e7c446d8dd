//! Scalar loads.

use super::buffer::Descriptor;
use super::cache_policy;
use super::shape::Shape;
use crate::check::waits::{Landing, Queue};
use crate::decode::{Class, Decoder, Location, Run, Scalar, run};
use crate::error::Result;
use crate::machine::Address;

pub(in crate::ops) fn scalar_load(d: &mut Decoder<'_>, name: &str) -> Result<Run> {
    d.class = Class::empty();
    cache_policy(d);
    let is_buffer = name.starts_with("buffer");
    let words: Vec<_> = name.split('_').skip(1 + usize::from(is_buffer)).collect();
    let shape = Shape::parse(&words).ok_or_else(|| d.unknown())?;
    let [to, base, offset] = d.exactly()?;
    let first = d.scalar_registers(to, shape.registers(), true)?;
    let base = d.scalar_registers(base, if is_buffer { 4 } else { 2 }, false)?;
    let offset = match d.location(offset)? {
        Location::Integer(negative) => Scalar::Constant(negative as u64),
        _ => d.scalar_source(offset, false)?,
    };
    let immediate = d.number("offset")?.unwrap_or(0);
    run(move |m| {
        let offset = offset.get(m.wave).wrapping_add_signed(immediate);
        let unit = shape.bytes.min(4);
        let (base, len) = if is_buffer {
            let Descriptor {
                base,
                stride,
                records,
                ..
            } = Descriptor::read(m.wave, base);
            let room = (u64::from(records) * u64::from(stride.max(1))).saturating_sub(offset);
            (base, room.min(shape.bytes as u64) as usize / unit * unit)
        } else {
            (m.wave.pair(base), shape.bytes)
        };
        let address = base.wrapping_add(offset) & !(unit as u64 - 1);
        let mut words = vec![0u32; shape.registers()];
        m.memory
            .read_widened(address, &mut bytemuck::cast_slice_mut(&mut words)[..len])?;
        words[0] = shape.place(words[0]);
        m.wave.note_poll(Address::Global(address), words[0]);
        m.issue(Queue::Scalar, Landing::Scalars { first, words });
        Ok(())
    })
}
