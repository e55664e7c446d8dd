//! A stand-in for the HIP runtime that runs kernels in the simulator.
//!
//! It shares no code with `wavekit-hip`, and is stricter than HIP about the order of calls.
//!
//! | Variable | Effect |
//! | --- | --- |
//! | `HIP_DOUBLE_GPU` | the device's target, `gfx942:sramecc+:xnack-` if unset; `none` for no device |
//! | `HIP_DOUBLE_FAULT=corrupt` | every copy to the host has wrong bits |
//! | `HIP_DOUBLE_FAULT=launch` | every launch fails |
#![allow(non_snake_case, missing_docs, clippy::missing_safety_doc)]

use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};
use std::{env, ptr, slice};

use wavekit_sim::{Buffer, CodeObject, Device, Launch};

const INVALID_VALUE: u32 = 1;
const NO_DEVICE: u32 = 100;
const NO_BINARY_FOR_GPU: u32 = 209;
const NOT_FOUND: u32 = 500;
const NOT_READY: u32 = 600;
const LAUNCH_FAILURE: u32 = 719;

/// The device's clock advances this much with each launch.
const MILLISECONDS_A_LAUNCH: f32 = 0.25;

struct State {
    device: Device,
    last_handle: usize,
    modules: HashMap<usize, Arc<CodeObject>>,
    /// Every image that was loaded, because decoding one again is slow.
    decoded: Vec<Arc<CodeObject>>,
    functions: HashMap<usize, (usize, String)>,
    events: HashMap<usize, Option<f32>>,
    clock: f32,
    /// Whether a launch has not been waited for.
    running: bool,
}

impl State {
    fn handle(&mut self) -> usize {
        self.last_handle += 1;
        self.last_handle
    }
}

fn state() -> MutexGuard<'static, State> {
    static STATE: LazyLock<Mutex<State>> = LazyLock::new(|| {
        // Addresses must differ from those of the caller's own simulated device.
        let mut device = Device::new();
        for _ in 0..1000 {
            let gap = device.alloc::<u8>(0);
            device.free(gap);
        }
        Mutex::new(State {
            device,
            last_handle: 0,
            modules: HashMap::new(),
            decoded: Vec::new(),
            functions: HashMap::new(),
            events: HashMap::new(),
            clock: 0.0,
            running: false,
        })
    });
    STATE.lock().unwrap()
}

fn target() -> String {
    env::var("HIP_DOUBLE_GPU").unwrap_or_else(|_| "gfx942:sramecc+:xnack-".into())
}

fn has_fault(name: &str) -> bool {
    env::var("HIP_DOUBLE_FAULT").is_ok_and(|fault| fault == name)
}

fn unless(ok: bool, status: u32) -> u32 {
    if ok { 0 } else { status }
}

