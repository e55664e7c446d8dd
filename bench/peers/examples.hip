// The softmax and layer norm examples in HIP with rocPRIM: the same tiles, loads and arithmetic.
// These take raw pointers and trust the launch, where wavekit's check both.

#include "rocprim.h"

constexpr unsigned THREADS = 256;
constexpr float LOG2_E = 1.442695040888963f;

// A thread's items. Rows are aligned only to their elements.
template <class T, int N> struct Items {
  T at[N];
  __device__ T &operator[](int i) { return at[i]; }
};

template <class T, int N> __device__ __forceinline__ Items<T, N> load(const T *tile) {
  typedef T Vector __attribute__((ext_vector_type(N), aligned(sizeof(T))));
  return __builtin_bit_cast(Items<T, N>, reinterpret_cast<const Vector *>(tile)[threadIdx.x]);
}

template <class T, int N> __device__ __forceinline__ void store(T *tile, Items<T, N> items) {
  typedef T Vector __attribute__((ext_vector_type(N), aligned(sizeof(T))));
  reinterpret_cast<Vector *>(tile)[threadIdx.x] = __builtin_bit_cast(Vector, items);
}

template <class T, int N>
__device__ __forceinline__ Items<T, N> load_or(const T *tile, unsigned len, T fill) {
  unsigned from = threadIdx.x * N;
  if (from + N <= len) return load<T, N>(tile);
  Items<T, N> items;
  for (int i = 0; i < N; i++) items[i] = fill;
  if (from < len)
    for (int i = 0; i < N - 1; i++) {
      T loaded = tile[min(from + i, len - 1)];
      items[i] = from + i < len ? loaded : fill;
    }
  return items;
}

template <class T, int N>
__device__ __forceinline__ void store_within(T *tile, unsigned len, Items<T, N> items) {
  unsigned from = threadIdx.x * N;
  if (from + N <= len) return store(tile, items);
  if (from < len)
    for (int i = 0; i < N - 1; i++)
      if (from + i < len) tile[from + i] = items[i];
}

template <int N> __device__ __forceinline__ float sum_of(Items<float, N> items) {
  float sum = items[0];
  for (int i = 1; i < N; i++) sum += items[i];
  return sum;
}

template <int N>
__device__ __forceinline__ Items<float, N> powers(Items<_Float16, N> logits, float max, float scale) {
  Items<float, N> powers;
  for (int i = 0; i < N; i++)
    powers[i] = __builtin_amdgcn_exp2f(__builtin_fmaf(logits[i], LOG2_E, -max)) * scale;
  return powers;
}

extern "C" __global__ __launch_bounds__(THREADS)
void rocprim_softmax(const _Float16 *x, float *y, size_t cols) {
  constexpr int N = 8, TILE = THREADS * N;
  x += blockIdx.x * cols, y += blockIdx.x * cols;
  size_t tiles = (cols - 1) / TILE;
  unsigned tail_len = (cols - 1) % TILE + 1;

  float own_max = -__FLT_MAX__, own_sum = 0;
  auto add = [&](Items<_Float16, N> logits) {
    float greatest = logits[0];
    for (int i = 1; i < N; i++) greatest = __builtin_fmaxf(greatest, logits[i]);
    float max = __builtin_fmaxf(own_max, greatest * LOG2_E);
    auto items = powers(logits, max, 1);
    float sum = items[N - 1];
    for (int i = N - 2; i >= 0; i--) sum += items[i];
    own_sum = __builtin_fmaf(own_sum, __builtin_amdgcn_exp2f(own_max - max), sum);
    own_max = max;
    return items;
  };
  for (size_t tile = 0; tile < tiles; tile++) add(load<_Float16, N>(x + tile * TILE));
  auto tail = add(load_or<_Float16, N>(x + tiles * TILE, tail_len, -__builtin_inff16()));

  float max = block_all_reduce<THREADS, 0>(own_max, skip_nan_max());
  float rescale = __builtin_amdgcn_exp2f(own_max - max);
  float sum = block_all_reduce<THREADS, 1>(own_sum * rescale, rocprim::plus<float>());
  float scale = __builtin_amdgcn_rcpf(sum);

  for (int i = 0; i < N; i++) tail[i] *= rescale * scale;
  store_within(y + tiles * TILE, tail_len, tail);
  for (size_t tile = 0; tile < tiles; tile++)
    store(y + tile * TILE, powers(load<_Float16, N>(x + tile * TILE), max, scale));
}

extern "C" __global__ __launch_bounds__(THREADS)
void rocprim_layer_norm(const _Float16 *x, const _Float16 *weight, const _Float16 *bias, float *y,
                        size_t cols, float epsilon) {
  constexpr int N = 4, TILE = THREADS * N;
  using Halves = Items<_Float16, N>;
  using Floats = Items<float, N>;
  x += blockIdx.x * cols, y += blockIdx.x * cols;
  size_t tiles = (cols - 1) / TILE, body = tiles * TILE;
  unsigned tail_len = (cols - 1) % TILE + 1;
  float per_value = __builtin_amdgcn_rcpf(cols);

  _Float16 first = x[0];
  auto offsets = [&](Halves values, float mean) {
    Floats items;
    for (int i = 0; i < N; i++) items[i] = float(values[i]) - float(first) - mean;
    return items;
  };
  auto whole = [](const _Float16 *row, size_t tile) { return load<_Float16, N>(row + tile * TILE); };
  auto last = [&](const _Float16 *row, _Float16 fill) {
    return load_or<_Float16, N>(row + body, tail_len, fill);
  };
  Floats tail = offsets(last(x, first), 0);

  float sum = sum_of(tail);
  for (size_t tile = 0; tile < tiles; tile++) sum += sum_of(offsets(whole(x, tile), 0));
  float mean = block_all_reduce<THREADS, 0>(sum, rocprim::plus<float>()) * per_value;

  Floats deviations;
  for (int i = 0; i < N; i++) deviations[i] = threadIdx.x * N + i < tail_len ? tail[i] - mean : 0;
  float squares = 0;
  auto add_squares = [&](Floats items) {
    for (int i = 0; i < N; i++) squares = __builtin_fmaf(items[i], items[i], squares);
  };
  add_squares(deviations);
  for (size_t tile = 0; tile < tiles; tile++) add_squares(offsets(whole(x, tile), mean));
  squares = block_all_reduce<THREADS, 1>(squares, rocprim::plus<float>());
  float scale = __builtin_amdgcn_rsqf(__builtin_fmaf(squares, per_value, epsilon));

  auto finish = [&](Floats items, Halves weight, Halves bias) {
    for (int i = 0; i < N; i++)
      items[i] = __builtin_fmaf(__builtin_fmaf(items[i], scale, -mean * scale), weight[i], bias[i]);
    return items;
  };
  store_within(y + body, tail_len, finish(tail, last(weight, 0), last(bias, 0)));
  for (size_t tile = 0; tile < tiles; tile++)
    store(y + tile * TILE,
          finish(offsets(whole(x, tile), 0), whole(weight, tile), whole(bias, tile)));
}
