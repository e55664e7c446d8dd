//! Memory instructions, calls and the launch ABI.

use crate::support::{counting, launch, on_each_target, run_on, source};
use tests_host::{CodeObject, Device, rng};

fn widths(object: &CodeObject) {
    let mut random = rng(3);
    let input: Vec<_> = (0..768).map(|_| random.u32(..)).collect();
    let expect = |w: &[u32]| {
        let high = w[4] >> 16;
        let stored = [
            w[0] & !0xff00 | (high & 0xff) << 8,
            w[1] & 0xffff | high << 16,
            w[2],
            w[3],
        ];
        [
            stored,
            [
                (w[0] as i32 >> 24) as u32,
                (w[2] as i32 >> 16) as u32,
                w[0] >> 16 & 0xff | w[1] << 16,
                w[3],
            ],
        ]
    };
    let expected: Vec<_> = input[..512].chunks(8).flat_map(expect).flatten().collect();
    for space in ["global", "lds", "stack", "flat"] {
        let output = run_on(
            launch(object, &format!("widths_{space}")).threads(64),
            &input,
        )
        .unwrap();
        assert_eq!(output[..512], expected, "{space}");
    }
}

macro_rules! atomics {
    ($object:expr, $t:ident, $signed:ident) => {
        let mut random = rng(4);
        let input: Vec<_> = (0..16 + 100).map(|_| random.$t(..)).collect();
        let mut cells = input[..12].to_vec();
        for &v in &input[16..] {
            let [
                add,
                sub,
                and,
                or,
                xor,
                min,
                max,
                imin,
                imax,
                displaced,
                _,
                swapped,
            ] = cells[..]
            else {
                unreachable!()
            };
            cells = vec![
                add.wrapping_add(v),
                sub.wrapping_sub(v),
                and & (v | v >> 1 | v >> 2 | 0x505),
                or | v & 0xf0f0,
                xor ^ v,
                min.min(v),
                max.max(v),
                (imin as $signed).min(v as $signed) as $t,
                (imax as $signed).max(v as $signed) as $t,
                displaced.wrapping_add(v),
                cells[10],
                swapped.wrapping_add(v),
            ];
        }
        for space in ["global", "lds"] {
            let mut device = Device::new();
            let buffer = device.upload(&input);
            let name = format!("atomics_{space}_{}", stringify!($t));
            device
                .launch(&launch($object, &name).threads(100).pointer(buffer))
                .unwrap();
            let mut output = device.download(buffer);
            // Whichever value was swapped in last, it and the displaced ones are all there is.
            output[9] = output[9].wrapping_add(output[10]).wrapping_sub(input[10]);
            output[10] = input[10];
            assert_eq!(output[..12], cells, "{name}");
        }
    };
}

fn buffer_ranges(object: &CodeObject) {
    let output = run_on(launch(object, "buffer").threads(32), &counting(256)).unwrap();
    let stored = (0..128).map(|i| if i < 42 && i % 2 == 1 { 7 } else { i });
    let loaded = (0..128).map(|i| if i < 42 { i } else { 0 });
    assert_eq!(output, stored.chain(loaded).collect::<Vec<_>>());
}

fn calls_and_variables(object: &CodeObject) {
    let output = run_on(launch(object, "calls").threads(10), &counting(10)).unwrap();
    assert_eq!(output, [0, 3, 1, 7, 3, 13, 8, 19, 21, 3]);

    let mut device = Device::new();
    let count = device.alloc::<u32>(1);
    for expected in 1..4 {
        device
            .launch(&launch(object, "count_launches").threads(1).pointer(count))
            .unwrap();
        assert_eq!(device.download(count), [expected]);
    }

    let output = run_on(launch(object, "indexed").threads(8), &counting(128)).unwrap();
    assert!(
        output
            .iter()
            .zip(0..)
            .all(|(&word, i)| word == if i % 16 == 3 { i + 1011 } else { i })
    );
}

fn launch_shapes(object: &CodeObject) {
    let reversed = run_on(
        launch(object, "dynamic_lds").threads(150).dynamic_lds(600),
        &counting(150),
    )
    .unwrap();
    assert!(reversed.into_iter().eq((0..150).rev()));

    // Adding shows a workgroup that runs twice, as well as one that never runs.
    for seed in 0..4 {
        let grid = launch(object, "ids")
            .groups([4, 3, 2])
            .threads([5, 7, 3])
            .seed(seed);
        assert_eq!(run_on(grid, &[0; 2520]).unwrap(), counting(2520));
    }
}

fn copies(object: &CodeObject) {
    let input: Vec<_> = (100..164).collect();
    let output = run_on(launch(object, "copies").threads(32), &input).unwrap();
    let from_pointer = (0..32).map(|i| if (2..22).contains(&i) { 100 + i } else { 9 });
    let from_buffer = (100..110).chain([0; 10]).chain([9; 12]);
    assert_eq!(output, from_pointer.chain(from_buffer).collect::<Vec<_>>());
}

#[test]
fn memory_instructions_and_calls_give_what_the_source_says() {
    on_each_target(
        source!("memory.c"),
        |c| c,
        |gpu, object| {
            widths(object);
            atomics!(object, u32, i32);
            atomics!(object, u64, i64);
            let sums = run_on(launch(object, "float_atomics").threads(100), &[0; 2]).unwrap();
            assert_eq!(sums, [(4950.0f32 * 50.0).to_bits(); 2]);
            buffer_ranges(object);
            calls_and_variables(object);
            launch_shapes(object);
            if !gpu.chip().starts_with("gfx11") && !gpu.chip().starts_with("gfx12") {
                copies(object);
            }
            if gpu.chip() == "gfx950" {
                let output = run_on(launch(object, "wide_copies"), &counting(512)).unwrap();
                assert!(
                    (0..256).all(|i| output[i as usize] == if i % 4 == 3 { i } else { 256 + i })
                );
            }
        },
    );
}
