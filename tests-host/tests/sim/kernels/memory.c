#define RELAXED __ATOMIC_RELAXED

// Every width, with and without sign, through each address space.
#define WIDTHS(name, SPACE, place, prepare)                                    \
    KERNEL widths_##name(GLOBAL u32 *x) {                                      \
        prepare;                                                               \
        volatile SPACE u8 *p = (volatile SPACE u8 *)(place);                   \
        GLOBAL u32 *out = x + 8 * THREAD;                                      \
        *(volatile SPACE u32x4 *)p = *(GLOBAL u32x4 *)out;                     \
        p[1] = out[4] >> 16;                                                   \
        *(volatile SPACE u16 *)(p + 6) = out[4] >> 16;                         \
        out[4] = *(volatile SPACE i8 *)(p + 3);                                \
        out[5] = *(volatile SPACE i16 *)(p + 10);                              \
        out[6] = __builtin_bit_cast(u32, (u16x2){p[2], *(volatile SPACE u16 *)(p + 4)}); \
        out[7] = (*(volatile SPACE u32x2 *)(p + 8)).y;                         \
        *(GLOBAL u32x4 *)out = *(volatile SPACE u32x4 *)p;                     \
    }
#define IN_LDS SHARED u32x4 lds[64]
#define ON_STACK u32x4 stack[4]
WIDTHS(global, GLOBAL, x + 512 + 4 * THREAD, )
WIDTHS(lds, LOCAL, lds + THREAD, IN_LDS)
WIDTHS(stack, , stack + THREAD % 4, ON_STACK)
WIDTHS(flat, , THREAD % 3 == 0 ? (void *)(lds + THREAD) : THREAD % 3 == 1 ? (void *)(stack + 1) : (void *)(x + 512 + 4 * THREAD), IN_LDS; ON_STACK)

// All threads update eleven cells, with operands that differ by lane.
#define UPDATE(SPACE, T, S, cells)                                             \
    T v = (T)x[16 + THREAD], seen = 0;                                         \
    __atomic_fetch_add(cells + 0, v, RELAXED);                                 \
    __atomic_fetch_sub(cells + 1, v, RELAXED);                                 \
    __atomic_fetch_and(cells + 2, v | v >> 1 | v >> 2 | 0x505, RELAXED);       \
    __atomic_fetch_or(cells + 3, v & 0xf0f0, RELAXED);                         \
    __atomic_fetch_xor(cells + 4, v, RELAXED);                                 \
    __atomic_fetch_min(cells + 5, v, RELAXED);                                 \
    __atomic_fetch_max(cells + 6, v, RELAXED);                                 \
    __atomic_fetch_min((SPACE S *)cells + 7, v, RELAXED);                      \
    __atomic_fetch_max((SPACE S *)cells + 8, v, RELAXED);                      \
    __atomic_fetch_add(cells + 9, __atomic_exchange_n(cells + 10, v, RELAXED), RELAXED); \
    while (!__atomic_compare_exchange_n(cells + 11, &seen, seen + v, 0, RELAXED, RELAXED)) {}
#define ATOMICS(T, S)                                                          \
    KERNEL atomics_global_##T(GLOBAL T *x) { UPDATE(GLOBAL, T, S, x) }         \
    KERNEL atomics_lds_##T(GLOBAL T *x) {                                      \
        SHARED T cells[16];                                                    \
        if (THREAD < 16) cells[THREAD] = x[THREAD];                            \
        BARRIER();                                                             \
        UPDATE(LOCAL, T, S, cells)                                             \
        BARRIER();                                                             \
        if (THREAD < 16) x[THREAD] = cells[THREAD];                            \
    }
ATOMICS(u32, i32)
ATOMICS(u64, i64)

KERNEL float_atomics(GLOBAL f32 *x) {
    SHARED f32 sum;
    if (THREAD == 0) sum = 0;
    BARRIER();
    __atomic_fetch_add(&sum, THREAD, RELAXED);
    BARRIER();
    __atomic_fetch_add(x + THREAD % 2, sum, RELAXED);
}

