//! Float instructions.

linked! {
    pub safe fn widen_f16(bits: u16) -> f32;
    pub safe fn narrow_f16(value: f32) -> u16;
    pub safe fn narrow_bf16(value: f32) -> u16;
    pub safe fn min_f32(a: f32, b: f32) -> f32;
    pub safe fn max_f32(a: f32, b: f32) -> f32;
}

intrinsics! {
    pub safe fn exp2(x: f32) -> f32 = "llvm.amdgcn.exp2.f32";
    pub safe fn log2(x: f32) -> f32 = "llvm.amdgcn.log.f32";
    pub safe fn recip(x: f32) -> f32 = "llvm.amdgcn.rcp.f32";
    pub safe fn rsqrt(x: f32) -> f32 = "llvm.amdgcn.rsq.f32";
    pub safe fn sqrt(x: f32) -> f32 = "llvm.amdgcn.sqrt.f32";
    pub safe fn fma(a: f32, b: f32, c: f32) -> f32 = "llvm.fma.f32";
    pub safe fn min_f64(a: f64, b: f64) -> f64 = "llvm.minimumnum.f64";
    pub safe fn max_f64(a: f64, b: f64) -> f64 = "llvm.maximumnum.f64";
}
