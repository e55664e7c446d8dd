//! What wavekit-build writes.

use std::fs;
use std::path::Path;

use tests_host::{assert_has, builder, gpu, kernels, root, source_crate};
use wavekit_build::internal::bindings;

fn bindings_of(directory: &Path) -> Result<String, wavekit_build::Error> {
    let built = ["gfx942", "gfx1100"].map(|it| builder(directory).build(gpu(it)).unwrap());
    bindings(built.iter().map(|artifact| artifact.path()))
}

/// They are committed so that the tests and the commands compile without the device's compiler.
#[test]
fn the_committed_bindings_are_current() {
    let mut stale = Vec::new();
    for (kernels, file) in [
        ("examples", "host/testkit/src/bindings.rs"),
        (
            "tests-host/kernels/typed",
            "tests-host/tests/run/bindings.rs",
        ),
    ] {
        let current = bindings_of(&root().join(kernels)).unwrap();
        if fs::read_to_string(root().join(file)).unwrap() != current {
            let copy = Path::new(env!("CARGO_TARGET_TMPDIR")).join(file.replace('/', "-"));
            fs::write(&copy, current).unwrap();
            stale.push(format!("cp {} {file}", copy.display()));
        }
    }
    assert!(stale.is_empty(), "run:\n{}", stale.join("\n"));
}

#[test]
fn parameters_that_differ_by_chip_get_no_method() {
    let source =
        "wavekit::kernel! { fn lanes(wg, x: [u8; wavekit::WAVE_SIZE as usize]) { _ = x } }";
    let error = bindings_of(&source_crate(source, root())).unwrap_err();
    assert_has(
        &error.to_string(),
        "`lanes` has other parameters on gfx1100 than on gfx942",
    );
}

/// Programs in other languages read this, so version 1 stays as docs/reference/formats.md shows it.
#[test]
fn a_signature_has_the_documented_form() {
    let object = kernels("typed", gpu("gfx942")).bytes();
    let object = wavekit_object::CodeObject::from_bytes(object).unwrap();
    let place = object.symbol("affine.signature").unwrap();
    let record = object
        .bytes_at(place.start, place.end - place.start)
        .unwrap();
    let page = fs::read_to_string(root().join("docs/reference/formats.md")).unwrap();
    let shown = page
        .split("```json")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    assert_eq!(
        serde_json::from_slice::<serde_json::Value>(record).unwrap(),
        serde_json::from_str::<serde_json::Value>(shown).unwrap()
    );
}
