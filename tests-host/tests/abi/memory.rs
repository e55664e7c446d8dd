//! Copies to LDS and matrix reads, through generic pointers.

use tests_host::{Clang, CodeObject, Gpu, Language, assert_has, each, each_simulated, gpu, rng};

use crate::support::{compile, instructions, libraries, main_targets, run, with_headers};

#[test]
fn copies_and_matrix_reads() {
    let Some(clang) = Clang::get() else { return };
    let check = |gpu: Gpu, language, level| {
        println!("{language:?} {level} on {gpu}");
        let wave = gpu.wave_size();
        let source = format!("#define WAVE {wave}\n{}", include_str!("kernels/memory.c"));
        let object = compile(clang, language, &source, gpu, level);
        copies(&object, wave);
        if wave == 64 {
            matrix_reads(&object);
        }
        for kernel in object.kernels().iter().filter(|_| level == "-O3") {
            let code = kernel.disassembly().unwrap();
            assert!(
                kernel.scratch_bytes() == 0 && !code.contains("flat_"),
                "{code}"
            );
        }
        if (gpu.chip(), level) == ("gfx942", "-O3") {
            let code = instructions(&object, "staged").join("\n");
            assert_eq!(code.matches("global_load_lds_dword").count(), 3, "{code}");
            assert!(
                code.contains("vmcnt(2)") && code.contains("vmcnt(1)"),
                "{code}"
            );
        }
    };
    each_simulated(|gpu| check(gpu, Language::C, "-O3"));
    each(main_targets(), |gpu| {
        check(gpu, Language::Hip, "-O3");
        check(gpu, Language::OpenCl, "-O3");
        check(gpu, Language::C, "-O0");
    });
}

fn copies(object: &CodeObject, wave: u32) {
    for (form, end) in [("pointer", u32::MAX), ("buffer", 101)] {
        for words in [1, 2, 4] {
            let (name, len) = (format!("{form}_{}", 32 * words), 2 * wave * words);
            let x = Vec::from_iter(1000..1000 + len.max(101));
            let x = run(object.kernel(&name).unwrap(), 2 * wave, &x).unwrap();
            let expected = (0..len).rev().map(|at| match at {
                _ if at / words % 5 == 0 => 9,
                _ if at >= end => 0,
                _ => 1000 + at,
            });
            assert_eq!(x[..len as usize], Vec::from_iter(expected), "{name}");
        }
    }
    let sums = run(
        object.kernel("staged").unwrap(),
        wave,
        &Vec::from_iter(0..3 * wave),
    )
    .unwrap();
    assert!((0..wave).all(|lane| sums[lane as usize] == 3 * (lane ^ 1) + 3 * wave));
}

fn matrix_reads(object: &CodeObject) {
    let mut data = vec![0; 2048];
    rng(3).fill(&mut data);
    for (name, bytes) in [
        ("m32x8_b32", 4),
        ("m32x16_b16", 2),
        ("m32x16_b16_alt", 2),
        ("m32x32_b8", 1),
    ] {
        let (rows, mut expected) = (8 / bytes, Vec::<u8>::new());
        for (band, place) in (0..64).map(|lane| (lane / 16, lane % 16)) {
            let columns = if name.ends_with("alt") {
                [2 * place, 2 * place + 1]
            } else {
                [place, place + 16]
            };
            for column in columns {
                let starts =
                    (band * rows..(band + 1) * rows).map(|row| (row * 64 + column) * bytes);
                expected.extend(starts.flat_map(|start| &data[start..start + bytes]));
            }
        }
        let got: Vec<u8> = run(object.kernel(name).unwrap(), 64, &data).unwrap();
        assert!(got == expected.repeat(2), "{name}");
    }
}

#[test]
fn a_matrix_read_in_wave32_is_an_error() {
    let Some(clang) = Clang::get() else { return };
    let source = with_headers("KERNEL k(void *lds, void *out) { wk_ds_read_m32x8_b32(lds, out); }");
    let gpu = gpu("gfx1100");
    let compilation = clang
        .compile(Language::Hip, &source, gpu)
        .bitcode(&libraries(gpu).wavekit);
    assert_has(
        &compilation.bytes().unwrap_err(),
        "laid out for wave64: compile with -mwavefrontsize64",
    );
}
