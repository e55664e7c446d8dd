// D = A B + C on 16 x 16 matrices, in the layouts of AMD's matrix instruction calculator.
// A is row-major and B column-major, as 16-bit words; C and D are row-major.
#define BLOCK (THREAD / 16)
#if defined(__GFX11__)
#define INPUTS 16
#define DEPTH(e) (e)
#define ROW(r) ((r) * LANES / 16 + BLOCK)
#elif defined(__GFX12__)
#define INPUTS (256 / LANES)
#define DEPTH(e) (8 * ((e) / 4) + 4 * BLOCK + (e) % 4)
#define ROW(r) (8 * (BLOCK % 2) + 4 * (BLOCK / 2) + (r))
#else
#define INPUTS 4
#define DEPTH(e) (4 * BLOCK + (e))
#define ROW(r) (4 * BLOCK + (r))
#endif
typedef f16 Halves __attribute__((ext_vector_type(INPUTS)));
typedef i16 Words __attribute__((ext_vector_type(INPUTS)));
typedef f32 Sums __attribute__((ext_vector_type(256 / LANES)));

#define JOIN(a, b, c) a##b##c
#define WMMA(type, lanes, suffix) JOIN(__builtin_amdgcn_wmma_f32_16x16x16_##type##_w, lanes, suffix)
#if defined(__GFX11__)
#define F16(a, b, c) WMMA(f16, LANES, )(a, b, c)
#define BF16(a, b, c) WMMA(bf16, LANES, )(a, b, c)
#elif defined(__GFX12__)
#define F16(a, b, c) WMMA(f16, LANES, _gfx12)(a, b, c)
#define BF16(a, b, c) WMMA(bf16, LANES, _gfx12)(a, b, c)
#else
#define F16(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)
#define BF16(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(a, b, c, 0, 0, 0)
#endif

#define PRODUCT(name, T, multiply)                                             \
    KERNEL name(GLOBAL const i16 *a, GLOBAL const i16 *b, GLOBAL f32 *c) {     \
        Words left, right;                                                     \
        Sums sums;                                                             \
        for (int e = 0; e < INPUTS; e++) {                                     \
            left[e] = a[16 * (THREAD % 16) + DEPTH(e)];                        \
            right[e] = b[16 * (THREAD % 16) + DEPTH(e)];                       \
        }                                                                      \
        for (int r = 0; r < 256 / LANES; r++) sums[r] = c[16 * ROW(r) + THREAD % 16]; \
        sums = multiply((T)left, (T)right, sums);                              \
        for (int r = 0; r < 256 / LANES; r++) c[16 * ROW(r) + THREAD % 16] = sums[r]; \
    }
PRODUCT(product_f16, Halves, F16)
PRODUCT(product_bf16, Words, BF16)

#ifdef __gfx950__
// Each lane gives the address of its own eight bytes.
KERNEL transposing_reads(GLOBAL u32x2 *x) {
    typedef i32 Pair __attribute__((ext_vector_type(2)));
    SHARED u32x2 lds[64];
    lds[THREAD] = x[THREAD];
    x[THREAD] = (u32x2)__builtin_amdgcn_ds_read_tr16_b64_v4i16((LOCAL Words *)lds + THREAD);
    x[64 + THREAD] = (u32x2)__builtin_amdgcn_ds_read_tr8_b64_v2i32((LOCAL Pair *)lds + THREAD);
}
#endif

#if defined(__GFX12__) && LANES == 32
KERNEL transposing_load(GLOBAL Words *x) { x[THREAD] = __builtin_amdgcn_global_load_tr_b128_v8i16(x + THREAD); }
#endif
