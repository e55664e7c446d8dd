//! The fences of barriers.

use super::function;

pub fn functions() -> String {
    let mut ir: String = String::from("!0 = !{!\"amdgpu-synchronize-as\", !\"local\"}\n");
    for order in ["release", "acquire"] {
        for (name, scope, tag) in [
            ("wave", "wavefront", ""),
            ("workgroup", "workgroup", ""),
            ("lds", "workgroup", ", !mmra !0"),
        ] {
            let body: String = format!("fence syncscope(\"{scope}\") {order}{tag}\nret void");
            ir += &function("void", &format!("{order}_{name}"), "", &body);
        }
    }
    ir
}
