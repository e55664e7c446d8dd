//! Repeats a simulator's launch on a real AMD GPU, through the HIP runtime.
//!
//! The runtime is loaded at run time, so building needs no ROCm. This code has been checked
//! against HIP's headers and a test double, but has not yet met hardware.

mod api;
mod staged;

use std::ffi::{CStr, OsStr, OsString};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{env, fmt};

use anyhow::{Context, Result, bail, ensure};
use libloading::Library;
use wavekit_sim::{Device, Launch};

pub use api::header_check;
use api::{Api, NAME_BYTES, NO_DEVICE, Properties, call};
use staged::Staged;

const LIBRARIES: [&str; 4] = [
    "libamdhip64.so",
    "libamdhip64.so.7",
    "libamdhip64.so.6",
    "libamdhip64.so.5",
];

/// The first GPU that the HIP runtime sees. `HIP_VISIBLE_DEVICES` picks another.
pub struct Hardware {
    /// Locked for a whole launch, so that one launch's fault or time is not another's.
    api: Mutex<Api>,
    name: String,
    /// The chip with its features, such as `gfx90a:sramecc+:xnack-`.
    target: String,
    version: i32,
}

impl Hardware {
    /// Loads the runtime that `WAVEKIT_HIP` names, or else the one in `ROCM_PATH`, on the
    /// loader's path or in /opt/rocm.
    pub fn open() -> Result<Self> {
        let var = |name| env::var_os(name).filter(|value| !value.is_empty());
        let in_rocm = |root: OsString| Path::new(&root).join("lib").join(LIBRARIES[0]).into();
        let candidates: Vec<OsString> = match var("WAVEKIT_HIP") {
            Some(library) => vec![library],
            None => (var("ROCM_PATH").map(in_rocm).into_iter())
                .chain(LIBRARIES.map(OsString::from))
                .chain([in_rocm("/opt/rocm".into())])
                .collect(),
        };
        Self::open_first(&candidates)
    }

    /// Loads the first of these libraries that exists.
    pub fn open_first(candidates: &[impl AsRef<OsStr>]) -> Result<Self> {
        let mut failures = Vec::new();
        for candidate in candidates.iter().map(AsRef::as_ref) {
            // SAFETY: the user vouches for the HIP runtime, and so for its initialisers.
            match unsafe { Library::new(candidate) } {
                Ok(library) => {
                    let foreign = || format!("{} is no HIP runtime", candidate.display());
                    return Self::first_device(Api::new(library).with_context(foreign)?);
                }
                Err(error) => failures.push(error.to_string()),
            }
        }
        // A library that exists but does not load has the more useful message.
        let is_there = |failure: &&String| !failure.contains("libamdhip64");
        let cause = failures.iter().find(is_there).or(failures.first());
        bail!(
            "no HIP runtime ({}): install ROCm, or set WAVEKIT_HIP to the path of libamdhip64.so",
            cause.map_or("", String::as_str)
        )
    }

    fn first_device(api: Api) -> Result<Self> {
        let (mut count, mut version) = (0, 0);
        let mut properties = Properties([0; _]);
        // SAFETY: each call writes only its result, for which there is room.
        unsafe {
            let status = (api.hipGetDeviceCount)(&mut count);
            if count <= 0 {
                let cause = api.check("hipGetDeviceCount", status).err();
                let cause = cause.filter(|_| status != NO_DEVICE);
                bail!(
                    "no AMD GPU: the HIP runtime finds no device{}. Check that `rocminfo` lists \
                     one, and that you may open /dev/kfd",
                    cause.map_or(String::new(), |cause| format!(" ({cause})"))
                );
            }
            call!(api, hipRuntimeGetVersion(&mut version))?;
            call!(api, hipGetDeviceProperties(&mut properties, 0))?;
        }
        let (name, rest) = properties.0.split_at(NAME_BYTES);
        let is_chip = |w: &[u8]| w.starts_with(b"gfx") && w[3].is_ascii_digit();
        let chip = rest.windows(4).position(is_chip);
        let chip = chip.context("the HIP runtime does not name the device's chip")?;
        let text = |bytes| {
            let text = CStr::from_bytes_until_nul(bytes).unwrap_or_default();
            text.to_string_lossy().into_owned()
        };
        Ok(Self {
            api: Mutex::new(api),
            name: text(name),
            target: text(&rest[chip..]),
            version,
        })
    }

    /// The chip, such as `gfx942`.
    pub fn chip(&self) -> &str {
        self.target.split(':').next().unwrap_or_default()
    }

    /// Copies all of `memory` to the GPU, runs `launch` there, and copies it back.
    ///
    /// A kernel that faults may end the process, so run it in the simulator first. Only the
    /// addresses among the arguments are translated, not those that are stored in memory.
    pub fn launch(&self, memory: &mut Device, launch: &Launch) -> Result<()> {
        let api = self.api.lock().unwrap_or_else(PoisonError::into_inner);
        let mut staged = self.start(&api, memory, launch)?;
        staged.upload(memory)?;
        staged.run()?;
        staged.download(memory)
    }

    /// The median time of `repeats` runs of `launch`, after one to warm up, by the GPU's clock.
    /// Each run starts from the contents of `memory`.
    pub fn time(&self, memory: &Device, launch: &Launch, repeats: usize) -> Result<Duration> {
        ensure!(repeats > 0, "a time needs at least one run");
        let api = self.api.lock().unwrap_or_else(PoisonError::into_inner);
        let mut staged = self.start(&api, memory, launch)?;
        let runs = (0..=repeats).map(|_| staged.upload(memory).and_then(|()| staged.run()));
        let mut times = runs.collect::<Result<Vec<_>>>()?.split_off(1);
        times.sort_unstable();
        Ok(times[repeats / 2])
    }

    fn start<'a>(&self, api: &'a Api, memory: &Device, launch: &Launch<'a>) -> Result<Staged<'a>> {
        let dispatch = launch.dispatch()?;
        let (built, present) = (dispatch.gpu, self.chip());
        ensure!(
            built == present,
            "the code is for {built}, but the GPU is {present}"
        );
        Staged::new(api, memory, dispatch)
    }
}

/// The GPU's name and chip, and the runtime's version.
impl fmt::Display for Hardware {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, target, .. } = self;
        let (major, minor) = (self.version / 10_000_000, self.version / 100_000 % 100);
        let patch = self.version % 100_000;
        write!(f, "{name} ({target}), HIP {major}.{minor}.{patch}")
    }
}
