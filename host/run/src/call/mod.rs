//! A kernel with its arguments, and its launch.

mod arguments;
mod shape;

use std::any::type_name;
use std::fmt;

use bytemuck::Pod;
use wavekit_object::Arg;
use wavekit_object::signature::Kind;

use crate::backend::{Dispatch, Work};
use crate::error::{Error, Result, bail};
use crate::{Buffer, Dims, Fields, Module, Queue};
use arguments::Argument;

/// A kernel with its arguments. Nothing runs until it is launched, which can be done many times.
///
/// ```no_run
/// # fn example(module: &wavekit_run::Module, x: &wavekit_run::Buffer<f32>) -> Result<(), wavekit_run::Error> {
/// // What the generated `kernels.scale(&x, 2.0)` does.
/// let call = module.call("scale").slice(x).value(2.0f32);
/// call.launch_for(x.len())?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
#[must_use = "a call does nothing until it is launched"]
pub struct Call {
    module: Module,
    kernel: String,
    is_checked: bool,
    arguments: Vec<Argument>,
    threads: Option<Dims>,
    extra_lds: usize,
    queue: Option<Queue>,
}

/// Launching.
impl Call {
    pub(crate) fn new(module: &Module, kernel: &str, is_checked: bool) -> Self {
        Self {
            module: module.clone(),
            kernel: kernel.to_owned(),
            is_checked,
            arguments: Vec::new(),
            threads: None,
            extra_lds: 0,
            queue: None,
        }
    }

    /// The kernel's name.
    pub fn kernel(&self) -> &str {
        &self.kernel
    }

    /// Sets the size of a workgroup, for a kernel that has no `#[workgroup(..)]`.
    pub fn threads(mut self, threads: impl Into<Dims>) -> Self {
        self.threads = Some(threads.into());
        self
    }

    /// Launches on `queue`, and not on the default one.
    pub fn on(mut self, queue: &Queue) -> Self {
        self.queue = Some(queue.clone());
        self
    }

    /// Queues a grid of this many workgroups. With none, nothing runs.
    ///
    /// # Errors
    /// The arguments or the grid do not fit the kernel, the device or HIP's limits, or earlier work
    /// failed. In the simulator, this launch's own failure is its error too.
    pub fn launch(&self, groups: impl Into<Dims>) -> Result {
        let (module, dispatch) = (&*self.module.0, self.dispatch(groups.into())?);
        let device = &module.device;
        let queue = self.queue.clone().unwrap_or_else(|| device.default_queue());
        device.owns(&queue.device, "the queue")?;
        if dispatch.groups.contains(&0) {
            #[cfg(feature = "sim")]
            device.report_nothing();
            return Ok(());
        }

        let spans = self.arguments.iter().filter_map(|it| it.span.as_ref());
        let mut touches = vec![(&module.uses, 0..0)];
        touches.extend(spans.map(|span| span.touch()));
        let work = Work::Launch(dispatch);
        let writing = module
            .log
            .as_ref()
            .map(|log| log.before_launch(&mut touches));
        // SAFETY: safe code in a kernel reaches only its slices, its module and the log. The callers
        // of `pointer`, `address` and `call_unchecked` vouch for the rest.
        let launched = unsafe { queue.stream.submit(&touches, work) };
        drop(writing);
        match device.is_simulated() {
            true => device.after_waiting(launched),
            false => launched,
        }
    }

    /// Queues the fewest workgroups that cover this much `work` along each axis. A workgroup covers
    /// what the kernel's `#[covers(..)]` says, or else its threads. The last may reach beyond the
    /// work, which the kernel must allow for.
    ///
    /// # Errors
    /// As [`launch`](Self::launch).
    pub fn launch_for(&self, work: impl Into<Dims>) -> Result {
        self.launch(self.groups_for(work)?)
    }

    /// The workgroups that [`launch_for`](Self::launch_for) would queue.
    ///
    /// # Errors
    /// The size of a workgroup does not fit the kernel, or the grid is beyond HIP's limits.
    pub fn groups_for(&self, work: impl Into<Dims>) -> Result<[u32; 3]> {
        let (module, name) = (&*self.module.0, &self.kernel);
        let kernel = module.object.kernel(name).map_err(Error::of_object)?;
        let threads = shape::threads(kernel, self.threads)?;
        let signature = module.signatures[name].as_ref().map_err(Clone::clone)?;
        let covers = match signature.as_ref().and_then(|it| it.covers) {
            Some(covers) => covers.map(|size| size.get() as i128),
            None => threads.map(i128::from),
        };
        let work = work.into().0;
        let groups = std::array::from_fn(|axis| match work[axis] {
            work @ ..=0 => work,
            work => (work - 1) / covers[axis] + 1,
        });
        shape::groups(kernel, Dims(groups), threads)
    }

