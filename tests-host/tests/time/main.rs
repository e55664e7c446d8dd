//! The model of time, against figures that others measured. docs/internals/simulator.md names the sources.

mod gaps;
mod memory;
mod report;

use tests_host::{Clang, CodeObject, Language, gpu};

/// Compiles C in which `KERNEL` starts a kernel, or gives nothing where there is no clang.
fn compile(source: &str, chip: &str) -> Option<CodeObject> {
    let source = format!(
        "#define KERNEL __attribute__((amdgpu_kernel, visibility(\"default\"))) void
        #define GLOBAL __attribute__((address_space(1)))
        {source}"
    );
    let compilation = Clang::get()?.compile(Language::C, &source, gpu(chip));
    Some(compilation.load().unwrap())
}
