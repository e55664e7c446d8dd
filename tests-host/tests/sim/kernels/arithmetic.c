// Expressions of a, b and c, compiled for the GPU and for the host. Each has defined behaviour for
// all inputs. A case's name begins with its result's type.

#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max
#define FMA __builtin_elementwise_fma
#define CONVERT __builtin_convertvector
#define BITS(T) (8 * (int)sizeof(T))
// Which zero or which NaN a minimum gives is unspecified, so those are kept out.
#define TAME(x) ((x) != (x) || (x) == 0 ? 1 : (x))
#define NO_TRAP(b) ((b) == 0 || (b) == -1 ? 3 : (b))

#define UNSIGNED(T)                                                            \
    CASE(T, T, add, (T)(a + b) ^ (T)(a - c) ^ (T)(7 - b))                      \
    CASE(T, T, mad, 1u * a * b + c)                                            \
    CASE(T, T, logic, ((a & b) | (~a & c)) + (a ^ b ^ c) + (~(a | b) ^ (a & ~c))) \
    CASE(T, T, shift, (1u * a << b % BITS(T)) + (c >> a % BITS(T)) + ((1u * b << 3) | c)) \
    CASE(T, T, rotate, __builtin_elementwise_fshl(a, b, c) + __builtin_elementwise_fshr(a, a, b)) \
    CASE(T, T, field, (a >> 3 & 15) + (b >> c % 8 & ((1u << a % 8) - 1)))      \
    CASE(T, T, count, __builtin_popcountg(a) + (__builtin_clzg(b, 99) << 2) + __builtin_ctzg(c, 70) * 3) \
    CASE(T, T, reverse, __builtin_elementwise_bitreverse(a) + (T)(__builtin_bswap64(b) >> (64 - BITS(T))))

#define INTEGER(T)                                                             \
    CASE(T, T, divide, a / NO_TRAP(b) ^ c % NO_TRAP(a) ^ b / 7)                \
    CASE(T, T, order, MIN(MIN(a, b), c) ^ MAX(MAX(a, b), c) >> 1 ^ MAX(MIN(a, b), c) >> 2 ^ MIN(MAX(a, (T)5), (T)60)) \
    CASE(T, T, compare, (a < b) | (a <= c) << 1 | (b == c) << 2 | (a != 5) << 3 | (b > (T)1100) << 4 | (c >= a ? 32 : 64)) \
    CASE(T, T, saturate, __builtin_elementwise_add_sat(a, b) ^ __builtin_elementwise_sub_sat(a, c) >> (b & 3)) \
    CASE(u32, T, overflow, __builtin_add_overflow(a, b, &(T){0}) | __builtin_sub_overflow(a, c, &(T){0}) << 1 | __builtin_mul_overflow(b, c, &(T){0}) << 2) \
    CASE(f32, T, convert, a)                                                   \
    CASE(f64, T, convert, a)

#define FLOAT(T)                                                               \
    CASE(T, T, add, (T)(a + b) - __builtin_elementwise_abs(c))                 \
    CASE(T, T, multiply, (T)((T)(-a * b) * (T)0.5) + (T)3.25)                  \
    CASE(T, T, fma, FMA(a, b, c))                                              \
    CASE(T, T, fma_constant, FMA(FMA(a, (T)3.5, b), c, (T)-7))                 \
    CASE(T, T, divide, a / b)                                                  \
    CASE(T, T, sqrt, __builtin_elementwise_sqrt(a))                            \
    CASE(T, T, order, MAX(MIN(MIN(TAME(a), TAME(b)), (T)9), TAME(c)))          \
    CASE(T, T, floor, c < 0 ? __builtin_elementwise_floor(a) : __builtin_elementwise_ceil(a)) \
    CASE(T, T, round, c < 0 ? __builtin_elementwise_trunc(a) : __builtin_elementwise_rint(a)) \
    CASE(T, T, sign, __builtin_elementwise_copysign(a, TAME(b)))               \
    CASE(u32, T, compare, (a < b) | !(a <= c) << 1 | (b == c) << 2 | (a != b) << 3 | __builtin_isunordered(a, c) << 4 | __builtin_islessgreater(a, c) << 5) \
    CASE(u32, T, class, __builtin_isnormal(a) | !!__builtin_isinf(b) << 1 | __builtin_issubnormal(c) << 2 | __builtin_isfpclass(a, 0x29) << 3) \
    CASE(i32, T, convert, a > -2e9 && a < 2e9 ? (i32)a : 0)                    \
    CASE(u64, T, convert, a >= 0 && a < 1e19 ? (u64)a : 0)

#define PACKED(T)                                                              \
    CASE(T, T, order, MIN(a, b.yx) ^ MAX(a.yy, c))                             \
    CASE(T, T, saturate, __builtin_elementwise_add_sat(a, b) ^ __builtin_elementwise_sub_sat(a, c) >> (b & (T)7))

