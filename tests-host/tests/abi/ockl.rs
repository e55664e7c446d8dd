//! wavekit-ockl.bc beside ROCm's ockl.

use std::fs;
use std::process::Command;

use tests_host::{
    Clang, CodeObject, Compilation, Device, Gpu, Language, Launch, Rng, assert_has, each,
    each_simulated, fails, gpu, root, succeeds,
};
use tests_model::{Number, Op, low_bits};

use crate::collectives::SHAPES;
use crate::support::{
    disassemble, instructions, libraries, load_inlined, main_targets, run, signatures,
};
use tests_host::suite::{rng_for, some};

const PRELUDE: &str = include_str!("kernels/prelude.h");

/// What an idle thread leaves in its results.
const IDLE: u64 = 0x1D1E;

/// Three workgroup reductions in a row. Each also stands between a store and another wave's load.
const GROUP: &str = "
int __ockl_wgred_add_i32(int), __ockl_wgred_and_i32(int), __ockl_wgred_or_i32(int);
KERNEL group(GLOBAL u64 *x) {
    SHARED u32 lds[1024];
    GLOBAL u64 *own = x + 4 * (GROUP * THREADS + THREAD);
    i32 value = lds[THREAD] = own[0];
    own[1] = __ockl_wgred_add_i32(value);
    own[0] = lds[THREADS - 1 - THREAD];
    own[2] = __ockl_wgred_and_i32(value | 0x7FFF7FF0);
    own[3] = __ockl_wgred_or_i32(value & 0x8001);
}";

fn name(op: Op, number: Number) -> String {
    let op = format!("{op:?}").to_lowercase().replace("sum", "add");
    format!("{op}_{}", number.name())
}

/// A thread's four words are its value, whether it takes part, and then its three results.
fn wave_kernel(op: Op, number: Number) -> String {
    let (name, t, bits) = (name(op, number), number.name(), 8 * number.bytes());
    format!(
        "{t} __ockl_wfred_{name}({t}), __ockl_wfscan_{name}({t}, _Bool);
        KERNEL {name}(GLOBAL u64 *x) {{
            GLOBAL u64 *own = x + 4 * (GROUP * THREADS + THREAD);
            {t} value = BITS({t}, (u{bits})own[0]);
            if (own[1] == {IDLE}) return;
            own[1] = BITS(u{bits}, __ockl_wfred_{name}(value));
            own[2] = BITS(u{bits}, __ockl_wfscan_{name}(value, 1));
            own[3] = BITS(u{bits}, __ockl_wfscan_{name}(value, 0));
        }}\n"
    )
}

/// Threads with values on which both libraries must agree to the bit: any integers, and floats whose
/// sums are exact in any order.
fn threads(rng: &mut Rng, number: Number, size: usize, wave: u32) -> Vec<[u64; 4]> {
    let mut threads = Vec::new();
    for group in 0..3 {
        // ockl needs the active lanes to be a wave's first ones.
        let active = if group == 0 { wave } else { rng.u32(1..wave) };
        threads.extend((0..size as u32).map(|thread| {
            let value = match number.is_float() {
                true => number.encode(f64::from(rng.i32(-30..30))),
                false => rng.u64(..) & low_bits(8 * number.bytes() as u32),
            };
            let takes_part = thread % wave < active;
            [value, if takes_part { 0 } else { IDLE }, IDLE, IDLE]
        }));
    }
    threads
}

fn results(object: &CodeObject, name: &str, shape: [u32; 3], x: &[[u64; 4]]) -> Vec<[u64; 4]> {
    let mut device = Device::new();
    let (groups, x) = (
        x.len() as u32 / shape.iter().product::<u32>(),
        device.upload(x),
    );
    let launch = Launch::new(object.kernel(name).unwrap())
        .groups(groups)
        .threads(shape);
    device
        .launch(&launch.pointer(x))
        .unwrap_or_else(|error| panic!("{error}"));
    device.download(x)
}

