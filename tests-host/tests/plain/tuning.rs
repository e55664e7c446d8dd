//! The builder's reports of arrays in memory, and `#[occupancy(..)]`.

use tests_host::{CodeObject, assert_has, builder, compile_error, gpu, root, source_crate};

/// A kernel whose fourth line indexes an array of `len` structs by a value from memory.
fn indexing(attributes: &str, name: &str, len: usize) -> String {
    format!(
        "wavekit::kernel! {{ #[workgroup(64)] {attributes}
        fn {name}(wg, x: wavekit::Global<wavekit::Tuple<u16, [u8; {len}]>>, y: wavekit::Global<u8>) {{
            let (t, block) = (wg.thread() as usize, x.load(wg.thread() as usize));
            y.store(t, block.1[usize::from(y.load(t)) % {len}]);
        }} }}\n"
    )
}

/// A kernel that has `values` alive at once.
fn hungry(attributes: &str, name: &str, values: usize) -> String {
    format!(
        "wavekit::kernel! {{ #[workgroup(64)] {attributes}
        fn {name}(wg, x: wavekit::Global<[u32; {values}]>) {{
            let items = x.load(wg.thread() as usize);
            wavekit::sync::fence(wavekit::sync::Scope::Device, wavekit::sync::Ordering::SeqCst, wavekit::sync::Memory::Global);
            x.store(wg.thread() as usize + 64, items);
        }} }}\n"
    )
}

#[test]
fn each_warning_names_its_kernel() {
    let source = [
        indexing("", "large", 2000),
        indexing("", "small", 18),
        indexing("#[scratch(allow)]", "allowed", 2000),
        hungry("#[scratch(deny)]", "free", 160),
        hungry("#[occupancy(4)]", "squeezed", 160),
        hungry("#[occupancy(100)] #[scratch(deny)]", "easy", 8),
        "wavekit::kernel! { #[workgroup(64)] #[occupancy(2)] #[lds(tile: [u32; 10000])]
            fn roomy(wg, x: wavekit::Global<u32>) {
                tile.store(wg.thread() as usize, 1);
                x.store(0, tile.load(x.len()));
            } }"
        .into(),
    ];
    let directory = source_crate(&source.concat(), root());
    let artifact = builder(&directory).build(gpu("gfx942")).unwrap();
    let about = |name: &str| {
        let all = artifact.warnings().iter();
        String::from_iter(all.filter(|it| it.contains(&format!("`{name}`"))).cloned())
    };
    assert_eq!(artifact.warnings().len(), 4, "{:#?}", artifact.warnings());
    assert_has(&about("large"), "is in scratch memory");
    assert_has(&about("large"), "src/lib.rs:4:");
    assert_has(&about("small"), "LDS that the kernel does not declare");
    assert_has(&about("small"), "src/lib.rs:9:");
    assert_has(&about("squeezed"), "spills");
    assert_has(
        &about("roomy"),
        "asks for 2 waves on a SIMD, and gfx942 has room for 1",
    );

    let object = CodeObject::load(artifact.path()).unwrap();
    let vgprs = |name| object.kernel(name).unwrap().vgprs();
    assert!(vgprs("free") > 160 && vgprs("squeezed") <= 128);
}

#[test]
fn deny_makes_errors_of_arrays_and_spills() {
    let source = indexing("#[scratch(deny)]", "array", 2000)
        + &hungry("#[scratch(deny)] #[occupancy(8)]", "spiller", 160);
    let error = compile_error(&source, gpu("gfx942"));
    for part in [
        "in kernel `array`",
        "src/lib.rs:4:",
        "kernel `spiller` has",
        "are spilled",
    ] {
        assert_has(&error, part);
    }
}

#[test]
fn misuse_is_explained() {
    let source = "use wavekit::prelude::*;
        kernel! { #[scratch(never)] fn a(wg) {} }
        kernel! { #[occupancy(1)] #[occupancy(2)] fn b(wg) {} }
        kernel! { #[occupancy(0)] fn c(wg) {} }
        kernel! { fn d(wg, x: ReadOnly<u32>) { wg.store(x, [1]) } }
        kernel! { fn e(wg, x: ReadOnly<u32>) { x.store(0, 1) } }
        kernel! { #[instances(g = <u8>)] fn f<T: wavekit::Element>(wg) {} }";
    let error = compile_error(source, gpu("gfx942"));
    for part in [
        "write #[scratch(allow)] or #[scratch(deny)]",
        "once, as #[occupancy(N)]",
        "takes at least 1 wave",
        "needs a slice that can be written",
        "`ReadOnlySpace: wavekit::memory::Space`",
        "`u8` is not a float that widens",
    ] {
        assert_has(&error, part);
    }
}