// The first 42 words are the buffer. Each thread moves two, and then stores one.
KERNEL buffer(GLOBAL u32 *x) {
    __amdgpu_buffer_rsrc_t words = __builtin_amdgcn_make_buffer_rsrc((void *)x, 0, 4 * 42, RAW_BUFFER);
    *(GLOBAL u32x4 *)(x + 128 + 4 * THREAD) = __builtin_amdgcn_raw_buffer_load_b128(words, 16 * THREAD, 0, 0);
    __builtin_amdgcn_raw_buffer_store_b32(7, words, 8 * THREAD + 4, 0, 0);
}

static const u32 PRIMES[] = {2, 3, 5, 7, 11, 13, 17, 19};
static u32 launches;
__attribute__((noinline)) static u32 fibonacci(u32 n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__attribute__((noinline)) static u32 prime(u32 n) { return PRIMES[n % 8]; }
static u32 (*const FUNCTIONS[])(u32) = {fibonacci, prime};

KERNEL calls(GLOBAL u32 *x) { x[THREAD] = FUNCTIONS[THREAD % 2](x[THREAD] % 10); }
KERNEL count_launches(GLOBAL u32 *x) { *x = ++launches; }

// A uniform index into registers.
KERNEL indexed(GLOBAL u32 *x) {
    typedef u32 u32x16 __attribute__((ext_vector_type(16)));
    u32x16 row = ((GLOBAL u32x16 *)x)[THREAD];
    row[(GROUP + 3) % 16] = row[(GROUP + 14) % 16] + 1000;
    ((GLOBAL u32x16 *)x)[THREAD] = row;
}

extern LOCAL u32 launch_sized[];
KERNEL dynamic_lds(GLOBAL u32 *x) {
    launch_sized[THREAD] = x[THREAD];
    BARRIER();
    x[THREAD] = launch_sized[THREADS - 1 - THREAD];
}

KERNEL ids(GLOBAL u32 *x) {
    u32 column = GROUP * THREADS + THREAD;
    u32 row = __builtin_amdgcn_workgroup_id_y() * __builtin_amdgcn_workgroup_size_y() + __builtin_amdgcn_workitem_id_y();
    u32 layer = __builtin_amdgcn_workgroup_id_z() * __builtin_amdgcn_workgroup_size_z() + __builtin_amdgcn_workitem_id_z();
    u32 index = (layer * __builtin_amdgcn_grid_size_y() + row) * __builtin_amdgcn_grid_size_x() + column;
    x[index] += index;
}

#ifdef HAS_COPY_TO_LDS
// LDS starts as nines. Lanes below 20 copy, from a pointer and from a buffer of ten words.
KERNEL copies(GLOBAL u32 *x) {
    SHARED u32 lds[128];
    lds[THREAD] = lds[64 + THREAD] = 9;
    __builtin_amdgcn_s_waitcnt(0);
    if (THREAD < 20) {
        __builtin_amdgcn_global_load_lds(x + THREAD, lds, 4, 8, 0);
        __amdgpu_buffer_rsrc_t words = __builtin_amdgcn_make_buffer_rsrc((void *)x, 0, 40, RAW_BUFFER);
        __builtin_amdgcn_raw_ptr_buffer_load_lds(words, lds + 64, 4, 4 * THREAD, 0, 0, 0);
    }
    BARRIER();
    x[THREAD] = lds[THREAD];
    x[32 + THREAD] = lds[64 + THREAD];
}
#endif

#ifdef __gfx950__
// Sixteen bytes a lane, then twelve over them, which leave every fourth word alone.
KERNEL wide_copies(GLOBAL u32x4 *x) {
    SHARED u32x4 lds[64];
    __builtin_amdgcn_global_load_lds(x + THREAD, lds, 16, 0, 0);
    __builtin_amdgcn_global_load_lds(x + 64 + THREAD, lds, 12, 0, 0);
    BARRIER();
    x[THREAD] = lds[THREAD];
}
#endif
