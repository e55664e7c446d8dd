//! Cross-lane instructions against the patterns of AMD's manuals.

use crate::support::{launch, on_each_target, run_on, source};

const KEPT: u32 = 7;
const INACTIVE: u32 = 5;

/// What `lane` ends up with in the kernel `name`.
fn expected(name: &str, lane: u32, wave_size: u32, wide_permute: bool) -> u32 {
    let (row, column) = (lane / 16, lane % 16);
    let from = |source: u32, otherwise: u32| {
        if source == INACTIVE {
            otherwise
        } else {
            100 + source
        }
    };
    let when = |condition: bool, source: u32, otherwise| {
        if condition {
            from(source, otherwise)
        } else {
            otherwise
        }
    };
    match name {
        "quad_reverse" => from(lane ^ 3, KEPT),
        "row_shl_3" => when(column < 13, lane + 3, 0),
        "row_shr_2_masked" => when(
            row % 2 == 0 && (4..12).contains(&column),
            lane.wrapping_sub(2),
            KEPT,
        ),
        "row_ror_4" => from(16 * row + (column + 12) % 16, KEPT),
        "row_mirror" | "permlane16" => from(16 * row + 15 - column, KEPT),
        "row_half_mirror" => from(lane / 8 * 8 + 7 - lane % 8, KEPT),
        "row_share_3" => from(16 * row + 3, KEPT),
        "wave_shl" => when(lane < 63, lane + 1, KEPT),
        "wave_ror" => from((lane + 63) % 64, KEPT),
        "row_bcast_15" => when(row % 2 == 1, lane.wrapping_sub(column + 1), KEPT),
        "row_bcast_31" => when(row >= 2, 31, KEPT),
        "dpp8_reverse" => from(lane ^ 7, 0),
        "permlanex16" => from(lane ^ 16, 0),
        "swizzle_bits" => from((lane & !2 | 4) ^ 1, 0),
        "swizzle_quad" => from(lane ^ 3, 0),
        "swizzle_rotate" => from(lane / 32 * 32 + (lane + 3) % 32, 0),
        "bpermute" | "permute" | "row_xmask_9" => from(lane ^ 9, 0),
        "bpermute_far" if wide_permute => from((lane + 32) % wave_size, 0),
        "bpermute_far" => 100 + lane,
        "readlane" => 217,
        "rank" => lane - u32::from(lane > INACTIVE),
        _ => panic!("no model of {name}"),
    }
}

#[test]
fn lanes_read_their_documented_sources() {
    on_each_target(
        source!("lanes.c"),
        |c| c,
        |gpu, object| {
            let size = gpu.wave_size();
            let wide_permute = !matches!(gpu.chip(), "gfx1030" | "gfx1100");
            let input: Vec<_> = (100..100 + size).collect();
            for name in object
                .kernels()
                .iter()
                .map(|kernel| kernel.name())
                .filter(|&name| name != "swaps")
            {
                let model = |lane| {
                    if lane == INACTIVE {
                        100 + lane
                    } else {
                        expected(name, lane, size, wide_permute)
                    }
                };
                assert_eq!(
                    run_on(launch(object, name), &input).unwrap(),
                    (0..size).map(model).collect::<Vec<_>>(),
                    "{name}"
                );
            }
            if gpu.chip() == "gfx950" {
                let swapped = |lane: u32, block: u32| match lane / block % 2 {
                    0 => [lane, lane + block],
                    _ => [100 + lane - block, 100 + lane],
                };
                let model: Vec<_> = (0..64)
                    .flat_map(|lane| [swapped(lane, 16), swapped(lane, 32)])
                    .flatten()
                    .collect();
                assert_eq!(run_on(launch(object, "swaps"), &[0; 256]).unwrap(), model);
            }
        },
    );
}