/// The kernels with ockl, with the drop-in alone, and with the drop-in ahead of ockl.
fn three_ways(clang: &Clang, kernels: &str, gpu: Gpu) -> [CodeObject; 3] {
    let source = PRELUDE.to_owned() + kernels;
    let plain: Compilation = clang.compile(Language::C, &source, gpu);
    let alone = plain.clone().bitcode(&libraries(gpu).ockl);
    [
        plain.ockl().load().unwrap(),
        load_inlined(&alone),
        load_inlined(&alone.ockl()),
    ]
}

#[test]
fn it_has_all_of_the_three_families_with_rocm_s_signatures() {
    let Some(clang) = Clang::get() else { return };
    let mut theirs = signatures(
        &disassemble(&clang.device_lib("ockl")),
        "define ",
        "__ockl_w",
    );
    theirs.retain(|name, _| {
        ["wfred_", "wfscan_", "wgred_"]
            .iter()
            .any(|family| name.contains(family))
    });
    let ours = signatures(
        &disassemble(&libraries(gpu("gfx942")).ockl),
        "define ",
        "__ockl_",
    );
    assert_eq!((ours.len(), &ours), (69, &theirs));
}

#[test]
fn it_gives_ockl_s_results_alone_and_ahead_of_it() {
    let Some(clang) = Clang::get() else { return };
    each_simulated(|gpu| {
        let (mut rng, mut pairs) = (rng_for(gpu, 5), Op::with_types());
        pairs.retain(|&(_, number)| number != Number::Bf16);
        if gpu != tests_host::gpu("gfx942") {
            pairs = some(&mut rng, 6, pairs);
        }
        let kernels = String::from_iter(pairs.iter().map(|&(op, number)| wave_kernel(op, number)));
        let [ockl, alone, ahead] = three_ways(clang, &(kernels + GROUP), gpu);
        let names = pairs.iter().map(|&(op, number)| (name(op, number), number));
        for (name, number) in names.chain([("group".into(), Number::U32)]) {
            assert_eq!(
                instructions(&alone, &name).len(),
                instructions(&ahead, &name).len()
            );
            let shapes = if name == "group" {
                SHAPES.to_vec()
            } else {
                some(&mut rng, 4, SHAPES[..9].to_vec())
            };
            for shape in shapes {
                let size = shape.iter().product::<u32>() as usize;
                let x = threads(&mut rng, number, size, gpu.wave_size());
                let expected = results(&ockl, &name, shape, &x);
                for ours in [&alone, &ahead] {
                    let got = results(ours, &name, shape, &x);
                    let wrong = (0..x.len()).find(|&at| got[at] != expected[at]);
                    let wrong = wrong.map(|at| (at, got[at], expected[at]));
                    assert!(wrong.is_none(), "{name} in {shape:?}: {wrong:x?}");
                }
            }
        }
    });
}

