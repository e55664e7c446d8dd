//! `cargo xtask new`, and the starter project against each way of getting wavekit.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use tempfile::tempdir;
use wavekit_testkit::{assert_has, fails, full_tier, manual, printed, root, snapshot, succeeds};

use crate::support::xtask;

const CRATES: [&str; 11] = [
    "cargo-wavekit",
    "wavekit",
    "wavekit-algorithms",
    "wavekit-build",
    "wavekit-chips",
    "wavekit-hip",
    "wavekit-macros",
    "wavekit-object",
    "wavekit-run",
    "wavekit-sim",
    "wavekit-toolchain",
];

/// A debug build's cargo in `project`. The projects share the builds of their dependencies.
fn cargo(subcommand: &str, project: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        subcommand,
        "--config=profile.dev.package.wavekit-sim.opt-level=0",
    ]);
    let shared = Path::new(env!("CARGO_TARGET_TMPDIR")).join("starter target");
    cargo.env("CARGO_TARGET_DIR", shared).current_dir(project);
    cargo.env("WAVEKIT_HIP", "/nowhere/libamdhip64.so");
    cargo
}

fn cargo_test(project: &Path) -> Command {
    let mut cargo = cargo("test", project);
    cargo.args(["--", "--nocapture"]);
    cargo
}

/// Installs the command with these `arguments` into `directory`, and returns a way to call it.
fn install(arguments: &[&OsStr], directory: &Path) -> impl Fn(&str, &Path) -> Command + use<> {
    let mut install = cargo("install", directory);
    succeeds(install.args(["--debug", "--root=."]).args(arguments));
    let others = env::var_os("PATH").unwrap();
    let path = [directory.join("bin")]
        .into_iter()
        .chain(env::split_paths(&others));
    let path = env::join_paths(path).unwrap();
    move |words, project| {
        let mut command = Command::new(env!("CARGO"));
        command
            .arg("wavekit")
            .args(words.split(' '))
            .env("PATH", &path);
        command.current_dir(project);
        command
    }
}

fn passes_on_both_gpus(project: &Path) {
    let output = succeeds(&mut cargo_test(project));
    for part in [
        "the simulator (gfx942)",
        "the simulator (gfx1100)",
        "1 passed",
    ] {
        assert_has(&output, part);
    }
    assert!(!output.contains("warning"), "{output}");
}

/// What the test's panic says.
fn a_test_fails(cargo: &mut Command) -> String {
    let output = cargo.output().unwrap();
    assert!(!output.status.success());
    String::from_utf8_lossy(&output.stderr).into_owned()
}

fn edit(file: &Path, from: &str, to: &str) {
    let text = fs::read_to_string(file).unwrap();
    assert_has(&text, from);
    fs::write(file, text.replace(from, to)).unwrap();
}

#[test]
fn the_starter_builds_from_a_git_url_and_follows_the_manual_s_edits() {
    if !full_tier() {
        return;
    }
    let directory = tempdir().unwrap();
    let project = directory.path().join("my project");
    let url = snapshot();
    let arguments = ["--locked", "--git", &url, "cargo-wavekit"].map(OsStr::new);
    let wavekit = install(&arguments, directory.path());
    succeeds(wavekit("new", directory.path()).arg(&project));
    fs::copy(root().join("Cargo.lock"), project.join("Cargo.lock")).unwrap();
    passes_on_both_gpus(&project);
    runs_on_the_gpu_if_there_is_one(&project);
    assert_has(
        &fs::read_to_string(project.join("Cargo.lock")).unwrap(),
        "git+file://",
    );
    assert!(!succeeds(&mut cargo_test(&project)).contains("Compiling"));

    let kernel = project.join("kernels/src/lib.rs");
    let original = fs::read(&kernel).unwrap();
    edit(&kernel, "cols: usize", "cols: usize, more: Global<u8>");
    assert_has(&fails(&mut cargo_test(&project)), "takes 4 arguments but 3");
    edit(&kernel, "cols: usize", "cols: Misspelt");
    assert_has(
        &fails(&mut cargo_test(&project)),
        "cannot find type `Misspelt`",
    );
    fs::write(kernel, original).unwrap();
    the_guide_works_as_written(&project);
}

