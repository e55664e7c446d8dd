//! The reads with Hygon's layouts, against a tile that is joined and dealt out on the host.

use tests_host::{Device, Gpu, Launch, built, each, rng, simulated};
use wavekit_sim::ErrorKind;

use crate::{count, kernel};

const BYTES: usize = 4096;

/// A read's name in the kernels, the bytes of its element, and whether it is the `alt` form.
type Read = (&'static str, usize, bool);
const READS: [Read; 7] = [
    ("m32x8", 4, false),
    ("m32x16", 2, false),
    ("alt", 2, true),
    ("m32x32", 1, false),
    ("f32", 4, false),
    ("f16", 2, false),
    ("u8", 1, false),
];

fn each_wave64(mut gpus: Vec<Gpu>, test: impl Fn(Gpu) + Sync) {
    gpus.retain(|gpu| gpu.wave_size() == 64);
    each(gpus, test);
}

/// What the lanes get of a row-major tile of 32 columns, one lane after another.
fn deal(tile: &[u8], (_, bytes, alt): Read) -> Vec<u8> {
    let mut lanes = vec![Vec::new(); 64];
    for column in 0..32 {
        for (row, elements) in tile.chunks(32 * bytes).enumerate() {
            let lane = 16 * (row * bytes / 8) + if alt { column / 2 } else { column % 16 };
            lanes[lane].extend(&elements[column * bytes..][..bytes]);
        }
    }
    lanes.concat()
}

/// The tile at a row and a column of a matrix, with zeros outside the matrix.
fn cut(data: &[u8], bytes: usize, [columns, stride, row, column]: [usize; 4]) -> Vec<u8> {
    let byte = |at: usize| {
        let (row, column) = (row + at / bytes / 32, column + at / bytes % 32);
        let found = data.get((row * stride + column) * bytes + at % bytes);
        found.filter(|_| column < columns).map_or(0, |&byte| byte)
    };
    Vec::from_iter((0..1024).map(byte))
}

fn random_bytes(seed: u64) -> Vec<u8> {
    let mut data = vec![0; BYTES];
    rng(seed).fill(&mut data);
    data
}

/// Runs a read's kernel in the given `form`, and returns what its threads got.
fn run(
    gpu: Gpu,
    (name, bytes, _): Read,
    form: &str,
    data: &[u8],
    places: &[u32],
) -> Result<Vec<u8>, ErrorKind> {
    let kernel = kernel(&format!("{name}_{form}"), gpu);
    let threads = kernel.max_workgroup_size();
    let mut device = Device::new();
    let (data, out) = (
        device.upload(data),
        device.alloc::<u8>(16 * threads as usize),
    );
    let mut launch = Launch::new(kernel)
        .threads(threads)
        .pointer(data)
        .value((BYTES / bytes) as u64);
    if !places.is_empty() {
        launch = launch.slice(device.upload(places));
    }
    let launch = launch.pointer(out).value((out.len() / bytes) as u64);
    device.launch(&launch).map_err(|error| error.kind())?;
    Ok(device.download(out))
}

#[test]
fn each_lane_names_any_chunk() {
    each_wave64(simulated(), |gpu| {
        let (data, mut random) = (random_bytes(1), rng(2));
        for read in READS {
            let scattered = Vec::from_iter((0..128).map(|_| random.usize(..BYTES / 16)));
            for chunks in [Vec::from_iter(0..128), vec![BYTES / 16 - 1; 128], scattered] {
                let starts =
                    Vec::from_iter(chunks.iter().map(|chunk| (chunk * 16 / read.1) as u32));
                let tiles = Vec::from_iter(
                    chunks
                        .iter()
                        .flat_map(|chunk| &data[chunk * 16..][..16])
                        .copied(),
                );
                let expected = Vec::from_iter(tiles.chunks(1024).flat_map(|tile| deal(tile, read)));
                assert_eq!(
                    run(gpu, read, "by_lane", &data, &starts),
                    Ok(expected),
                    "{read:?}"
                );
            }
        }
    });
}

#[test]
fn a_tile_by_base_and_stride_has_zeros_outside_its_matrix() {
    let views = [
        [32, 32, 0, 0],
        [64, 80, 3, 24],
        [64, 80, 0, 1],
        [33, 33, 1, 0],
        [32, 0, 9, 0],
        [40, 40, 0, 16],
        [32, 300, 0, 0],
        [32, 32, 5000, 0],
    ];
    each_wave64(simulated(), |gpu| {
        let data = random_bytes(3);
        for &read in &READS[..4] {
            for view in views {
                let expected = deal(&cut(&data, read.1, view), read).repeat(2);
                let got = run(gpu, read, "by_stride", &data, &view.map(|n| n as u32));
                assert_eq!(got, Ok(expected), "{read:?} of {view:?}");
            }
            let expected = deal(&cut(&data, read.1, [64, 72, 1, 32]), read);
            assert_eq!(
                run(gpu, read, "fixed", &data, &[]),
                Ok(expected),
                "{read:?}"
            );
        }
    });
}

#[test]
fn a_chunk_that_is_misaligned_or_outside_traps() {
    each_wave64(simulated(), |gpu| {
        for read in &READS[..4] {
            for bad in [1, (BYTES / read.1) as u32, 1 << 31] {
                let mut starts = [0; 128];
                starts[77] = bad;
                let got = run(gpu, *read, "by_lane", &random_bytes(4), &starts);
                assert_eq!(got, Err(ErrorKind::Trap), "{read:?} at {bad}");
            }
        }
    });
}

#[test]
fn a_read_with_an_idle_lane_traps() {
    each_wave64(simulated(), |gpu| {
        for (lanes, fault) in [(0_u32, None), (63, Some(ErrorKind::Trap)), (64, None)] {
            let mut device = Device::new();
            let data = device.upload(&[0_u16; 512]);
            let launch = Launch::new(kernel("some_lanes_read", gpu)).threads(64);
            let result = device.launch(&launch.slice(data).slice(data).value(lanes));
            assert_eq!(result.err().map(|error| error.kind()), fault);
        }
    });
}

#[test]
fn a_fixed_tile_takes_no_shuffle_and_gfx950_transposes() {
    each_wave64(built(), |gpu| {
        let transposes = gpu.chip() == "gfx950";
        for (name, bytes, alt) in &READS[..4] {
            let [fixed, by_lane] =
                ["fixed", "by_lane"].map(|form| kernel(&format!("{name}_{form}"), gpu));
            let transposed = if transposes && *bytes < 4 && !alt {
                2
            } else {
                0
            };
            let most = if transposed > 0 {
                2
            } else if *alt {
                4
            } else {
                16 / bytes
            };
            let reads = count(fixed, "ds_read") + count(fixed, "ds_load");
            assert!((1..=most).contains(&reads), "{name}: {reads} reads");
            assert_eq!(count(fixed, "ds_bpermute"), 0, "{name}");
            for kernel in [fixed, by_lane] {
                assert_eq!(count(kernel, "ds_read_b64_tr"), transposed, "{name}");
                assert_eq!(
                    (kernel.scratch_bytes(), kernel.lds_bytes()),
                    (0, BYTES as u32)
                );
            }
        }
    });
}