/// The driver links ROCm's libraries itself here, as it does for hipcc.
#[test]
fn the_manual_s_flags_replace_ockl_in_an_ordinary_hip_compilation() {
    let Some(clang) = Clang::get() else { return };
    let manual = fs::read_to_string(root().join("docs/reference/bitcode.md")).unwrap();
    let (_, section) = manual.split_once("## The ockl drop-in").unwrap();
    let flags = section.split("```").nth(1).unwrap().split_whitespace();
    let flags = Vec::from_iter(flags.skip(1).filter(|word| *word != "\\"));
    let source = r#"
        extern "C" __attribute__((device)) _Float16 __ockl_wfred_add_f16(_Float16);
        extern "C" __attribute__((device)) unsigned __ockl_lane_u32();
        extern "C" __attribute__((global)) void sum(float *x) {
            unsigned lane = __ockl_lane_u32();
            x[lane] = __ockl_wfred_add_f16(x[lane]);
        }"#;
    each(main_targets(), |gpu| {
        let directory = tempfile::tempdir().unwrap();
        let dist = directory.path().join("target/dist");
        for below in ["include", "gfx942"] {
            fs::create_dir_all(dist.join(below)).unwrap();
        }
        fs::write(
            dist.join("include/wavekit-ockl.h"),
            wavekit_dist::ockl_header(),
        )
        .unwrap();
        fs::copy(&libraries(gpu).ockl, dist.join("gfx942/wavekit-ockl.bc")).unwrap();
        fs::write(directory.path().join("sum.hip"), source).unwrap();
        let compile = |flags: &[&str], level: &str| {
            let mut hip = Command::new(clang.tool("clang"));
            hip.args(
                "sum.hip -o sum -nogpuinc --offload-device-only --no-gpu-bundle-output".split(' '),
            );
            let rocm = clang.device_lib("ockl").with_file_name("");
            hip.arg(format!("--rocm-device-lib-path={}", rocm.display()));
            hip.arg(format!("--offload-arch={gpu}")).arg(level);
            hip.args(flags).current_dir(&directory);
            hip
        };
        // ockl rounds to f16 at each step, and overflows.
        let total = |flags: &[&str], level: &str| {
            succeeds(&mut compile(flags, level));
            let object = CodeObject::load(directory.path().join("sum")).unwrap();
            run(
                object.kernel("sum").unwrap(),
                4,
                &[6e4_f32, 6e4, -6e4, -5e4],
            )
            .unwrap()[0]
        };
        assert!(total(&[], "-O3").is_nan());
        for level in ["-O3", "-O0"] {
            assert_eq!(total(&flags, level), 60000.0 - 49984.0, "{level}");
        }
        let message = fails(&mut compile(&flags[..2], "-O3"));
        assert_has(&message, "__ockl_wavekit_wfred_add_f16");
    });
}

/// The rows of the table in docs/reference/bitcode.md.
#[test]
fn its_differences_are_the_documented_ones() {
    use Number::{F16, F32, U32};
    let Some(clang) = Clang::get() else { return };
    let pairs = [
        (Op::Sum, U32),
        (Op::Sum, F16),
        (Op::Sum, F32),
        (Op::Max, F32),
    ];
    let kernels = String::from_iter(pairs.map(|(op, number)| wave_kernel(op, number))) + GROUP;
    each(main_targets(), |gpu| {
        let [ockl, ours, _] = three_ways(clang, &kernels, gpu);
        // The last thread's total, from ockl and from wavekit. A thread without a value is idle.
        let totals = |name: &str, values: &[Option<u64>]| {
            let x = Vec::from_iter(values.iter().map(|v| v.map_or([IDLE; 4], |v| [v, 0, 0, 0])));
            let shape = [x.len() as u32, 1, 1];
            [&ockl, &ours].map(|object| results(object, name, shape, &x)[x.len() - 1][1])
        };
        let mut holes = vec![None; 21];
        (holes[3], holes[20]) = (Some(5), Some(7));
        let [wrong, right] = totals("add_u32", &holes);
        assert!(wrong != 12 && right == 12);

        let large = [6e4, 6e4, -6e4, -6e4].map(|value| Some(F16.encode(value)));
        assert_eq!(totals("add_f16", &large), [0xFE00, 0]);
        let (zero, nan) = (F32.encode(-0.0), F32.encode(f64::NAN));
        assert_eq!(totals("add_f32", &[Some(zero); 3]), [0, zero]);
        assert_eq!(
            totals("max_f32", &[Some(nan); 3]),
            [F32.encode(f64::NEG_INFINITY), nan]
        );

        let costs = |threads: u32| {
            [&ockl, &ours].map(|object| {
                let (mut device, kernel) = (Device::new(), object.kernel("group").unwrap());
                let x = device.alloc::<[u64; 4]>(threads as usize);
                let report = device.launch(&Launch::new(kernel).threads(threads).pointer(x));
                (
                    report.unwrap().slowest_wave().barriers / 3,
                    kernel.lds_bytes() - 4096,
                )
            })
        };
        assert_eq!(costs(256), [(3, 256), (2, 1024)]);
        assert_eq!(costs(32), [(0, 256), (1, 1024)]);
    });
}
