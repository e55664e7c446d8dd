// Each kernel has a dependency that some chips do not interlock. The compiler pads it with the
// fewest wait states that are allowed.
#define TIGHT(name, expression)                                                \
    KERNEL name(GLOBAL u32 *x) {                                               \
        u32 v = x[THREAD];                                                     \
        x[THREAD] = expression;                                                \
    }
#define AS_FLOAT(x) __builtin_bit_cast(f32, x)
#define AS_BITS(x) __builtin_bit_cast(u32, x)

TIGHT(dpp, __builtin_amdgcn_update_dpp(0u, v ^ 5, 0x111, 15, 15, 1))
TIGHT(readlane, __builtin_amdgcn_readlane(v * v, 3))
TIGHT(lane_select, __builtin_amdgcn_readlane(v, __builtin_amdgcn_readfirstlane(v)))
TIGHT(transcendental, AS_BITS(__builtin_amdgcn_exp2f(AS_FLOAT(v))) ^ 5)
TIGHT(select, v > 9 ? 3 : v)
TIGHT(div_fmas, AS_BITS(__builtin_amdgcn_div_fmasf(AS_FLOAT(v), 1, 2, v > 9)))
TIGHT(scalar_for_memory, __builtin_amdgcn_raw_buffer_load_b32(
    __builtin_amdgcn_make_buffer_rsrc((void *)x, 0, 64, RAW_BUFFER), 0, __builtin_amdgcn_readfirstlane(v), 0))
#ifdef __GFX12__
TIGHT(scalar_rewritten, ({ for (u32 i = 0; i <= GROUP + 1; i++) v = v * v ^ i; v; }))
#endif
#if defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
VECTOR(f16, 4);
#define HALVES (((GLOBAL f16x4 *)x)[THREAD])
TIGHT(matrix_result, AS_BITS(__builtin_amdgcn_mfma_f32_16x16x16f16(HALVES, HALVES, (f32x4)0, 0, 0, 0)[0]) ^ 5)
#endif
#ifdef __gfx950__
TIGHT(swap, __builtin_amdgcn_permlane16_swap(v * v, v, 0, 0)[0])
#endif

// Inline assembly that lacks its wait states.
#ifdef __GFX9__
#define AFTER_EXEC "v_cmpx_eq_u32 vcc, %0, %0\n s_nop 3\n v_mov_b32 %0, %0 row_mirror"
#else
#define AFTER_EXEC "v_cmpx_eq_u32 %0, %0\n v_permlane16_b32 %0, %0, 0, 0"
#endif
TIGHT(after_exec, ({ __asm__ volatile(AFTER_EXEC : "+v"(v) : : "vcc"); v; }))
#ifdef __GFX11__
#define FORWARDED "v_mov_b32 %1, 1\n s_mov_b32 exec_lo, -1\n v_not_b32 %0, %0\n v_add_nc_u32 %0, %0, %1"
TIGHT(after_forwarding, ({ u32 one; __asm__ volatile(FORWARDED : "+v"(v), "=&v"(one)); v; }))
#endif
