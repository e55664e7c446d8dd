//! What to run, and how.

use super::buffer::Buffer;
use super::kernel::Kernel;
use crate::error::Result;
use crate::observe::{Check, Options};
use bytemuck::Pod;
use std::ops::Range;
use wavekit_object::Arg;

/// A size in one to three dimensions: a `u32`, or an array of two or three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dims([u32; 3]);

impl From<u32> for Dims {
    fn from(x: u32) -> Self {
        Self([x, 1, 1])
    }
}

impl From<[u32; 2]> for Dims {
    fn from([x, y]: [u32; 2]) -> Self {
        Self([x, y, 1])
    }
}

impl From<[u32; 3]> for Dims {
    fn from(xyz: [u32; 3]) -> Self {
        Self(xyz)
    }
}

/// A kernel with its grid, arguments and options, for [`Device::launch`](crate::Device::launch).
///
/// It starts as one workgroup of the kernel's declared size, or else of one wave, with the
/// default [`Check`]s on. Add the arguments in the kernel's order.
#[derive(Clone, Debug)]
#[must_use]
pub struct Launch<'a> {
    pub(crate) kernel: &'a Kernel,
    groups: [u32; 3],
    threads: [u32; 3],
    dynamic_lds: u32,
    args: Vec<Arg>,
    pub(crate) seed: u64,
    pub(crate) step_budget: u64,
    pub(crate) options: Options,
}

impl<'a> Launch<'a> {
    /// Starts to describe a launch of `kernel`.
    pub fn new(kernel: &'a Kernel) -> Self {
        Self {
            kernel,
            groups: [1; 3],
            threads: kernel
                .facts()
                .workgroup_size()
                .unwrap_or([kernel.wave_size(), 1, 1]),
            dynamic_lds: 0,
            args: Vec::new(),
            seed: 0,
            step_budget: 10_000_000,
            options: Options::default(),
        }
    }

    /// Sets the number of workgroups. With none, nothing runs.
    pub fn groups(mut self, groups: impl Into<Dims>) -> Self {
        self.groups = groups.into().0;
        self
    }

    /// Sets the number of threads in a workgroup.
    pub fn threads(mut self, threads: impl Into<Dims>) -> Self {
        self.threads = threads.into().0;
        self
    }

    /// Gives each workgroup this much LDS after the kernel's own.
    pub fn dynamic_lds(mut self, bytes: u32) -> Self {
        self.dynamic_lds = bytes;
        self
    }

    /// Adds a pointer argument.
    pub fn pointer<T>(self, buffer: Buffer<T>) -> Self {
        self.arg(Arg::Pointer(buffer.address()))
    }

    /// Adds a pointer followed by a `u64` element count, which is wavekit's `Global<T>`.
    pub fn slice<T>(self, buffer: Buffer<T>) -> Self {
        let (address, len) = (buffer.address(), buffer.len() as u64);
        self.arg(Arg::Slice { address, len })
    }

    /// Adds an argument by value. Its size must be the parameter's.
    pub fn value<T: Pod>(self, value: T) -> Self {
        self.arg(Arg::Value(bytemuck::bytes_of(&value).to_vec()))
    }

    /// Gives all the arguments at once, laid out as [`Kernel::params`] says.
    pub fn kernarg(self, bytes: &[u8]) -> Self {
        self.arg(Arg::Kernarg(bytes.to_vec()))
    }

    /// Picks the order of workgroups and waves, and the garbage in unwritten registers, LDS and
    /// stacks. One seed always gives the same run. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Sets how many instructions may run without a workgroup finishing before the launch
    /// counts as hung. The default is ten million.
    pub fn step_budget(mut self, steps: u64) -> Self {
        self.step_budget = steps;
        self
    }

    /// Declares that every load and store of these LDS bytes is atomic, which the instructions do
    /// not show. Such accesses do not race, and a load orders its wave after the store that it saw.
    /// Rust's atomics need none of this, as long as the code object has line tables.
    pub fn atomic_lds(mut self, bytes: Range<u32>) -> Self {
        self.options.atomic_lds.push(bytes);
        self
    }

    /// As [`atomic_lds`](Self::atomic_lds), for a buffer whose every load and store is atomic at
    /// device scope.
    pub fn atomic_global<T>(mut self, buffer: Buffer<T>) -> Self {
        let bytes = (buffer.len() as u64).saturating_mul(size_of::<T>() as u64);
        self.options
            .atomic_global
            .push(buffer.address()..buffer.address().saturating_add(bytes));
        self
    }

    /// Sets the bytes of stack that [`Check::Stack`] allows each thread of a kernel that recurses
    /// or calls through pointers, as `hipDeviceSetLimit` does. The default is HIP's, 1024.
    pub fn stack_limit(mut self, bytes: u32) -> Self {
        self.options.stack_limit = bytes;
        self
    }

    /// Switches one check on, unless [`without`](Self::without) names it, before or after.
    pub fn with(mut self, check: Check) -> Self {
        self.options.switch_on(check);
        self
    }

    /// Switches every check on, but for those that [`without`](Self::without) names.
    pub fn with_all_checks(self) -> Self {
        Check::ALL.iter().copied().fold(self, Self::with)
    }

    /// Switches one check off.
    pub fn without(mut self, check: Check) -> Self {
        self.options.switch_off(check);
        self
    }

    /// Switches every check off, which is several times as fast. Faults are still errors.
    pub fn without_checks(self) -> Self {
        Check::ALL.iter().copied().fold(self, Self::without)
    }

    /// Checks the launch against the kernel, and lays it out as a GPU runtime takes it.
    ///
    /// # Errors
    /// The arguments, the workgroup's size or its LDS do not fit the kernel.
    pub fn dispatch(&self) -> Result<Dispatch<'a>> {
        let &Self {
            kernel,
            groups,
            threads,
            dynamic_lds,
            ..
        } = self;
        kernel.facts().check_grid(groups, threads)?;
        let packed = kernel.facts().pack(&self.args)?;
        let object = &kernel.code.image.object;
        Ok(Dispatch {
            code: object.bytes(),
            gpu: object.gpu(),
            kernel,
            groups,
            threads,
            dynamic_lds,
            kernarg: packed.bytes,
            pointers: packed.pointers,
        })
    }

    fn arg(mut self, arg: Arg) -> Self {
        self.args.push(arg);
        self
    }
}

/// A checked [`Launch`], with all that is needed to repeat it on a real GPU.
#[derive(Clone)]
#[non_exhaustive]
pub struct Dispatch<'a> {
    /// The code object's file.
    pub code: &'a [u8],
    /// The chip that it was compiled for.
    pub gpu: &'a str,
    /// The kernel.
    pub kernel: &'a Kernel,
    /// Workgroups in x, y and z.
    pub groups: [u32; 3],
    /// Threads of a workgroup in x, y and z.
    pub threads: [u32; 3],
    /// Bytes of LDS after the kernel's own.
    pub dynamic_lds: u32,
    /// The arguments' bytes, without the hidden ones.
    pub kernarg: Vec<u8>,
    /// The offsets in `kernarg` of the device addresses from [`Launch::pointer`] and
    /// [`Launch::slice`].
    pub pointers: Vec<usize>,
}
