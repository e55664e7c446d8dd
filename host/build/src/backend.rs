//! From the crates' bitcode to a code object, with the toolchain's LLVM tools.
//!
//! A kernel's workgroup size is a Rust constant, and LLVM needs it before it optimises. Taking
//! over from rustc after it has written bitcode gets it there with one compilation.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::error::{At, Error, ErrorKind, Result};
use crate::exports::Exports;
use crate::gpu::Gpu;
use crate::process::run;
use crate::toolchain::Toolchain;

const MOST_THREADS: u64 = 1024;
/// Simplifies the Rust. With no jump threading, `for i in 0..n` steps by `i < n`, which no loop pass
/// can read; sinking the step into the body, where that is known, makes it an ordinary loop.
const FIRST_ROUND: &str = "internalize,globaldce,forceattrs,function(sroa,early-cse,simplifycfg),\
    cgscc(inline<only-mandatory>,function(sroa,early-cse,instsimplify,simplifycfg)),\
    cgscc(inline,function(sroa,early-cse,instcombine<no-verify-fixpoint>,\
    simplifycfg<speculate-blocks;speculate-unpredictables>,sink,gvn)),\
    thinlto-pre-link<O3>,function(lower-constant-intrinsics,instsimplify,simplifycfg)";
const SECOND_ROUND: &str = "forceattrs,default<O3>";

pub(crate) struct Backend<'a> {
    pub toolchain: &'a Toolchain,
    pub gpu: Gpu,
    pub line_tables: bool,
    /// Holds the file of each stage.
    pub directory: &'a Path,
}

