//! Counted waits, the halves of a barrier, and priority.

use super::{family, function};
use crate::counter::{self, Counter, Encoded};
use crate::target::Chip;

const COUNTERS: [Counter; 4] = [
    Counter::Loads,
    Counter::Stores,
    Counter::Lds,
    Counter::ScalarLoads,
];

pub fn functions(chip: &Chip) -> String {
    let counted = COUNTERS.into_iter().flat_map(|counter| {
        (0..=counter::MOST).map(move |count| {
            let encoded: Encoded = counter::encode(chip.generation, counter, count);
            (counter::key(counter, count), wait(&[encoded]))
        })
    });
    let priorities = (0..4).map(|level| {
        let body: String = format!("call void @llvm.amdgcn.s.setprio(i16 {level})\nret void");
        (level, body)
    });
    let [arrive, depart]: [&str; 2] = if chip.split_barrier {
        [
            "call void @llvm.amdgcn.s.barrier.signal(i32 -1)\nret void",
            "call void @llvm.amdgcn.s.barrier.wait(i16 -1)\nret void",
        ]
    } else {
        ["ret void", "call void @llvm.amdgcn.s.barrier()\nret void"]
    };
    let all: String = wait(counter::encode_all(chip.generation));
    [
        family("void", "wait", "", counted),
        function("void", "wait_all", "", &all),
        function("void", "barrier_arrive", "", arrive),
        function("void", "barrier_wait", "", depart),
        family("void", "set_priority", "", priorities),
    ]
    .concat()
}

/// A body of waits. They are intrinsics where LLVM has one, so that it can drop its own waits for
/// the same thing. The fence emits nothing, and keeps the optimiser from moving accesses across.
fn wait(instructions: &[Encoded]) -> String {
    let mut body: String = String::new();
    for instruction in instructions {
        body += &match instruction {
            Encoded::Combined(fields) => {
                format!("call void @llvm.amdgcn.s.waitcnt(i32 {fields})\n")
            }
            Encoded::Vscnt(count) => format!(
                "call void asm sideeffect \"s_waitcnt_vscnt null, {count}\", \"~{{memory}}\"() convergent nounwind\n"
            ),
            Encoded::Separate(name, count) => {
                format!("call void @llvm.amdgcn.s.wait.{name}(i16 {count})\n")
            }
        };
    }
    body + "fence syncscope(\"singlethread\") acq_rel\nret void"
}
