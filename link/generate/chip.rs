//! Makes it an error to put this chip's code into a kernel for another, which neither rustc nor
//! clang would notice.

/// Module-level assembly that compares the assembler's chip with `name`. It emits nothing. Tools
/// that only list a module's symbols have no chip, and skip it.
pub fn check(name: &str) -> String {
    let [major, minor, stepping]: [u32; 3] = version(name);
    let lines: [String; 5] = [
        ".ifdef .amdgcn.gfx_generation_number".into(),
        format!(
            ".if .amdgcn.gfx_generation_number != {major} || .amdgcn.gfx_generation_minor != {minor} \
             || .amdgcn.gfx_generation_stepping != {stepping}"
        ),
        format!(
            ".error \\22wrong chip: wavekit was built for {name}, and this kernel for another. Link \
             the bitcode of the kernel's chip, or in Rust give all crates one -Ctarget-cpu\\22"
        ),
        ".endif".into(),
        ".endif".into(),
    ];
    String::from_iter(lines.map(|line| format!("module asm \"{line}\"\n")))
}

/// The version by which LLVM's assembler knows a chip. A generic target has that of one member.
fn version(name: &str) -> [u32; 3] {
    let digits: &str = match name {
        "carrizo" => "801",
        "iceland" | "tonga" => "802",
        "fiji" | "polaris10" | "polaris11" => "803",
        "tongapro" => "805",
        "stoney" => "810",
        "gfx9-generic" => "900",
        "gfx9-4-generic" => "940",
        "gfx10-1-generic" => "1010",
        "gfx10-3-generic" => "1030",
        "gfx11-generic" => "1103",
        "gfx12-generic" => "1200",
        _ => name.trim_start_matches("gfx"),
    };
    let (major, rest): (&str, &str) = digits.split_at(digits.len() - 2);
    let number = |digits, radix| u32::from_str_radix(digits, radix).expect("a chip's name");
    [
        number(major, 10),
        number(&rest[..1], 16),
        number(&rest[1..], 16),
    ]
}
