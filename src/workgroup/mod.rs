//! The workgroup: its ids, collectives, chunks and sorts.

mod chunk;
mod collectives;
mod exchange;
mod fold;
mod items;
mod look_back;
mod members;
mod merge;
mod pipeline;
pub(crate) mod radix;
mod shape;
mod sort;
pub(crate) mod storage;
mod stream;
mod table;

pub use look_back::Ticket;
pub use pipeline::Streams;
pub use shape::{Dynamic, Fixed, Shape};
pub use storage::{AnyStorage, Storage};
pub use stream::Stream;

use crate::arch::{self, lanes, launch, memory};
use crate::memory::allocator::LdsAllocator;
use crate::sync;
use crate::target::WAVE_SIZE;
use crate::wave::FullWave;
use core::cell::Cell;
use core::hint::assert_unchecked;
use core::marker::PhantomData;
use core::panic::RefUnwindSafe;

/// The threads that share LDS and barriers. [`kernel!`](crate::kernel) hands each thread its own
/// `&mut Workgroup`.
///
/// Threads and workgroups are numbered with x fastest, then y, then z, and each wave holds
/// consecutive threads.
///
/// ```no_run
/// use wavekit::prelude::*;
///
/// /// The mean of the workgroup's values, in every thread.
/// fn mean(wg: &mut Workgroup<impl Shape>, value: f32) -> f32 {
///     wg.reduce(value, Sum) / wg.size() as f32
/// }
/// ```
#[doc(alias = "block")]
#[derive(Debug)]
pub struct Workgroup<S> {
    axes: [u32; 3],
    /// `MAILBOX_BYTES` of LDS.
    mailbox: *mut u8,
    /// The offset of the half of the mailbox that the next round uses.
    half: Cell<u32>,
    shape: PhantomData<S>,
}

// Either half of the mailbox will do for the next round.
impl<S> RefUnwindSafe for Workgroup<S> where S: RefUnwindSafe {}

/// The bits that a size along one axis can have. Knowing this, LLVM multiplies in 24 bits.
const AXIS: u32 = 2 * shape::MOST_THREADS - 1;

/// The workgroup at a kernel's entry. It traps if the launch has another size than `S`, or ends an
/// axis with a smaller workgroup.
#[inline(always)]
pub fn enter_kernel<S: Shape, const BYTES: usize>(lds: &LdsAllocator<BYTES>) -> Workgroup<S> {
    let [xy, z_and_rest, rest] = launch::packed_sizes();
    let axes: [u32; 3] = S::AXES.unwrap_or([xy & AXIS, xy >> 16 & AXIS, z_and_rest & AXIS]);
    let wrong_xy: u32 = if S::AXES.is_some() {
        xy ^ (axes[0] | axes[1] << 16)
    } else {
        0
    };
    arch::require_at_entry(wrong_xy | (z_and_rest ^ axes[2]) | rest == 0);
    Workgroup {
        axes,
        mailbox: lds.mailbox(),
        half: Cell::new(0),
        shape: PhantomData,
    }
}

/// Runs collectives for a caller that has no `Workgroup`, in a launch of any shape. Nothing says
/// which half of the mailbox is free, so a second barrier frees both.
#[inline(always)]
pub fn with_workgroup<R>(collective: impl FnOnce(&mut Workgroup<Dynamic>) -> R) -> R {
    let (id, whole, sizes) = (
        launch::workgroup(),
        launch::whole_workgroups(),
        launch::packed_sizes(),
    );
    let field = |index: usize| -> u32 { sizes[index / 2] >> (index % 2 * 16) & AXIS };
    let axis = |axis: usize| -> u32 {
        // Both are read first, or LLVM makes one read at a run-time index, from scratch memory.
        let (usual, last): (u32, u32) = (field(axis), field(axis + 3));
        if id[axis] < whole[axis] { usual } else { last }
    };
    let result: R = collective(&mut Workgroup {
        axes: [axis(0), axis(1), axis(2)],
        mailbox: memory::spare_mailbox(),
        half: Cell::new(0),
        shape: PhantomData,
    });
    sync::lds_barrier();
    result
}

/// The flat number of `place` in a box of `axes`.
#[inline(always)]
fn flatten([x, y, z]: [u32; 3], [width, height, _]: [u32; 3]) -> u32 {
    z.wrapping_mul(height)
        .wrapping_add(y)
        .wrapping_mul(width)
        .wrapping_add(x)
}

