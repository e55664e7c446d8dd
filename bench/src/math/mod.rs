//! `--suite math`: the float methods beside ocml, and an n-body step beside HIP.

mod n_body;

use anyhow::{Context, Result, anyhow, ensure};
use bytemuck::Pod;
use wavekit_testkit::{CodeObject, Device, Gpu, Kernel, Language, Launch, build_crate, root};

use crate::cost::Cost;
use crate::page;
use crate::peers::clang;
use crate::row::{Peer, Row, Section};
use crate::suite::{CHIPS, Peers, Suite};
use crate::text::{by_operation, mean, or_dash, table};

pub(crate) const SUITE: Suite = Suite {
    name: "math",
    about: "The float methods beside ocml, and an n-body step beside HIP",
    chips: &CHIPS,
    report: |rows| {
        let [instructions, cycles] = [INSTRUCTIONS, CYCLES].map(|it| tables(rows, it));
        format!("Instructions\n\n{instructions}\nEstimated cycles\n\n{cycles}\n{LEGEND}")
    },
    is_slow: false,
    appendix: None,
    lists: |_| true,
    add_times: None,
    record: "bench/math.jsonl",
    rows,
    misses,
    pages: |rows| {
        let parts = [("costs", tables(rows, INSTRUCTIONS))];
        Ok(vec![page::filled("docs/reference/math.md", &parts)?])
    },
};

const THREADS: usize = 256;

const LEGEND: &str = "\
Each cell is wavekit / ocml, or HIP for the n-body step. Instructions are those that the slowest wave
executes in the simulator, and cycles are estimates for one workgroup alone. Neither is a time.";

/// A row's name, its kernel, the least and the greatest argument, and the host's function.
type Function = (&'static str, &'static str, [f64; 2], fn(f64, f64) -> f64);

macro_rules! functions {
    ($($name:ident $(($label:literal))?: $range:expr => $host:expr,)*) => {
        &[$((concat!(stringify!($name) $(, $label)?), stringify!($name), $range, $host)),*]
    };
}

const USUAL: [f64; 2] = [0.0, 3.0];
const UNIT: [f64; 2] = [-1.0, 1.0];
const HUGE: [f64; 2] = [1e10, 1e12];
/// The exponent of `powi`, which the kernels read from the second argument's bits.
const POWER: u32 = 11;

const FUNCTIONS: &[Function] = functions! {
    round: USUAL => |x, _| x.round(),
    sqrt: USUAL => |x, _| x.sqrt(),
    cbrt: USUAL => |x, _| x.cbrt(),
    hypot: USUAL => f64::hypot,
    exp: USUAL => |x, _| x.exp(),
    exp2: USUAL => |x, _| x.exp2(),
    exp_m1: USUAL => |x, _| x.exp_m1(),
    ln: USUAL => |x, _| x.ln(),
    ln_1p: USUAL => |x, _| x.ln_1p(),
    log2: USUAL => |x, _| x.log2(),
    log10: USUAL => |x, _| x.log10(),
    powf: USUAL => f64::powf,
    powi: USUAL => |x, _| x.powf(POWER.into()),
    sin: USUAL => |x, _| x.sin(),
    sin(", huge"): HUGE => |x, _| x.sin(),
    cos: USUAL => |x, _| x.cos(),
    cos(", huge"): HUGE => |x, _| x.cos(),
    tan: USUAL => |x, _| x.tan(),
    tan(", huge"): HUGE => |x, _| x.tan(),
    asin: UNIT => |x, _| x.asin(),
    acos: UNIT => |x, _| x.acos(),
    atan: USUAL => |x, _| x.atan(),
    atan2: [-3.0, 3.0] => f64::atan2,
    sinh: USUAL => |x, _| x.sinh(),
    cosh: USUAL => |x, _| x.cosh(),
    tanh: USUAL => |x, _| x.tanh(),
    asinh: USUAL => |x, _| x.asinh(),
    acosh: [1.0, 4.0] => |x, _| x.acosh(),
    atanh: UNIT => |x, _| libm::atanh(x),
    erf: USUAL => |x, _| libm::erf(x),
    erfc: USUAL => |x, _| libm::erfc(x),
};

trait Float: Pod + Into<f64> {
    const NAME: &str;
    const EPSILON: f64;

    fn nearest(value: f64) -> Self;
    fn of_bits(bits: u32) -> Self;
}

macro_rules! floats {
    ($($type:ident),*) => {$(
        impl Float for $type {
            const NAME: &str = stringify!($type);
            const EPSILON: f64 = $type::EPSILON as f64;

            fn nearest(value: f64) -> Self {
                value as Self
            }

            fn of_bits(bits: u32) -> Self {
                Self::from_bits(bits.into())
            }
        }
    )*};
}

floats!(f32, f64);

/// The target is no more instructions than ocml, and at most a tenth more than HIP's n-body step.
fn misses(row: &Row) -> Vec<String> {
    let slack = match row.section {
        Section::Kernels => (row.peer / 10.0).floor(),
        _ => 0.0,
    };
    let most = row.peer + slack;
    Vec::from_iter((row.ours > most).then(|| format!("misses its target of {most} instructions")))
}

