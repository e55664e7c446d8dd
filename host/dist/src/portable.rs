//! Makes rustc's module fit into any kernel that clang compiles.

use wavekit_build::Gpu;

/// Attributes that would keep a function from being inlined, or override the kernel's own.
const DROPPED: [&str; 5] = [
    "noinline",
    "inlinehint",
    "alwaysinline",
    "\"target-cpu\"",
    "\"target-features\"",
];

/// What LLVM makes of a trap on gfx11, where `s_trap` does nothing in a privileged wave: it asks the
/// host to stop the queue, and halts. LLVM 22 aborts on its own expansion unless that ends the kernel.
const GFX11_TRAP: [&str; 10] = [
    "s_trap 2",
    "s_sendmsg_rtn_b32 s0, sendmsg(MSG_RTN_GET_DOORBELL)",
    "s_waitcnt lgkmcnt(0)",
    "s_and_b32 s0, s0, 0x3ff",
    "s_bitset1_b32 s0, 10",
    "s_mov_b32 m0, s0",
    "s_sendmsg sendmsg(MSG_INTERRUPT)",
    "1:",
    "s_sethalt 5",
    "s_branch 1b",
];

/// Rewrites a textual module so that every function is internal and always inlined, and that
/// nothing names the build directory, the target's features or the code object's version.
pub fn rewrite(module: &str, gpu: Gpu) -> String {
    let mut rewritten = String::from("source_filename = \"wavekit\"\n");
    for line in module.lines().filter(|line| !is_dropped(line)) {
        if let Some(signature) = line.strip_prefix("define ") {
            let signature = signature.trim_start_matches("internal ");
            let (before, after) = signature.rsplit_once(" #").expect("it has attributes");
            let before = before.trim_start_matches("dso_local ");
            rewritten += &format!("define internal {before} alwaysinline #{after}");
        } else if line.starts_with("attributes ") {
            let is_kept = |word: &&str| !DROPPED.contains(&word.split('=').next().unwrap_or(word));
            let kept = Vec::from_iter(line.split(' ').filter(is_kept)).join(" ");
            // A group may not be empty.
            rewritten += &kept.replace("{ }", "{ nounwind }");
        } else if line.contains("call void @llvm.trap()") && gpu.chip().starts_with("gfx11") {
            let trap = GFX11_TRAP.join("\\0A");
            rewritten += &format!("call void asm sideeffect \"{trap}\", \"\"() cold nounwind");
        } else {
            rewritten += line;
        }
        rewritten.push('\n');
    }
    rewritten
}

fn is_dropped(line: &str) -> bool {
    let starts = ["source_filename", "!llvm.module.flags", "!llvm.ident"];
    let is_supplied_later = line.starts_with("declare ") && line.contains("@wavekit.abi.");
    is_supplied_later || starts.iter().any(|start| line.starts_with(start))
}