#[inline(always)]
fn volume([x, y, z]: [u32; 3]) -> u32 {
    x.wrapping_mul(y).wrapping_mul(z)
}

/// Ids and sizes.
impl<S: Shape> Workgroup<S> {
    /// The caller's number in the workgroup, below [`size`](Self::size).
    #[inline(always)]
    pub fn thread(&self) -> u32 {
        let thread: u32 = flatten(self.thread_xyz(), self.size_xyz());
        // SAFETY: the entry checked a fixed size against the launch, and none is above the most.
        unsafe { assert_unchecked(thread < S::MOST) };
        thread
    }

    /// The caller's coordinates in the workgroup.
    #[doc(alias = "threadIdx")]
    #[inline(always)]
    pub fn thread_xyz(&self) -> [u32; 3] {
        let [x, y, z] = launch::thread();
        let Some([width, height, depth]) = S::AXES else {
            return [x, y, z];
        };
        let within = |place: u32, size: u32| -> u32 {
            if size == 1 {
                return 0;
            }
            // SAFETY: the entry checked the size against the launch.
            unsafe { assert_unchecked(place < size) };
            place
        };
        [within(x, width), within(y, height), within(z, depth)]
    }

    /// The number of threads in the workgroup.
    #[inline(always)]
    pub fn size(&self) -> u32 {
        let size: u32 = volume(self.size_xyz());
        // SAFETY: the hardware runs workgroups of 1 to 1024 threads.
        unsafe { assert_unchecked(size.wrapping_sub(1) < S::MOST) };
        size
    }

    /// The number of threads along each axis.
    #[doc(alias = "blockDim")]
    #[inline(always)]
    pub fn size_xyz(&self) -> [u32; 3] {
        S::AXES.unwrap_or(self.axes)
    }

    /// The workgroup's number in the grid, below [`groups`](Self::groups).
    #[inline(always)]
    pub fn id(&self) -> u32 {
        flatten(self.id_xyz(), self.groups_xyz())
    }

    /// The workgroup's coordinates in the grid.
    #[doc(alias = "blockIdx")]
    #[inline(always)]
    pub fn id_xyz(&self) -> [u32; 3] {
        launch::workgroup()
    }

    /// The number of workgroups in the grid. It and [`id`](Self::id) wrap at 2³².
    #[inline(always)]
    pub fn groups(&self) -> u32 {
        volume(self.groups_xyz())
    }

    /// The number of workgroups along each axis.
    #[doc(alias = "gridDim")]
    #[inline(always)]
    pub fn groups_xyz(&self) -> [u32; 3] {
        launch::whole_workgroups()
    }

    /// The caller's number among all threads of the grid: `id() * size() + thread()`.
    #[inline(always)]
    pub fn grid_thread(&self) -> usize {
        self.id() as usize * self.size() as usize + self.thread() as usize
    }

    /// The number of the caller's wave, below [`waves`](Self::waves). It is in a scalar register.
    #[inline(always)]
    pub fn wave_id(&self) -> u32 {
        if S::MOST <= WAVE_SIZE {
            return 0;
        }
        let wave: u32 = lanes::read_first_lane(self.thread()) / WAVE_SIZE;
        // SAFETY: the first active lane is a thread of the workgroup too.
        unsafe { assert_unchecked(wave < S::MOST.div_ceil(WAVE_SIZE)) };
        wave
    }

    /// The number of waves in the workgroup, a partial last one included.
    #[inline(always)]
    pub fn waves(&self) -> u32 {
        self.size().div_ceil(WAVE_SIZE)
    }

    /// The caller's wave, for use where all of its lanes are active. The workgroup's size must be
    /// fixed, and a multiple of [`WAVE_SIZE`].
    #[inline(always)]
    pub fn full_wave(&self) -> FullWave {
        const {
            assert!(
                S::AXES.is_some()
                    && (S::MOST.is_multiple_of(WAVE_SIZE) || cfg!(not(target_arch = "amdgpu"))),
                "full_wave needs a #[workgroup(..)] size that is a multiple of the wave size; use Wave::new()"
            );
        }
        FullWave::checked()
    }
}