impl Backend<'_> {
    /// Links `libraries` and what they need of `core` into the unoptimised module `linked.bc`.
    pub(crate) fn link(&self, libraries: &[PathBuf], core: &Path) -> Result<()> {
        let mut link = self.tool("llvm-link", "--ignore-non-bitcode -o crates.bc");
        run(link.args(libraries), ErrorKind::Compile)?;
        let mut link = self.tool("llvm-link", "--only-needed -o linked.bc crates.bc");
        run(link.arg(core), ErrorKind::Compile)?;
        let crates = self.directory.join("crates.bc");
        fs::remove_file(&crates).at(&crates)
    }

    /// Optimises and compiles `linked.bc` into `output`, and returns what that must export.
    pub(crate) fn finish(&self, output: &Path) -> Result<Exports> {
        let mut disassemble = self.tool("llvm-dis", "linked.bc -o -");
        let exports = Exports::read(&run(&mut disassemble, ErrorKind::Compile)?);
        self.write("exports.txt", &exports.symbols.join("\n"))?;
        self.write("attributes.csv", &attributes(&exports)?)?;

        self.optimise(&exports.families)?;
        if self.gpu.chip().starts_with("gfx11") {
            let file = self.directory.join("optimised.ll");
            self.write(
                "optimised.ll",
                &pad_traps(&fs::read_to_string(&file).at(&file)?),
            )?;
        }

        let mut llc = self.targeted("llc", "optimised.ll -o kernels.o -O3 -filetype=obj");
        run(llc.arg("-relocation-model=pic"), ErrorKind::Compile).map_err(|e| self.explain(e))?;

        let mut lld = self.tool("rust-lld", "-flavor gnu -shared --no-undefined kernels.o");
        run(lld.arg("-o").arg(output), ErrorKind::Compile).map_err(|e| self.explain(e))?;
        Ok(exports)
    }

    /// Optimises in two rounds. The `families` are inlined only in the second, when their keys have
    /// become constants; in the first, each call would bring a copy of every case.
    fn optimise(&self, families: &[String]) -> Result<()> {
        let round = |files: &str, passes: &str, remove: &str, add: &str| {
            let mut opt = self.targeted("opt", files);
            opt.arg(format!("-passes={passes}"));
            opt.arg("-amdgpu-inline-max-bb=0");
            for family in families {
                opt.arg(format!("-force-remove-attribute={family}:{remove}"));
                opt.arg(format!("-force-attribute={family}:{add}"));
            }
            opt
        };
        let mut first = round(
            "linked.bc -o simplified.bc",
            FIRST_ROUND,
            "alwaysinline",
            "noinline",
        );
        first.arg("-internalize-public-api-file=exports.txt");
        first.arg("-forceattrs-csv-path=attributes.csv");
        // Recording what inlined references cannot alias takes a third of the time; slices are raw
        // pointers and gain nothing from it.
        first.arg("-enable-noalias-to-md-conversion=false");
        // An array should wait for its loops to unroll. As a vector of an odd size, it goes through
        // the stack.
        first.arg("-disable-promote-alloca-to-vector");
        first.args((!self.line_tables).then_some("-strip-debug"));
        run(&mut first, ErrorKind::Compile)?;
        let mut second = round(
            "simplified.bc -S -o optimised.ll",
            SECOND_ROUND,
            "noinline",
            "alwaysinline",
        );
        run(&mut second, ErrorKind::Compile).map(drop)
    }

    /// Adds the fix to those of LLVM's errors that a kernel's author can cause.
    fn explain(&self, error: Error) -> Error {
        let (gpu, text) = (self.gpu, error.to_string());
        let fix = if text.contains("local memory (") {
            let most = gpu.lds_bytes();
            format!("too much LDS: a workgroup on {gpu} has {most} bytes, so declare less")
        } else if text.contains("undefined symbol") {
            "undefined symbol: a GPU has no libraries, so define it in the kernel crate".into()
        } else if text.contains("Cannot select") {
            format!("{gpu} has no instruction for an intrinsic that the crate calls")
        } else {
            return error;
        };
        Error::new(ErrorKind::Compile, format!("{fix}\n{text}"))
    }

    fn tool(&self, name: &str, arguments: &str) -> Command {
        let mut tool = Command::new(self.toolchain.llvm_tool(name));
        tool.current_dir(self.directory).args(arguments.split(' '));
        tool
    }

    fn targeted(&self, name: &str, arguments: &str) -> Command {
        let mut tool = self.tool(name, arguments);
        tool.arg(format!("-mcpu={}", self.gpu.chip()));
        // Version 6 adds only the generic targets, and runtimes before ROCm 6.3 refuse it.
        let version = if self.gpu.chip().ends_with("generic") {
            6
        } else {
            5
        };
        tool.arg(format!("-amdhsa-code-object-version={version}"));
        tool.args(self.gpu.feature().map(|f| format!("-mattr={f}")));
        tool
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        let file = self.directory.join(name);
        fs::write(&file, text).at(&file)
    }
}

/// The input of LLVM's `forceattrs` pass, which bounds each kernel's workgroup size.
fn attributes(exports: &Exports) -> Result<String> {
    let mut csv = String::new();
    for (kernel, threads) in &exports.threads {
        if !(1..=MOST_THREADS).contains(threads) {
            let message = format!(
                "kernel `{kernel}` declares {threads} threads: a workgroup has 1 to {MOST_THREADS}"
            );
            return Err(Error::new(ErrorKind::Check, message));
        }
        let attribute = format!("amdgpu-flat-work-group-size={threads},{threads}");
        writeln!(csv, "{kernel},{attribute}").expect("writing to a string");
    }
    Ok(csv)
}

/// Puts an empty statement after each trap.
///
/// On gfx11 a trap expands to several blocks. If it was the last instruction of its own, LLVM 22
/// skips the expansions in the rest of the function, and aborts with "Unsupported instruction".
fn pad_traps(ir: &str) -> String {
    let mut padded = String::with_capacity(ir.len());
    for line in ir.split_inclusive('\n') {
        padded += line;
        if line.contains("call void @llvm.trap()") {
            padded += "  call void asm sideeffect \"\", \"\"()\n";
        }
    }
    padded
}
