//! One kernel of a loaded code object.

use super::loaded::Loaded;
use crate::error::Result;
use std::sync::Arc;
use wavekit_object::Param;

/// A kernel of a [`CodeObject`](crate::CodeObject).
pub struct Kernel {
    pub(super) code: Arc<Loaded>,
    index: usize,
}

impl std::fmt::Debug for Kernel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "Kernel({} for {})",
            self.name(),
            self.code.image.object.gpu()
        )
    }
}

impl Kernel {
    pub(super) fn new(code: &Arc<Loaded>, index: usize) -> Self {
        Self {
            code: code.clone(),
            index,
        }
    }

    pub(super) fn facts(&self) -> &wavekit_object::Kernel {
        &self.code.image.object.kernels()[self.index]
    }

    /// Its `#[covers(..)]`. Not part of the stable API.
    #[doc(hidden)]
    pub fn covers(&self) -> Option<[usize; 3]> {
        Some(self.facts().signature().ok()??.covers?.map(usize::from))
    }

    /// Its symbol's name.
    pub fn name(&self) -> &str {
        self.facts().name()
    }

    /// Its declared parameters, without the hidden ones that a runtime fills in.
    pub fn params(&self) -> &[Param] {
        self.facts().params()
    }

    /// Lanes in a wave: 32 or 64.
    pub fn wave_size(&self) -> u32 {
        self.facts().wave_size()
    }

    /// Vector registers for each lane, accumulation registers included.
    pub fn vgprs(&self) -> u32 {
        self.facts().vgprs()
    }

    /// Scalar registers for each wave.
    pub fn sgprs(&self) -> u32 {
        self.facts().sgprs()
    }

    /// Vector registers that the compiler spilled.
    pub fn vgpr_spills(&self) -> u32 {
        self.facts().vgpr_spills()
    }

    /// Scalar registers that the compiler spilled.
    pub fn sgpr_spills(&self) -> u32 {
        self.facts().sgpr_spills()
    }

    /// Static LDS for each workgroup.
    pub fn lds_bytes(&self) -> u32 {
        self.facts().lds_bytes()
    }

    /// Scratch memory for each thread, without a dynamic stack.
    pub fn scratch_bytes(&self) -> u32 {
        self.facts().scratch_bytes()
    }

    /// Whether it recurses or calls through pointers, so that its stack has no known bound.
    pub fn has_dynamic_stack(&self) -> bool {
        self.facts().has_dynamic_stack()
    }

    /// The most threads in a workgroup that it was compiled for.
    pub fn max_workgroup_size(&self) -> u32 {
        self.facts().max_workgroup_size()
    }

    /// The only workgroup shape that it accepts, if its metadata has one.
    pub fn required_workgroup_size(&self) -> Option<[u32; 3]> {
        self.facts().required_workgroup_size()
    }

    /// Its instructions, one a line, as `llvm-objdump` spells them. Functions that it calls are
    /// left out. This works for chips that the simulator cannot run, too.
    ///
    /// # Errors
    /// `llvm-objdump` is missing or fails.
    pub fn disassembly(&self) -> Result<String> {
        let listing = &self.code.program(self.wave_size())?.listing;
        let lines = listing.function(&self.code.image.object, self.facts().entry());
        Ok(lines.flat_map(|line| [listing.text(line), "\n"]).collect())
    }
}
