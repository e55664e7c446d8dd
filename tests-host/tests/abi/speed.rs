//! A caller's constants pick the fast paths, and a kernel pays only for what it calls.

use tests_host::{Clang, Language, each, each_simulated};

use crate::support::{LANGUAGES, compile, instructions, main_targets};

const SHUFFLES: &str = "
#define MOVE(name, call) KERNEL name(GLOBAL u32 *x) { u32 v = x[PLACE(x)]; x[PLACE(x)] = call; }
MOVE(plain, ~v)
MOVE(xor_1, wk_shfl_xor_u32(v, 1, 64))
MOVE(xor_2, wk_shfl_xor_sync_i32(~0ul, v, 2, 32))
MOVE(xor_8, BITS(u32, wk_shfl_xor_f32(BITS(f32, v), 8, 16)))
MOVE(masked_sum, wk_reduce_add_sync_u32(~0ul, v))
MOVE(wave_sum, wk_wave_reduce_add_u32(v))
MOVE(group_sum, wk_workgroup_reduce_add_u32(v) + wk_workgroup_scan_max_i64(v))

KERNEL butterfly(GLOBAL f32 *x) {
    f32 v = x[PLACE(x)];
    for (int distance = 16; distance > 0; distance /= 2) v += wk_shfl_xor_f32(v, distance, 32);
    x[PLACE(x)] = v;
}
";

fn count(code: &[String], part: &str) -> usize {
    code.iter().filter(|line| line.contains(part)).count()
}

#[test]
fn constant_shuffles_and_masks_take_the_fast_path() {
    let Some(clang) = Clang::get() else { return };
    let check = |gpu, language| {
        let object = compile(clang, language, SHUFFLES, gpu, "-O3");
        let code = |name| instructions(&object, name);
        for name in ["xor_1", "xor_2", "xor_8"] {
            let moves = code(name);
            assert_eq!(count(&moves, "v_mov_b32_dpp"), 1, "{moves:#?}");
            assert_eq!(moves.len(), code("plain").len(), "{moves:#?}");
        }
        assert_eq!(code("masked_sum"), code("wave_sum"));

        // The loop has no pragma, and its distances are constants only once it is unrolled.
        let butterfly = code("butterfly");
        let slow = count(&butterfly, "bpermute") + count(&butterfly, "branch");
        assert!(
            slow == 0 && count(&butterfly, "_dpp") >= 3,
            "{butterfly:#?}"
        );
    };
    each_simulated(|gpu| check(gpu, Language::C));
    each(main_targets(), |gpu| {
        LANGUAGES[1..].iter().for_each(|&l| check(gpu, l))
    });
}

#[test]
fn only_a_kernel_that_calls_a_workgroup_function_has_lds() {
    let Some(clang) = Clang::get() else { return };
    each(main_targets(), |gpu| {
        for level in ["-O3", "-O0"] {
            let object = compile(clang, Language::C, SHUFFLES, gpu, level);
            for kernel in object.kernels() {
                let bytes = if kernel.name() == "group_sum" {
                    1024
                } else {
                    0
                };
                assert_eq!(kernel.lds_bytes(), bytes, "{} {level}", kernel.name());
            }
        }
    });
}
