//! The examples' products, decoding and short rows, at awkward sizes.

use half::f16;
use tests_host::products::{attend, gemm_grid};
use tests_host::quantised::random_halves;
use tests_host::suite::exhaustive;
use tests_host::{
    Device, Gpu, Kernel, Launch, built_once, each, each_simulated, examples, full_tier, rng, root,
    simulated,
};

use crate::streams::{laid_out, product, small, upload};

/// Calls `test` with a finder of the further instances, in the full tier. An exhaustive run has a chip
/// of each kind of matrix unit.
pub fn with_variants(test: impl Fn(Gpu, &dyn Fn(&str) -> &'static Kernel) + Sync) {
    let mut gpus = simulated();
    let chips = ["gfx942", "gfx1100", "gfx950", "gfx1201"];
    let chips = &chips[..if exhaustive() { 4 } else { 2 }];
    gpus.retain(|gpu| full_tier() && chips.contains(&&*gpu.to_string()));
    each(gpus, |gpu| {
        let object = built_once(&root().join("examples"), gpu, &["variants"]);
        for kernel in object.kernels() {
            assert_eq!(kernel.scratch_bytes(), 0, "{}", kernel.name());
        }
        test(gpu, &|name| object.kernel(name).unwrap());
    });
}

pub fn launch(kernel: &Kernel) -> Launch<'_> {
    Launch::new(kernel)
        .threads(kernel.max_workgroup_size())
        .with_all_checks()
}

#[track_caller]
pub fn assert_close(got: &[f32], want: &[f64], tolerance: f64, case: &str) {
    assert_eq!(got.len(), want.len());
    let wrong = (0..got.len())
        .find(|&at| got[at].is_nan() || (f64::from(got[at]) - want[at]).abs() > tolerance);
    assert_eq!(wrong.map(|at| (at, got[at], want[at])), None, "{case}");
}

fn check_gemm(kernel: &Kernel, [element, sum]: [&str; 2], [m, n, k]: [usize; 3]) {
    let (mut rng, mut device) = (rng(k as u64), Device::new());
    let [a, b, bias] = [m * k, k * n, n].map(|len| small(&mut rng, len));
    let (mut want, has_bias) = (product(&a, &b, [m, n, k]), kernel.name() == "gemm_relu");
    if has_bias {
        want = Vec::from_iter((0..m * n).map(|at| (want[at] + bias[at % n]).max(0)));
    }
    let b = laid_out(&b, [k, n], kernel.name() != "gemm_kn", 0);
    let [[a, _], [b, _]] = [a, b].map(|values| upload(&mut device, element, &values, 0));
    let [[c, got], [_, want]] =
        [vec![7; m * n], want].map(|values| upload(&mut device, sum, &values, 0));
    let mut launch = launch(kernel).groups(gemm_grid(kernel, m, n));
    launch = launch.slice(a).slice(b).slice(c).value(n).value(k);
    if has_bias {
        launch = launch.slice(upload(&mut device, "f32", &bias, 0)[0]);
    }
    device.launch(&launch).unwrap();
    assert!(
        device.download(got) == device.download(want),
        "{} of {m} x {n} x {k}",
        kernel.name()
    );
}

#[test]
fn gemm_is_exact_at_any_size() {
    each_simulated(|gpu| {
        for sizes in [[257, 40, 72], [5, 259, 33], [1, 1, 1], [3, 2, 0]] {
            check_gemm(examples(gpu).kernel("gemm").unwrap(), ["f16", "f32"], sizes);
        }
    });
}

#[test]
fn so_are_its_other_types_its_other_orientation_and_its_epilogue() {
    with_variants(|_, kernel| {
        for (name, types) in [
            ("gemm_kn", ["f16", "f32"]),
            ("gemm_bf16", ["bf16", "f32"]),
            ("gemm_i8", ["i8", "i32"]),
            ("gemm_e4m3", ["e4m3", "f32"]),
            ("gemm_relu", ["f16", "f16"]),
        ] {
            check_gemm(kernel(name), types, [131, 136, 144]);
            check_gemm(kernel(name), types, [7, 9, 11]);
        }
    });
}