    /// Estimates the time of [`launch`](Self::launch) with these `groups`, and where it goes. The
    /// simulator runs a sample of them, and no buffer changes.
    ///
    /// # Errors
    /// As `launch`; or the device is a GPU, or a chip that has no model of time.
    #[cfg(feature = "sim")]
    pub fn profile(&self, groups: impl Into<Dims>) -> Result<wavekit_sim::Profile> {
        let Some(simulator) = self.module.0.device.simulator() else {
            bail!(
                BadCall,
                "only the simulator makes a profile: use `Device::simulated`, or time this GPU \
                 with a queue's events"
            );
        };
        simulator.profile(&self.dispatch(groups.into())?)
    }

    /// Checks the call against the kernel and the device.
    fn dispatch(&self, groups: Dims) -> Result<Dispatch<'_>> {
        let (module, name) = (&*self.module.0, &self.kernel);
        let kernel = module.object.kernel(name).map_err(Error::of_object)?;
        let mut lds = self.extra_lds;
        if self.is_checked {
            let Some(signature) = module.signatures[name].as_ref().map_err(Clone::clone)? else {
                bail!(
                    BadCall,
                    "kernel `{name}` has no signature to check a call against: build it with this \
                     wavekit-build, or use `call_unchecked`"
                );
            };
            lds = lds.saturating_add(arguments::check(name, signature, &self.arguments)?);
        }
        let raw = Vec::from_iter(self.arguments.iter().map(|argument| argument.raw.clone()));
        let arguments = kernel.pack(&raw).map_err(Error::of_object)?.bytes;
        let threads = shape::threads(kernel, self.threads)?;
        let groups = shape::groups(kernel, groups, threads)?;
        let dynamic_lds = shape::lds(kernel, module.object.gpu(), lds)?;
        for (argument, number) in self.arguments.iter().zip(1..) {
            if let Some(span) = &argument.span {
                let what = format_args!("argument {number} of `{name}`");
                module.device.owns(span.device(), what)?;
            }
        }
        Ok(Dispatch {
            module: &module.handle,
            kernel: name,
            groups,
            threads,
            dynamic_lds,
            arguments,
        })
    }
}

/// The arguments, in the kernel's order. A generated method adds them itself.
impl Call {
    /// Adds a `Global<T>`.
    pub fn slice<T: Pod>(self, buffer: &Buffer<T>) -> Self {
        let (address, len) = (buffer.address(), buffer.len() as u64);
        self.add(Argument::buffer(
            Kind::Slice,
            Arg::Slice { address, len },
            buffer,
        ))
    }

    /// Adds a number, an array or a struct.
    pub fn value<T: Pod>(self, value: T) -> Self {
        self.add(Argument::value(
            bytemuck::bytes_of(&value).to_vec(),
            type_name::<T>(),
        ))
    }

    /// Adds any value by its bytes, such as `[1]` for `true`.
    pub fn bytes(self, bytes: &[u8]) -> Self {
        self.add(Argument::value(bytes.to_vec(), ""))
    }

    /// Adds an `Lds<T>` of `len` elements.
    pub fn lds(self, len: usize) -> Self {
        self.add(Argument::lds(len))
    }

    /// Adds a raw pointer to the first element.
    ///
    /// # Safety
    /// The kernel stays inside the buffer.
    pub unsafe fn pointer<T: Pod>(self, buffer: &Buffer<T>) -> Self {
        self.add(Argument::buffer(
            Kind::Pointer,
            Arg::Pointer(buffer.address()),
            buffer,
        ))
    }

    /// Adds a raw pointer by its address, which may be null.
    ///
    /// # Safety
    /// All that the kernel accesses through it is the device's memory until the launch has ended.
    pub unsafe fn address(self, address: u64) -> Self {
        self.add(Argument::address(address))
    }

    /// Gives each workgroup this many more bytes of LDS, for HIP's `extern __shared__`.
    pub fn extra_lds(mut self, bytes: usize) -> Self {
        self.extra_lds = bytes;
        self
    }

    #[doc(hidden)]
    pub fn __fields<T: Fields>(self, value: T) -> Self {
        let mut bytes = vec![0; T::SIZE];
        value.write(&mut bytes);
        self.add(Argument::value(bytes, type_name::<T>()))
    }

    fn add(mut self, argument: Argument) -> Self {
        self.arguments.push(argument);
        self
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a call of `{}` on {}", self.kernel, self.module.0.device)
    }
}

impl Module {
    /// Starts a call of a kernel that wavekit-build compiled. The launch checks the arguments
    /// against its signature.
    pub fn call(&self, kernel: &str) -> Call {
        Call::new(self, kernel, true)
    }

    /// Starts a call of any kernel, with or without a signature. The launch checks only the number
    /// of the arguments, their sizes, and which are pointers.
    ///
    /// # Safety
    /// The kernel stays inside the buffers that it is given, with these arguments and this grid.
    pub unsafe fn call_unchecked(&self, kernel: &str) -> Call {
        Call::new(self, kernel, false)
    }
}
