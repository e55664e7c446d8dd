// Lane l holds 100 + l, and lane 5 is inactive. A lane that is not written keeps 7.
#define MOVE(name, expression)                                                 \
    KERNEL name(GLOBAL u32 *x) {                                               \
        u32 v = x[THREAD];                                                     \
        __asm__ volatile("" : "+v"(v));                                        \
        if (THREAD != 5) x[THREAD] = expression;                               \
    }
#define DPP(control, rows, banks, zero) __builtin_amdgcn_update_dpp(7u, v, control, rows, banks, zero)
#define SWIZZLE(offset) __builtin_amdgcn_ds_swizzle(v, offset)

MOVE(quad_reverse, DPP(0x1b, 15, 15, 0))
MOVE(row_shl_3, DPP(0x103, 15, 15, 1))
MOVE(row_shr_2_masked, DPP(0x112, 5, 6, 0))
MOVE(row_ror_4, DPP(0x124, 15, 15, 0))
MOVE(row_mirror, DPP(0x140, 15, 15, 0))
MOVE(row_half_mirror, DPP(0x141, 15, 15, 0))
MOVE(swizzle_bits, SWIZZLE(1 << 10 | 4 << 5 | 0x1d))
MOVE(swizzle_quad, SWIZZLE(0x801b))
MOVE(swizzle_rotate, SWIZZLE(0xc000 | 3 << 5))
MOVE(bpermute, __builtin_amdgcn_ds_bpermute(4 * (THREAD ^ 9), v))
MOVE(bpermute_far, __builtin_amdgcn_ds_bpermute(4 * (THREAD + 32), v))
MOVE(permute, __builtin_amdgcn_ds_permute(4 * (THREAD ^ 9), v))
MOVE(readlane, __builtin_amdgcn_readlane(v, 17) + __builtin_amdgcn_readfirstlane(v))
MOVE(rank, __builtin_amdgcn_mbcnt_hi(__builtin_amdgcn_read_exec_hi(), __builtin_amdgcn_mbcnt_lo(__builtin_amdgcn_read_exec_lo(), 0)))
#ifdef __GFX9__
MOVE(wave_shl, DPP(0x130, 15, 15, 0))
MOVE(wave_ror, DPP(0x13c, 15, 15, 0))
MOVE(row_bcast_15, DPP(0x142, 10, 15, 0))
MOVE(row_bcast_31, DPP(0x143, 12, 15, 0))
#else
MOVE(row_xmask_9, DPP(0x169, 15, 15, 1))
MOVE(dpp8_reverse, __builtin_amdgcn_mov_dpp8(v, 001234567))
MOVE(permlane16, __builtin_amdgcn_permlane16(7, v, 0x89abcdef, 0x01234567, 0, 0))
MOVE(permlanex16, __builtin_amdgcn_permlanex16(7, v, 0x76543210, 0xfedcba98, 0, 1))
#endif
#ifndef __gfx906__
MOVE(row_share_3, DPP(0x153, 15, 15, 0))
#endif
#ifdef __gfx950__
KERNEL swaps(GLOBAL u32 *x) {
    u32x2 rows = __builtin_amdgcn_permlane16_swap(THREAD, 100 + THREAD, 0, 0);
    u32x2 halves = __builtin_amdgcn_permlane32_swap(THREAD, 100 + THREAD, 0, 0);
    ((GLOBAL u32x4 *)x)[THREAD] = (u32x4){rows.x, rows.y, halves.x, halves.y};
}
#endif
