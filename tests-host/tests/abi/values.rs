//! The kernels of `kernels/values.c`, in each language, with and without optimisation.

use tests_host::{Clang, CodeObject, each};
use wavekit_sim::ErrorKind;

use crate::support::{LANGUAGES, compile, main_targets, run};

#[test]
fn known_faults_and_barriers() {
    let Some(clang) = Clang::get() else { return };
    each(main_targets(), |gpu| {
        for (language, level) in LANGUAGES.into_iter().flat_map(|l| [(l, "-O3"), (l, "-O0")]) {
            println!("{language:?} {level} on {gpu}");
            let object = compile(
                clang,
                language,
                include_str!("kernels/values.c"),
                gpu,
                level,
            );
            a_value_may_be_unset_in_other_lanes(&object, gpu.wave_size());
            uniform_and_per_lane_funnel_shifts(&object);
            bitwise_reductions_need_no_suffix(&object);
            each_barrier_orders_lds(&object);
            a_bad_width_or_thread_traps(&object);
        }
    });
}

fn a_value_may_be_unset_in_other_lanes(object: &CodeObject, wave: u32) {
    let mut x = vec![0_u64; 2 + 6 * wave as usize];
    x[1] = 64;
    let x = run(object.kernel("unset_elsewhere").unwrap(), wave, &x).unwrap();
    assert_eq!(x[2..], vec![77; 6 * wave as usize]);
}

fn uniform_and_per_lane_funnel_shifts(object: &CodeObject) {
    let (hi, lo) = (0x0123_4567_u32, 0x89AB_CDEF);
    let mut x = vec![lo, hi, 0, 4, 32];
    x.resize(41, 0);
    let x = run(object.kernel("funnels").unwrap(), 3, &x).unwrap();
    let by_4 = [0x1234_5678, 0x1234_5678, 0x789A_BCDE, 0x789A_BCDE];
    let expected = [[hi, hi, lo, lo], by_4, [hi, lo, lo, hi]].concat();
    assert_eq!(x[5..], expected.repeat(3));
}

fn bitwise_reductions_need_no_suffix(object: &CodeObject) {
    let x = [0b1001_u32, 0b1011, 0b1101, 0b1011].map(|value| [value, 0, 0]);
    let x = run(object.kernel("unsuffixed").unwrap(), 4, &x).unwrap();
    assert_eq!(x, [[0b1001, 0b1111, 0b0100]; 4]);
}

fn each_barrier_orders_lds(object: &CodeObject) {
    let x = run(object.kernel("barriers").unwrap(), 128, &[[0_i32; 6]; 128]).unwrap();
    for (t, got) in (0..).zip(x) {
        let (far, near) = (128 - t, (t ^ 31) + 1);
        assert_eq!(
            got,
            [far, far + 43_000, far + 2000, far + 1000, near, near + 1]
        );
    }
}

fn a_bad_width_or_thread_traps(object: &CodeObject) {
    let kernel = object.kernel("bad_width").unwrap();
    let with = |width: u32, thread| run(kernel, 2, &[width, thread, 0, 0]).map_err(|e| e.kind());
    assert_eq!(with(2, 1), Ok(vec![2, 1, 2, 1]));
    for (width, thread) in [(0, 1), (6, 1), (2, 2)] {
        assert_eq!(with(width, thread), Err(ErrorKind::Trap));
    }
}
