/* Copies to LDS and matrix reads. WAVE is the wave size. */

#define FILL(lds, words, value)                                          \
    for (u32 at = THREAD; at < words; at += THREADS) lds[at] = value;    \
    wk_syncthreads();

/* Two waves each copy WORDS a lane into LDS that holds 9s, with every fifth lane idle. x holds the
 * source, which a buffer ends after 101 words, and gets the LDS, reversed. */
#define COPY(name, WORDS, start)                                                  \
    KERNEL name(GLOBAL u32 *x) {                                                  \
        SHARED u32 lds[2 * WAVE * WORDS];                                         \
        FILL(lds, 2 * WAVE * WORDS, 9)                                            \
        u32 t = THREAD, first = __builtin_amdgcn_readfirstlane(t) * WORDS;        \
        u32 earlier = lds[t * WORDS];                                             \
        if (t % 5 != 0) start;                                                    \
        wk_wait_copies(0);                                                        \
        wk_syncthreads();                                                         \
        for (u32 at = t; at < 2 * WAVE * WORDS; at += THREADS)                    \
            x[at] = lds[2 * WAVE * WORDS - 1 - at] + earlier - 9;                 \
    }
#define COPIES(bits, WORDS)                                                                         \
    COPY(pointer_##bits, WORDS, wk_copy_to_lds_b##bits(ANY(lds + first), ANY(x + t * WORDS)))       \
    COPY(buffer_##bits, WORDS, wk_copy_buffer_to_lds_b##bits(ANY(lds + first), ANY(x), 101, t * WORDS))
COPIES(32, 1)
COPIES(64, 2)
COPIES(128, 4)

/* Starts three copies, and takes each as soon as a counted wait allows. */
KERNEL staged(GLOBAL u32 *x) {
    SHARED u32 lds[3][WAVE];
    u32 sum = 0;
    for (int stage = 0; stage < 3; stage++) wk_copy_to_lds_b32(ANY(lds[stage]), ANY(x + stage * WAVE + LANE));
    for (int stage = 0; stage < 3; stage++) {
        wk_wait_copies(2 - stage);
        sum += lds[stage][LANE ^ 1];
    }
    x[LANE] = sum;
}

#if WAVE == 64
/* x holds 2048 bytes, which are a tile with as many bytes again after each row. It gets what the
 * lanes read by their own addresses, and then what they read by the stride. */
#define READ(name, type)                                                                \
    KERNEL name(GLOBAL u32 *x) {                                                        \
        SHARED u32 lds[512];                                                            \
        FILL(lds, 512, x[at])                                                           \
        u32 row = 8 * sizeof(type), word = 4 * LANE;                                    \
        type own[16 / sizeof(type)], strided[16 / sizeof(type)];                        \
        wk_ds_read_##name(ANY(lds + word / row * 2 * row + word % row), own);           \
        wk_ds_read_##name##_strided(ANY(lds), 64, strided);                             \
        for (u32 at = 0; at < 16 / sizeof(type); at++) {                                \
            ((GLOBAL type *)(x + word))[at] = own[at];                                  \
            ((GLOBAL type *)(x + 256 + word))[at] = strided[at];                        \
        }                                                                               \
    }
READ(m32x8_b32, u32)
READ(m32x16_b16, u16)
READ(m32x16_b16_alt, u16)
READ(m32x32_b8, u8)
#endif