fn runs_on_the_gpu_if_there_is_one(project: &Path) {
    let (mut run, sums) = (cargo("run", project), "[499500.0, 1499500.0, 2499500.0]");
    let output = succeeds(&mut run);
    assert_has(&output, "running on the simulator (gfx942)");
    assert_has(&output, sums);
    run.env("WAVEKIT_HIP", hip_double::path());
    let output = succeeds(run.env("HIP_DOUBLE_GPU", "gfx1100"));
    assert_has(&output, "running on Test double (gfx1100)");
    assert_has(&output, sums);
    assert_has(
        &fails(run.env("HIP_DOUBLE_GPU", "gfx90a")),
        "add it to `gpus`",
    );

    let mut test = cargo_test(project);
    assert_has(
        &a_test_fails(test.env("WAVEKIT_HARDWARE", "1")),
        "asks for a GPU: no HIP runtime",
    );
    test.env("WAVEKIT_HIP", hip_double::path());
    assert_has(&succeeds(&mut test), "on Test double (gfx942");
}

#[test]
fn the_starter_builds_from_the_packages_through_a_second_library() {
    if !full_tier() {
        return;
    }
    let directory = tempdir().unwrap();
    let [packages, project] = ["package", "my project"].map(|n| directory.path().join(n));
    let mut package = Command::new(env!("CARGO"));
    package.args(["package", "--no-verify", "--allow-dirty", "--target-dir"]);
    package.arg(directory.path()).current_dir(root());
    succeeds(package.args(CRATES.map(|name| format!("--package={name}"))));

    let (version, mut patches) = (env!("CARGO_PKG_VERSION"), "[patch.crates-io]\n".to_owned());
    let patch = |name: &str| format!("{name}.path = \"package/{name}-{version}\"\n");
    for name in CRATES {
        let unpacked = format!("{name}-{version}");
        let mut tar = Command::new("tar");
        let files = succeeds(
            tar.args(["xvmzf", &format!("{unpacked}.crate")])
                .current_dir(&packages),
        );
        check_package(&files, &packages.join(&unpacked));
        // Cargo warns of a patch that is not used yet.
        if !["cargo-wavekit", "wavekit-algorithms"].contains(&name) {
            patches += &patch(name);
        }
    }
    // This stands in for the registry, for all that lies below.
    fs::create_dir(directory.path().join(".cargo")).unwrap();
    let config = directory.path().join(".cargo/config.toml");
    fs::write(&config, &patches).unwrap();
    let command = packages.join(format!("cargo-wavekit-{version}"));
    let wavekit = install(&["--path".as_ref(), command.as_ref()], directory.path());
    succeeds(wavekit("new", directory.path()).arg(&project));
    let manifest = fs::read_to_string(project.join("Cargo.toml")).unwrap();
    assert_has(
        &manifest,
        &format!("wavekit = {{ version = \"{version}\" }}"),
    );

    fs::create_dir_all(project.join("middle/src")).unwrap();
    let library = "[package]\nname = 'middle'\nedition = '2024'\n\
                   [dependencies]\nwavekit.workspace = true";
    fs::write(project.join("middle/Cargo.toml"), library).unwrap();
    fs::write(
        project.join("middle/src/lib.rs"),
        "#![no_std]\npub use wavekit::*;",
    )
    .unwrap();
    let kernels = project.join("kernels");
    edit(
        &kernels.join("Cargo.toml"),
        "wavekit.workspace = true",
        "middle.path = '../middle'",
    );
    edit(&kernels.join("src/lib.rs"), "wavekit::", "middle::");
    passes_on_both_gpus(&project);
    fs::write(config, patches + &patch("wavekit-algorithms")).unwrap();
    a_ready_algorithm_runs(&project);
}

