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
    /// Sets `y` to `x * by.scale + by.bias`.
    #[allow(rustdoc::all)]
    pub fn affine(&self, x: &::wavekit_run::Buffer<f32>, y: &::wavekit_run::Buffer<f32>, by: Affine) -> ::wavekit_run::Call {
        self.0.call("affine").slice(x).slice(y).__fields(by)
    }

    /// Stores each of its values.
    #[allow(rustdoc::all)]
    pub fn echo(&self, byte: u8, mixed: Mixed, out: &::wavekit_run::Buffer<u64>, flag: bool, table: [u16; 7], count: u32, huge: u128, half: ::wavekit_run::half::bf16) -> ::wavekit_run::Call {
        self.0.call("echo").__fields(byte).__fields(mixed).slice(out).__fields(flag).__fields(table).__fields(count).__fields(huge).__fields(half)
    }

    /// Adds `step` to each pair, and then each record's value to its first number.
    #[allow(rustdoc::all)]
    pub fn load_(&self, pairs: &::wavekit_run::Buffer<PairI32>, records: &::wavekit_run::Buffer<Tagged>, step: PairI32) -> ::wavekit_run::Call {
        self.0.call("load").slice(pairs).slice(records).__fields(step)
    }

    /// Stores each workgroup's coordinates, as digits.
    ///
    /// # Safety
    /// The kernel stays inside the buffers that it takes as raw pointers.
    #[allow(rustdoc::all)]
    pub unsafe fn places(&self, out: &::wavekit_run::Buffer<u32>, columns: u32) -> ::wavekit_run::Call {
        // SAFETY: the caller's.
        unsafe { self.0.call("places").pointer(out).__fields(columns) }
    }

    /// Reverses a workgroup's words through three arrays of LDS, and adds their lengths.
    ///
    /// `low` is the number of elements in LDS.
    ///
    /// `high` is the number of elements in LDS.
    #[allow(rustdoc::all)]
    pub fn reverse(&self, low: usize, x: &::wavekit_run::Buffer<u32>, high: usize) -> ::wavekit_run::Call {
        self.0.call("reverse").lds(low).slice(x).lds(high)
    }

    /// Multiplies `ITEMS` numbers a thread by `by`.
    #[allow(rustdoc::all)]
    pub fn scale_f32(&self, x: &::wavekit_run::Buffer<f32>, by: f32) -> ::wavekit_run::Call {
        self.0.call("scale_f32").slice(x).__fields(by)
    }

    /// Multiplies `ITEMS` numbers a thread by `by`.
    #[allow(rustdoc::all)]
    pub fn scale_u64(&self, x: &::wavekit_run::Buffer<u64>, by: u64) -> ::wavekit_run::Call {
        self.0.call("scale_u64").slice(x).__fields(by)
    }

    /// Copies the element at `from` to every thread's, with no care for a race.
    #[allow(rustdoc::all)]
    pub fn spread(&self, x: &::wavekit_run::Buffer<u32>, from: usize) -> ::wavekit_run::Call {
        self.0.call("spread").slice(x).__fields(from)
    }

    /// Widens each number.
    #[allow(rustdoc::all)]
    pub fn widen_bf16(&self, x: &::wavekit_run::Buffer<::wavekit_run::half::bf16>, y: &::wavekit_run::Buffer<f32>) -> ::wavekit_run::Call {
        self.0.call("widen_bf16").slice(x).slice(y)
    }
}

/// The host's twin of a struct that the kernels take.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[allow(dead_code, missing_docs, nonstandard_style)]
pub struct Affine {
    pub scale: f32,
    pub bias: f32,
}

::wavekit_run::__twin!(Affine, 8, [scale at 0, bias at 4], Pod);

/// The host's twin of a struct that the kernels take.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[allow(dead_code, missing_docs, nonstandard_style)]
pub struct MixedInner(pub u16, pub i8);

::wavekit_run::__twin!(MixedInner, 4, [0 at 0, 1 at 2]);

/// The host's twin of a struct that the kernels take.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[allow(dead_code, missing_docs, nonstandard_style)]
pub struct Mixed {
    pub on: bool,
    pub wide: u64,
    pub halves: [::wavekit_run::half::f16; 3],
    pub inner: MixedInner,
    pub r#type: u8,
}

::wavekit_run::__twin!(Mixed, 32, [on at 0, wide at 8, halves at 16, inner at 22, r#type at 26]);

/// The host's twin of a struct that the kernels take.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[allow(dead_code, missing_docs, nonstandard_style)]
pub struct PairI32(pub [i32; 2]);

::wavekit_run::__twin!(PairI32, 8, [0 at 0], Pod);

/// The host's twin of a struct that the kernels take.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, packed)]
#[allow(dead_code, missing_docs, nonstandard_style)]
pub struct Tagged {
    pub tag: u8,
    pub value: u32,
}

::wavekit_run::__twin!(Tagged, 5, [tag at 0, value at 1], Pod);
