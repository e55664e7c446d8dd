//! The harness compiles each of clang's languages.

use tests_host::{Clang, Language, each, gpu};

#[test]
fn each_language_links_ockl() {
    let Some(clang) = Clang::get() else { return };
    let body = "{ *x = __ockl_wfred_add_i32(*x); }";
    let sum = "int __ockl_wfred_add_i32(int);";
    let c = r#"__attribute__((amdgpu_kernel, visibility("protected"))) void k(int *x)"#;
    let device = r#"extern "C" __attribute__((device))"#;
    let hip = r#"extern "C" __attribute__((global)) void k(int *x)"#;
    let sources = [
        (Language::C, format!("{sum} {c} {body}")),
        (Language::Hip, format!("{device} {sum} {hip} {body}")),
        (
            Language::OpenCl,
            format!("{sum} kernel void k(global int *x) {body}"),
        ),
    ];
    each(["gfx950", "gfx1100-w64", "gfx1201"].map(gpu), |gpu| {
        for (language, source) in &sources {
            let object = clang.compile(*language, source, gpu).ockl().load().unwrap();
            assert_eq!(object.gpu(), gpu.chip());
            assert_eq!(object.kernel("k").unwrap().wave_size(), gpu.wave_size());
        }
    });
}
