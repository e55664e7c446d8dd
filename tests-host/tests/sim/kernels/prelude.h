typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;
typedef _Float16 f16;
typedef float f32;
typedef double f64;
#define VECTOR(T, N) typedef T T##x##N __attribute__((ext_vector_type(N)))
VECTOR(u8, 4); VECTOR(i8, 4); VECTOR(u16, 2); VECTOR(i16, 2); VECTOR(u32, 2); VECTOR(u32, 3);
VECTOR(u32, 4); VECTOR(f16, 2); VECTOR(f32, 2); VECTOR(f32, 4);

#define KERNEL __attribute__((amdgpu_kernel, visibility("protected"))) void
#define INLINE static inline __attribute__((always_inline))
#define GLOBAL __attribute__((address_space(1)))
#define LOCAL __attribute__((address_space(3)))
#define SHARED static LOCAL __attribute__((loader_uninitialized, aligned(16)))
#define THREAD __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define THREADS __builtin_amdgcn_workgroup_size_x()
#define WAVE_SIZE __builtin_amdgcn_wavefrontsize()
#define FENCE(order) __builtin_amdgcn_fence(__ATOMIC_##order, "workgroup")
#define BARRIER() (FENCE(RELEASE), __builtin_amdgcn_s_barrier(), FENCE(ACQUIRE))
#if defined(__GFX9__) || defined(__GFX10__)
#define HAS_COPY_TO_LDS
#endif
#ifdef __GFX9__
#define RAW_BUFFER 0x00020000
#elif defined(__GFX10__)
#define RAW_BUFFER 0x31014000
#else
#define RAW_BUFFER 0x31004000
#endif
