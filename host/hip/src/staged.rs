//! The GPU's resources for one launch.

use std::ffi::{CString, c_void};
use std::ptr::{null_mut, without_provenance_mut};
use std::time::Duration;

use anyhow::{Context, Result};
use wavekit_sim::{Buffer, Device, Dispatch};

use crate::api::{
    Api, BUFFER_POINTER, BUFFER_SIZE, DEVICE_TO_HOST, END, Event, Function, HOST_TO_DEVICE, Module,
    call,
};

/// A loaded kernel, and a twin on the GPU of each of the simulator's buffers.
pub struct Staged<'a> {
    api: &'a Api,
    dispatch: Dispatch<'a>,
    module: *mut Module,
    function: *mut Function,
    /// Recorded before and after the kernel.
    events: [*mut Event; 2],
    twins: Vec<(Buffer<u8>, *mut c_void)>,
}

impl<'a> Staged<'a> {
    pub fn new(api: &'a Api, memory: &Device, dispatch: Dispatch<'a>) -> Result<Self> {
        let name = CString::new(dispatch.kernel.name())?;
        let code = dispatch.code.as_ptr().cast();
        let mut staged = Self {
            api,
            dispatch,
            module: null_mut(),
            function: null_mut(),
            events: [null_mut(); 2],
            twins: Vec::new(),
        };
        // SAFETY: `code` is a whole code object that outlives the module, `name` ends in a nul,
        // and the other pointers are places for results.
        unsafe {
            call!(api, hipModuleLoadData(&mut staged.module, code))
                .context("the HIP runtime refuses the code object; it may be too old")?;
            let (function, module) = (&mut staged.function, staged.module);
            call!(api, hipModuleGetFunction(function, module, name.as_ptr()))?;
            for event in &mut staged.events {
                call!(api, hipEventCreate(event))?;
            }
            for buffer in memory.buffers() {
                let mut twin = null_mut();
                // HIP gives null for no bytes, and a Rust slice is never null.
                call!(api, hipMalloc(&mut twin, buffer.len().max(1)))?;
                staged.twins.push((buffer, twin));
            }
        }
        staged.translate_pointers();
        Ok(staged)
    }

    /// Aims the arguments at the twins. An address in no buffer, such as null, stays as it is.
    fn translate_pointers(&mut self) {
        for &offset in &self.dispatch.pointers {
            let bytes = &mut self.dispatch.kernarg[offset..offset + 8];
            let address = u64::from_le_bytes(bytes.try_into().expect("eight bytes"));
            for (buffer, twin) in &self.twins {
                let within = address.wrapping_sub(buffer.address());
                if within <= buffer.len() as u64 {
                    bytes.copy_from_slice(&(twin.addr() as u64 + within).to_le_bytes());
                }
            }
        }
    }

    pub fn upload(&self, memory: &Device) -> Result<()> {
        for &(buffer, twin) in &self.twins {
            let bytes = memory.download(buffer);
            let from = bytes.as_ptr().cast();
            // SAFETY: both sides have the buffer's length.
            unsafe { call!(self.api, hipMemcpy(twin, from, bytes.len(), HOST_TO_DEVICE))? };
        }
        Ok(())
    }

    pub fn download(&self, memory: &mut Device) -> Result<()> {
        for &(buffer, twin) in &self.twins {
            let mut bytes = vec![0u8; buffer.len()];
            let to = bytes.as_mut_ptr().cast();
            // SAFETY: both sides have the buffer's length.
            unsafe { call!(self.api, hipMemcpy(to, twin, bytes.len(), DEVICE_TO_HOST))? };
            memory.write(buffer, &bytes);
        }
        Ok(())
    }

    /// Runs the kernel to its end, and returns how long it took.
    pub fn run(&mut self) -> Result<Duration> {
        let (api, function, [start, stop]) = (self.api, self.function, self.events);
        let dispatch = &mut self.dispatch;
        // HIP refuses an empty grid.
        if dispatch.groups.contains(&0) {
            return Ok(Duration::ZERO);
        }
        let ([gx, gy, gz], [tx, ty, tz]) = (dispatch.groups, dispatch.threads);
        let (lds, stream) = (dispatch.dynamic_lds, null_mut());
        let mut size = dispatch.kernarg.len();
        let mut extra: [*mut c_void; 5] = [
            without_provenance_mut(BUFFER_POINTER),
            dispatch.kernarg.as_mut_ptr().cast(),
            without_provenance_mut(BUFFER_SIZE),
            (&raw mut size).cast(),
            without_provenance_mut(END),
        ];
        let (unpacked, extra) = (null_mut(), extra.as_mut_ptr());
        let mut milliseconds = 0.0;
        // SAFETY: the handles are live, and `extra` describes arguments that were checked against
        // the kernel's metadata and outlive the launch.
        unsafe {
            call!(api, hipEventRecord(start, stream))?;
            call!(
                api,
                hipModuleLaunchKernel(
                    function, gx, gy, gz, tx, ty, tz, lds, stream, unpacked, extra
                )
            )?;
            call!(api, hipEventRecord(stop, stream))?;
            call!(api, hipDeviceSynchronize())?;
            call!(api, hipEventElapsedTime(&mut milliseconds, start, stop))?;
        }
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3)?)
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        // SAFETY: each handle belongs to this value, and is released once.
        unsafe {
            for &(_, twin) in &self.twins {
                (self.api.hipFree)(twin);
            }
            for event in self.events.into_iter().filter(|event| !event.is_null()) {
                (self.api.hipEventDestroy)(event);
            }
            if !self.module.is_null() {
                (self.api.hipModuleUnload)(self.module);
            }
        }
    }
}
