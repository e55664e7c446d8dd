//! Shows that the random kernels catch the removal of each guard against LLVM's faults.
//!
//! With `WAVEKIT_KERNELS`, each test tries those seeds on every target, and prints the ones that
//! catch it. That is how to find new ones after a change to the library or to the generator.

use std::fs;
use std::path::{Path, PathBuf};

use tests_host::{assert_has, each_simulated, gpu, root};

use crate::batch::{self, Fault};

/// Replaces a text in one of the library's files.
struct Edit(&'static str, &'static str, &'static str);

/// The directory of a copy of the library with `edits`.
fn altered(name: &str, edits: &[Edit]) -> PathBuf {
    let copy = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("unguarded")
        .join(name);
    let mut pending =
        Vec::from(["Cargo.toml", "README.md", "build.rs", "link", "src"].map(PathBuf::from));
    while let Some(path) = pending.pop() {
        if let Ok(entries) = fs::read_dir(root().join(&path)) {
            fs::create_dir_all(copy.join(&path)).unwrap();
            pending.extend(entries.map(|entry| path.join(entry.unwrap().file_name())));
            continue;
        }
        let mut text = fs::read_to_string(root().join(&path)).unwrap();
        if path == Path::new("Cargo.toml") {
            let (before, members) = text.split_once("members = [").unwrap();
            text = format!("{before}{}", members.split_once(']').unwrap().1);
        }
        for Edit(_, from, to) in edits.iter().filter(|edit| path == Path::new(edit.0)) {
            assert_has(&text, from);
            text = text.replace(from, to);
        }
        // A file that is left alone is not compiled again.
        if fs::read_to_string(copy.join(&path)).ok().as_ref() != Some(&text) {
            fs::write(copy.join(&path), text).unwrap();
        }
    }
    copy
}

/// Asserts that some of `seeds` store a wrong word without the guard, and that none does with it.
fn caught(name: &str, edits: &[Edit], target: &str, seeds: &[u64]) {
    let copy = altered(name, edits);
    let wrong = |faults: Vec<Fault>| {
        Vec::from_iter(
            faults
                .iter()
                .filter(|fault| !fault.stopped)
                .map(|fault| fault.seed),
        )
    };
    if let Some(asked) = crate::asked_seeds() {
        return each_simulated(|gpu| {
            let seeds = wrong(batch::faults(asked.clone(), &copy, gpu));
            println!("{name} on {gpu}: {} of {asked:?}: {seeds:?}", seeds.len());
        });
    }
    let (gpu, seeds) = (gpu(target), || seeds.iter().copied());
    batch::assert_right(&batch::faults(seeds(), root(), gpu), gpu);
    assert!(
        !wrong(batch::faults(seeds(), &copy, gpu)).is_empty(),
        "no known seed needs the guard any more; docs/testing.md says how to find others"
    );
}

#[test]
fn an_output_that_is_not_tied() {
    const FILE: &str = "link/generate/fused.rs";
    // The statements work in place, so an output of their own starts as a copy of the input.
    let edits = [
        Edit(
            FILE,
            r#"const OUTPUT: &str = "=v,0""#,
            r#"const OUTPUT: &str = "=&v,v""#,
        ),
        Edit(
            FILE,
            r#"lines.join("\\0A")"#,
            r#""v_mov_b32 $0, $1\\0A".repeat(constraints.starts_with(OUTPUT).into()) + &lines.join("\\0A")"#,
        ),
    ];
    caught("untied", &edits, "gfx942", &[0, 4, 14, 21, 22, 23]);
}

#[test]
fn an_identity_that_is_not_hidden() {
    let edits = [Edit("link/guards.ll", "ret i32 %hidden", "ret i32 %value")];
    caught("unhidden", &edits, "gfx942", &[40, 75, 89]);
}

#[test]
fn a_result_that_is_not_pinned() {
    // The same statement also guards swizzles, so it stays, and only these calls of it go.
    let edits = [
        Edit("src/wave/tree.rs", ".map(lanes::pin_to_lane)", ""),
        Edit(
            "src/wave/segment.rs",
            "crate::words::map(result, lanes::pin_to_lane)",
            "result",
        ),
    ];
    caught("unpinned", &edits, "gfx942", &[1_000_017]);
}

#[test]
fn a_swizzle_that_is_not_pinned() {
    let edits = [Edit(
        "src/wave/tree.rs",
        "lanes::pin_to_lane(moved)",
        "moved",
    )];
    caught("swizzle", &edits, "gfx942", &[5, 29, 99]);
}

/// Seed 337 is here for another hazard of this target: it reads the result of assembly at once.
#[test]
fn a_uniform_value_that_is_not_pinned_for_idle_lanes() {
    let pinned = "pin_to_lane(ir::set_inactive(value, idle))";
    let edits = [Edit(
        "src/arch/lanes.rs",
        pinned,
        "ir::set_inactive(value, idle)",
    )];
    caught("uniform", &edits, "gfx1100-w64", &[36, 51, 88, 337]);
}
