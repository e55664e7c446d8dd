// rocPRIM 5.3 and HIP 5.2 under clang 22, and the block reduction that their kernels share.

#include <__clang_hip_runtime_wrapper.h>

// HIP 5.2 expects these of the compiler and the device libraries of its day.
__device__ _Float16 __llvm_amdgcn_rcp_f16(_Float16);
__device__ _Float16 __attribute__((ext_vector_type(2)))
__llvm_amdgcn_rcp_2f16(_Float16 __attribute__((ext_vector_type(2))));

#include <rocprim/config.hpp>

// The fence of __syncthreads, as later versions of HIP write it.
extern "C" __device__ inline void __atomic_work_item_fence(__cl_mem_fence_flags,
                                                           __memory_order order, __memory_scope) {
  if (order == __memory_order_release) __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  else if (order == __memory_order_acquire) __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  else __builtin_trap();
}

// This rocPRIM knows no RDNA chip after gfx1031.
#undef ROCPRIM_NAVI
#define ROCPRIM_NAVI (WAVE == 32)

#include <rocprim/block/block_reduce.hpp>

struct skip_nan_max {
  __device__ float operator()(float a, float b) const { return __builtin_fmaxf(a, b); }
};

// rocPRIM leaves a block's result in thread 0, which hands it on through LDS. Calls with different
// values of Use have separate storage, and so need no barrier between them.
template <int Threads, int Use = 0,
          auto Algorithm = rocprim::block_reduce_algorithm::using_warp_reduce, class T, class Op>
__device__ __forceinline__ T block_all_reduce(T value, Op op) {
  using Reduce = rocprim::block_reduce<T, Threads, Algorithm>;
  __shared__ typename Reduce::storage_type storage;
  __shared__ T total;
  Reduce().reduce(value, value, storage, op);
  if (threadIdx.x == 0) total = value;
  __syncthreads();
  return total;
}
