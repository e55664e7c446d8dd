// A mix of arithmetic, DPP, LDS, barriers and global memory, for 256 threads.
KERNEL busy(GLOBAL f32 *x, u32 rounds) {
    SHARED f32 lds[256];
    f32 v = 0;
    for (u32 round = 0; round < rounds; round++) {
        for (int i = 0; i < 4; i++) v = __builtin_fmaf(v, 0.5f, (THREAD * round >> i) % 7);
        v += __builtin_amdgcn_update_dpp(0.0f, v, 0x111, 15, 15, 1);
        lds[THREAD] = v + x[(THREAD + round) % 256];
        BARRIER();
        v = lds[255 - THREAD] * 0.25f;
        BARRIER();
    }
    x[256 + THREAD] = v;
}

// Each workgroup takes a ticket, and waits for the running total of the one before.
// x holds the counter, then the totals, then who had each ticket.
KERNEL chain(GLOBAL u32 *x, u32 groups) {
    u32 ticket = __atomic_fetch_add(x, 1, __ATOMIC_RELAXED), total = 0;
    x[1 + groups + ticket] = GROUP;
    while (ticket > 0 && !(total = __atomic_load_n(x + ticket, __ATOMIC_ACQUIRE))) {}
    __atomic_store_n(x + 1 + ticket, total + ticket + 1, __ATOMIC_RELEASE);
}
