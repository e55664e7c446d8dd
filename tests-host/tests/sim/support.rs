//! What the simulator's tests share.

use tests_host::{Clang, CodeObject, Compilation, Gpu, Language, each_simulated};

/// A file of `kernels/`, after the prelude that all of them use.
macro_rules! source {
    ($file:literal) => {
        concat!(
            include_str!("kernels/prelude.h"),
            "#line 1 \"",
            $file,
            "\"\n",
            include_str!(concat!("kernels/", $file))
        )
    };
}
pub(crate) use source;

/// Compiles C for one target. Without clang the test is left out.
pub fn compile(
    source: &str,
    gpu: Gpu,
    flags: impl Fn(Compilation<'_>) -> Compilation<'_>,
) -> Option<CodeObject> {
    let compilation = flags(Clang::get()?.compile(Language::C, source, gpu));
    Some(compilation.load().unwrap_or_else(|error| panic!("{error}")))
}

/// Runs `test` on `source` as compiled for each simulated target.
pub fn on_each_target(
    source: &str,
    flags: impl Fn(Compilation<'_>) -> Compilation<'_> + Sync,
    test: impl Fn(Gpu, &CodeObject) + Sync,
) {
    each_simulated(|gpu| {
        if let Some(object) = compile(source, gpu, &flags) {
            test(gpu, &object);
        }
    });
}
