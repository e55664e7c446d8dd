//! The C ABI against what an H100 gave for the same calls.

use tests_host::h100::{self, Function};
use tests_host::{Clang, Language, each, each_simulated};

use crate::support::{compile, main_targets};

const PRELUDE: &str = "struct Lane { u64 mask, value; u32 argument, width; };\n";

fn kernel(function: &Function) -> String {
    let (name, Function { op, operand, .. }) = (function.kernel(), function);
    let result = match op.split('_').next().unwrap() {
        "shfl" => format!("wk_{name}(mask, value, lane->argument, lane->width)"),
        "ballot" | "all" | "any" => format!("wk_{op}(mask, (int)value)"),
        "funnelshift" => format!("wk_{op}(value, value >> 32, lane->argument)"),
        "reduce" => format!("(u32)wk_{name}(mask, ({operand})value)"),
        _ if op == "match_all_sync" => {
            format!("wk_{name}(mask, value, &same); if (same != (result != 0)) result = 0xBAD")
        }
        _ => format!("wk_{name}(mask, value)"),
    };
    format!(
        "KERNEL {name}(GLOBAL const struct Lane *from, GLOBAL u64 *to) {{
            u32 at = GROUP * THREADS + THREAD;
            GLOBAL const struct Lane *lane = from + at;
            u64 mask = lane->mask, value = lane->value;
            int same = 7;
            if (mask) {{ u64 result = {result}; to[at] = result; }}
        }}\n"
    )
}

#[test]
fn every_case_of_the_h100() {
    let Some(clang) = Clang::get() else { return };
    let functions = h100::functions();
    let source = PRELUDE.to_owned() + &String::from_iter(functions.iter().map(kernel));
    let check = |gpu, level| {
        let object = compile(clang, Language::C, &source, gpu, level);
        let cases = functions.iter().map(|function| function.check(&object));
        assert_eq!(cases.sum::<usize>(), 749);
    };
    each_simulated(|gpu| check(gpu, "-O3"));
    each(main_targets(), |gpu| check(gpu, "-O0"));
}
