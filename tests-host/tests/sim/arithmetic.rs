//! The same C expressions on the host and in the simulator give the same bits.

use crate::support::{compile, on_each_target, source};
use half::f16;
use std::process::Command;
use std::sync::OnceLock;
use tests_host::{Clang, CodeObject, Device, Launch, Rng, each, gpu, rng, simulated};

const SOURCE: &str = source!("arithmetic.c");
const GROUPS: usize = 48;
const COUNT: usize = 64 * GROUPS;

/// Bits that are awkward as an integer or as a float of some width.
fn awkward(random: &mut Rng) -> u64 {
    let (bits, mantissa) = [(16, 10), (32, 23), (64, 52)][random.usize(..3)];
    let top = (1 << (bits - 1 - mantissa)) - 1;
    let near_one = top / 2 - 6 + random.u64(..20);
    let exponent = random
        .choice([0, 1, top - 1, top, near_one, near_one, near_one])
        .unwrap();
    let fraction = random.u64(..1 << mantissa);
    let fraction = random
        .choice([0, 1, 1 << (mantissa - 1), fraction, fraction])
        .unwrap();
    let float = u64::from(random.bool()) << (bits - 1) | exponent << mantissa | fraction;
    match random.u8(..8) {
        0 => random.i64(-70..70) as u64,
        1 => random.u64(..) >> random.u8(..64),
        2 => random.u64(..),
        _ => float | random.u64(..).checked_shl(bits).unwrap_or(0),
    }
}

/// The inputs, and each case's name with the host's results.
struct Expected {
    inputs: Vec<u64>,
    cases: Vec<(String, Vec<u64>)>,
}

fn on_the_host(clang: &Clang) -> Expected {
    let mut random = rng(1);
    let inputs: Vec<_> = (0..3 * COUNT).map(|_| awkward(&mut random)).collect();
    let directory = tempfile::tempdir().unwrap();
    let [source, object, program, data] =
        ["a.c", "a.o", "a", "data"].map(|name| directory.path().join(name));
    std::fs::write(&source, SOURCE).unwrap();
    std::fs::write(&data, bytemuck::cast_slice(&inputs)).unwrap();
    let run = |command: &mut Command| {
        let output = command.output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    };
    let flags = [
        "-c",
        "-w",
        "-fPIC",
        "-ffp-contract=off",
        &format!("-DCOUNT={COUNT}"),
        "-o",
    ];
    run(Command::new(clang.tool("clang"))
        .args(flags)
        .args([&object, &source]));
    run(Command::new("cc")
        .arg("-o")
        .args([&program, &object])
        .arg("-lm"));
    let printed = run(Command::new(program).stdin(std::fs::File::open(data).unwrap()));
    let case = |line: &str| {
        let (name, results) = line.split_once(' ').unwrap();
        (
            name.to_owned(),
            results
                .split(' ')
                .map(|word| word.parse().unwrap())
                .collect(),
        )
    };
    Expected {
        inputs,
        cases: printed.lines().map(case).collect(),
    }
}

/// A result's elements, with every NaN made alike.
fn elements(case: &str, bits: u64) -> [Option<u64>; 2] {
    let (width, is_nan): (u32, fn(u64) -> bool) = match &case[..3] {
        "f16" => (16, |x| f16::from_bits(x as u16).is_nan()),
        "f32" => (32, |x| f32::from_bits(x as u32).is_nan()),
        "f64" => (64, |x| f64::from_bits(x).is_nan()),
        _ => (64, |_| false),
    };
    let low = bits & u64::MAX >> (64 - width);
    [low, bits.checked_shr(width).unwrap_or(0)].map(|x| (!is_nan(x)).then_some(x))
}

fn agrees_with_the_host(object: &CodeObject) {
    static EXPECTED: OnceLock<Expected> = OnceLock::new();
    let Expected { inputs, cases } = EXPECTED.get_or_init(|| on_the_host(Clang::get().unwrap()));
    assert_eq!(cases.len(), object.kernels().len());
    let mut device = Device::new();
    let (input, vector, scalar) = (
        device.upload(inputs),
        device.alloc::<u64>(COUNT),
        device.alloc(GROUPS),
    );
    let mut wrong = Vec::new();
    for (name, expected) in cases {
        let launch = Launch::new(object.kernel(name).unwrap())
            .groups(GROUPS as u32)
            .threads(64);
        if let Err(error) = device.launch(&launch.pointer(input).pointer(vector).pointer(scalar)) {
            wrong.push(error.to_string());
            continue;
        }
        for (unit, results) in [
            ("vector", device.download(vector)),
            ("scalar", device.download(scalar)),
        ] {
            let differs = |&i: &usize| elements(name, results[i]) != elements(name, expected[i]);
            wrong.extend((0..results.len()).find(differs).map(|i| {
                format!(
                    "{unit} {name}{:x?} = {:x}, not {:x}",
                    &inputs[3 * i..][..3],
                    results[i],
                    expected[i]
                )
            }));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn optimised_expressions_agree_with_the_host() {
    on_each_target(
        SOURCE,
        |c| c.arg("-w").arg("-ffp-contract=off"),
        |_, object| agrees_with_the_host(object),
    );
}

#[test]
fn unoptimised_expressions_agree_with_the_host() {
    // One target for each way of reaching the stack.
    let chosen = ["gfx906", "gfx1201"].map(gpu);
    each(
        simulated().into_iter().filter(|gpu| chosen.contains(gpu)),
        |gpu| {
            if let Some(object) = compile(SOURCE, gpu, |c| {
                c.arg("-w").arg("-ffp-contract=off").arg("-O0")
            }) {
                agrees_with_the_host(&object);
            }
        },
    );
}
