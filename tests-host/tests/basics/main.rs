//! Ids, slices, panics and numbers: what every kernel stands on.

mod ids;
mod numbers;
mod safety;
mod slices;

use tests_host::{Gpu, Kernel, kernels};

fn kernel(name: &str, gpu: Gpu) -> &'static Kernel {
    kernels("basics", gpu).kernel(name).unwrap()
}

fn assert_instructions(name: &str, gpu: Gpu, spellings: &[&[&str]]) {
    let code = kernel(name, gpu).disassembly().unwrap();
    for spellings in spellings {
        let found = spellings.iter().any(|spelling| code.contains(spelling));
        assert!(found, "{name} has none of {spellings:?}:\n{code}");
    }
}
