/* What lets one test kernel be C, HIP and OpenCL C. */

#if defined(__HIP__)
#define KERNEL extern "C" __attribute__((global)) void
#define GLOBAL
#define SHARED __attribute__((shared, aligned(16)))
#elif defined(__OPENCL_C_VERSION__)
#define KERNEL kernel __attribute__((amdgpu_flat_work_group_size(1, 1024))) void
#define GLOBAL global
#define SHARED local __attribute__((aligned(16)))
#else
#define KERNEL __attribute__((amdgpu_kernel, visibility("protected"))) void
#define GLOBAL __attribute__((address_space(1)))
#define SHARED static __attribute__((address_space(3), loader_uninitialized, aligned(16)))
#endif

typedef unsigned char u8;
typedef signed char i8;
typedef unsigned short u16;
typedef short i16;
typedef unsigned u32;
typedef int i32;
typedef unsigned long u64;
typedef long i64;
typedef _Float16 f16;
typedef __bf16 bf16;
typedef float f32;
typedef double f64;

#define SIZE(axis) ((u32)__builtin_amdgcn_workgroup_size_##axis())
#define PLACE(axis) __builtin_amdgcn_workitem_id_##axis()
#define THREADS (SIZE(x) * SIZE(y) * SIZE(z))
#define THREAD ((PLACE(z) * SIZE(y) + PLACE(y)) * SIZE(x) + PLACE(x))
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define LANE __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0))
#define BITS(type, value) __builtin_bit_cast(type, value)

/* Of the three languages, only C needs a cast to make a pointer generic. */
#if defined(__HIP__) || defined(__OPENCL_C_VERSION__)
#define ANY(pointer) (pointer)
#else
#define ANY(pointer) ((void *)(pointer))
#endif
