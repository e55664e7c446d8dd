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

/// The library's own trap, in assembly. It stands in for a panic on gfx11, where LLVM 22 aborts on
/// an `llvm.trap` that does not end the kernel.
pub const HALT: &str = "wavekit.halt";

/// Rewrites a textual module so that every function is internal and always inlined, and that
/// nothing names the build directory, the target's features or the code object's version.
pub fn rewrite(module: &str, gpu: Gpu) -> String {
    let mut rewritten = String::from("source_filename = \"wavekit\"\n");
    for line in module.lines().filter(|line| !is_dropped(line)) {
        if let Some(signature) = line.strip_prefix("define ") {
            let signature = signature.trim_start_matches("internal ");
            let signature = signature.trim_start_matches("weak_odr hidden ");
            let (before, after) = signature.rsplit_once(" #").expect("it has attributes");
            let before = before.trim_start_matches("dso_local ");
            rewritten += &format!("define internal {before} alwaysinline #{after}");
        } else if line.starts_with("attributes ") {
            let is_kept = |word: &&str| !DROPPED.contains(&word.split('=').next().unwrap_or(word));
            let kept = Vec::from_iter(line.split(' ').filter(is_kept)).join(" ");
            // A group may not be empty.
            rewritten += &kept.replace("{ }", "{ nounwind }");
        } else if line.contains("call void @llvm.trap()") && gpu.chip().starts_with("gfx11") {
            rewritten += &format!("call void @{HALT}()");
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