fn random(seed: u64, len: usize) -> (Vec<f16>, Vec<f64>) {
    let halves = random_halves(&mut rng(seed), len, 2.0);
    (
        halves.clone(),
        Vec::from_iter(halves.iter().map(|x| x.to_f64())),
    )
}

#[test]
fn decoding_follows_each_sequences_pages() {
    const PAGE: usize = 32 * 128;
    let (lengths, heads) = ([0_u32, 1, 33, 96], 2);
    let table = [9_u32, 9, 9, 2, 9, 9, 3, 0, 9, 1, 3, 0];
    with_variants(|_, kernel| {
        for group in [1, 5, 16] {
            let mut device = Device::new();
            let [q, k, v] = [(1, group * 128), (2, PAGE), (3, PAGE)]
                .map(|(seed, len)| random(seed, 4 * heads * len));
            let y = device.upload(&vec![f32::NAN; q.0.len()]);
            let launch = launch(kernel("decode")).groups([heads as u32, 4]);
            let launch = [&q, &k, &v]
                .iter()
                .fold(launch, |launch, it| launch.slice(device.upload(&it.0)));
            let launch = launch
                .slice(y)
                .slice(device.upload(&table))
                .slice(device.upload(&lengths));
            device
                .launch(&launch.value(3_u32).value(group as u32))
                .unwrap();
            let want = q.1.chunks(128).enumerate().flat_map(|(row, query)| {
                let (sequence, head) = (row / group / heads, row / group % heads);
                let place = |at: usize| {
                    (table[3 * sequence + at / PAGE] as usize * heads + head) * PAGE + at % PAGE
                };
                let [k, v] = [&k.1, &v.1].map(|all| {
                    Vec::from_iter((0..128 * lengths[sequence] as usize).map(|at| all[place(at)]))
                });
                attend(query, &k, &v)
            });
            assert_close(
                &device.download(y),
                &Vec::from_iter(want),
                3e-3,
                &format!("groups of {group}"),
            );
        }
    });
}

#[test]
fn short_rows_take_any_length_up_to_their_own() {
    let names = "softmax_wave_1024 softmax_1024 softmax_4096 softmax_8192 layer_norm_wave_768 layer_norm_768 layer_norm_4096";
    with_variants(|_, kernel| {
        for name in names.split(' ') {
            let (most, is_norm): (usize, _) = (
                name.rsplit('_').next().unwrap().parse().unwrap(),
                name.starts_with("layer"),
            );
            for cols in [1, 7, 259, most - 1, most, most + 1] {
                let mut device = Device::new();
                let [x, weight, bias] =
                    [(1, 2 * cols), (2, cols), (3, cols)].map(|(seed, len)| random(seed, len));
                let y = device.upload(&vec![f32::NAN; 2 * cols]);
                let launch = launch(kernel(name)).groups(2).slice(device.upload(&x.0));
                let launch = if is_norm {
                    let launch = launch
                        .slice(device.upload(&weight.0))
                        .slice(device.upload(&bias.0));
                    launch.slice(y).value(cols as u32).value(1e-5_f32)
                } else {
                    launch.slice(y).value(cols as u32)
                };
                assert_eq!(
                    device.launch(&launch).is_ok(),
                    cols <= most,
                    "{name} of {cols}"
                );
                let want = x.1.chunks(cols).flat_map(|row| {
                    let mean = |f: &dyn Fn(f64) -> f64| {
                        row.iter().map(|&x| f(x)).sum::<f64>() / cols as f64
                    };
                    let (middle, total) = (mean(&|x| x), mean(&f64::exp) * cols as f64);
                    let deviation = (mean(&|x| (x - middle).powi(2)) + 1e-5).sqrt();
                    Vec::from_iter((0..cols).map(|at| match is_norm {
                        true => (row[at] - middle) / deviation * weight.1[at] + bias.1[at],
                        false => row[at].exp() / total,
                    }))
                });
                if cols <= most {
                    let tolerance = if is_norm { 1e-4 } else { 1e-4 / cols as f64 };
                    assert_close(
                        &device.download(y),
                        &Vec::from_iter(want),
                        tolerance,
                        &format!("{name} of {cols}"),
                    );
                }
            }
        }
    });
}
