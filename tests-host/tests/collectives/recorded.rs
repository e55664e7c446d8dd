//! `compat` against what an H100 gave for the same calls.

use tests_host::h100::{self, Function};
use tests_host::{build_source, each_simulated};

const PRELUDE: &str = "#![allow(unused)]
use wavekit::{compat::*, prelude::*};

#[repr(C)]
struct Lane(u64, u64, u32, u32);

fn agreeing((lanes, same): (u64, bool)) -> u64 {
    assert!(same == (lanes != 0));
    lanes
}
";

fn kernel(function: &Function) -> String {
    let (name, Function { op, operand, .. }) = (function.kernel(), function);
    let call = match op.split('_').next().unwrap() {
        "shfl" => format!("{op}(mask, value as {operand}, argument, width)"),
        "ballot" | "all" | "any" => format!("{op}(mask, value != 0)"),
        "funnelshift" => format!("{op}(value as u32, (value >> 32) as u32, argument)"),
        "reduce" => format!("{op}(mask, value as {operand}) as u32"),
        _ if op == "match_all_sync" => format!("agreeing({op}(mask, value as {operand}))"),
        _ => format!("{op}(mask, value as {operand})"),
    };
    format!(
        "kernel! {{ fn {name}(wg, from: *const Lane, to: *mut u64) {{ unsafe {{
            let Lane(mask, value, argument, width) = *from.add(wg.grid_thread());
            if mask != 0 {{ *to.add(wg.grid_thread()) = {call} as u64; }}
        }} }} }}\n"
    )
}

#[test]
fn every_case_of_the_h100() {
    let functions = h100::functions();
    let source = PRELUDE.to_owned() + &String::from_iter(functions.iter().map(kernel));
    each_simulated(|gpu| {
        let object = build_source(&source, gpu).unwrap_or_else(|error| panic!("{error}"));
        let cases = functions.iter().map(|function| function.check(&object));
        assert_eq!(cases.sum::<usize>(), 749);
    });
}
