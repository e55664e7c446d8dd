/// The kernels, loaded on a device. Each method gives a call to launch.
#[derive(Clone, Debug)]
pub struct Kernels(::wavekit_run::Module);

impl ::core::convert::From<::wavekit_run::Module> for Kernels {
    fn from(module: ::wavekit_run::Module) -> Self {
        Self(module)
    }
}

#[allow(dead_code, non_snake_case, clippy::all)]
impl Kernels {
    /// Causal attention. `q` and `y` are `[heads, tokens, 64]`, and `k` and `v` may have fewer heads, each for a group of those. The work is the size of a group, the heads of `k`, and the tokens.
    #[allow(rustdoc::all)]
    pub fn attention(&self, q: &::wavekit_run::Buffer<::wavekit_run::half::f16>, k: &::wavekit_run::Buffer<::wavekit_run::half::f16>, v: &::wavekit_run::Buffer<::wavekit_run::half::f16>, y: &::wavekit_run::Buffer<f32>, tokens: u32) -> ::wavekit_run::Call {
        self.0.call("attention").slice(q).slice(k).slice(v).slice(y).__fields(tokens)
    }

    /// Keeps the nonzero items, for `Algorithms::select_with`.
    #[allow(rustdoc::all)]
    pub fn compact(&self, x: &::wavekit_run::Buffer<u32>, kept: &::wavekit_run::Buffer<u32>, state: &::wavekit_run::Buffer<u64>, step: u32) -> ::wavekit_run::Call {
        self.0.call("compact").slice(x).slice(kept).slice(state).__fields(step)
    }

    /// `c = a * bᵀ`, where `a` is `[m, k]` and `b` is `[n, k]`. The work is `[m, n]`.
    #[allow(rustdoc::all)]
    pub fn gemm(&self, a: &::wavekit_run::Buffer<::wavekit_run::half::f16>, b: &::wavekit_run::Buffer<::wavekit_run::half::f16>, c: &::wavekit_run::Buffer<f32>, n: usize, k: usize) -> ::wavekit_run::Call {
        self.0.call("gemm").slice(a).slice(b).slice(c).__fields(n).__fields(k)
    }

    /// One workgroup a row. The last chunk stays in registers, so a row of one chunk is loaded once. The variance is taken around the mean, because `E[x²] - E[x]²` loses its digits when the mean is large. It traps if a slice is too short.
    #[allow(rustdoc::all)]
    pub fn layer_norm(&self, x: &::wavekit_run::Buffer<::wavekit_run::half::f16>, weight: &::wavekit_run::Buffer<::wavekit_run::half::f16>, bias: &::wavekit_run::Buffer<::wavekit_run::half::f16>, y: &::wavekit_run::Buffer<f32>, cols: usize, epsilon: f32) -> ::wavekit_run::Call {
        self.0.call("layer_norm").slice(x).slice(weight).slice(bias).slice(y).__fields(cols).__fields(epsilon)
    }

    /// Sums that wrap, for `Algorithms::inclusive_scan_with` or `exclusive_scan_with`.
    #[allow(rustdoc::all)]
    pub fn prefix_sum(&self, x: &::wavekit_run::Buffer<u32>, y: &::wavekit_run::Buffer<u32>, state: &::wavekit_run::Buffer<u64>, step: u32) -> ::wavekit_run::Call {
        self.0.call("prefix_sum").slice(x).slice(y).slice(state).__fields(step)
    }

    /// `y = matrix * x`, with one workgroup for each row. A row has a block for each run of `x`. It traps unless the row is inside `matrix` and `y`.
    #[allow(rustdoc::all)]
    pub fn q4_matvec(&self, matrix: &::wavekit_run::Buffer<[u16; 9]>, x: &::wavekit_run::Buffer<[::wavekit_run::half::f16; 32]>, y: &::wavekit_run::Buffer<f32>) -> ::wavekit_run::Call {
        self.0.call("q4_matvec").slice(matrix).slice(x).slice(y)
    }

    /// One step of `Algorithms::sort_pairs_with`.
    #[allow(rustdoc::all)]
    pub fn radix_sort(&self, keys: &::wavekit_run::Buffer<u32>, values: &::wavekit_run::Buffer<u32>, to_keys: &::wavekit_run::Buffer<u32>, to_values: &::wavekit_run::Buffer<u32>, state: &::wavekit_run::Buffer<u64>, step: u32) -> ::wavekit_run::Call {
        self.0.call("radix_sort").slice(keys).slice(values).slice(to_keys).slice(to_values).slice(state).__fields(step)
    }

    /// `y = x / sqrt(mean(x²) + epsilon) * weight * gain`, saturated, with one workgroup a row. The last chunk stays in registers, so a row of one chunk is loaded once. It traps if a slice is too short.
    #[allow(rustdoc::all)]
    pub fn rms_norm(&self, x: &::wavekit_run::Buffer<::wavekit_run::half::f16>, weight: &::wavekit_run::Buffer<::wavekit_run::half::f16>, y: &::wavekit_run::Buffer<E4M3>, cols: usize, epsilon: f32, gain: f32) -> ::wavekit_run::Call {
        self.0.call("rms_norm").slice(x).slice(weight).slice(y).__fields(cols).__fields(epsilon).__fields(gain)
    }

    /// `y = x / sqrt(mean(x²) + epsilon) * weight * gain`, saturated, with one workgroup a row. The last chunk stays in registers, so a row of one chunk is loaded once. It traps if a slice is too short.
    #[allow(rustdoc::all)]
    pub fn rms_norm_fnuz(&self, x: &::wavekit_run::Buffer<::wavekit_run::half::f16>, weight: &::wavekit_run::Buffer<::wavekit_run::half::f16>, y: &::wavekit_run::Buffer<E4M3Fnuz>, cols: usize, epsilon: f32, gain: f32) -> ::wavekit_run::Call {
        self.0.call("rms_norm_fnuz").slice(x).slice(weight).slice(y).__fields(cols).__fields(epsilon).__fields(gain)
    }

    /// One workgroup a row. The last chunk stays in registers, so a row of one chunk is loaded once. A logit of minus infinity gives 0. It traps if a row is not all inside `x` and `y`.
    #[allow(rustdoc::all)]
    pub fn softmax(&self, x: &::wavekit_run::Buffer<::wavekit_run::half::f16>, y: &::wavekit_run::Buffer<f32>, cols: usize) -> ::wavekit_run::Call {
        self.0.call("softmax").slice(x).slice(y).__fields(cols)
    }
}

/// The host's twin of a struct that the kernels take.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[allow(dead_code, missing_docs, nonstandard_style)]
pub struct E4M3(pub u8);

::wavekit_run::__twin!(E4M3, 1, [0 at 0], Pod);

/// The host's twin of a struct that the kernels take.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[allow(dead_code, missing_docs, nonstandard_style)]
pub struct E4M3Fnuz(pub u8);

::wavekit_run::__twin!(E4M3Fnuz, 1, [0 at 0], Pod);
