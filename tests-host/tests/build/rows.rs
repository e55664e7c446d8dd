//! The softmax and layer norm examples, on awkward shapes and values, against models in f64.

use half::f16;
use tests_host::{Device, Gpu, Launch, built, each, each_simulated, examples, rng};
use wavekit_sim::ErrorKind;

/// Around a wave, the workgroup and the kernels' tiles. With an odd one, rows are not aligned.
const COLUMNS: [usize; 15] = [
    1, 2, 3, 7, 63, 65, 255, 257, 1023, 1024, 1025, 2047, 2048, 2049, 4100,
];
const EPSILON: f32 = 1e-5;

/// Rows of `cols` values that are each hard in another way.
fn hard_rows(cols: usize) -> Vec<Vec<f16>> {
    let mut rng = rng(cols as u64);
    let mut row = |mean: f32, spread: f32| {
        let values = (0..cols).map(|_| f16::from_f32(mean + spread * (2.0 * rng.f32() - 1.0)));
        Vec::from_iter(values)
    };
    let mut rows = vec![
        row(0.0, 4.0),
        row(-300.0, 30.0),
        row(2000.0, 3.0),
        row(0.0, 65000.0),
        row(0.0, 1e-4),
        row(-65504.0, 0.0),
    ];
    for outlier in [0, cols - 1] {
        let mut values = row(0.0, 1.0);
        values[outlier] = f16::from_f32(30000.0);
        rows.push(values);
    }
    rows
}

/// Runs `name` on `rows`, with the `vectors` that layer norm takes.
fn run(gpu: Gpu, name: &str, rows: &[Vec<f16>], vectors: &[&[f16]]) -> Vec<Vec<f32>> {
    let cols = rows[0].len();
    let mut device = Device::new();
    let mut launch = Launch::new(examples(gpu).kernel(name).unwrap());
    launch = launch.slice(device.upload(&rows.concat()));
    for vector in vectors {
        launch = launch.slice(device.upload(vector));
    }
    let y = device.upload(&vec![-7f32; rows.len() * cols]);
    launch = launch.slice(y).value(cols);
    if !vectors.is_empty() {
        launch = launch.value(EPSILON);
    }
    let launch = launch.groups(rows.len() as u32).threads(256);
    device.launch(&launch).unwrap();
    Vec::from_iter(device.download(y).chunks(cols).map(<[f32]>::to_vec))
}

#[track_caller]
fn assert_close(got: &[f32], want: &[f64], absolute: f64, row: usize) {
    let cols = want.len();
    for (col, (&got, &want)) in got.iter().zip(want).enumerate() {
        let close = (f64::from(got) - want).abs() <= absolute + 1e-4 * want.abs();
        let agrees = close || (got.is_nan() && want.is_nan());
        assert!(
            agrees,
            "row {row}, column {col} of {cols}: {got}, not {want}"
        );
    }
}

fn check_softmax(gpu: Gpu, rows: &[Vec<f16>]) {
    for (index, (row, got)) in rows.iter().zip(run(gpu, "softmax", rows, &[])).enumerate() {
        let max = row
            .iter()
            .map(|v| v.to_f64())
            .fold(f64::NEG_INFINITY, f64::max);
        let powers = Vec::from_iter(row.iter().map(|v| (v.to_f64() - max).exp()));
        let sum: f64 = powers.iter().sum();
        assert_close(
            &got,
            &Vec::from_iter(powers.iter().map(|p| p / sum)),
            1e-30,
            index,
        );
    }
}

#[test]
fn softmax_matches_the_model() {
    each_simulated(|gpu| {
        for cols in COLUMNS {
            check_softmax(gpu, &hard_rows(cols));
        }
    });
}

