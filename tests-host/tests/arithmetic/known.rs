//! Each known fault: the right value with the guards, and a wrong one without its own.

use tests_host::{CodeObject, Device, Launch, each, each_simulated, full_tier, gpu};

use crate::compiler::Compiler;

struct Case {
    name: &'static str,
    /// The guard, and a target on which the case is wrong without it. A flag of rustc has neither.
    needs: (&'static str, &'static str),
    /// An expression of `a`, `b`, `c` and `d`, which are the `u32`s of `with` and differ by lane as
    /// far as LLVM knows, and of `table`, which holds the numbers below 1024.
    source: &'static str,
    with: [u32; 4],
    right: u64,
}

const MINUS_ONE: u32 = u32::MAX;
const SIGNALLING_NAN: u32 = 0x7f80_0001;

const CASES: &[Case] = &[
    Case {
        name: "comparison_that_is_counted_and_branched_on",
        needs: ("", ""),
        source: "#[inline(always)]
            fn count(n: &mut u32, x: u32) -> bool { let hit = x == 5; *n += hit as u32; hit }
            let mut n = b;
            if count(&mut n, a) { table.load(n as usize) } else { n + 100 }",
        with: [5, 1, 0, 0],
        right: 2,
    },
    Case {
        name: "quotient_of_24_bits",
        needs: ("division", "gfx942"),
        source: "(a >> 8) / b as u16 as u32",
        with: [0xffff_8600, 3, 0, 0],
        right: 5_592_364,
    },
    Case {
        name: "remainder_of_24_bits",
        needs: ("division", "gfx942"),
        source: "(a >> 8) % b as u16 as u32",
        with: [0xffff_8600, 3, 0, 0],
        right: 2,
    },
    Case {
        name: "remainder_as_an_index",
        needs: ("division", "gfx942"),
        source: "table.load(((a >> 8) % (b & 0x3ff)) as usize)",
        with: [0xffff_8600, 3, 0, 0],
        right: 2,
    },
    Case {
        name: "least_byte_over_minus_one",
        needs: ("division", "gfx942"),
        source: "a as i8 as i32 / b as i8 as i32",
        with: [0x80, MINUS_ONE, 0, 0],
        right: 128,
    },
    Case {
        name: "least_word_over_minus_one",
        needs: ("division", "gfx942"),
        source: "a as i32 as i64 / b as i32 as i64",
        with: [1 << 31, MINUS_ONE, 0, 0],
        right: 1 << 31,
    },
    Case {
        name: "signed_index_that_wraps",
        needs: ("narrow-index", "gfx942"),
        source:
            "let (v, at) = (a as i8, |v: i8| table.slice(..256).load((v as isize + 128) as usize));
            at(v) * 1000 + at(v.wrapping_add(1))",
        with: [127, 0, 0, 0],
        right: 255_000,
    },
    Case {
        name: "bytes_65_apart_as_indices",
        needs: ("narrow-index", "gfx942"),
        source: "let (v, at) = (a as u8 & 0xbc, |v: u8| table.slice(..256).load(v as usize));
            at(v ^ 0x80) * 1000 + at(v.wrapping_add(0xc1))",
        with: [4, 0, 0, 0],
        right: 132_197,
    },
    Case {
        name: "shifted_term_of_a_dot_product",
        needs: ("dot-product", "gfx942"),
        source: "let [a, b] = [a, b].map(|x| x.to_le_bytes().map(u32::from));
            a[0] * b[0] + (a[1] * b[1] >> 8)",
        with: [10 | 20 << 8, 37 | 74 << 8, 0, 0],
        right: 375,
    },
    Case {
        name: "dot_product_of_10_bits",
        needs: ("dot-product", "gfx942"),
        source: "let [a, b, c, d, e, f] = [a, b, c, d, a >> 16, b >> 16].map(|x| x & 0x3ff);
            a * b + c * d + e * f",
        with: [300 | 500 << 16, 2 | 1 << 16, 400, 3],
        right: 2300,
    },
    Case {
        name: "product_of_24_bits_in_a_sum",
        needs: ("24-bit-product", "gfx942"),
        source: "(a & 0xff_ffff) as u64 * (b & 0xff_ffff) as u64 + ((c as u64) << 32 | d as u64)",
        with: [0x0100_0002, 3, 0, 1],
        right: 7,
    },
    Case {
        name: "sign_byte_in_a_permutation",
        needs: ("sign-bytes", "gfx942"),
        source: "((a as i32) << 16 | b as i32 >> 16) as u32",
        with: [0, 1 << 31, 0, 0],
        right: 0xffff_8000,
    },
    Case {
        name: "signed_high_byte_as_unsigned",
        needs: ("half-word-shift", "gfx942"),
        source: "a ^ (b as i16 >> 8) as u16 as u32",
        with: [1, 0x8000, 0, 0],
        right: 0xff81,
    },
    Case {
        name: "carry_after_a_wrapped_sum",
        needs: ("carry", "gfx942"),
        source: "let (low, carry) = c.overflowing_add(d);
            let (high, carry) = a.wrapping_add(b).overflowing_add(carry as u32);
            if carry { low } else { high }",
        with: [MINUS_ONE, 2, 7, 0],
        right: 1,
    },
    Case {
        name: "carry_after_a_wrapped_product",
        needs: ("carry", "gfx942"),
        source: "let wide = |high: u32, low: u32| (high as u64) << 32 | low as u64;
            wide(a, b).wrapping_mul(wide(b, c)).checked_add(d as u64).unwrap_or(0)",
        with: [MINUS_ONE, 3, 1, 1],
        right: 8 << 32 | 4,
    },
    Case {
        name: "carry_out_of_a_uniform_half",
        needs: ("wide-carry", "gfx942"),
        source:
            "let [low, more] = [1, 2].map(|at| !table.cast::<u64>().load(wg.id() as usize + at));
            let sum = ((a as u128) << 64 | low as u128) + more as u128;
            (sum >> 64) as u64 + sum as u32 as u64",
        with: [5, 0, 0, 0],
        right: 6 + (!2_u32).wrapping_add(!4) as u64,
    },
    Case {
        name: "narrowed_negative_zero",
        needs: ("narrowed-product", "gfx942"),
        source: "f16::narrow(f32::from_bits(a) * f32::from_bits(b)).to_bits()",
        with: [(-3.0_f32).to_bits(), 0, 0, 0],
        right: 0x8000,
    },
    Case {
        name: "zero_minus_zero",
        needs: ("zero-minus", "gfx942"),
        source: "((0.0 - f32::from_bits(a)) * f32::from_bits(b)).to_bits()",
        with: [0, 3.0_f32.to_bits(), 0, 0],
        right: 0,
    },
    Case {
        name: "nan_is_neither_less_nor_greater",
        needs: ("unequal-select", "gfx942"),
        source: "let [x, y, z] = [a, b, c].map(f32::from_bits);
            (z + if x < 7.0 || x > 7.0 { y } else { 7.0 }) as u32",
        with: [f32::NAN.to_bits(), 0, 0, 0],
        right: 7,
    },
    Case {
        name: "signalling_nan_among_three",
        needs: ("fused-extremes", "gfx942"),
        source: "let [a, b, c] = [a, b, c].map(f32::from_bits); a.max(b).max(c) as u32",
        with: [9.0_f32.to_bits(), SIGNALLING_NAN, 1.0_f32.to_bits(), 0],
        right: 9,
    },
    Case {
        name: "integer_that_overflows_f16",
        needs: ("half-overflow", "gfx942"),
        source: "f16::narrow((a & 0x3f_f000) as f32).widen().to_bits()",
        with: [0x10_0000, 0, 0, 0],
        right: f32::INFINITY.to_bits() as u64,
    },
    Case {
        name: "negative_bytes_as_u64_as_f32",
        needs: ("unsigned-conversion", "gfx942"),
        source: "let bytes = table.cast::<i8>();
            let pair = [a, c].map(|at| bytes.load(at as usize));
            let own = with.slice(wg.grid_thread()..).cast::<f32>();
            own.store_items(0, pair.map(|byte| byte as u64 as f32));
            own.load(b as usize).to_bits()",
        with: [4 * 0xfc, 0, 0, 0],
        right: 0x5f80_0000,
    },
    Case {
        name: "uniform_half_from_another_block",
        needs: ("uniform-half", "gfx1100"),
        source: "mod primitive { pub type Half = f16; }
            let half = primitive::Half::from_bits;
            let x = half(table.cast::<u16>().load(wg.id() as usize + 14));
            let (mut n, mut y) = (a, half(0));
            while n > 1 { n /= 2; y = x.copysign(y + half(n as u16)); }
            y.to_bits()",
        with: [5, 0, 0, 0],
        right: 7,
    },
    Case {
        name: "logic_that_uses_a_result_twice",
        needs: ("truth-table", "gfx950"),
        source: "let t = a | b & c; (t ^ a) ^ (t & c)",
        with: [0xf0, 0xcc, 0xaa, 0],
        right: 0xa0,
    },
];

