//! The runtime's part in a launch: the dispatch packet, hidden arguments and first registers.

use super::garbage::Garbage;
use super::memory::PACKET;
use super::{Group, PRIVATE_BASE, SHARED_BASE, Wave, lanes_of, reg};
use crate::check::barrier::Barrier;
use crate::check::races::Races;
use crate::code::{Image, Listing};
use crate::error::{Error, Result, bail};
use crate::isa::Isa;
use crate::{Dispatch, Launch};

/// The size of a dispatch packet, which the arguments follow.
const PACKET_BYTES: usize = 64;
/// The stack that a kernel gets beyond its fixed frames if it has no known bound.
const DYNAMIC_STACK_BYTES: usize = 16 << 10;

/// What stays the same throughout a launch.
pub(crate) struct Job<'a> {
    pub launch: &'a Launch<'a>,
    pub listing: &'a Listing,
    pub isa: Isa,
    pub dispatch: Dispatch<'a>,
    /// Threads in a workgroup.
    threads: usize,
    lds_bytes: usize,
    pub stack_bytes: usize,
    entry: usize,
}

impl<'a> Job<'a> {
    pub fn new(launch: &'a Launch<'a>) -> Result<Self> {
        let dispatch = launch.dispatch()?;
        let (kernel, shape) = (dispatch.kernel, dispatch.threads);
        let (name, isa) = (kernel.name(), Isa::new(dispatch.gpu, kernel.wave_size())?);
        let (threads, most) = (shape.iter().product::<u32>(), kernel.max_workgroup_size());
        if threads > most {
            bail!(
                BadLaunch,
                "kernel `{name}` was compiled for at most {most} threads in a workgroup, not {threads}"
            );
        }
        if let Some(required) = kernel
            .required_workgroup_size()
            .filter(|&required| required != shape)
        {
            bail!(
                BadLaunch,
                "kernel `{name}` needs workgroups of {required:?} threads, not {shape:?}"
            );
        }
        let (lds_bytes, limit) = (
            u64::from(kernel.lds_bytes()) + u64::from(dispatch.dynamic_lds),
            isa.max_lds_bytes(),
        );
        if lds_bytes > limit {
            bail!(
                BadLaunch,
                "kernel `{name}` would have {lds_bytes} bytes of LDS, but {} has {limit}; ask for less",
                dispatch.gpu
            );
        }
        let listing = kernel.image.listing(kernel.wave_size())?;
        let Ok(entry) = listing.line_at(Image::BASE.wrapping_add(kernel.entry)) else {
            bail!(
                BadObject,
                "the descriptor of kernel `{name}` points at no instruction; build it again"
            );
        };
        let stack_bytes = kernel.scratch_bytes() as usize
            + usize::from(kernel.has_dynamic_stack()) * DYNAMIC_STACK_BYTES;
        Ok(Self {
            launch,
            listing,
            isa,
            dispatch,
            threads: threads as usize,
            lds_bytes: lds_bytes as usize,
            stack_bytes,
            entry,
        })
    }

    pub fn waves_in_group(&self) -> usize {
        self.threads.div_ceil(self.isa.lanes)
    }

    /// An instruction, its address and its source line.
    pub fn site(&self, line: usize) -> String {
        self.listing.describe(&self.dispatch.kernel.image, line)
    }

    /// Says where an error happened.
    pub fn locate(&self, error: Error, group: &Group, wave: u8, line: usize) -> Error {
        let (name, gpu, id) = (self.dispatch.kernel.name(), self.dispatch.gpu, group.id);
        error.after(&format!(
            "kernel `{name}` on {gpu}, workgroup {id:?}, wave {wave}, at {}: ",
            self.site(line)
        ))
    }

    /// The HSA dispatch packet, then the arguments, the hidden ones included.
    pub fn packet(&self) -> Vec<u8> {
        let Dispatch {
            kernel,
            groups,
            threads,
            dynamic_lds,
            ref kernarg,
            ..
        } = self.dispatch;
        let end = kernel
            .hidden
            .last()
            .map_or(0, |(_, param)| param.offset + param.size)
            .max(kernarg.len());
        // Scalar loads fetch whole blocks, so there is room after the last argument.
        let mut bytes = vec![0; PACKET_BYTES + end + 64];
        let mut put = |at: usize, size: usize, value: u64| {
            bytes[at..][..size.min(8)].copy_from_slice(&value.to_le_bytes()[..size.min(8)])
        };
        let dimensions = 1
            + (0..3)
                .rfind(|&axis| groups[axis] * threads[axis] > 1)
                .unwrap_or(0) as u64;
        put(2, 2, dimensions);
        for axis in 0..3 {
            put(4 + 2 * axis, 2, threads[axis].into());
            put(12 + 4 * axis, 4, (groups[axis] * threads[axis]).into());
        }
        put(24, 4, self.stack_bytes as u64);
        put(28, 4, self.lds_bytes as u64);
        put(40, 8, PACKET + PACKET_BYTES as u64);
        for (kind, param) in &kernel.hidden {
            let axis = || usize::from(kind.ends_with('y')) + 2 * usize::from(kind.ends_with('z'));
            let value = match kind.trim_start_matches("hidden_") {
                "block_count_x" | "block_count_y" | "block_count_z" => groups[axis()].into(),
                "group_size_x" | "group_size_y" | "group_size_z" => threads[axis()].into(),
                "grid_dims" => dimensions,
                "dynamic_lds_size" => dynamic_lds.into(),
                "private_base" => PRIVATE_BASE >> 32,
                "shared_base" => SHARED_BASE >> 32,
                // No remainders or offsets, and no queue, heap or printf buffer.
                _ => 0,
            };
            put(PACKET_BYTES + param.offset, param.size, value);
        }
        bytes[PACKET_BYTES..][..kernarg.len()].copy_from_slice(kernarg);
        bytes
    }

