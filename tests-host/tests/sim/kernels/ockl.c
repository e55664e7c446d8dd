#define COLLECTIVES(T, name)                                                   \
    T __ockl_wfred_##name##_##T(T), __ockl_wfscan_##name##_##T(T, _Bool);      \
    KERNEL name##_##T(GLOBAL const T *in, GLOBAL T *out) {                     \
        T x = in[THREAD];                                                      \
        out[3 * THREAD] = __ockl_wfred_##name##_##T(x);                        \
        out[3 * THREAD + 1] = __ockl_wfscan_##name##_##T(x, 1);                \
        out[3 * THREAD + 2] = __ockl_wfscan_##name##_##T(x, 0);                \
    }
COLLECTIVES(u32, add)
COLLECTIVES(u64, add)
COLLECTIVES(f32, add)
COLLECTIVES(f64, add)
COLLECTIVES(f16, add)
COLLECTIVES(i32, min)
COLLECTIVES(f32, max)
COLLECTIVES(u64, xor)

i32 __ockl_wgred_add_i32(i32);
u64 __ockl_get_local_linear_id(void), __ockl_get_global_linear_id(void);

KERNEL workgroup_sum(GLOBAL i32 *out) {
    out[__ockl_get_global_linear_id()] = __ockl_wgred_add_i32(__ockl_get_local_linear_id() + 1);
}
