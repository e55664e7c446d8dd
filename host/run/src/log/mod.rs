//! The host's side of the log through which kernels print, and say why they failed. wavekit's
//! docs/reference/formats.md has its format.

mod format;
mod record;

use std::sync::{Arc, Mutex, MutexGuard};

use wavekit_object::CodeObject;

use crate::backend::Handle;
use crate::error::{Error, ErrorKind, Result};
use crate::lock::lock;
use crate::order::Touch;
use crate::output::Source;
use crate::{Buffer, Device};

const VARIABLE: &str = "wavekit.log.v1";
const DEFAULT_BYTES: u32 = 1 << 20;

/// Where the header's fields are, in words. The first two have 64 bits.
const USED: usize = 0;
const DROPPED: usize = 2;
const CAPACITY: usize = 4;
const ENDS_QUIETLY: usize = 5;
const HAS_FAILED: usize = 6;
const INSTRUCTION: usize = 7;
const WORKGROUP: usize = 8;
const THREAD: usize = 11;
const FAILURE: usize = 14;
const RECORDS: usize = FAILURE + 256;

/// One module's.
pub(crate) struct Log {
    words: Buffer<u32>,
    object: Arc<CodeObject>,
    /// That of [`VARIABLE`] in the code object. Every place in a record counts from it.
    origin: u64,
    /// Whether there has been a launch since it was emptied.
    is_in_use: Mutex<bool>,
}

impl Log {
    /// Gives the module a log, if it has use for one.
    pub(crate) fn attach(
        device: &Device,
        object: &Arc<CodeObject>,
        module: &Handle,
    ) -> Result<Option<Arc<Self>>> {
        let (logs, Some(variable)) = (&device.0.logs, object.symbol(VARIABLE)) else {
            return Ok(None);
        };
        let capacity = lock(&logs.bytes).unwrap_or(DEFAULT_BYTES) / 4;
        let log = Arc::new(Self {
            words: device.zeros(RECORDS + capacity as usize)?,
            object: Arc::clone(object),
            origin: variable.start,
            is_in_use: Mutex::new(false),
        });
        log.reset(0)?;
        let address = log.words.address().to_le_bytes();
        device.0.backend.set_variable(module, VARIABLE, &address)?;
        logs.add(&log);
        Ok(Some(log))
    }

    /// Adds the log to what a launch touches. It is not emptied while the result lives.
    pub(crate) fn before_launch<'a>(
        &'a self,
        touches: &mut Vec<Touch<'a>>,
    ) -> MutexGuard<'a, bool> {
        touches.push(self.words.span.touch());
        let mut is_in_use = lock(&self.is_in_use);
        *is_in_use = true;
        is_in_use
    }

    fn read(&self, start: usize, len: usize) -> Result<Vec<u32>> {
        let mut words = vec![0; len];
        let part = self.words.view(start..start + len);
        part.span.read(bytemuck::cast_slice_mut(&mut words))?;
        Ok(words)
    }

    /// Writes a fresh header, and zeros over the `used` words of records.
    fn reset(&self, used: usize) -> Result {
        let mut words = vec![0; RECORDS + used];
        words[CAPACITY] = (self.words.len() - RECORDS) as u32;
        // The simulator survives a trap, and can then tell more.
        words[ENDS_QUIETLY] = u32::from(!self.words.device().is_simulated());
        self.words.view(..words.len()).write(&words)
    }

    fn address(&self, place: u32) -> u64 {
        self.origin.wrapping_add_signed((place as i32).into())
    }

    fn line(&self, record: &[u32]) -> Option<String> {
        let [_, place, len, values @ ..] = record else {
            return None;
        };
        let site = self.object.bytes_at(self.address(*place), (*len).into());
        let site = site.or((*len == 0).then_some(&[]))?;
        Some(format::line(&String::from_utf8_lossy(site), values))
    }

    fn failure(&self, header: &[u32]) -> Error {
        let message = self.line(&header[FAILURE..]).unwrap_or_default();
        let source = self.object.source(self.address(header[INSTRUCTION]));
        let message = match source.user().filter(|_| header[INSTRUCTION] != 0) {
            Some(at) => format!("{}:{}:{}: {message}", at.file.display(), at.line, at.column),
            None => message,
        };
        let (workgroup, thread) = (&header[WORKGROUP..][..3], &header[THREAD..][..3]);
        let who = format!("thread {thread:?} of workgroup {workgroup:?}");
        Error::new(ErrorKind::Trap, format!("{who} panicked at {message}"))
    }
}

/// What nobody waited for is still shown.
impl Drop for Log {
    fn drop(&mut self) {
        if let Ok(Some(failure)) = self.empty() {
            eprintln!("wavekit: {failure}");
        }
    }
}

impl Source for Log {
    fn empty(&self) -> Result<Option<Error>> {
        let mut is_in_use = lock(&self.is_in_use);
        if !std::mem::take(&mut *is_in_use) {
            return Ok(None);
        }
        let header = self.read(0, RECORDS)?;
        let wide = |at: usize| u64::from(header[at + 1]) << 32 | u64::from(header[at]);
        let used = wide(USED).min((self.words.len() - RECORDS) as u64) as usize;
        let (words, logs) = (self.read(RECORDS, used)?, &self.words.device().0.logs);
        if wide(USED) > 0 || header[HAS_FAILED] != 0 {
            self.reset(used)?;
        }

        let (mut rest, mut lost) = (&words[..], 0);
        // A wave that fails can leave a record unfinished, whose words are then zeros.
        while let Some(start) = rest.iter().position(|&word| word != 0) {
            let len = (rest[start] as usize).min(rest.len() - start);
            match self.line(&rest[start..][..len]) {
                Some(line) => logs.print(&line),
                None => lost += 1,
            }
            rest = &rest[start + len..];
        }
        if let dropped @ 1.. = wide(DROPPED) + lost {
            logs.print(&format!(
                "wavekit: the log was full, and {dropped} line(s) were dropped. Print less between \
                 two waits, or give `Device::set_log_size` at least {} bytes",
                4 * wide(USED)
            ));
        }
        Ok((header[HAS_FAILED] != 0).then(|| self.failure(&header)))
    }
}
