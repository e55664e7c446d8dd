//! The instruction that each constant pattern and each tree gets, on every target that is built.

use tests_host::{Gpu, build_source, built, each};

/// A call on the `u32` named `x`, and a part of each instruction that it must have.
type Pattern = (&'static str, &'static [&'static str]);

/// What AMD's manuals give each generation.
fn patterns(gpu: Gpu) -> Vec<Pattern> {
    let chip = gpu.chip();
    let rdna = chip.len() > "gfx942".len() && !chip.starts_with("gfx9");
    let shares_in_rows = matches!(chip, "gfx90a" | "gfx942" | "gfx950");
    let either = |on_rdna: &'static [&'static str], before| if rdna { on_rdna } else { before };
    let swizzle: &[&str] = &["ds_swizzle"];
    let rows = either(&["permlane"], &["row_bcast:15", "row_bcast:31"]);
    let mut patterns: Vec<Pattern> = vec![
        ("wave.shuffle_xor(x, 1)", &["quad_perm:[1,0,3,2]"]),
        ("wave.shuffle_xor(x, 4)", either(&["row_xmask:4"], swizzle)),
        ("wave.shuffle_xor(x, 8)", &["row_ror:8"]),
        ("wave.shuffle_xor(x, 15)", &["row_mirror"]),
        (
            "wave.shuffle_xor(x, 17)",
            either(&["v_permlanex16"], swizzle),
        ),
        ("wave.shuffle(x, 5)", &["v_readlane"]),
        ("wave.shuffle(x, x)", &["ds_bpermute"]),
        ("wave.shuffle_up(x, 1)", either(&["ds_"], &["wave_shr:1"])),
        ("wave.broadcast_first(x)", &["v_readfirstlane"]),
        ("wave.tiles::<4>().shuffle(x, 2)", &["quad_perm:[2,2,2,2]"]),
        (
            "wave.tiles::<8>().shuffle(x, 2)",
            either(&["dpp8:[2,2,2,2,2,2,2,2]"], swizzle),
        ),
        ("wave.tiles::<16>().shuffle_up(x, 3)", &["row_shr:3"]),
        ("wave.tiles::<16>().shuffle_down(x, 3)", &["row_shl:3"]),
        (
            "wave.tiles::<16>().shuffle(x, 3)",
            either(
                &["row_share:3"],
                if shares_in_rows {
                    &["row_newbcast:3"]
                } else {
                    swizzle
                },
            ),
        ),
        (
            "compat::shfl_xor_sync(!0, x, 2, 32)",
            &["quad_perm:[2,3,0,1]"],
        ),
        ("wave.reduce(x, Sum)", rows),
        ("wave.scan(x as i32, Min).exclusive", rows),
        (
            "wave.scan(f32::from_bits(x), Sum).inclusive.to_bits()",
            rows,
        ),
        ("wave.reduce(x as u64 * x as u64, Sum) >> 9", rows),
        ("full.reduce(f32::from_bits(x), Max).to_bits()", rows),
        ("full.scan(x as f64, Sum).exclusive", rows),
        (
            "full.tiles::<16>().reduce_each([x, !x, x * x], Max).iter().sum::<u32>()",
            &["_dpp"],
        ),
        ("compat::reduce_or_sync(!0, x)", rows),
    ];
    if gpu.wave_size() == 64 {
        let before: &[&str] = if chip == "gfx950" {
            &["v_permlane32_swap"]
        } else {
            &["ds_bpermute"]
        };
        patterns.push(("wave.shuffle_xor(x, 32)", either(&["v_permlane64"], before)));
    }
    patterns
}

#[test]
fn constant_patterns_and_trees_stay_in_registers_where_the_chip_allows() {
    each(built(), |gpu| {
        let patterns = patterns(gpu);
        let kernels = patterns.iter().enumerate().map(|(at, (call, _))| {
            format!(
                "#[workgroup(64)] fn k{at}(wg, data: *mut u32) {{ unsafe {{
                    let (wave, full, own) = (Wave::new(), wg.full_wave(), data.add(wg.thread() as usize));
                    let x = *own;
                    *own = ({call}) as u32;
                }} }}\n"
            )
        });
        let kernels = String::from_iter(kernels);
        let source = format!(
            "#![allow(unused)] use wavekit::{{compat, prelude::*}}; kernel! {{ {kernels} }}"
        );
        let object = build_source(&source, gpu).unwrap_or_else(|error| panic!("{error}"));
        for (at, (call, parts)) in patterns.into_iter().enumerate() {
            let kernel = object.kernel(&format!("k{at}")).unwrap();
            let listing = kernel.disassembly().unwrap();
            for part in parts {
                assert!(listing.contains(part), "no {part} in {call}:\n{listing}");
            }
            for slower in ["ds_bpermute", "ds_swizzle", "s_swappc", "s_swap_pc"] {
                let allowed = parts.iter().any(|part| slower.starts_with(part));
                assert!(
                    allowed || !listing.contains(slower),
                    "{slower} in {call}:\n{listing}"
                );
            }
            assert_eq!(
                (kernel.scratch_bytes(), kernel.lds_bytes()),
                (0, 0),
                "{call}"
            );
        }
    });
}