#[unsafe(no_mangle)]
pub extern "C" fn hipGetErrorString(status: u32) -> *const c_char {
    match status {
        LAUNCH_FAILURE => c"unspecified launch failure".as_ptr(),
        _ => c"the double refuses this call".as_ptr(),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn hipRuntimeGetVersion(version: &mut i32) -> u32 {
    *version = 60_342_134;
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn hipGetDeviceCount(count: &mut i32) -> u32 {
    *count = (target() != "none").into();
    unless(*count > 0, NO_DEVICE)
}

/// Fills in `name` and `gcnArchName`, at their offsets in HIP 5.
#[unsafe(no_mangle)]
pub extern "C" fn hipGetDeviceProperties(properties: &mut [u8; 792], device: i32) -> u32 {
    properties.fill(0x5a);
    for (offset, text) in [(0, "Test double".into()), (396, target())] {
        let text = text + "\0";
        properties[offset..][..text.len()].copy_from_slice(text.as_bytes());
    }
    unless(device == 0, INVALID_VALUE)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceSynchronize() -> u32 {
    state().running = false;
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMalloc(pointer: &mut u64, bytes: usize) -> u32 {
    *pointer = state().device.upload(&vec![0xa5u8; bytes]).address();
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn hipFree(pointer: u64) -> u32 {
    state()
        .device
        .free(Buffer::<u8>::from_raw_parts(pointer, 0));
    0
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipMemcpy(
    to: *mut u8,
    from: *const u8,
    len: usize,
    direction: u32,
) -> u32 {
    let mut state = state();
    let on_device = |pointer: *const u8| Buffer::<u8>::from_raw_parts(pointer.addr() as u64, len);
    match direction {
        _ if state.running => return NOT_READY,
        // SAFETY: the caller's memory has `len` bytes.
        1 => (state.device).write(on_device(to), unsafe { slice::from_raw_parts(from, len) }),
        2 => {
            let mut bytes = state.device.download(on_device(from));
            if has_fault("corrupt") {
                bytes.iter_mut().for_each(|byte| *byte ^= 1);
            }
            // SAFETY: as above.
            unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), to, len) };
        }
        _ => return INVALID_VALUE,
    }
    0
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipModuleLoadData(module: &mut usize, image: *const u8) -> u32 {
    // SAFETY: the image is a whole ELF file, which ends with its table of 64-byte section headers.
    let bytes = unsafe {
        let table = image.add(0x28).cast::<usize>().read_unaligned();
        let sections = image.add(0x3c).cast::<u16>().read_unaligned();
        slice::from_raw_parts(image, table + 64 * usize::from(sections))
    };
    match CodeObject::from_bytes(bytes) {
        Ok(object) if target().split(':').next() == Some(object.gpu()) => {
            let mut state = state();
            let known = state
                .decoded
                .iter()
                .find(|known| known.bytes() == bytes)
                .cloned();
            let object = known.unwrap_or_else(|| {
                let object = Arc::new(object);
                state.decoded.push(Arc::clone(&object));
                object
            });
            *module = state.handle();
            state.modules.insert(*module, object);
            0
        }
        _ => NO_BINARY_FOR_GPU,
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn hipModuleUnload(module: usize) -> u32 {
    state().modules.remove(&module).expect("a loaded module");
    0
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipModuleGetFunction(
    function: &mut usize,
    module: usize,
    name: *const c_char,
) -> u32 {
    // SAFETY: the name ends in a nul.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    let mut state = state();
    *function = state.handle();
    state
        .functions
        .insert(*function, (module, name.to_string()));
    unless(state.modules[&module].kernel(&name).is_ok(), NOT_FOUND)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipModuleLaunchKernel(
    function: usize,
    groups_x: u32,
    groups_y: u32,
    groups_z: u32,
    threads_x: u32,
    threads_y: u32,
    threads_z: u32,
    dynamic_lds: u32,
    stream: usize,
    arguments: usize,
    extra: &[*const c_void; 5],
) -> u32 {
    let groups = [groups_x, groups_y, groups_z];
    let keys = [0, 2, 4].map(|index| extra[index].addr());
    if stream != 0 || arguments != 0 || keys != [1, 2, 3] || groups.contains(&0) {
        return INVALID_VALUE;
    }
    // SAFETY: the keys say that these are the arguments and their size.
    let kernarg = unsafe { slice::from_raw_parts(extra[1].cast(), *extra[3].cast()) };
    let state = &mut *state();
    let (module, name) = &state.functions[&function];
    let launch = Launch::new(state.modules[module].kernel(name).unwrap());
    let launch = launch.groups(groups).dynamic_lds(dynamic_lds);
    let launch = launch.threads([threads_x, threads_y, threads_z]);
    let result = state.device.launch(&launch.kernarg(kernarg));
    state.clock += MILLISECONDS_A_LAUNCH;
    state.running = true;
    let result = result.inspect_err(|error| eprintln!("the double: {error}"));
    unless(result.is_ok() && !has_fault("launch"), LAUNCH_FAILURE)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipEventCreate(event: &mut usize) -> u32 {
    let mut state = state();
    *event = state.handle();
    state.events.insert(*event, None);
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn hipEventDestroy(event: usize) -> u32 {
    state().events.remove(&event).expect("a live event");
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn hipEventRecord(event: usize, stream: usize) -> u32 {
    let state = &mut *state();
    *state.events.get_mut(&event).expect("a live event") = Some(state.clock);
    unless(stream == 0, INVALID_VALUE)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipEventElapsedTime(milliseconds: &mut f32, start: usize, stop: usize) -> u32 {
    let state = state();
    let (Some(start), Some(stop)) = (state.events[&start], state.events[&stop]) else {
        return INVALID_VALUE;
    };
    *milliseconds = stop - start;
    unless(!state.running, NOT_READY)
}

/// How many allocations, modules and events are live. Not one of HIP's functions.
#[unsafe(no_mangle)]
pub extern "C" fn hip_double_live_resources() -> usize {
    let state = state();
    state.device.buffers().count() + state.modules.len() + state.events.len()
}
