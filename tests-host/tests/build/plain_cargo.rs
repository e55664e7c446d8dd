//! `cargo build` with the configuration in docs/reference/building.md, and with each mistake in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tests_host::{
    CodeObject, Device, Launch, assert_has, build_source, builder, fails, full_tier, gpu,
    plain_cargo, root, script, snapshot, source_crate, succeeds, toolchain,
};
use wavekit_sim::ErrorKind;

use crate::conflicts::{KERNEL_WITH_HELPER, split_flags};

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

// A plain build compiles `core` first, so only the full tier has any.

#[test]
fn the_documented_configuration_inlines_the_library() {
    if full_tier() {
        builds_a_right_kernel(plain_cargo(KERNEL, "", ""));
    }
}

#[test]
fn a_profile_without_lto_still_does() {
    if full_tier() {
        builds_a_right_kernel(plain_cargo(KERNEL, "lto = true", ""));
    }
}

/// Cargo hides the warnings of a dependency from git or a registry.
#[test]
fn the_warning_shows_for_a_git_dependency_and_cannot_be_denied() {
    if !full_tier() {
        return;
    }
    let (cargo, file) = plain_cargo(&format!("#![deny(warnings)] {KERNEL}"), "", "");
    let directory = cargo.get_current_dir().unwrap();
    let manifest = fs::read_to_string(directory.join("Cargo.toml")).unwrap();
    let [from, to] = [
        format!("path = {:?}", root()),
        format!("git = {:?}", snapshot()),
    ];
    fs::write(directory.join("Cargo.toml"), manifest.replace(&from, &to)).unwrap();
    fs::copy(root().join("Cargo.lock"), directory.join("Cargo.lock")).unwrap();
    let lock = directory.join("Cargo.lock");
    builds_a_right_kernel((cargo, file));
    assert_has(&fs::read_to_string(lock).unwrap(), "git+file://");
}

#[test]
fn a_crate_for_another_wave_size_is_refused() {
    if !full_tier() {
        return;
    }
    for to_helper in [false, true] {
        let source = format!("{KERNEL_WITH_HELPER} // {to_helper}");
        let (mut cargo, _) = plain_cargo(&source, "", "");
        let flag = "-Ctarget-feature=+wavefrontsize64";
        split_flags(cargo.get_current_dir().unwrap(), flag, to_helper);
        let message = "wrong wave size: wavekit was built for wave32";
        assert_has(&fails(&mut cargo), message);
    }
}

fn builds_a_right_kernel((mut cargo, file): (Command, PathBuf)) {
    let output = succeeds(&mut cargo);
    let is_warning = |line: &&str| line.starts_with("warning") && !line.contains("generated 1 ");
    let [warning] = Vec::from_iter(output.lines().filter(is_warning))[..] else {
        panic!("not one warning:\n{output}");
    };
    for part in [
        "collectives in loops",
        "arithmetic",
        "wavekit-build has them",
    ] {
        assert_has(warning, part);
    }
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
    if full_tier() {
        let (mut cargo, _) = plain_cargo(KERNEL, "\"-Ctarget-cpu=gfx1100\",", "");
        assert_has(&fails(&mut cargo), "target-cpu");
    }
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
    if !full_tier() {
        return;
    }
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
    let wrapper = r#"for a; do shift; case $a in -Zmir-enable-passes=*|-Zmir-opt-level=*) ;;
        *) set -- "$@" "$a"; esac; done; exec "$@""#;
    cargo.env("RUSTC_WORKSPACE_WRAPPER", script(&copy, wrapper));
    cargo.args(["--crate-type=rlib", "--"]);
    succeeds(cargo.arg(format!("--emit=mir={}", mir.display())));
    let mir = fs::read_to_string(mir).unwrap();
    let is_barrier = |line: &&str| line.contains("sync::barrier") && line.contains(") -> [");
    assert_eq!(mir.lines().filter(is_barrier).count(), 2);
}

#[test]
fn flags_that_would_give_a_wrong_kernel_are_refused() {
    // Each set of flags compiles wavekit's build script and dependencies again.
    if !full_tier() {
        return;
    }
    for flag in [
        "-Zmir-enable-passes=-JumpThreading",
        "-Zmerge-functions=disabled",
    ] {
        assert_has(
            &refusal(flag, "--cfg=nothing", "3"),
            &format!("add `{flag}`"),
        );
    }
    assert_has(
        &refusal("=gfx942", "=gfx924", "3"),
        "did you mean `gfx942`?",
    );
    assert_has(&refusal("=gfx942", "=MI300X", "3"), "its chip is gfx942");
    let wave64 = "=gfx1030\x1f-Ctarget-feature=+wavefrontsize64";
    assert_has(
        &refusal("=gfx942", wave64, "3"),
        "does not support gfx1030 in wave64",
    );
    for level in ["0", "1"] {
        assert_has(&refusal("", "", level), "opt-level = 3");
    }
}
