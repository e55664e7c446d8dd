//! Fences, and what they share with atomics.

use super::family;
use crate::scope::{self, Memory, Scope};
use core::sync::atomic::Ordering;

const SCOPES: [(Scope, &str); 5] = [
    (Scope::Thread, "singlethread"),
    (Scope::Wave, "wavefront"),
    (Scope::Workgroup, "workgroup"),
    (Scope::Device, "agent"),
    (Scope::System, ""),
];

const ORDERS: [(Ordering, &str); 5] = [
    (Ordering::Relaxed, "monotonic"),
    (Ordering::Release, "release"),
    (Ordering::Acquire, "acquire"),
    (Ordering::AcqRel, "acq_rel"),
    (Ordering::SeqCst, "seq_cst"),
];

/// One combination of arguments, with LLVM's words for it.
pub struct Request {
    pub scope: Scope,
    pub memory: Memory,
    pub syncscope: String,
    pub order: &'static str,
}

/// A case for each scope and ordering in each of `memories`.
pub fn cases(memories: &[Memory], case: impl Fn(&Request) -> String) -> Vec<(u32, String)> {
    let mut cases: Vec<(u32, String)> = Vec::new();
    for &memory in memories {
        for (scope, scope_name) in SCOPES {
            for (ordering, order) in ORDERS {
                let request: Request = Request {
                    scope,
                    memory,
                    syncscope: format!("syncscope(\"{scope_name}\")"),
                    order,
                };
                cases.push((scope::key(scope, ordering, memory), case(&request)));
            }
        }
    }
    cases
}

pub fn functions() -> String {
    let memories: [Memory; 3] = [Memory::Lds, Memory::Global, Memory::All];
    family("void", "fence", "", cases(&memories, fence))
}

fn fence(request: &Request) -> String {
    let fence: String = format!("fence {} {}", request.syncscope, request.order);
    let space: &str = match request.memory {
        _ if request.order == "monotonic" => return "ret void".into(),
        Memory::All => return format!("{fence}\nret void"),
        Memory::Lds => "local",
        Memory::Global => "global",
    };
    // LLVM takes fences that differ only in their tags to be the same, so one for LDS could replace
    // one for global memory. InstCombine does it to neighbours, and branch folding to the ends of two
    // branches. Both markers emit nothing; the one after is assembly so that it outlives selection.
    format!(
        "call void @llvm.sideeffect()\n\
         {fence}, !mmra !{{!\"amdgpu-synchronize-as\", !\"{space}\"}}\n\
         call void asm sideeffect \"; {space} fence\", \"\"() \
         nounwind willreturn memory(inaccessiblemem: readwrite)\nret void"
    )
}
