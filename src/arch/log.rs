//! The log through which a kernel prints, and says why it failed. docs/reference/formats.md has its format.

use super::atomic::{Update, Word};
use super::launch;
use super::memory::{self, GLOBAL};
use crate::scope::{self, Memory, Scope};
use core::ptr::null_mut;
use core::sync::atomic::Ordering;

linked! {
    /// Ends all lanes of the wave, as if the kernel had returned.
    safe fn end_wave();
}

/// The host stores the log's address here. wavekit-build takes it out if no kernel reads it.
#[cfg_attr(target_arch = "amdgpu", unsafe(export_name = "wavekit.log.v1"))]
static mut LOG: *mut Log = null_mut();

const FAILURE_WORDS: usize = 256;

/// The words before a record's values: its length, and its site's place and length.
const RECORD_HEAD: usize = 3;

/// The tag of an unsigned integer of 8 bytes.
pub const USIZE: u32 = 1 | 8 << 8;

const RELAXED: u32 = scope::key(Scope::Device, Ordering::Relaxed, Memory::Global);

/// The records follow it.
#[repr(C)]
struct Log {
    /// The words that records have asked for, whether they fitted or not.
    used: u64,
    dropped: u64,
    capacity: u32,
    /// Whether a failure ends its wave in place of a trap, which can end the host's process.
    ends_quietly: u32,
    has_failed: u32,
    /// The place of the failed check, or 0.
    instruction: u32,
    workgroup: [u32; 3],
    thread: [u32; 3],
    failure: [u32; FAILURE_WORDS],
}

/// Words that are all counted, and stored as far as there is room.
pub struct Sink {
    start: *mut u32,
    room: usize,
    used: usize,
}

impl Sink {
    /// # Safety
    /// `start` is in global memory, and has `room` words that only this thread accesses.
    #[inline(always)]
    unsafe fn new(start: *mut u32, room: usize) -> Self {
        let used: usize = 0;
        Self { start, room, used }
    }

    #[inline(always)]
    pub(crate) fn word(&mut self, word: u32) {
        if self.used < self.room {
            // SAFETY: `new` was promised that room.
            unsafe { memory::store(GLOBAL, self.start.add(self.used), 4, word) };
        }
        self.used += 1;
    }

    /// A record that fills the room.
    #[inline(always)]
    fn record(mut self, site: &'static str, values: impl Fn(&mut Self)) {
        self.word(self.room as u32);
        self.word(place(site.as_ptr().addr() as u64));
        self.word(site.len() as u32);
        values(&mut self);
    }
}

/// An address in the code object, as its distance from [`LOG`]. The host knows that one's.
#[inline(always)]
fn place(address: u64) -> u32 {
    address.wrapping_sub((&raw const LOG).addr() as u64) as u32
}

#[inline(always)]
fn attached() -> Option<*mut Log> {
    // SAFETY: only the host writes it, and never during a launch.
    let log: *mut Log = unsafe { LOG };
    (!log.is_null()).then_some(log)
}

/// Adds a record, if there is a log with room. `values` is called twice, first to count its words.
#[inline(always)]
pub fn print(site: &'static str, values: impl Fn(&mut Sink)) {
    let Some(log) = attached() else {
        return;
    };
    // SAFETY: the host made a `Log` with `capacity` words after it, and the counter hands each of
    // those to one thread.
    unsafe {
        let mut counter: Sink = Sink::new(null_mut(), 0);
        values(&mut counter);
        let words: usize = RECORD_HEAD + counter.used;
        let start: usize =
            u64::update(Update::Add, RELAXED, &raw mut (*log).used, words as u64) as _;
        if start + words <= memory::load(GLOBAL, &raw const (*log).capacity, 4) as usize {
            Sink::new(log.add(1).cast::<u32>().add(start), words).record(site, values);
        } else {
            u64::update(Update::Add, RELAXED, &raw mut (*log).dropped, 1);
        }
    }
}

/// Records the first failure of all, in a lane that `fails`. Then it ends the wave, if the host has
/// asked for that; otherwise the caller traps. `next` is the address of the instruction after the
/// check, if the message has no line.
#[inline(always)]
pub fn fail(fails: bool, next: Option<u64>, site: &'static str, values: impl Fn(&mut Sink)) {
    let Some(log) = attached() else {
        return;
    };
    // SAFETY: the host made a `Log`, and only the thread that sets the flag writes the failure.
    unsafe {
        if fails && u32::update(Update::Swap, RELAXED, &raw mut (*log).has_failed, 1) == 0 {
            let instruction: u32 = next.map_or(0, |next| place(next - 4));
            memory::store(GLOBAL, &raw mut (*log).instruction, 4, instruction);
            memory::store(GLOBAL, &raw mut (*log).workgroup, 4, launch::workgroup());
            memory::store(GLOBAL, &raw mut (*log).thread, 4, launch::thread());
            Sink::new((&raw mut (*log).failure).cast(), FAILURE_WORDS).record(site, values);
        }
        super::sync::wave_barrier();
        if memory::load(GLOBAL, &raw const (*log).ends_quietly, 4) != 0 {
            end_wave();
        }
    }
}

/// [`fail`] for one of the library's checks.
#[cold]
#[inline]
pub fn failed_check(fails: bool, next: u64, site: &'static str, values: &[usize]) {
    fail(fails, Some(next), site, |sink| {
        for &value in values {
            sink.word(USIZE);
            sink.word(value as u32);
            sink.word((value as u64 >> 32) as u32);
        }
    });
}

/// Keeps a wave of a debug build from waiting for one that has ended quietly.
#[inline(always)]
pub fn end_if_another_failed() {
    if cfg!(wavekit_debug)
        && let Some(log) = attached()
        // SAFETY: the host made a `Log`.
        && unsafe { u32::load(RELAXED, &raw mut (*log).has_failed) } != 0
    {
        end_wave();
    }
}
