//! Makes bitcode for another wave size an error when the kernel is compiled.
//!
//! The check is in the bitcode, so it needs no header and no optimisation, and it emits no code.
//! That of the chip comes with the crate, from `link/generate/chip.rs`.

use wavekit_build::Gpu;

/// The call that starts every entry point.
pub const CHECK_WAVE_SIZE: &str = "call void @wavekit.abi.check_wave_size()";

/// A statement that fails the compilation if it is not optimised away.
pub fn error(message: &str) -> String {
    format!("call void asm sideeffect \".error \\22{message}\\22\", \"\"()")
}

/// The function that [`CHECK_WAVE_SIZE`] calls.
///
/// The optimiser knows the kernel's wave size. Without it, the assembler gets an instruction that
/// exists at only one size, in a section that the linker discards.
pub fn wave_size(gpu: Gpu) -> String {
    let (size, chip) = (gpu.wave_size(), gpu.chip());
    let define = "define internal void @wavekit.abi.check_wave_size() alwaysinline nounwind";
    if !chip.starts_with("gfx1") {
        return format!("{define} {{\nret void\n}}\n");
    }
    let (mask, fix) = match size {
        64 => (
            "vcc",
            format!("Add -mwavefrontsize64, or link the bitcode for {chip}"),
        ),
        _ if format!("{chip}-w64").parse::<Gpu>().is_ok() => (
            "vcc_lo",
            format!("Drop -mwavefrontsize64, or link the bitcode for {chip}-w64"),
        ),
        _ => ("vcc_lo", "Drop -mwavefrontsize64".into()),
    };
    let message = format!("wrong wave size: this wavekit bitcode is for wave{size}. {fix}");
    let error = error(&message);
    format!(
        r#"{define} {{
  %size = call i32 @llvm.amdgcn.wavefrontsize()
  %known = call i1 @llvm.is.constant.i32(i32 %size)
  br i1 %known, label %compare, label %assemble
compare:
  %same = icmp eq i32 %size, {size}
  br i1 %same, label %done, label %wrong
wrong:
  {error}
  br label %done
assemble:
  call void asm sideeffect ".pushsection .wavekit.check,\22e\22\0Av_cmp_eq_u32_e32 {mask}, v0, v0 ; {message}\0A.popsection", ""()
  br label %done
done:
  ret void
}}
"#
    )
}
