//! `--suite collectives`: single operations of waves and workgroups, and two kernels made of them.

mod chart;
mod examples;
mod llvm;
mod measure;
mod model;
mod operations;
mod page;
mod sides;
mod timing;
mod triton;

use anyhow::{Result, ensure};
use wavekit_testkit::Gpu;

use crate::row::{Row, Section};
use crate::suite::{CHIPS, Peers, Suite};
use crate::text;
use operations::{SEVERAL, TABLE};
use sides::{Purpose, Side, Sides};

pub(crate) const SUITE: Suite = Suite {
    name: "collectives",
    about: "Shuffles, matches, reductions and scans, beside Triton, LLVM, ockl, rocPRIM and HIP",
    chips: &CHIPS,
    report: |rows| text::report(rows) + LEGEND,
    is_slow: false,
    appendix: None,
    lists: |row| row.section == Section::Table,
    add_times: Some(timing::add_times),
    record: "bench/counts.jsonl",
    rows,
    misses,
    pages: page::pages,
};

const LEGEND: &str = "\
Ours, Floor and Peer are instructions that the slowest wave executes in the simulator: counts, not
times. Floor is the fewest that can be argued to be possible, and Ratio is Peer / Ours. A pair is
wavekit / the best peer. Cycles are estimates for one workgroup alone, beside any peer's fewest.";

fn rows(gpu: Gpu, peers: Peers) -> Result<Vec<Row>> {
    ensure!(
        gpu.to_string() == gpu.chip(),
        "rocPRIM gives wrong results on RDNA in wave64: use --gpu {}",
        gpu.chip()
    );
    let sides = Sides::build(gpu, Purpose::Counted, peers)?;
    let chip = CHIPS.iter().position(|&chip| chip == gpu.chip());
    let of_chip = |figures: Option<[u32; 5]>| Some(figures?[chip?]);
    let mut rows = Vec::new();
    for (section, operations) in [(Section::Table, &TABLE[..]), (Section::Several, &SEVERAL)] {
        for operation in operations {
            let cost = |side: Side| measure::cost(operation, side, gpu);
            rows.push(Row {
                section,
                target: of_chip(operation.target),
                floor: of_chip(operation.floor),
                ..measure::compare(&sides, operation.name, operation.kernels[0].0, cost)?
            });
        }
    }
    for example in examples::EXAMPLES {
        let cost = |side: Side| example.cost(side);
        rows.push(Row {
            section: Section::Kernels,
            ..measure::compare(&sides, &example.name(), example.kernel, cost)?
        });
    }
    Ok(rows)
}

/// The rows that are held only to their record. docs/reference/performance.md says what bounds each.
const STATED_LOSSES: [(&str, &[&str]); 3] = [
    (
        "match_any, u32, random and distinct",
        &["gfx1030", "gfx1100", "gfx1201"],
    ),
    (
        "softmax, 50257 columns",
        &["gfx942", "gfx1030", "gfx1100", "gfx1201"],
    ),
    ("layer_norm, 12289 columns", &["gfx1100"]),
];

fn misses(row: &Row) -> Vec<String> {
    let (ours, peer) = (row.wavekit, row.peers[0].cost);
    let whole = row.section == Section::Kernels;
    let may_lose = row.is_among(&STATED_LOSSES);
    let rules = [
        (ours.scratch_bytes > 0, "uses scratch memory"),
        (
            ours.bank_conflicts > peer.bank_conflicts,
            "has more bank conflicts than the peer",
        ),
        (
            ours.barriers > peer.barriers,
            "has more barriers than the peer",
        ),
        (
            whole && row.ours == row.peer && !may_lose,
            "saves no instruction",
        ),
        (whole && ours.barriers == peer.barriers, "saves no barrier"),
        (
            whole && ours.vgprs > peer.vgprs,
            "needs more VGPRs than the peer",
        ),
    ];
    let broken = rules.into_iter().filter(|&(broken, _)| broken);
    let losses = row.losses().into_iter().filter(|_| !may_lose);
    losses.chain(broken.map(|it| it.1.into())).collect()
}