fn build(compiler: &Compiler) -> CodeObject {
    let kernels = String::from_iter(CASES.iter().map(|Case { name, source, .. }| {
        format!(
            "#[workgroup(2)] fn {name}(wg, with: Global<[u32; 4]>, table: Global<u32>, out: Global<u64>) {{
                let [a, b, c, d] = with.load(wg.grid_thread());
                out.store(wg.grid_thread(), {{ {source} }} as u64);
            }}\n"
        )
    }));
    let source = format!(
        "#![feature(f16)] #![forbid(unsafe_code)] use wavekit::prelude::*; kernel! {{ {kernels} }}"
    );
    compiler.build(&source).unwrap_or_else(|e| panic!("{e}"))
}

/// Prints the costs in docs/internals/compiler-faults.md.
#[test]
#[ignore = "a measurement"]
fn costs() {
    for target in ["gfx942", "gfx1100"].map(gpu) {
        let cases = || CASES.iter().filter(|case| case.needs.1 == target.chip());
        let guards = cases().map(|case| case.needs.0);
        let without = guards.fold(Compiler::new(target), Compiler::without);
        let objects = [build(&Compiler::new(target)), build(&without)];
        for case in cases() {
            let [with, without] = objects.each_ref().map(|object| {
                let text = object.kernel(case.name).unwrap().disassembly().unwrap();
                text.lines().count() as i64
            });
            println!("{}: {}", case.name, with - without);
        }
    }
}

