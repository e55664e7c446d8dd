// rocPRIM with each of its algorithms, HIP's own functions, and ockl's workgroup sum from HIP.

#include "rocprim.h"

#include <rocprim/block/block_scan.hpp>
#include <rocprim/warp/warp_reduce.hpp>
#include <rocprim/warp/warp_scan.hpp>

#include "frame.h"

using rocprim::plus;

template <class T, class Op = plus<T>> __device__ T wave_reduce(T value, Op op = {}) {
  using Reduce = rocprim::warp_reduce<T, WAVE, /* every lane gets the result */ true>;
  __shared__ typename Reduce::storage_type storage;
  Reduce().reduce(value, value, storage, op);
  return value;
}

__device__ u32 wave_scan(u32 value) {
  using Scan = rocprim::warp_scan<u32, WAVE>;
  __shared__ Scan::storage_type storage;
  Scan().inclusive_scan(value, value, storage);
  return value;
}

template <int Threads, auto Algorithm> __device__ u32 block_scan(u32 value) {
  using Scan = rocprim::block_scan<u32, Threads, Algorithm>;
  __shared__ typename Scan::storage_type storage;
  Scan().inclusive_scan(value, value, storage);
  if (ROUNDS > 1) __syncthreads();  // before the storage is used again
  return value;
}

KERNEL(rocprim_sum_u32, SIZE(256), u32, wave_reduce(v))
KERNEL(rocprim_sum_f32, SIZE(256), float, wave_reduce(v))
KERNEL(rocprim_max_f32, SIZE(256), float, wave_reduce(v, skip_nan_max()))
KERNEL(rocprim_sum_u64, SIZE(256), u64, wave_reduce(v))
KERNEL(rocprim_sum_f64, SIZE(256), double, wave_reduce(v))
KERNEL(rocprim_sum_f16, SIZE(256), _Float16, wave_reduce(v))
KERNEL(rocprim_scan_u32, SIZE(256), u32, wave_scan(v))

#define BLOCK(peer, threads, reduce, scan)                                               \
  KERNEL(peer##_group_sum_##threads, SIZE(threads), u32,                                 \
         block_all_reduce<threads, 0, rocprim::block_reduce_algorithm::reduce>(v, plus<u32>())) \
  KERNEL(peer##_group_scan_##threads, SIZE(threads), u32,                                \
         block_scan<threads, rocprim::block_scan_algorithm::scan>(v))
BLOCK(rocprim, 256, using_warp_reduce, using_warp_scan)
BLOCK(rocprim, 1024, using_warp_reduce, using_warp_scan)
BLOCK(raking, 256, raking_reduce, reduce_then_scan)
BLOCK(raking, 1024, raking_reduce, reduce_then_scan)

KERNEL(hip_xor_1, SIZE(256), u32, __shfl_xor(v, 1))
KERNEL(hip_xor_8, SIZE(256), u32, __shfl_xor(v, 8))
WORD_KERNEL(hip_funnel, SIZE(256), u32x4, __funnelshift_l(v.x, v.y, v.z))

KERNEL(ockl_group_sum_256, SIZE(256), u32, __ockl_wgred_add_i32(v))
KERNEL(ockl_group_sum_1024, SIZE(1024), u32, __ockl_wgred_add_i32(v))
KERNEL(ockl_group_sum_any, ANY_SIZE, u32, __ockl_wgred_add_i32(v))
