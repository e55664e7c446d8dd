// In each kernel the compiler's waits are as loose as they can be.
KERNEL vector_loads(GLOBAL u32 *x) { x[THREAD] = x[THREAD + 64] / 3 + x[THREAD + 128]; }

KERNEL lds_loads(GLOBAL u32 *x) {
    SHARED volatile u32 lds[64];
    lds[THREAD] = THREAD;
    x[THREAD] = lds[THREAD ^ 1] / 3 + lds[THREAD ^ 2];
}

KERNEL permute(GLOBAL u32 *x) { x[THREAD] = __builtin_amdgcn_ds_bpermute(4 * THREAD, THREAD) + 1; }