/// Its kernel is built below the project, where the packages stand in for the registry too.
fn a_ready_algorithm_runs(project: &Path) {
    let both = concat!(
        "wavekit-algorithms = '",
        env!("CARGO_PKG_VERSION"),
        "'\nwavekit-run."
    );
    edit(&project.join("host/Cargo.toml"), "wavekit-run.", both);
    let program = "fn main() -> Result<(), wavekit_run::Error> {
        let device = wavekit_run::Device::simulated(\"gfx942\")?;
        let algorithms = wavekit_algorithms::Algorithms::new(&device).compiling_in(\"ready\");
        println!(\"{:?}\", algorithms.arg_max(&device.upload(&[3, 9, 9, 1])?)?);
        Ok(())
    }";
    // Under a name of its own, since another test's `host` goes to the same directory.
    fs::create_dir(project.join("host/src/bin")).unwrap();
    fs::write(project.join("host/src/bin/ready.rs"), program).unwrap();
    let output = succeeds(cargo("run", project).arg("--bin=ready"));
    assert_has(&output, "Some((9, 1))");
}

fn check_package(files: &str, unpacked: &Path) {
    for file in ["/LICENSE-MIT", "/LICENSE-APACHE"] {
        assert_has(files, file);
    }
    for data in ["safetensors", "jsonl", "tests-host"] {
        assert!(!files.contains(data), "{files}");
    }
    let manifest = fs::read_to_string(unpacked.join("Cargo.toml")).unwrap();
    for key in [
        "description",
        "license",
        "keywords",
        "categories",
        "rust-version",
    ] {
        assert_has(&manifest, &format!("\n{key} = "));
    }
    assert_has(&manifest, "\nreadme = \"");
}

#[test]
fn what_exists_is_refused_untouched() {
    let directory = tempdir().unwrap();
    let file = directory.path().join(".hidden");
    fs::write(&file, "mine").unwrap();
    for taken in [directory.path(), &file] {
        assert_has(&fails(xtask("new").arg(taken)), "is not an empty directory");
    }
    let fresh = directory.path().join("fresh");
    assert_has(
        &fails(xtask("new --git git@host:wavekit").arg(fresh)),
        "ssh://",
    );
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(file).unwrap(), "mine");
}

#[test]
fn an_empty_directory_gets_a_project_that_uses_this_checkout() {
    let project = tempdir().unwrap();
    succeeds(xtask("new .").current_dir(&project));
    let mut tree = Command::new(env!("CARGO"));
    let tree = succeeds(
        tree.args(["tree", "--workspace", "--depth=1"])
            .current_dir(&project),
    );
    for directory in [root(), &root().join("host/build"), &root().join("host/run")] {
        assert_has(&tree, &format!("({})", directory.display()));
    }
}

/// cargo-wavekit's own tests run the guide's profiles, with a simulator that is optimised.
fn the_guide_works_as_written(project: &Path) {
    manual::save_listings(project);
    edit(&project.join("kernels/Cargo.toml"), ", \"gfx1100\"", "");
    let output = succeeds(cargo("run", project).args(["--example", "softmax"]));
    assert!(!output.contains("warning"), "{output}");
    let mut commands = manual::commands();
    commands.retain(|shown| !shown.command.starts_with("cargo wavekit"));
    // A setting builds the kernels again, so those that have one come last.
    commands.sort_by_key(|shown| shown.command.contains('='));
    assert!(commands.len() >= 6);
    for shown in commands {
        let (setting, words) = shown.command.split_once("cargo ").unwrap();
        let (subcommand, arguments) = words.split_once(' ').unwrap();
        let mut command = cargo(subcommand, project);
        command.envs(setting.trim().split_once('='));
        shown.check(&printed(command.args(arguments.split(' '))).0);
    }
}
