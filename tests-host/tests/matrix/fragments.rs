//! Fragments against plain loops. The operands are small integers, so every sum is exact.

use bytemuck::Pod;
use half::{bf16, f16};
use tests_host::{Device, Gpu, Launch, Rng, built, each, each_simulated, rng};
use wavekit_sim::ErrorKind;

use crate::{count, kernel};

/// Also the targets that are otherwise only built, but for the two that the simulator lacks.
fn each_runnable(test: impl Fn(Gpu) + Sync) {
    let mut gpus = built();
    gpus.retain(|gpu| !["gfx803", "gfx1250"].contains(&gpu.chip()));
    each(gpus, test);
}

fn one_wave(name: &str, gpu: Gpu) -> Launch<'static> {
    Launch::new(kernel(name, gpu)).threads(gpu.wave_size())
}

fn integers(random: &mut Rng, len: usize, most: i8) -> Vec<f32> {
    Vec::from_iter((0..len).map(|_| f32::from(random.i8(-most..=most))))
}

fn convert<T>(values: &[f32], to: impl Fn(f32) -> T) -> Vec<T> {
    Vec::from_iter(values.iter().copied().map(to))
}

/// The product of row-major matrices.
fn product(a: &[f32], b: &[f32], [rows, depth, cols]: [usize; 3]) -> Vec<f32> {
    let element = |at: usize| {
        (0..depth)
            .map(|k| a[at / cols * depth + k] * b[k * cols + at % cols])
            .sum()
    };
    Vec::from_iter((0..rows * cols).map(element))
}

/// The columns, the stride, a row and a column to start at, and whether to transpose.
type View = [u64; 5];

/// The index of an element of a view, if it exists in a slice of `len` elements.
fn locate(view: View, row: u128, column: u128, len: usize) -> Option<usize> {
    let [columns, stride, top, left, transposed] = view.map(u128::from);
    let (row, column) = (top + row, left + column);
    let (line, place) = if transposed == 0 {
        (row, column)
    } else {
        (column, row)
    };
    let index = line * stride + place;
    (place < columns && index < len as u128).then_some(index as usize)
}

/// A view and the length of its slice: in turn whole and aligned, whole, ragged, and far outside.
fn random_view(random: &mut Rng, kind: usize) -> (View, usize) {
    let transposed = random.u64(..2);
    let mut below = |end: u64| random.u64(..end);
    match kind % 4 {
        0 => ([32, 32, 4 * below(5), 4 * below(5), transposed], 1024),
        1 => ([25, 25 + below(9), below(10), below(10), transposed], 1024),
        2 => {
            let columns = below(24);
            let view = [columns, columns + below(3), below(6), below(6), transposed];
            (view, below(500) as usize)
        }
        _ => {
            let mut far = || [0, 0, 1 << 32, 1 << 60, u64::MAX][below(5) as usize];
            let stride = [16, u32::MAX.into()][transposed as usize];
            ([16, stride, far(), far(), transposed], 256)
        }
    }
}

fn check_copies<T: Pod + PartialEq + std::fmt::Debug + From<u16>>(name: &str, gpu: Gpu) {
    let mut random = rng(1);
    for case in 0..48 {
        let ((from, x_len), (to, y_len)) = (
            random_view(&mut random, case),
            random_view(&mut random, case / 4),
        );
        let x = Vec::from_iter((1..=x_len as u16).map(T::from));
        let mut expected = vec![T::from(9999); y_len];
        let mut device = Device::new();
        let (input, y) = (device.upload(&x), device.upload(&expected));
        let launch = one_wave(name, gpu)
            .slice(input)
            .slice(y)
            .slice(device.upload(&from))
            .slice(device.upload(&to));
        device.launch(&launch).unwrap();
        for (row, column) in (0..256).map(|at| (at / 16, at % 16)) {
            if let Some(index) = locate(to, row, column, y_len) {
                expected[index] = locate(from, row, column, x_len).map_or(T::zeroed(), |at| x[at]);
            }
        }
        assert_eq!(
            device.download(y),
            expected,
            "{name} from {from:?} to {to:?}"
        );
    }
}

