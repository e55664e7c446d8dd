//! Conversions, against `half`'s software, and the fast functions, against `f64`.

use crate::{assert_instructions, kernel};
use half::{bf16, f16};
use tests_host::{Device, Launch, built, each, each_simulated, rng};

fn same(a: f32, b: f32) -> bool {
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}

#[test]
fn every_16_bit_float_widens_exactly() {
    each_simulated(|gpu| {
        let mut device = Device::new();
        let bits = device.upload(&Vec::from_iter(0..=u16::MAX));
        let out = device.upload(&vec![[0.0_f32; 2]; 65536]);
        let launch = Launch::new(kernel("widen", gpu)).groups(256).threads(256);
        device
            .launch(&launch.slice(bits).slice(bits).slice(out))
            .unwrap();
        for (bits, [half, brain]) in (0..=u16::MAX).zip(device.download(out)) {
            assert!(same(half, f16::from_bits(bits).to_f32()), "{bits:#x}");
            assert!(same(brain, bf16::from_bits(bits).to_f32()), "{bits:#x}");
        }
    });
}

#[test]
fn narrowing_rounds_to_nearest_even() {
    let mut random = rng(1);
    let mut x = vec![
        0.0,
        -0.0,
        f32::INFINITY,
        f32::MAX,
        65519.0,
        65520.0,
        2.9802322e-8,
    ];
    x.push(f32::from_bits(0x7F80_0001));
    while x.len() < 4096 {
        let near_f16 = f16::from_bits(random.u16(..)).to_f32().to_bits();
        let ties = [near_f16 | 0x1000, random.u32(..) << 16 | 0x8000];
        x.extend(
            [
                ties[0],
                ties[1],
                near_f16 ^ random.u32(..0x2000),
                random.u32(..),
            ]
            .map(f32::from_bits),
        );
    }
    each_simulated(|gpu| {
        let mut device = Device::new();
        let input = device.upload(&x);
        let (halves, brains) = (
            device.upload(&[f16::ZERO; 4096]),
            device.upload(&[bf16::ZERO; 4096]),
        );
        let launch = Launch::new(kernel("narrow", gpu)).groups(16).threads(256);
        device
            .launch(&launch.slice(input).slice(halves).slice(brains))
            .unwrap();
        for ((&x, half), brain) in x
            .iter()
            .zip(device.download(halves))
            .zip(device.download(brains))
        {
            assert!(same(half.to_f32(), f16::from_f32(x).to_f32()), "{x:e}");
            assert!(same(brain.to_f32(), bf16::from_f32(x).to_f32()), "{x:e}");
        }
    });
}

#[test]
fn fast_functions_are_close() {
    let mut random = rng(2);
    let x = Vec::from_iter((0..256).map(|_| (random.f32() * 16.0 - 10.0).exp2()));
    each_simulated(|gpu| {
        let mut device = Device::new();
        let (input, out) = (device.upload(&x), device.upload(&[[0.0_f32; 7]; 256]));
        let launch = Launch::new(kernel("functions", gpu)).threads(256);
        device.launch(&launch.slice(input).slice(out)).unwrap();
        for (&narrow, got) in x.iter().zip(device.download(out)) {
            let x = f64::from(narrow);
            let error_of_square = x * x - f64::from(narrow * narrow);
            let exact = [
                (-x).exp2(),
                (-x).exp(),
                x.log2(),
                x.recip(),
                x.sqrt().recip(),
                x.sqrt(),
                error_of_square,
            ];
            for which in 0..7 {
                let tolerance = 2.4e-7 + if which == 1 { x * 1e-7 } else { 0.0 };
                let error = (f64::from(got[which]) - exact[which]).abs();
                assert!(
                    error <= tolerance * exact[which].abs(),
                    "function {which} of {x}"
                );
            }
        }
    });
}

#[test]
fn they_use_the_chip_s_instructions() {
    each(built(), |gpu| {
        assert_instructions("widen", gpu, &[&["v_cvt_f32_f16"]]);
        assert_instructions("narrow", gpu, &[&["v_cvt_f16_f32"]]);
        let functions = [
            "v_exp_f32",
            "v_log_f32",
            "v_rcp_f32",
            "v_rsq_f32",
            "v_sqrt_f32",
            "_fma",
        ];
        for function in functions {
            assert_instructions("functions", gpu, &[&[function]]);
        }
    });
}
