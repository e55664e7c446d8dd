//! What must not compile.

use tests_host::{assert_has, compile_error, gpu};

fn error(body: &str) -> String {
    let source = format!(
        "use wavekit::{{memory::*, prelude::*}};
         kernel! {{ #[lds(lds: [u8; 1024])] fn k(wg, x: Global<u8>) {{ {body} }} }}"
    );
    compile_error(&source, gpu("gfx942"))
}

#[test]
fn a_lane_copies_4_8_or_16_bytes() {
    for call in [
        "lds.copy_from::<1>(x)",
        "lds.copy_from_buffer::<2>(Buffer::new(x), 0)",
        "unsafe { copy::from_pointer::<12>(lds.as_ptr(), x.as_ptr()) }",
    ] {
        assert_has(&error(call), "a copy to LDS moves 4, 8 or 16 bytes a lane");
    }
}

#[test]
fn a_pipeline_checks_its_sizes() {
    let errors = error(
        "wg.pipeline::<1, _>(Stream::<u8, 16>::new(x, lds), |_, _, _| ());
         Stream::<u8, 6>::new(x, lds);
         Stream::<u8, 0>::new(x, lds);
         Stream::<u8, 16, 2, 12>::new(x, lds);
         Stream::<u8, 1024, 1024>::new(x, lds);",
    );
    let messages = [
        "a pipeline has two or more stages",
        "must each be a multiple of 4 bytes",
        "a tile cannot be empty",
        "PITCH must be at least its COLS",
        "larger than the chip's LDS",
    ];
    messages
        .iter()
        .for_each(|message| assert_has(&errors, message));
}