#[test]
fn softmax_takes_masks_and_passes_nans_on() {
    let cols = 2100;
    let row = |value: f16, at: usize, rest: f16| {
        Vec::from_iter((0..cols).map(|col| if col == at { value } else { rest }))
    };
    let rows = [
        row(f16::MIN, 0, f16::NEG_INFINITY),
        row(f16::ONE, cols - 1, f16::NEG_INFINITY),
        row(f16::NEG_INFINITY, 0, f16::NEG_INFINITY),
        row(f16::NAN, 77, f16::ONE),
        row(f16::INFINITY, 77, f16::ONE),
    ];
    each_simulated(|gpu| check_softmax(gpu, &rows));
}

fn check_layer_norm(gpu: Gpu, rows: &[Vec<f16>]) {
    let cols = rows[0].len();
    let mut rng = rng(1);
    let [weight, bias] =
        [(); 2].map(|()| Vec::from_iter((0..cols).map(|_| f16::from_f32(4.0 * rng.f32() - 2.0))));
    let results = run(gpu, "layer_norm", rows, &[&weight, &bias]);
    for (index, (row, got)) in rows.iter().zip(results).enumerate() {
        let mean = row.iter().map(|v| v.to_f64()).sum::<f64>() / cols as f64;
        let deviations = Vec::from_iter(row.iter().map(|v| v.to_f64() - mean));
        let variance = deviations.iter().map(|d| d * d).sum::<f64>() / cols as f64;
        let scale = (variance + f64::from(EPSILON)).sqrt().recip();
        let want = |i: usize| deviations[i] * scale * weight[i].to_f64() + bias[i].to_f64();
        assert_close(&got, &Vec::from_iter((0..cols).map(want)), 1e-4, index);
    }
}

#[test]
fn layer_norm_matches_the_model() {
    each_simulated(|gpu| {
        for cols in COLUMNS {
            check_layer_norm(gpu, &hard_rows(cols));
        }
    });
}

#[test]
fn long_rows_keep_their_digits() {
    let rows = hard_rows(300_001);
    each(tests_host::simulated().into_iter().take(1), |gpu| {
        check_softmax(gpu, &rows);
        check_layer_norm(gpu, &rows);
    });
}

#[test]
fn a_launch_of_another_size_does_not_run() {
    each_simulated(|gpu| {
        let mut device = Device::new();
        let (x, y) = (device.alloc::<f16>(8), device.alloc::<f32>(8));
        let launch = Launch::new(examples(gpu).kernel("softmax").unwrap());
        let launch = launch.slice(x).slice(y).value(8usize);
        for (threads, kind) in [
            ([64, 1], ErrorKind::Trap),
            ([255, 1], ErrorKind::Trap),
            ([128, 2], ErrorKind::Trap),
            ([512, 1], ErrorKind::BadLaunch),
        ] {
            let error = device.launch(&launch.clone().threads(threads)).unwrap_err();
            assert_eq!(error.kind(), kind, "{threads:?}: {error}");
        }
        assert_eq!(device.download(y), [0.0; 8]);
    });
}

#[test]
fn they_have_two_barriers_and_no_call_flat_access_or_scratch() {
    each(built(), |gpu| {
        for name in ["softmax", "layer_norm"] {
            let kernel = examples(gpu).kernel(name).unwrap();
            let listing = kernel.disassembly().unwrap();
            let count = |part: &str| listing.matches(part).count();
            assert_eq!(count("s_barrier") - count("s_barrier_wait"), 2, "{name}");
            assert_eq!(count("s_swappc") + count("s_swap_pc"), 0, "{name}");
            // gfx8 reaches global memory with flat instructions.
            assert!(
                count("flat_") == 0 || gpu.chip().starts_with("gfx8"),
                "{name}"
            );
            assert_eq!(kernel.scratch_bytes(), 0, "{name}");
            // On RDNA, LLVM puts what would be scratch in LDS.
            assert!(kernel.lds_bytes() <= 1024, "{name}: {}", kernel.lds_bytes());
            assert_eq!(kernel.max_workgroup_size(), 256, "{name}");
        }
    });
}
