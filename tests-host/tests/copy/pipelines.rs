//! The pipeline, for every kind of tile count.

use crate::{elements, launch, random_bytes, source, zero_filled};
use tests_host::{Buffer, Device, each_simulated, rng};
use wavekit_sim::ErrorKind;

/// What `out` holds where the closure wrote nothing.
const UNTOUCHED: u8 = 0x77;

#[test]
fn every_tile_arrives_once_and_ends_in_zeros() {
    // The kernel, the size of an element, the elements of a tile, and the threads if they are free.
    let kernels = [
        ("flat", 4, 1024, None),
        ("three_stages", 4, 256, None),
        ("tiny_tiles", 4, 12, None),
        ("partial_wave", 4, 420, None),
        ("large_tiles", 4, 1100, None),
        ("halves", 2, 512, None),
        ("bytes", 1, 480, None),
        ("any_size", 4, 300, Some(7)),
        ("any_size", 4, 300, Some(200)),
    ];
    each_simulated(|gpu| {
        let mut rng = rng(3);
        for (name, size, tile, threads) in kernels {
            let ragged = [
                (1, 0),
                (2 * tile - 1, 0),
                (4 * tile + 3, 0),
                (2 * tile + 6, 1),
            ];
            let whole = [0, 1, 2, 5].map(|tiles| (tiles * tile, 0));
            for (len, skip) in whole.into_iter().chain(ragged) {
                let data = random_bytes(&mut rng, len * size);
                let written = len.next_multiple_of(tile) * size;
                let mut device = Device::new();
                let from = source(&mut device, &data, size, skip);
                let out = device.upload(&vec![UNTOUCHED; written + tile * size]);
                let mut launch = launch(name, gpu).seed(rng.u64(..));
                if let Some(threads) = threads {
                    launch = launch.threads(threads);
                }
                device
                    .launch(&launch.slice(from).slice(elements(out, size)))
                    .unwrap();
                let expected = zero_filled(&data, 0, written).chain(vec![UNTOUCHED; tile * size]);
                assert!(
                    expected.eq(device.download(out)),
                    "{name}: {len} after {skip}"
                );
            }
        }
    });
}

#[test]
fn strided_tiles_walk_down_and_across() {
    each_simulated(|gpu| {
        let mut rng = rng(4);
        let all = usize::MAX;
        for (len, row, step, limit) in [
            (50 * 40, 40, 24 * 40, all),
            (24 * 48, 48, 16, 3),
            (30 * 21, 21, 24 * 21, all),
            (20 * 40 + 1, 40, 17, 4),
            (40, 0, 16, all),
            (900, 16, 384, 0),
        ] {
            let data = random_bytes(&mut rng, 2 * len);
            let tiles = len.div_ceil(step).min(limit);
            let mut device = Device::new();
            let from = source(&mut device, &data, 2, 0);
            let out = device.upload(&vec![UNTOUCHED; (tiles + 1) * 768]);
            let launch = launch("strided", gpu).slice(from).slice(elements(out, 2));
            device
                .launch(&launch.value(row).value(step).value(limit))
                .unwrap();
            let rows = (0..tiles).flat_map(|tile| (0..24).map(move |r| tile * step + r * row));
            let expected = rows.flat_map(|first| zero_filled(&data, 2 * first, 32));
            assert!(
                expected.chain([UNTOUCHED; 768]).eq(device.download(out)),
                "{row} {step}"
            );
        }
    });
}

/// The two tiles lie in two allocations, and the slice spans the gap between them.
#[test]
fn a_source_can_be_longer_than_4_gib() {
    each_simulated(|gpu| {
        let mut device = wavekit_sim::Device::new();
        let data = Vec::from_iter(1..=700_u16);
        let (first, second) = (device.upload(&data[..384]), device.upload(&data[384..]));
        let step = (second.address() - first.address()) as usize / 2;
        assert!(2 * step >= 1 << 32);
        let from = Buffer::<u16>::from_raw_parts(first.address(), step + second.len());
        let out = device.upload(&[1_u16; 768]);
        let launch = launch("strided", gpu).slice(from).slice(out);
        let launch = launch.value(16_usize).value(step).value(usize::MAX);
        device.launch(&launch).unwrap();
        assert_eq!(device.download(out), [data, vec![0; 68]].concat());
    });
}

#[test]
fn a_closure_may_load_store_and_reduce() {
    each_simulated(|gpu| {
        let mut rng = rng(5);
        for (a_len, b_len) in [(3 * 512, 3 * 128), (700, 4 * 128 + 1), (2000, 0), (0, 0)] {
            let a = Vec::from_iter((0..a_len).map(|_| rng.u32(..)));
            let b = Vec::from_iter((0..b_len).map(|_| rng.u16(..)));
            let table = Vec::from_iter((0..16).map(|_| rng.u32(..)));
            let mut device = Device::new();
            let out = device.alloc::<u32>(4096 + 128);
            let launch = launch("busy", gpu)
                .slice(device.upload(&a))
                .slice(device.upload(&b));
            let launch = launch.slice(device.upload(&table)).slice(out);
            device.launch(&launch.seed(rng.u64(..))).unwrap();

            let mut expected = Vec::new();
            for tile in 0..a.len().div_ceil(512).max(b.len().div_ceil(128)) {
                let values = Vec::from_iter((tile * 128..(tile + 1) * 128).rev().map(|at| {
                    let first = b.get(at).map_or(0, |&half| u32::from(half));
                    let value = a.iter().skip(4 * at).take(4).fold(first, |sum, x| sum ^ x);
                    match value % 3 {
                        0 => value ^ table[value as usize % 16],
                        _ => value,
                    }
                }));
                let most = values.iter().max().unwrap();
                expected.extend(values.repeat(2).iter().map(|value| value ^ most));
            }
            expected.resize(4096, 0);
            assert!(device.download(out)[..4096] == expected, "{a_len} {b_len}");
        }
    });
}

#[test]
fn two_sources_keep_in_step_and_too_little_lds_traps() {
    each_simulated(|gpu| {
        let mut rng = rng(6);
        let [a, b] = [5000, 4500].map(|len| Vec::from_iter((0..len).map(|_| rng.u32(..1000))));
        let mut device = Device::new();
        let out = device.alloc::<u32>(1);
        let launch = launch("dot", gpu)
            .slice(device.upload(&a))
            .slice(device.upload(&b))
            .slice(out);
        device.launch(&launch.clone().value(2048_usize)).unwrap();
        assert_eq!(
            device.download(out),
            [a.iter().zip(&b).map(|(a, b)| a * b).sum::<u32>()]
        );
        let error = device.launch(&launch.value(2047_usize)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Trap);
    });
}
