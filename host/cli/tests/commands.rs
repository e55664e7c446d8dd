//! `build`, `asm`, `profile` and `doctor`, in a new project. xtask's tests install the command, and run the
//! project.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::{TempDir, tempdir};
use wavekit_testkit::{Clang, Language, assert_has, fails, full_tier, gpu, manual, root, succeeds};

fn wavekit(words: &str, directory: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-wavekit"));
    command
        .arg("wavekit")
        .args(words.split(' '))
        .current_dir(directory);
    // The builds share their dependencies with those of the other tests.
    command.env("CARGO_TARGET_DIR", root().join("target"));
    command.env("WAVEKIT_HIP", "/nowhere/libamdhip64.so");
    command
}

fn project() -> TempDir {
    let project = tempdir().unwrap();
    succeeds(&mut wavekit("new .", project.path()));
    fs::copy(root().join("Cargo.lock"), project.path().join("Cargo.lock")).unwrap();
    project
}

#[test]
fn build_and_asm_find_the_kernels_from_anywhere_in_a_project() {
    let project = project();
    let table = succeeds(&mut wavekit("build", &project.path().join("host/src")));
    let rows = table.lines().filter(|line| line.contains("row_sums"));
    let rows = Vec::from_iter(rows.map(|row| Vec::from_iter(row.split_whitespace())));
    let ends = Vec::from_iter(rows.iter().map(|row| &row[3..]));
    assert_eq!(ends, [["1024", "0", "8/8"], ["1024", "0", "16/16"]]);
    let file = table
        .lines()
        .find_map(|line| line.strip_prefix("gfx1100: "));
    assert!(Path::new(file.unwrap()).is_file());
    assert_has(&table, "Building kernels for gfx942");

    let listing = succeeds(&mut wavekit("asm row_sums --gpu gfx1100", project.path()));
    let (_, reduction) = listing
        .split_once(": let sum = wg.reduce(own, Sum);\n")
        .unwrap();
    assert_has(reduction, "v_add_f32_dpp");
    assert_has(&listing, &format!("; {} VGPRs", rows[1][1]));
    let plain = succeeds(&mut wavekit("asm row_sums --no-lines", project.path()));
    assert!(plain.contains("on gfx942") && !plain.contains("lib.rs"));
    assert_has(
        &fails(&mut wavekit("asm row_sum", project.path())),
        "has [row_sums]",
    );
}

#[test]
fn the_guide_s_profiles_are_what_it_shows() {
    if !full_tier() {
        return;
    }
    let project = project();
    manual::save_listings(project.path());
    // In the shared directory, cargo would take it for another test's crate of the same name.
    let manifest = project.path().join("kernels/Cargo.toml");
    let renamed = fs::read_to_string(&manifest).unwrap();
    fs::write(manifest, renamed.replace("\"kernels\"", "\"guide\"")).unwrap();
    let mut commands = manual::commands();
    commands.retain(|shown| shown.command.starts_with("cargo wavekit "));
    assert!(!commands.is_empty());
    for shown in commands {
        let words = shown.command.trim_start_matches("cargo wavekit ");
        shown.check(&succeeds(&mut wavekit(words, project.path())));
    }
}

#[test]
fn a_missing_project_or_list_of_gpus_is_explained() {
    let empty = tempdir().unwrap();
    assert_has(
        &fails(&mut wavekit("build", empty.path())),
        "cargo wavekit new DIR",
    );
    let project = project();
    let manifest = project.path().join("kernels/Cargo.toml");
    let text = fs::read_to_string(&manifest).unwrap();
    for (from, to, message) in [
        ("gpus =", "gpu =", "list the GPUs to build for"),
        (
            "[\"gfx942\", \"gfx1100\"]",
            "\"gfx942\"",
            "list the GPUs to build for",
        ),
        ("gfx1100", "gfx1109", "gfx1109"),
    ] {
        fs::write(&manifest, text.replace(from, to)).unwrap();
        let error = fails(&mut wavekit("build", project.path()));
        assert_has(&error, message);
        assert_has(&error, "kernels/Cargo.toml");
    }
}