fn run(case: &Case, object: &CodeObject) -> Result<u64, String> {
    let mut device = Device::new();
    let with = device.upload(&[case.with; 2]);
    let table = device.upload(&Vec::from_iter(0..1024_u32));
    let out = device.upload(&[0_u64; 2]);
    let launch = Launch::new(object.kernel(case.name).unwrap()).threads(2);
    let launch = launch.slice(with).slice(table).slice(out);
    device.launch(&launch).map_err(|error| error.to_string())?;
    Ok(device.download(out)[1])
}

#[test]
fn each_case_is_right() {
    each_simulated(|gpu| {
        let object = build(&Compiler::new(gpu));
        let results = CASES.iter().map(|case| (case, run(case, &object)));
        let wrong = results.filter(|(case, got)| *got != Ok(case.right));
        assert_eq!(
            Vec::from_iter(wrong.map(|(case, got)| (case.name, got))),
            []
        );
    });
}

/// A case that passes here has lost its point: a newer LLVM may have made its guard needless.
#[test]
fn each_case_is_wrong_without_its_guard() {
    let targets = ["gfx942", "gfx1100", "gfx950"].into_iter();
    each(
        targets.take(2 + usize::from(full_tier())).map(gpu),
        |target| {
            let cases = || CASES.iter().filter(|case| case.needs.1 == target.chip());
            let guards = cases().map(|case| case.needs.0);
            let object = build(&guards.fold(Compiler::new(target), Compiler::without));
            let right = cases().filter(|case| run(case, &object) == Ok(case.right));
            assert_eq!(Vec::from_iter(right.map(|case| case.name)), [""; 0]);
        },
    );
}
