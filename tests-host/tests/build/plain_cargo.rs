//! `cargo build` with the configuration in docs/building.md, and with each mistake in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tests_host::{
    CodeObject, Device, Launch, assert_has, build_source, builder, fails, gpu, plain_cargo, root,
    source_crate, succeeds, toolchain,
};
use wavekit_sim::ErrorKind;

const KERNEL: &str = "use wavekit::prelude::*;
kernel! {
    #[workgroup(128)]
    fn total(wg, x: Global<u32>) {
        let t = wg.thread() as usize;
        let items: [u32; 4] = core::array::from_fn(|i| x.load(i));
        assert!(items[..x.len() % 3] != items[2..]);
        let sum = wg.reduce(x.load(t), Sum);
        x.store(t, sum);
    }
}";

#[test]
fn the_documented_configuration_inlines_the_library() {
    builds_a_right_kernel(plain_cargo(KERNEL, "", ""));
}

#[test]
fn a_profile_without_lto_still_does() {
    builds_a_right_kernel(plain_cargo(KERNEL, "lto = true", ""));
}

fn builds_a_right_kernel((mut cargo, file): (Command, PathBuf)) {
    succeeds(&mut cargo);
    let object = CodeObject::load(&file).unwrap();
    let kernel = object.kernel("total").unwrap();
    let mut nm = Command::new(toolchain().llvm_tool("llvm-nm"));
    let symbols = succeeds(nm.arg(file));
    assert!(!symbols.contains(" t wavekit."), "{symbols}");

    let mut device = Device::new();
    let x = device.upload(&Vec::from_iter(0..128u32));
    let launch = Launch::new(kernel).slice(x);
    let error = device.launch(&launch.clone().threads(256)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Trap);
    let report = device.launch(&launch.threads(128)).unwrap();
    assert_eq!(device.download(x), [127 * 64; 128]);
    assert_eq!(report.slowest_wave().barriers, 1);
}

#[test]
fn no_chip_is_refused() {
    assert_has(
        &fails(&mut plain_cargo(KERNEL, "\"-Ctarget-cpu=gfx1100\",", "").0),
        "target-cpu",
    );
}

/// The builder's cargo, in whose flags `from` is `to`. This spares a case its own `core`.
fn with_flags(directory: &Path, subcommand: &str, from: &str, to: &str) -> Command {
    const FLAGS: &str = "CARGO_ENCODED_RUSTFLAGS";
    let mut cargo = builder(directory).cargo(subcommand, gpu("gfx942")).unwrap();
    let flags = cargo.get_envs().find(|(name, _)| *name == FLAGS);
    let flags = flags.unwrap().1.unwrap().to_str().unwrap().to_owned();
    assert_has(&flags, from);
    cargo.env(FLAGS, flags.replace(from, to));
    cargo
}

fn refusal(from: &str, to: &str, opt_level: &str) -> String {
    let level = format!("--config=profile.release.package.wavekit.opt-level={opt_level}");
    fails(with_flags(root(), "check", from, to).arg(level))
}

#[test]
fn a_flag_around_a_barrier_leaves_one_barrier() {
    let kernel = "use wavekit::prelude::*;
        kernel! { #[workgroup(256)] fn threaded(wg, x: Global<u32>) {
            let t = wg.thread() as usize;
            let mut flag = false;
            if t > 5 { x.store(t, 1); flag = true; }
            sync::barrier();
            if flag { x.store(t + 256, 2); }
        } }";
    let object = build_source(kernel, gpu("gfx942")).unwrap();
    let listing = object.kernel("threaded").unwrap().disassembly().unwrap();
    assert_eq!(listing.matches("s_barrier").count(), 1);

    // With the pass, each arm of the first `if` gets its own. wavekit would refuse to build so,
    // and here only the kernel's crate has it.
    let copy = source_crate(&format!("{kernel} // with the pass"), root());
    let mir = copy.join("kernel.mir");
    let mut cargo = builder(&copy).cargo("rustc", gpu("gfx942")).unwrap();
    let wrapper = "#!/bin/sh\nfor a; do shift; [ \"$a\" = -Zmir-enable-passes=-JumpThreading ] \
                   || set -- \"$@\" \"$a\"; done\nexec \"$@\"";
    let install = ["-c", "echo \"$0\" > wrapper && chmod +x wrapper", wrapper];
    succeeds(Command::new("sh").args(install).current_dir(&copy));
    cargo.env("RUSTC_WORKSPACE_WRAPPER", copy.join("wrapper"));
    cargo.args(["--crate-type=rlib", "--"]);
    succeeds(cargo.arg(format!("--emit=mir={}", mir.display())));
    let mir = fs::read_to_string(mir).unwrap();
    let is_barrier = |line: &&str| line.contains("sync::barrier") && line.contains(") -> [");
    assert_eq!(mir.lines().filter(is_barrier).count(), 2);
}

#[test]
fn flags_that_would_give_a_wrong_kernel_are_refused() {
    for flag in [
        "-Zmir-enable-passes=-JumpThreading",
        "-Zmerge-functions=disabled",
    ] {
        assert_has(
            &refusal(flag, "--cfg=nothing", "3"),
            &format!("add `{flag}`"),
        );
    }
    assert_has(&refusal("=gfx942", "=gfx924", "3"), "gfx942");
    let wave64 = "=gfx1030\x1f-Ctarget-feature=+wavefrontsize64";
    assert_has(&refusal("=gfx942", wave64, "3"), "wave");
    for level in ["0", "1"] {
        assert_has(&refusal("", "", level), "opt-level = 3");
    }
}