#[test]
fn the_doctor_minds_a_missing_compiler_but_no_missing_gpu() {
    let project = project();
    let mut doctor = wavekit("doctor", project.path());
    let report = succeeds(&mut doctor);
    assert_has(&report, "ok      device compiler  rustc 1.96.0");
    assert_has(&report, "install ROCm");
    assert_has(&report, "for [gfx942, gfx1100]");

    doctor.env("WAVEKIT_HIP", hip_double::path());
    assert_has(
        &succeeds(doctor.env("HIP_DOUBLE_GPU", "none")),
        "absent  GPU",
    );
    let report = succeeds(doctor.env("HIP_DOUBLE_GPU", "gfx942:xnack-,gfx1100"));
    assert_has(&report, "1: Test double (gfx1100)");
    assert_has(
        &fails(doctor.env("HIP_DOUBLE_GPU", "gfx90a")),
        "add \"gfx90a\" to its `gpus`",
    );

    let mut doctor = wavekit("doctor", project.path());
    let report = fails(doctor.env("WAVEKIT_TOOLCHAIN", project.path()));
    assert_has(&report, "MISSING device compiler");
    assert_has(&report, "rustup toolchain install 1.96.0");
}

#[test]
fn profile_takes_arguments_by_name_and_writes_a_timeline() {
    let project = project();
    let profile = |words: &str| wavekit(&format!("profile row_sums {words}"), project.path());
    let whole = "cols=4_096 x=2048x4096 sums=2048 --groups 2048";
    let report = succeeds(&mut profile(&format!("{whole} --timeline waves.json")));
    assert_has(&report, "`row_sums` on gfx942 (MI300X): estimates");
    assert_has(&report, "bound by      memory");
    assert_has(&report, "  lib.rs:19\n");
    let timeline = fs::read_to_string(project.path().join("waves.json")).unwrap();
    assert_has(&timeline, "traceEvents");
    let both = succeeds(&mut profile(&format!("{whole} --gpu gfx942,gfx1100")));
    assert!(both.contains("MI300X") && both.contains("RX 7900 XTX"));

    fs::write(project.path().join("x.bin"), [0; 18]).unwrap();
    for (words, message) in [
        (
            "x=4 sums=1",
            "takes x=<elements> sums=<elements> cols=<usize>",
        ),
        ("x=4 sums=1 cols=4 rows=1", "there is no parameter `rows`"),
        ("x=4 sums=1 cols=4 x=4", "`x` is given twice"),
        ("x=4 sums=1 cols=-4", "`-4` is no usize"),
        ("x=4 sums=1 cols=4,4", "too many numbers"),
        ("x=many sums=1 cols=4", "give a count"),
        ("x=@x.bin sums=1 cols=4", "18 bytes"),
        ("x=4 sums=0 cols=4", "lib.rs:25"),
    ] {
        assert_has(
            &fails(&mut profile(&format!("{words} --groups 1"))),
            message,
        );
    }
}

#[test]
fn profile_takes_another_compiler_s_code() {
    let source = "kernel void scale(global float *x, float by) {
        x[__builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x()] *= by;
    }";
    let (Some(clang), directory) = (Clang::get(), tempdir().unwrap()) else {
        return;
    };
    let object = clang.compile(Language::OpenCl, source, gpu("gfx1100"));
    fs::write(directory.path().join("a.co"), object.bytes().unwrap()).unwrap();
    let profile = |words: &str| {
        let words = format!("profile scale --object a.co --groups 100 {words}");
        wavekit(&words, directory.path())
    };
    let report = succeeds(&mut profile("ptr=6400x4 f32=0.5 --threads 64"));
    assert_has(&report, "400 vector memory");
    assert_has(&report, ": s_waitcnt vmcnt(0)");
    assert_has(&fails(&mut profile("ptr=25600 f32=2")), "give --threads");
    assert_has(&fails(&mut profile("x=6400 by=2")), "has no signature");
}