#define CASES                                                                  \
    UNSIGNED(u8) UNSIGNED(u16) UNSIGNED(u32) UNSIGNED(u64)                     \
    INTEGER(u8) INTEGER(i16) INTEGER(u16) INTEGER(i32) INTEGER(u32) INTEGER(i64) INTEGER(u64) \
    FLOAT(f16) FLOAT(f32) FLOAT(f64) PACKED(u16x2) PACKED(i16x2)               \
    CASE(u64, u32, widening, (u64)a * b + c)                                   \
    CASE(i64, i32, widening, (i64)a * b + c)                                   \
    CASE(u32, u32, mul24, (a & 0xffffff) * (b & 0xffffff) + c + ((u64)(a >> 8) * (c >> 8) >> 32)) \
    CASE(u32, u32, extend, (u32)(i8)a + (u32)(i16)(b >> 16) * (u32)(i8)(c >> 8) + (u32)((i32)(a << 5) >> 20)) \
    CASE(u64, u64, high, (unsigned __int128)a * b >> 64)                       \
    CASE(u32, i32, magnitude, (a < 0 ? -(u32)a : a) + __builtin_clrsb(b))      \
    CASE(u8x4, u8x4, bytes, (a + b.wzyx) ^ (u8x4){a.y, c.x, b.w, c.z})         \
    CASE(u32, u8x4, dot, a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w + c.x)  \
    CASE(i32, i8x4, dot, a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w + c.x)  \
    CASE(f32, u8x4, bytes, (f32)a.x + (f32)a.y * 2 + (f32)b.z * 4 + (f32)c.w)  \
    CASE(u16x2, u16x2, mad, a * b.yx + c - (a << (b & (u16x2)15)) + (u16x2){1, 300}) \
    CASE(f16x2, f16x2, fma, FMA(a, -b.yx, c.xx) * (f16x2){2, 2} + (f16x2){0, 1}) \
    CASE(f32x2, f32x2, fma, FMA(a, -b.yx, c.xx) * 2.0f + (f32x2){0, 1})        \
    CASE(f16x2, f32x2, convert, CONVERT(a, f16x2))                             \
    CASE(f32x2, f16x2, convert, CONVERT(a.yx, f32x2))                          \
    CASE(f32, f16x2, mixed, FMA((f32)a.y, -(f32)b.x, 1.5f * (f32)c.y))         \
    CASE(f16, f32, mixed, FMA(a, b, c))                                        \
    CASE(f16, i16, convert, a)                                                 \
    CASE(f32, f64, convert, a)                                                 \
    CASE(f64, f32, convert, a)                                                 \
    CASE(f32, f32, clamp, MIN(MAX(TAME(a) * 0.25f, 0.0f), 1.0f) + 1)           \
    CASE(f32, f32x2, ldexp, __builtin_ldexpf(a.x, (i8)AS(u64, b)))             \
    CASE(f64, f64, frexp, __builtin_isfinite(a) ? ({ int e; f64 m = __builtin_frexp(a, &e); m + e; }) : 0)

#define AS(T, x) (((union { __typeof__(x) from; T to; }){x}).to)
#define FUNCTION(R, T, name, ...)                                              \
    INLINE u64 of_##R##_##name##_##T(const u64 *x) {                           \
        T a = AS(T, x[0]), b = AS(T, x[1]), c = AS(T, x[2]);                   \
        R result = __VA_ARGS__;                                                \
        u64 bits = 0;                                                          \
        __builtin_memcpy(&bits, &result, sizeof result);                       \
        return bits;                                                           \
    }

#ifdef __AMDGPU__
// Every thread takes its own inputs, on the vector unit; then the wave shares one, on the scalar unit.
#define CASE(R, T, name, ...)                                                  \
    FUNCTION(R, T, name, __VA_ARGS__)                                          \
    KERNEL R##_##name##_##T(GLOBAL const u64 *restrict in, GLOBAL u64 *restrict vector, GLOBAL u64 *restrict scalar) { \
        u32 i = GROUP * 64 + THREAD;                                           \
        vector[i] = of_##R##_##name##_##T((const u64 *)in + 3 * i);            \
        scalar[GROUP] = of_##R##_##name##_##T((const u64 *)in + 3 * GROUP);    \
    }
CASES
#else
long read(int, void *, unsigned long);
int printf(const char *, ...);
static u64 in[3 * COUNT];

#define CASE FUNCTION
CASES
#undef CASE

// Prints a line for each case: its name, then its results.
int main(void) {
    for (long have = 0; have < sizeof in;) have += read(0, (char *)in + have, sizeof in - have);
#define CASE(R, T, name, ...)                                                  \
    printf(#R "_" #name "_" #T);                                               \
    for (int i = 0; i < COUNT; i++) printf(" %llu", of_##R##_##name##_##T(in + 3 * i)); \
    printf("\n");
    CASES
}
#endif
