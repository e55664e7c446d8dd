//! MFMA, WMMA and transposing reads.

use crate::support::{compile, launch, run_on, source};
use half::{bf16, f16};
use tests_host::{CodeObject, Device, each_simulated, rng};

fn product(object: &CodeObject, name: &str, encode: fn(f32) -> u16) {
    let mut random = rng(5);
    let [a, b, c] = [(); 3].map(|()| {
        (0..256)
            .map(|_| f32::from(random.i8(-50..50)))
            .collect::<Vec<_>>()
    });
    let entry = |at: usize| {
        c[at]
            + (0..16)
                .map(|k| a[at / 16 * 16 + k] * b[at % 16 * 16 + k])
                .sum::<f32>()
    };
    let mut device = Device::new();
    let [left, right] = [&a, &b]
        .map(|matrix| device.upload(&matrix.iter().copied().map(encode).collect::<Vec<_>>()));
    let sums = device.upload(&c);
    device
        .launch(
            &launch(object, name)
                .pointer(left)
                .pointer(right)
                .pointer(sums),
        )
        .unwrap();
    assert_eq!(
        device.download(sums),
        (0..256).map(entry).collect::<Vec<_>>(),
        "{name}"
    );
}

/// Every 16 lanes read a row-major tile of 16 columns, and each gets its column.
fn transposing_reads(object: &CodeObject) {
    let mut random = rng(6);
    let input: Vec<_> = (0..256).map(|_| random.u32(..)).collect();
    let output = run_on(launch(object, "transposing_reads"), &input).unwrap();
    let bytes: &[u8] = bytemuck::cast_slice(&input[..128]);
    for (size, output) in [2, 1].into_iter().zip(output.chunks(128)) {
        let column = |lane: usize| {
            bytes[lane / 16 * 128..][..128]
                .chunks(size)
                .skip(lane % 16)
                .step_by(16)
        };
        let expected: Vec<_> = (0..64).flat_map(column).flatten().copied().collect();
        assert_eq!(
            bytemuck::cast_slice::<_, u8>(output),
            expected,
            "elements of {size} bytes"
        );
    }
}

/// Every eight lanes transpose their 8 x 8 elements.
fn transposing_load(object: &CodeObject) {
    let input: Vec<u32> = (0..256).step_by(2).map(|i| (i + 1) << 16 | i).collect();
    let output = run_on(launch(object, "transposing_load"), &input).unwrap();
    let expected: Vec<u16> = (0..256)
        .map(|i| i / 64 * 64 + i % 8 * 8 + i / 8 % 8)
        .collect();
    assert_eq!(bytemuck::cast_slice::<_, u16>(&output), expected);
}

#[test]
fn matrix_instructions_follow_the_documented_layouts() {
    each_simulated(|gpu| {
        if matches!(gpu.chip(), "gfx906" | "gfx1030") {
            return;
        }
        let lanes = format!("-DLANES={}", gpu.wave_size());
        let Some(object) = compile(source!("matrix.c"), gpu, |c| c.arg(&lanes)) else {
            return;
        };
        product(&object, "product_f16", |x| f16::from_f32(x).to_bits());
        product(&object, "product_bf16", |x| bf16::from_f32(x).to_bits());
        if gpu.chip() == "gfx950" {
            transposing_reads(&object);
        } else if gpu.chip() == "gfx1201" && gpu.wave_size() == 32 {
            transposing_load(&object);
        }
    });
}
