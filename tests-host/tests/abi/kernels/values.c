/* Faults that other libraries have had in C, and the functions that the model does not describe. */

KERNEL unset_elsewhere(GLOBAL u64 *x) {
    u32 narrow;
    f64 wide;
    if (LANE == 0) narrow = 77, wide = 77;
    u32 from = x[0], width = x[1];
    GLOBAL u64 *to = x + 2 + 6 * THREAD;
    to[0] = wk_shfl_u32(narrow, 0, 64);
    to[1] = wk_shfl_sync_u32(~0ul, narrow, from, width);
    to[2] = wk_shfl_f64(wide, 0, 64);
    to[3] = wk_wave_broadcast_u32(narrow, 0);
    to[4] = wk_wave_broadcast_first_f64(wide);
    to[5] = wk_workgroup_broadcast_u32(narrow, 0);
}

#define SHIFTS(to, lo, hi, by)                  \
    (to)[0] = wk_funnelshift_l(lo, hi, by);     \
    (to)[1] = wk_funnelshift_lc(lo, hi, by);    \
    (to)[2] = wk_funnelshift_r(lo, hi, by);     \
    (to)[3] = wk_funnelshift_rc(lo, hi, by);

/* x holds lo, hi and three counts. Thread 0 shifts uniform and constant operands by each count, and
 * then each of three threads by its own. */
KERNEL funnels(GLOBAL u32 *x) {
    u32 lo = __builtin_amdgcn_readfirstlane(x[0]), hi = __builtin_amdgcn_readfirstlane(x[1]);
    for (int at = 0; at < 3; at++) {
        u32 by = __builtin_amdgcn_readfirstlane(x[2 + at]);
        SHIFTS(x + 5 + 4 * at, lo, hi, by)
    }
    SHIFTS(x + 17, lo, hi, 0) SHIFTS(x + 21, lo, hi, 4) SHIFTS(x + 25, lo, hi, 32)
    SHIFTS(x + 29 + 4 * THREAD, x[0], x[1], x[2 + THREAD])
}

KERNEL unsuffixed(GLOBAL u32 *x) {
    u32 value = x[3 * THREAD];
    x[3 * THREAD] = wk_reduce_and_sync(0xF, value);
    x[3 * THREAD + 1] = wk_reduce_or_sync(0xF, value);
    x[3 * THREAD + 2] = wk_reduce_xor_sync(0xF, value);
}

/* Each barrier, on its own, must order a write to LDS before another wave's read. */
KERNEL barriers(GLOBAL i32 *x) {
    SHARED i32 lds[5][128];
    u32 t = THREAD;
    GLOBAL i32 *to = x + 6 * t;
    lds[0][t] = t + 1;
    wk_syncthreads();
    to[0] = lds[0][127 - t];
    lds[1][t] = t + 1;
    i32 count = wk_syncthreads_count(t % 3 == 0 ? -4 : 0);
    to[1] = lds[1][127 - t] + 1000 * count;
    lds[2][t] = t + 1;
    i32 all = wk_syncthreads_and(t != 100) + 2 * wk_syncthreads_and(t + 2);
    to[2] = lds[2][127 - t] + 1000 * all;
    lds[3][t] = t + 1;
    i32 any = wk_syncthreads_or(t == 100) + 2 * wk_syncthreads_or(0);
    to[3] = lds[3][127 - t] + 1000 * any;
    lds[4][t] = t + 1;
    wk_syncwarp(~0ul);
    to[4] = lds[4][t ^ 31];
    wk_syncwarp();
    lds[4][t] = t + 2;
    wk_syncwarp();
    to[5] = lds[4][t ^ 31];
}

/* A check that every lane fails or passes alike, twice, with code after it. */
KERNEL bad_width(GLOBAL u32 *x) {
    u32 first = x[0], second = x[1];
    x[2 + THREAD] = wk_shfl_xor_u32(THREAD, 1, first);
    x[2 + THREAD] += wk_workgroup_broadcast_u32(THREAD, second);
}
