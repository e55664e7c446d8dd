//! Makes bitcode for another chip or wave size an error when the kernel is compiled.
//!
//! The checks are in the bitcode, so they need no header and no optimisation. None emits any code.

use wavekit_build::Gpu;

/// The call that starts every entry point.
pub const CHECK_WAVE_SIZE: &str = "call void @wavekit.abi.check_wave_size()";

/// A statement that fails the compilation if it is not optimised away.
pub fn error(message: &str) -> String {
    format!("call void asm sideeffect \".error \\22{message}\\22\", \"\"()")
}

/// Module-level assembly that compares the assembler's chip with `gpu`. Tools that only list a
/// module's symbols have no chip, and skip it.
pub fn chip(gpu: Gpu) -> String {
    let [major, minor, stepping] = version(gpu.chip());
    let lines = [
        ".ifdef .amdgcn.gfx_generation_number".into(),
        format!(
            ".if .amdgcn.gfx_generation_number != {major} || .amdgcn.gfx_generation_minor != {minor} \
             || .amdgcn.gfx_generation_stepping != {stepping}"
        ),
        format!(
            ".error \\22wrong chip: this wavekit bitcode is for {gpu}. Link the one for the kernel's \
             chip, which `cargo xtask build --gpu GFX` writes\\22"
        ),
        ".endif".into(),
        ".endif".into(),
    ];
    lines
        .map(|line| format!("module asm \"{line}\"\n"))
        .concat()
}

/// The version by which LLVM's assembler knows a chip. A generic target has that of one member.
fn version(chip: &str) -> [u32; 3] {
    let digits = match chip {
        "gfx9-generic" => "900",
        "gfx9-4-generic" => "940",
        "gfx10-1-generic" => "1010",
        "gfx10-3-generic" => "1030",
        "gfx11-generic" => "1103",
        "gfx12-generic" => "1200",
        _ => chip.trim_start_matches("gfx"),
    };
    let (major, rest) = digits.split_at(digits.len() - 2);
    let number = |digits, radix| u32::from_str_radix(digits, radix).expect("a chip's name");
    [
        number(major, 10),
        number(&rest[..1], 16),
        number(&rest[1..], 16),
    ]
}

/// The function that [`CHECK_WAVE_SIZE`] calls.
///
/// The optimiser knows the kernel's wave size. Without it, the assembler gets an instruction that
/// exists at only one size, in a section that the linker discards.
pub fn wave_size(gpu: Gpu) -> String {
    let (size, chip) = (gpu.wave_size(), gpu.chip());
    let define = "define internal void @wavekit.abi.check_wave_size() alwaysinline nounwind";
    if version(chip)[0] < 10 {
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
