//! Misuse that the compiler refuses, in wavekit's words.

use tests_host::{assert_has, compile_error, gpu};

fn errors(body: &str, target: &str) -> String {
    let source = format!(
        "use wavekit::{{matrix::*, prelude::*}};
        kernel! {{
            #[workgroup(64)]
            #[lds(lds: [u32; 256])]
            fn misuse(wg, out: Global<u32>) {{ {body} }}
        }}"
    );
    compile_error(&source, gpu(target))
}

#[test]
fn a_read_needs_a_wave_of_64() {
    let errors = errors("wg.store(out, read_m32x8(lds));", "gfx1100");
    assert_has(&errors, "this build is wave32: build for a wave64 target");
}

#[test]
fn a_named_read_needs_its_element_size() {
    let body =
        "read_m32x8(lds.cast::<u8>()); read_m32x16(lds); read_m32x16_alt(lds); read_m32x32(lds);";
    let errors = errors(body, "gfx942");
    assert_has(&errors, "read_m32x8 takes a type of 32 bits");
    assert_has(&errors, "read_m32x16 takes a type of 16 bits");
    assert_has(&errors, "read_m32x16_alt takes a type of 16 bits");
    assert_has(&errors, "read_m32x32 takes a type of 8 bits");
}

#[test]
fn a_stream_starts_in_global_memory() {
    let body =
        "let lds = lds.cast::<f16>(); TileStream::<_, 1, 1>::left(Matrix::new(lds, 16), lds);";
    assert_has(&errors(body, "gfx942"), "must lie in global memory");
}

#[test]
fn other_types_and_sources_are_refused() {
    let body = "read(lds.cast::<f64>()); read_m32x8::<u32>(out);
        Left::load(Matrix::new(out.cast::<f32>(), 16)); Accumulator::load(Matrix::new(out, 16));";
    let errors = errors(body, "gfx942");
    assert_has(&errors, "`matrix::read` has no layout for `f64`");
    assert_has(&errors, "it reads LDS: pass each lane's own `Lds` slice");
    assert_has(&errors, "matrices of `f32` cannot be multiplied");
    assert_has(&errors, "an accumulator cannot load or store `u32`");
}
