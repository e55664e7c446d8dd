//! Compiling against the libraries.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::process::Command;
use std::sync::{LazyLock, Mutex, OnceLock};

use bytemuck::Pod;
use tests_host::{Clang, CodeObject, Compilation, Device, Gpu, Kernel, Language, Launch};
use tests_host::{gpu, root, simulated, succeeds, toolchain};
use wavekit_dist::Libraries;

pub const LANGUAGES: [Language; 3] = [Language::C, Language::Hip, Language::OpenCl];

/// One simulated target of each of CDNA, RDNA 3 and RDNA 4.
pub fn main_targets() -> Vec<Gpu> {
    let mut gpus = simulated();
    gpus.retain(|one| ["gfx942", "gfx1100", "gfx1201"].map(gpu).contains(one));
    gpus
}

/// The libraries of a target, built once in each process.
pub fn libraries(gpu: Gpu) -> &'static Libraries {
    type Slots = HashMap<Gpu, &'static OnceLock<Libraries>>;
    static BUILT: LazyLock<Mutex<Slots>> = LazyLock::new(Mutex::default);
    let slot = *(BUILT.lock().unwrap().entry(gpu)).or_insert_with(|| Box::leak(Box::default()));
    slot.get_or_init(|| wavekit_dist::build(toolchain(), root(), gpu).unwrap())
}

/// `kernels` after wavekit.h and the tests' prelude.
pub fn with_headers(kernels: &str) -> String {
    wavekit_dist::header() + include_str!("kernels/prelude.h") + kernels
}

/// Compiles `kernels` against wavekit.h and wavekit.bc alone, and checks that no call is left.
pub fn compile(
    clang: &Clang,
    language: Language,
    kernels: &str,
    gpu: Gpu,
    level: &str,
) -> CodeObject {
    let source = with_headers(kernels);
    let compilation = clang.compile(language, &source, gpu).arg(level);
    let compilation = compilation.bitcode(&libraries(gpu).wavekit);
    if (language, level) == (Language::OpenCl, "-O0") {
        // Clang makes the kernel's whole body a function, and calls it.
        return compilation.load().unwrap_or_else(|error| panic!("{error}"));
    }
    load_inlined(&compilation)
}

/// Loads a code object in which no kernel may make a call.
pub fn load_inlined(compilation: &Compilation) -> CodeObject {
    let object = compilation.load().unwrap_or_else(|error| panic!("{error}"));
    for kernel in object.kernels() {
        let code = kernel.disassembly().unwrap();
        let calls = code.contains("s_swappc") || code.contains("s_swap_pc");
        assert!(!calls, "{} makes a call:\n{code}", kernel.name());
    }
    object
}

/// A kernel's instructions, without those that only pad or hint.
pub fn instructions(object: &CodeObject, name: &str) -> Vec<String> {
    let code = object.kernel(name).unwrap().disassembly().unwrap();
    let padding = ["s_nop", "s_code_end", "s_delay_alu"];
    let lines = code
        .lines()
        .map(|line| line.split("//").next().unwrap().trim());
    let lines = lines.filter(|line| !line.is_empty() && !line.ends_with(':'));
    Vec::from_iter(
        lines
            .filter(|line| !padding.iter().any(|p| line.contains(p)))
            .map(String::from),
    )
}

/// Runs one workgroup of a kernel that takes only `data`, and returns what became of that.
pub fn run<T: Pod>(
    kernel: &Kernel,
    threads: u32,
    data: &[T],
) -> Result<Vec<T>, wavekit_sim::Error> {
    let mut device = Device::new();
    let data = device.upload(data);
    device.launch(&Launch::new(kernel).threads(threads).pointer(data))?;
    Ok(device.download(data))
}

/// The text of a bitcode file.
pub fn disassemble(bitcode: &Path) -> String {
    let mut tool = Command::new(toolchain().llvm_tool("llvm-dis"));
    let text = succeeds(tool.arg(bitcode).args(["-o", "-"]));
    // The first line names the file.
    text.split_once('\n').unwrap().1.to_owned()
}

/// The signatures in textual IR, by name, of the lines that start with `keyword` and whose name
/// starts with `prefix`. Only the types and what changes how they are passed are kept.
pub fn signatures(ir: &str, keyword: &str, prefix: &str) -> BTreeMap<String, Vec<String>> {
    const KEPT: &str = "void i1 i8 i16 i32 i64 half bfloat float double ptr zeroext signext inreg";
    let kept = |text: &str| {
        let is_kept =
            |word: &&str| KEPT.split(' ').any(|k| k == *word) || word.starts_with("addrspace");
        Vec::from_iter(text.split(' ').filter(is_kept)).join(" ")
    };
    let lines = ir
        .lines()
        .filter_map(|line| line.strip_prefix(keyword)?.split_once('@'));
    let signatures = lines
        .filter(|(_, rest)| rest.starts_with(prefix))
        .map(|(returns, rest)| {
            let (name, rest) = rest.split_once('(').unwrap();
            let parameters = rest.rsplit_once(')').unwrap().0.split(", ");
            (
                name.to_owned(),
                Vec::from_iter([returns].into_iter().chain(parameters).map(kept)),
            )
        });
    signatures.collect()
}
