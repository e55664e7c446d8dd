//! What a plain `cargo build` adds to the module, since wavekit-build is not there to do its work.

use super::function;

/// The guards that need wavekit-build. docs/reference/building.md lists them too.
const WARNING: &str = "wavekit: a plain cargo build lacks the guards of wavekit-build, so safe code \
    can give wrong results: collectives in loops that lanes leave at different times, arithmetic \
    that LLVM gets wrong, and some hazards of the hardware. wavekit-build has them all: see \
    `Plain cargo` in wavekit's docs/reference/building.md";

/// One warning, and the error that `arch::wave_size` calls.
///
/// Cargo hides a build script's warnings unless its crate is on a local path, and a lint could be
/// denied. The assembler's warning comes once, from the crate that is linked last. Tools that only
/// list a module's symbols have no chip, and skip it.
pub fn items(wave_size: u32) -> String {
    let error: String = format!(
        "call void asm sideeffect \".error \\22wrong wave size: wavekit was built for \
         wave{wave_size}, and a crate that calls it was not. Give all crates the same \
         wavefrontsize feature, in the rustflags of .cargo/config.toml\\22\", \"\"()\nret void"
    );
    format!(
        "module asm \".ifdef .amdgcn.gfx_generation_number\"\n\
         module asm \".warning \\22{WARNING}\\22\"\n\
         module asm \".endif\"\n{}",
        function("void", "wrong_wave_size", "", &error)
    )
}