    /// The workgroup of this flat index, ready to run.
    pub fn start_group(&self, index: u128, garbage: &mut Garbage) -> (Group, Vec<Wave>) {
        let (id, count) = (
            unflatten(index, self.dispatch.groups),
            self.waves_in_group(),
        );
        let group = Group {
            id,
            lds: garbage.bytes(self.lds_bytes).to_vec(),
            races: Races::new(self.lds_bytes, count),
            barrier: Barrier::new(count),
        };
        (
            group,
            (0..count)
                .map(|wave| self.start_wave(id, wave, garbage))
                .collect(),
        )
    }

    fn start_wave(&self, group: [u32; 3], id: usize, garbage: &mut Garbage) -> Wave {
        let (isa, kernel) = (self.isa, self.dispatch.kernel);
        let [.., resources, system, _, _] = kernel.descriptor;
        let vgprs = match kernel.uses_accumulators() {
            true => 2 * reg::ACCUMULATORS,
            false => ((resources as usize & 63) + 1) * isa.vgpr_granule(),
        };
        let mut wave = Wave::new(isa, id as u8, self.entry, vgprs, garbage);
        wave.mode = resources >> 12 & 0xff;
        wave.launched = u64::MAX >> (64 - isa.lanes.min(self.threads - id * isa.lanes));
        wave.set_scalar(reg::EXEC, true, wave.launched);
        self.set_scalars(&mut wave, group);

        let axes = 1 + (system as usize >> 11 & 3).min(2);
        let [width, height, _] = self.dispatch.threads;
        for lane in lanes_of(wave.launched) {
            let flat = (id * isa.lanes + lane) as u32;
            let thread = [flat % width, flat / width % height, flat / width / height];
            if isa.packs_thread_ids() {
                wave.v[0][lane] = (0..axes).map(|axis| thread[axis] << (10 * axis)).sum();
            } else {
                (0..axes).for_each(|axis| wave.v[axis][lane] = thread[axis]);
            }
        }
        wave
    }

    /// Fills the scalar registers that the descriptor asks for.
    fn set_scalars(&self, wave: &mut Wave, [x, y, z]: [u32; 3]) {
        let [.., system, user, _] = self.dispatch.kernel.descriptor;
        let pair = |value: u64| [value as u32, (value >> 32) as u32];
        let [low, high] = pair(PRIVATE_BASE);
        let user_values: [&[u32]; 7] = [
            &[low, high | 1 << 31, u32::MAX, 1 << 23], // the stack's buffer descriptor
            &pair(PACKET),
            &[0; 2], // the queue
            &pair(PACKET + PACKET_BYTES as u64),
            &[0; 2], // the dispatch's id
            &[low, high],
            &[self.stack_bytes as u32],
        ];
        let asked = user_values
            .iter()
            .enumerate()
            .filter(|(bit, _)| user >> bit & 1 != 0);
        wave.s
            .iter_mut()
            .zip(asked.flat_map(|(_, values)| *values))
            .for_each(|(to, &value)| *to = value);

        let id = u32::from(wave.id);
        let info = u32::from(id == 0) << 31
            | if self.isa.is_gfx9() { 0 } else { id << 20 }
            | self.waves_in_group() as u32;
        if self.isa.is_gfx12() {
            wave.s[reg::TTMP + 7..][..3].copy_from_slice(&[z << 16 | y & 0xffff, id << 25, x]);
        }
        // The last is the wave's offset in scratch memory.
        let asked = [(7, x), (8, y), (9, z), (10, info), (0, 0)]
            .into_iter()
            .filter(|(bit, _)| system >> bit & 1 != 0);
        wave.s[system as usize >> 1 & 31..]
            .iter_mut()
            .zip(asked)
            .for_each(|(to, (_, value))| *to = value);
    }
}

fn unflatten(mut index: u128, sizes: [u32; 3]) -> [u32; 3] {
    sizes.map(|size| {
        let coordinate = index % u128::from(size);
        index /= u128::from(size);
        coordinate as u32
    })
}