fn rows(gpu: Gpu, peers: Peers) -> Result<Vec<Row>> {
    let peer = |language, source| {
        let compile = || {
            let compilation = clang()?.compile(language, source, gpu).device_lib("ocml");
            compilation.ockl().load().map_err(|error| anyhow!(error))
        };
        (peers == Peers::Run).then(compile).transpose()
    };
    let ocml = peer(Language::C, include_str!("../../peers/ocml.c"))?;
    let hip = peer(Language::Hip, include_str!("../../peers/n_body.hip"))?;
    let ours =
        &build_crate(&root().join("bench/math"), gpu, &[]).map_err(|error| anyhow!(error))?;

    let row = |op: &str, ty: &str, name: &str, ours: Result<Cost>, peer: Option<Result<Cost>>| {
        let what = |side| format!("{op} of {ty} by {side} on {gpu}");
        let ours = ours.with_context(|| what("wavekit"))?;
        let peer = peer.transpose().with_context(|| what(name))?;
        let name = name.to_owned();
        let peers = Vec::from_iter(peer.map(|cost| Peer { name, cost }));
        anyhow::Ok(Row {
            ty: Some(ty.into()),
            ..Row::new(gpu, op, ours, peers)
        })
    };
    let mut rows = Vec::new();
    for &function in FUNCTIONS {
        for (ty, cost) in [("f32", cost::<f32> as fn(_, _) -> _), ("f64", cost::<f64>)] {
            let peer = ocml.as_ref().map(|ocml| cost(ocml, function));
            rows.push(row(function.0, ty, "ocml", cost(ours, function), peer)?);
        }
    }
    let peer = hip.as_ref().map(|hip| n_body::cost(hip, false));
    rows.push(Row {
        section: Section::Kernels,
        ..row("n-body step", "f64", "HIP", n_body::cost(ours, true), peer)?
    });
    Ok(rows)
}

/// What the function adds to a kernel that only loads its arguments and stores one.
fn cost<T: Float>(object: &CodeObject, (_, name, [from, to], host): Function) -> Result<Cost> {
    // Every wave gets arguments from the whole range, and so takes every branch within it.
    let spread = |step: usize| {
        T::nearest(from + (to - from) * ((step % THREADS) as f64 + 0.5) / THREADS as f64)
    };
    let second = |thread| match name {
        "powi" => T::of_bits(POWER),
        _ => spread(thread * 57),
    };
    let arguments = Vec::from_iter((0..THREADS).map(|t| [spread(t * 97), second(t), T::zeroed()]));
    let kernel = |name: &str| object.kernel(&format!("{name}_{}", T::NAME));
    let (mut cost, results) = run(kernel(name)?, &arguments)?;
    for (got, &[x, y, _]) in results.into_iter().zip(&arguments) {
        let (got, x, right): (f64, f64, _) = (got.into(), x.into(), host(x.into(), y.into()));
        let is_near = (got - right).abs() <= 16.0 * T::EPSILON * right.abs();
        ensure!(is_near, "a wrong result for {x}: {got}, not {right}");
    }
    let is_binary = matches!(name, "hypot" | "powf" | "powi" | "atan2");
    // The sum's own instruction is no part of the frame.
    cost.instructions += f64::from(is_binary);
    let baseline = kernel(if is_binary { "sum" } else { "base" })?;
    Ok(cost.less(run(baseline, &arguments)?.0))
}

fn run<T: Pod>(kernel: &Kernel, arguments: &[[T; 3]]) -> Result<(Cost, Vec<T>)> {
    ensure!(kernel.scratch_bytes() == 0, "it uses scratch memory");
    let mut device = Device::new();
    let (from, to) = (device.upload(arguments), device.alloc::<T>(THREADS));
    let launch = Launch::new(kernel).threads(THREADS as u32);
    let cost = Cost::run(&mut device, &launch.pointer(from).pointer(to))?;
    Ok((cost, device.download(to)))
}

/// Which of the two means goes with a figure, and wavekit's and the peer's figure of a row.
type Figure = (usize, fn(&Row) -> [Option<f64>; 2]);
const INSTRUCTIONS: Figure = (0, |row| [row.ours, row.peer].map(Some));
const CYCLES: Figure = (1, |row| [row.ours_cycles, row.peer_cycles]);

/// A table for each type, with a column for each chip.
fn tables(rows: &[Row], (index, figure): Figure) -> String {
    let of_type = |ty: &str| {
        let rows = rows.iter().filter(|row| row.ty.as_deref() == Some(ty));
        let operations = by_operation(rows.clone());
        let line = |first: &str, chips: &[&Row], cell: &dyn Fn(&Row) -> String| {
            Vec::from_iter(
                [first.into()]
                    .into_iter()
                    .chain(chips.iter().map(|row| cell(row))),
            )
        };
        let mut cells = vec![line(ty, &operations[0], &|row| row.gpu.clone())];
        for chips in &operations {
            cells.push(line(&chips[0].op, chips, &|row| {
                figure(row).map(or_dash).join(" / ")
            }));
        }
        let of_chip =
            |first: &Row| mean(rows.clone().filter(|row| row.gpu == first.gpu))[index].clone();
        cells.push(line(
            "Geometric mean of ocml / wavekit",
            &operations[0],
            &of_chip,
        ));
        table(&cells, &[0])
    };
    ["f32", "f64"].map(of_type).join("\n")
}
