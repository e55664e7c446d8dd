//! `--suite blocks`: sorts, exchanges, histograms and segments beside rocPRIM's.

mod arrays;
mod operations;

use anyhow::{Context, Result, anyhow, ensure};
use wavekit_testkit::{CodeObject, Device, Gpu, Language, Launch, Rng, build_crate, root};

use crate::cost::Cost;
use crate::row::{Peer, Row};
use crate::suite::{Pages, Peers, Suite};
use crate::{page, peers, text};
use operations::{OPERATIONS, Operation, THREADS};

pub(crate) const SUITE: Suite = Suite {
    name: "blocks",
    about: "Sorts, exchanges, histograms and segments beside rocPRIM, and device-wide scans and sorts",
    chips: &["gfx942", "gfx1100", "gfx1201"],
    report: |rows| text::report(rows) + LEGEND,
    is_slow: false,
    appendix: Some(arrays::report),
    lists: |_| true,
    add_times: None,
    record: "bench/blocks.jsonl",
    rows,
    misses,
    pages,
};

const LEGEND: &str = "\
Ours and Peer are instructions that the slowest wave of 256 threads executes in the simulator: counts,
not times. A pair is wavekit / the best peer. Cycles are estimates for one workgroup alone.";

/// The prefix of each peer's kernels, and its name.
const PEERS: [(&str, &str); 3] = [
    ("rocprim_", "rocPRIM"),
    ("raking_", "rocPRIM raking"),
    ("bitonic_", "rocPRIM bitonic"),
];

/// Two thirds of what rocPRIM 6.4.3's best radix sort takes for keys alone.
const SORT_TARGETS: [(&str, u32); 2] = [("gfx942", 1440), ("gfx1100", 1150)];

fn rows(gpu: Gpu, peers: Peers) -> Result<Vec<Row>> {
    ensure!(
        gpu.to_string() == gpu.chip(),
        "rocPRIM gives wrong results on RDNA in wave64: use --gpu {}",
        gpu.chip()
    );
    let ours = build_crate(&root().join("bench/blocks"), gpu, &[]).map_err(|it| anyhow!(it))?;
    let theirs = (peers == Peers::Run).then(|| peers::compile("blocks.hip", Language::Hip, gpu, 1));
    let theirs = theirs.transpose()?;
    let row = |operation: &Operation| {
        let mut peers = Vec::new();
        for (prefix, name) in PEERS {
            let has_it = |object: &&CodeObject| {
                object
                    .kernel(&format!("{prefix}{}", operation.kernel))
                    .is_ok()
            };
            if let Some(object) = theirs.as_ref().filter(has_it) {
                let (name, cost) = (name.into(), cost(operation, object, prefix)?);
                peers.push(Peer { name, cost });
            }
        }
        let target = SORT_TARGETS
            .iter()
            .find(|it| it.0 == gpu.chip() && operation.kernel.starts_with("sort"));
        Ok(Row {
            target: target.map(|it| it.1),
            ..Row::new(gpu, operation.name, cost(operation, &ours, "")?, peers)
        })
    };
    OPERATIONS.iter().map(row).collect()
}

/// What `operation` adds to its baseline, on the side whose kernels have this `prefix`.
fn cost(operation: &Operation, object: &CodeObject, prefix: &str) -> Result<Cost> {
    let mut rng = Rng::with_seed(0);
    let mut input = Vec::from_iter((0..THREADS * operation.words).map(|_| rng.u32(..)));
    (operation.prepare)(&mut input, &mut rng);
    let run = |name: &str| {
        let (kernel, mut device) = (object.kernel(name)?, Device::new());
        let (x, y) = (device.upload(&input), device.alloc::<u32>(input.len()));
        let launch = Launch::new(kernel).threads(THREADS as u32);
        let launch = match prefix {
            "" => launch.slice(x).slice(y),
            _ => launch.pointer(x).pointer(y),
        };
        let cost = Cost::run(&mut device, &launch).with_context(|| format!("running `{name}`"))?;
        anyhow::Ok((cost, device.download(y), kernel.wave_size()))
    };
    let name = format!("{prefix}{}", operation.kernel);
    let ((cost, output, wave), baseline) =
        (run(&name)?, run(&format!("base_{}", operation.words))?.0);
    (operation.model)(&mut input, wave as usize);
    ensure!(output == input, "`{name}` gave a wrong result");
    Ok(cost.less(baseline))
}

fn misses(row: &Row) -> Vec<String> {
    let scratch = (row.wavekit.scratch_bytes > 0).then(|| "uses scratch memory".into());
    row.losses().into_iter().chain(scratch).collect()
}

fn pages(rows: &[Row]) -> Result<Pages> {
    let mut cells = vec![vec!["Operation".to_owned()]];
    cells[0].extend(
        SUITE
            .chips
            .iter()
            .flat_map(|chip| [chip.to_string(), "Cycles".into()]),
    );
    for chips in text::by_operation(rows) {
        let figures = chips.iter().flat_map(|row| {
            let [ours, peer] = [row.ours_cycles, row.peer_cycles].map(text::or_dash);
            [
                format!("{} / {}", row.ours, row.peer),
                format!("{ours} / {peer}"),
            ]
        });
        cells.push([chips[0].op.clone()].into_iter().chain(figures).collect());
    }
    Ok(vec![page::filled(
        "docs/reference/sorting-performance.md",
        &[("blocks", text::table(&cells, &[0]))],
    )?])
}
