//! Loads and stores of memory that threads share, keyed by `address space << 8 | alignment`.
//!
//! In LLVM's memory model a load that races, or reads what nobody wrote, gives `undef` and is not
//! undefined behaviour. `freeze` then fixes one ordinary value, so a bounds check on it holds.

use super::family;

pub const TYPES: [(u32, &str); 5] = [
    (1, "i8"),
    (2, "i16"),
    (4, "i32"),
    (8, "<2 x i32>"),
    (16, "<4 x i32>"),
];

pub fn functions() -> String {
    let mut ir: String = String::new();
    for (bytes, kind) in TYPES {
        let loads = cases(|pointer| {
            format!(
                "%.loaded = load {kind}, {pointer}\n%.value = freeze {kind} %.loaded\nret {kind} %.value"
            )
        });
        ir += &family(kind, &format!("load_{bytes}"), "ptr %flat", loads);
        let stores = cases(|pointer| format!("store {kind} %value, {pointer}\nret void"));
        ir += &family(
            "void",
            &format!("store_{bytes}"),
            &format!("ptr %flat, {kind} %value"),
            stores,
        );
    }
    ir
}

/// One case for each address space and alignment. `access` gets the typed, aligned pointer.
fn cases(access: impl Fn(&str) -> String) -> Vec<(u32, String)> {
    let mut cases: Vec<(u32, String)> = Vec::new();
    for space in [1, 3] {
        for (align, _) in TYPES {
            let cast: String =
                format!("%.pointer = addrspacecast ptr %flat to ptr addrspace({space})\n");
            let pointer: String = format!("ptr addrspace({space}) %.pointer, align {align}");
            cases.push((space << 8 | align, cast + &access(&pointer)));
        }
    }
    cases
}
