//! AMD's own collectives give the true sums and scans, with every check on.

use crate::support::{on_each_target, source};
use bytemuck::Pod;
use half::f16;
use std::fmt::Debug;
use tests_host::{CodeObject, Device, Launch, rng};

fn check<T: Pod + PartialEq + Debug>(
    object: &CodeObject,
    name: &str,
    make: fn(u64) -> T,
    identity: T,
    op: fn(T, T) -> T,
) {
    let kernel = object.kernel(name).unwrap();
    let mut random = rng(2);
    for threads in [1, 20, 64, 100, 192] {
        let values: Vec<_> = (0..threads).map(|_| make(random.u64(..))).collect();
        let mut expected = Vec::new();
        for wave in values.chunks(kernel.wave_size() as usize) {
            let fold = |end: usize| wave[..end].iter().copied().fold(identity, op);
            expected
                .extend((0..wave.len()).map(|lane| [fold(wave.len()), fold(lane + 1), fold(lane)]));
        }
        let mut device = Device::new();
        let (input, output) = (device.upload(&values), device.alloc::<[T; 3]>(values.len()));
        device
            .launch(
                &Launch::new(kernel)
                    .threads(threads)
                    .pointer(input)
                    .pointer(output),
            )
            .unwrap();
        assert_eq!(
            device.download(output),
            expected,
            "{name} of {threads} threads"
        );
    }
}

fn workgroup_sums(object: &CodeObject) {
    for (seed, shape) in (0..).zip([[1, 1, 1], [64, 1, 1], [320, 1, 1], [16, 4, 2], [1024, 1, 1]]) {
        let size: u32 = shape.iter().product();
        let mut device = Device::new();
        let output = device.alloc::<u32>(6 * size as usize);
        let launch = Launch::new(object.kernel("workgroup_sum").unwrap())
            .groups([3, 1, 2])
            .threads(shape);
        device.launch(&launch.seed(seed).pointer(output)).unwrap();
        assert_eq!(
            device.download(output),
            vec![size * (size + 1) / 2; output.len()],
            "{shape:?}"
        );
    }
}

#[test]
fn ockl_gives_the_true_sums_and_scans() {
    on_each_target(
        source!("ockl.c"),
        |c| c.ockl(),
        |_, object| {
            check(object, "add_u32", |x| x as u32, 0, u32::wrapping_add);
            check(object, "add_u64", |x| x, 0, u64::wrapping_add);
            // Small whole numbers add exactly in any order.
            check(
                object,
                "add_f32",
                |x| f32::from(x as i16),
                0.0,
                |a, b| a + b,
            );
            check(
                object,
                "add_f64",
                |x| f64::from(x as i32),
                0.0,
                |a, b| a + b,
            );
            check(
                object,
                "add_f16",
                |x| f16::from(x as u8 % 16),
                f16::ZERO,
                |a, b| a + b,
            );
            check(object, "min_i32", |x| x as i32, i32::MAX, i32::min);
            check(
                object,
                "max_f32",
                |x| x as i32 as f32,
                f32::NEG_INFINITY,
                f32::max,
            );
            check(object, "xor_u64", |x| x, 0, |a, b| a ^ b);
            workgroup_sums(object);
        },
    );
}
