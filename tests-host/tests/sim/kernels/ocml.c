#define FUNCTION(name)                                                         \
    f16 __ocml_##name##_f16(f16);                                              \
    f32 __ocml_##name##_f32(f32);                                              \
    f64 __ocml_##name##_f64(f64);                                              \
    KERNEL of_##name(GLOBAL const f64 *in, GLOBAL f64 *out) {                  \
        out[3 * THREAD] = __ocml_##name##_f16(in[THREAD]);                     \
        out[3 * THREAD + 1] = __ocml_##name##_f32(in[THREAD]);                 \
        out[3 * THREAD + 2] = __ocml_##name##_f64(in[THREAD]);                 \
    }
FUNCTION(exp) FUNCTION(log) FUNCTION(sin) FUNCTION(tan) FUNCTION(atan) FUNCTION(tanh)
FUNCTION(cbrt) FUNCTION(rsqrt) FUNCTION(asinh)
