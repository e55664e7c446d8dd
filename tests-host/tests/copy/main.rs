//! Buffers, copies to LDS and the pipeline, against serial models, with every check on.

mod buffers;
mod cases;
mod copies;
mod instructions;
mod misuse;
mod overlap;
mod pipelines;

use tests_host::{Device, Gpu, Kernel, Launch, Rng, kernels};
use wavekit_sim::Buffer;

fn kernel(name: &str, gpu: Gpu) -> &'static Kernel {
    kernels("copy", gpu).kernel(name).unwrap()
}

fn launch(name: &str, gpu: Gpu) -> Launch<'static> {
    let kernel = kernel(name, gpu);
    Launch::new(kernel).threads(kernel.max_workgroup_size())
}

/// Whether the chip copies 4 bytes a lane without registers.
fn is_direct(gpu: Gpu) -> bool {
    !["gfx11", "gfx120"]
        .iter()
        .any(|name| gpu.chip().starts_with(name))
}

/// No byte is zero, so that none passes for a fill.
fn random_bytes(rng: &mut Rng, len: usize) -> Vec<u8> {
    Vec::from_iter((0..len).map(|_| rng.u8(1..)))
}

/// The bytes of a buffer as a slice of elements of `size` bytes.
fn elements(bytes: Buffer<u8>, size: usize) -> Buffer<u8> {
    Buffer::from_raw_parts(bytes.address(), bytes.len() / size)
}

/// Uploads `data` as elements of `size` bytes, `skip` elements into an allocation. The allocation
/// ends with the data, so the simulator reports any read past that.
fn source(device: &mut Device, data: &[u8], size: usize, skip: usize) -> Buffer<u8> {
    let all = device.upload(&[&vec![0xee; skip * size], data].concat());
    elements(all.range(skip * size..all.len()), size)
}

/// The `len` bytes at `first`, with zeros past the end.
fn zero_filled(data: &[u8], first: usize, len: usize) -> impl Iterator<Item = u8> {
    (first..first + len).map(|at| data.get(at).copied().unwrap_or(0))
}
