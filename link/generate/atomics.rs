//! Atomic operations, keyed by scope, ordering and memory.
//!
//! Each result is frozen: after a race with a plain store it is `undef`, like a plain load's.

use super::family;
use super::fences::{Request, cases};
use crate::scope::{Memory, Scope};

const UPDATES: [&str; 9] = [
    "xchg", "add", "min", "max", "umin", "umax", "and", "or", "xor",
];

pub fn functions() -> String {
    let mut ir: String = update("fadd", "float", 32);
    for bits in [32, 64] {
        let kind: &str = &format!("i{bits}");
        let align: u32 = bits / 8;
        ir.extend(UPDATES.map(|name| update(name, kind, bits)));
        ir += &operation("load", kind, bits, "", |pointer, request| {
            let order: &str = one_way(request, "acquire");
            format!(
                "%.old = load atomic {kind}, {pointer} {} {order}, align {align}",
                request.syncscope
            )
        });
        let value: &str = &format!(", {kind} %value");
        ir += &operation("store", "void", bits, value, |pointer, request| {
            let order: &str = one_way(request, "release");
            format!(
                "store atomic {kind} %value, {pointer} {} {order}, align {align}",
                request.syncscope
            )
        });
        let values: &str = &format!(", {kind} %current{value}");
        ir += &operation("cmpxchg", kind, bits, values, |pointer, request| {
            let failure: &str = match request.order {
                "release" => "monotonic",
                "acq_rel" => "acquire",
                order => order,
            };
            format!(
                "%.pair = cmpxchg {pointer}{values} {} {} {failure}, align {align}\n\
                 %.old = extractvalue {{{kind}, i1}} %.pair, 0",
                request.syncscope, request.order
            )
        });
    }
    ir
}

/// The ordering of a load or a store, which has only one direction. Asked for the other, it takes
/// the strongest.
fn one_way(request: &Request, direction: &'static str) -> &'static str {
    if request.order == "monotonic" || request.order == direction {
        request.order
    } else {
        "seq_cst"
    }
}

fn update(name: &str, kind: &str, bits: u32) -> String {
    let value: &str = &format!(", {kind} %value");
    operation(name, kind, bits, value, |pointer, request| {
        // Many atomic instructions do nothing, or are not atomic, across PCIe or in fine-grained
        // memory. Without these promises LLVM uses a compare-exchange loop in their place.
        let promises: &str = if request.scope == Scope::System {
            ""
        } else {
            ", !amdgpu.no.fine.grained.memory !{}, !amdgpu.no.remote.memory !{}"
        };
        format!(
            "%.old = atomicrmw {name} {pointer}{value} {} {}, align {}{promises}",
            request.syncscope,
            request.order,
            bits / 8
        )
    })
}

/// The family `atomic_NAME_BITS`. `access` gets the typed pointer, and leaves any result in `%.old`.
fn operation(
    name: &str,
    returns: &str,
    bits: u32,
    operands: &str,
    access: impl Fn(&str, &Request) -> String,
) -> String {
    let end: String = match returns {
        "void" => "ret void".into(),
        _ => format!("%.frozen = freeze {returns} %.old\nret {returns} %.frozen"),
    };
    let cases = cases(&[Memory::Global, Memory::Lds], |request| {
        let space: u32 = if request.memory == Memory::Lds { 3 } else { 1 };
        let pointer: String = format!("ptr addrspace({space})");
        let access: String = access(&format!("{pointer} %.pointer"), request);
        format!("%.pointer = addrspacecast ptr %flat to {pointer}\n{access}\n{end}")
    });
    let parameters: String = format!("ptr %flat{operands}");
    family(
        returns,
        &format!("atomic_{name}_{bits}"),
        &parameters,
        cases,
    )
}