#[test]
fn loads_and_stores_touch_only_what_exists() {
    each_runnable(|gpu| {
        check_copies::<u16>("copy_left", gpu);
        check_copies::<u16>("copy_right", gpu);
        check_copies::<u16>("copy_in_lds", gpu);
        check_copies::<u32>("copy_sums", gpu);
    });
}

#[test]
fn a_stride_beyond_32_bits_traps() {
    each_simulated(|gpu| {
        let mut device = Device::new();
        let (x, view) = (
            device.upload(&[0_f32; 256]),
            device.upload(&[16_u64, 1 << 32, 0, 0, 0]),
        );
        let launch = one_wave("copy_sums", gpu)
            .slice(x)
            .slice(x)
            .slice(view)
            .slice(view);
        assert_eq!(device.launch(&launch).unwrap_err().kind(), ErrorKind::Trap);
    });
}

/// The names of the operand types, each with its rounding to bits and back.
type Factor = (&'static str, fn(f32) -> u16, fn(u16) -> f32);
const FACTORS: [Factor; 2] = [
    (
        "f16",
        |x| f16::from_f32(x).to_bits(),
        |x| f16::from_bits(x).to_f32(),
    ),
    (
        "bf16",
        |x| bf16::from_f32(x).to_bits(),
        |x| bf16::from_bits(x).to_f32(),
    ),
];

#[test]
fn products_of_any_size_are_exact() {
    each_runnable(|gpu| {
        let mut random = rng(2);
        for (name, narrow, _) in FACTORS {
            for size @ [rows, depth, cols] in [
                [16, 16, 16],
                [1, 1, 1],
                [5, 0, 3],
                [33, 47, 17],
                [32, 64, 48],
            ] {
                let [a, b, c] = [rows * depth, depth * cols, rows * cols]
                    .map(|len| integers(&mut random, len, 100));
                let mut device = Device::new();
                let [left, right] = [&a, &b].map(|x| device.upload(&convert(x, narrow)));
                let sums = device.upload(&c);
                let launch = Launch::new(kernel(&format!("product_{name}"), gpu))
                    .groups([cols.div_ceil(32) as u32, rows.div_ceil(16) as u32, 1])
                    .threads(2 * gpu.wave_size());
                let launch = launch.slice(left).slice(right).slice(sums);
                device
                    .launch(&launch.value(depth as u64).value(cols as u64))
                    .unwrap();
                let expected =
                    Vec::from_iter(product(&a, &b, size).iter().zip(c).map(|(p, c)| p + c));
                assert_eq!(device.download(sums), expected, "{name} {size:?}");
            }
        }
    });
}

#[test]
fn an_accumulator_rounds_into_either_operand() {
    each_runnable(|gpu| {
        for (name, narrow, widen) in FACTORS {
            let ab = integers(&mut rng(3), 512, 30);
            let mut device = Device::new();
            let input = device.upload(&convert(&ab, narrow));
            let (wide, rounded) = (device.alloc::<f32>(512), device.alloc::<u16>(256));
            let launch = one_wave(&format!("chain_{name}"), gpu);
            device
                .launch(&launch.slice(input).slice(wide).slice(rounded))
                .unwrap();

            let (a, b) = ab.split_at(256);
            let exact = product(a, b, [16; 3]);
            let p = convert(&exact, |x| widen(narrow(x)));
            assert_ne!(p, exact, "the test needs sums that round");
            let transposed = Vec::from_iter((0..256).map(|at| p[at % 16 * 16 + at / 16]));
            let expected = [product(&p, b, [16; 3]), product(a, &transposed, [16; 3])];
            assert_eq!(device.download(wide), expected.concat(), "{name}");
            assert_eq!(
                Vec::from_iter(device.download(rounded).into_iter().map(widen)),
                p,
                "{name}"
            );
        }
    });
}

#[test]
fn rows_reduce_and_scale_and_elements_know_their_place() {
    each_runnable(|gpu| {
        let mut random = rng(4);
        let [mut x, mut factors, bias] = [256, 13, 16].map(|len| integers(&mut random, len, 100));
        x[40] = f32::NAN;
        let mut device = Device::new();
        let (by_row, y) = (device.alloc::<f32>(62), device.alloc::<f32>(256));
        let launch = one_wave("rows", gpu)
            .slice(device.upload(&x))
            .slice(device.upload(&convert(&factors, f16::from_f32)))
            .slice(device.upload(&convert(&bias, bf16::from_f32)));
        device.launch(&launch.slice(by_row).slice(y)).unwrap();

        factors.resize(16, 0.0);
        let fold = |op: fn(f32, f32) -> f32| {
            Vec::from_iter(
                x.chunks(16)
                    .map(|row| row.iter().copied().reduce(op).unwrap()),
            )
        };
        let sums = fold(|a, b| a + b);
        let less = Vec::from_iter((0..14).map(|row| sums[row] - factors[row]));
        let scaled = Vec::from_iter((0..256).map(|at| {
            let (row, column) = (at / 16, at % 16);
            x[at] * factors[row] + (100 * row + column) as f32 - bias[column]
        }));
        let numbers = |values: &[f32]| convert(values, |x| (!x.is_nan()).then_some(x));
        let expected = [sums, fold(f32::min), fold(f32::max), less].concat();
        assert_eq!(numbers(&device.download(by_row)), numbers(&expected));
        assert_eq!(numbers(&device.download(y)), numbers(&scaled));
    });
}

#[test]
fn a_product_or_a_reduction_with_an_idle_lane_traps() {
    each_simulated(|gpu| {
        let all = gpu.wave_size();
        for (multiply, reduce, sum) in [
            (all, all, Some(512.0)),
            (0, all, Some(256.0)),
            (all - 1, all, None),
            (all, 16, None),
        ] {
            let mut device = Device::new();
            let (x, y) = (
                device.upload(&[f16::ONE; 256]),
                device.upload(&[-1_f32; 16]),
            );
            let launch = one_wave("some_lanes", gpu).slice(x).slice(y);
            let result = device.launch(&launch.value(multiply).value(reduce));
            let got = result
                .map(|_| device.download(y))
                .map_err(|error| error.kind());
            assert_eq!(got, sum.map(|sum| vec![sum; 16]).ok_or(ErrorKind::Trap));
        }
    });
}

#[test]
fn each_chip_multiplies_with_its_own_instruction() {
    each(built(), |gpu| {
        let [half, brain] = match gpu.chip() {
            "gfx908" => [("v_mfma_f32_16x16x16f16", 3), ("v_mfma_f32_16x16x8bf16", 6)],
            "gfx90a" => [
                ("v_mfma_f32_16x16x16f16", 3),
                ("v_mfma_f32_16x16x16bf16_1k", 3),
            ],
            "gfx942" | "gfx950" => [
                ("v_mfma_f32_16x16x16_f16", 3),
                ("v_mfma_f32_16x16x16_bf16", 3),
            ],
            "gfx1250" | "gfx1251" => [
                ("v_wmma_f32_16x16x32_f16", 3),
                ("v_wmma_f32_16x16x32_bf16", 3),
            ],
            chip if chip.starts_with("gfx11") || chip.starts_with("gfx12") => [
                ("v_wmma_f32_16x16x16_f16", 3),
                ("v_wmma_f32_16x16x16_bf16", 3),
            ],
            _ => [("v_mfma", 0), ("v_wmma", 0)],
        };
        for (name, (instruction, times)) in [("chain_f16", half), ("chain_bf16", brain)] {
            let kernel = kernel(name, gpu);
            assert_eq!(count(kernel, instruction), times, "{name}");
            assert_eq!(
                count(kernel, "ds_read_b64_tr_b16"),
                usize::from(gpu.chip() == "gfx950")
            );
            assert_eq!(
                (kernel.scratch_bytes(), kernel.lds_bytes()),
                (0, 1024),
                "{name}"
            );
        }
        for name in [
            "product_f16",
            "product_bf16",
            "rows",
            "copy_left",
            "copy_right",
            "copy_sums",
        ] {
            let kernel = kernel(name, gpu);
            assert_eq!(
                (kernel.scratch_bytes(), kernel.lds_bytes()),
                (0, 0),
                "{name}"
            );
        }
    });
}
