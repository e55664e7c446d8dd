//! `--suite kernels`: the examples beside Triton at its best settings, at sizes that fill the chip.

mod sweep;
mod work;

use anyhow::{Context, Result, anyhow, ensure};
use wavekit_sim::{ErrorKind, Profile};
use wavekit_testkit::products::{BAND, covers};
use wavekit_testkit::{Gpu, Kernel, Launch, TritonKernel, build_crate, root};

use crate::cost::Cost;
use crate::row::{Peer, Row};
use crate::suite::{Peers, Suite};
use crate::text::{self, by_operation, or_dash, table};
use crate::{page, peers};
use work::{GROUP, Problem, Type, Work};

pub(crate) const SUITE: Suite = Suite {
    name: "kernels",
    about: "GEMM, attention, softmax and layer norm beside Triton's best settings",
    chips: &["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"],
    report: |rows| format!("{}{}\n{LEGEND}", text::report(rows), summary(rows)),
    is_slow: true,
    appendix: None,
    lists: |_| true,
    add_times: None,
    record: "bench/kernels.jsonl",
    rows,
    misses,
    pages: |rows| {
        Ok(vec![page::filled(
            "docs/reference/whole-kernels.md",
            &[("kernels", summary(rows))],
        )?])
    },
};

const LEGEND: &str = "\
A cell is Triton's instructions for each of wavekit's, the same for estimated cycles, and the share of
the matrix unit's peak that wavekit and Triton reach by that estimate. Triton has its best setting for
each measure. Instructions are those of all waves. None of it is a time.";

/// Each chip's units, and the 16-bit and 8-bit multiplications that one makes in a cycle.
const CHIPS: [(&str, usize, [usize; 2]); 5] = [
    ("gfx90a", 104, [512, 512]),
    ("gfx942", 304, [1024, 2048]),
    ("gfx950", 256, [2048, 4096]),
    ("gfx1100", 48, [512, 512]),
    ("gfx1201", 32, [1024, 2048]),
];

/// The most instructions for each 16 x 16 x 16 unit of `gemm`, and for each head of `attention`.
const TARGETS: [(&str, f64, f64); 4] = [
    ("gfx942", 1.3, 90_604.0),
    ("gfx950", 1.1, 72_864.0),
    ("gfx1100", 3.1, 256_140.0),
    ("gfx1201", 2.7, 185_168.0),
];

/// The rows that are held only to their record. docs/reference/whole-kernels.md says what bounds each.
const STATED_LOSSES: [(&str, &[&str]); 6] = [
    ("GEMM, f16", &["gfx1201"]),
    ("GEMM, i8", &["gfx942", "gfx1201"]),
    ("attention, bf16, 128, full", &["gfx950"]),
    ("paged decode, f16, 128", &["gfx90a", "gfx942"]),
    ("softmax, 50257", &["gfx942", "gfx950"]),
    ("layer norm, 4096", &["gfx90a"]),
];

/// Estimates that differ by less than this part are a tie.
const TIE: f64 = 0.005;

const fn attention(ty: Type, head: usize, causal: bool, tokens: usize) -> Work {
    Work::Attention {
        ty,
        head,
        causal,
        tokens,
    }
}

/// A row's name, the example that it runs, and its work.
const CASES: [(&str, &str, Work); 13] = [
    (
        "GEMM, f16",
        "gemm",
        Work::Gemm {
            ty: Type::F16,
            b_is_kn: false,
        },
    ),
    (
        "GEMM, f16, b as [k, n]",
        "gemm_kn",
        Work::Gemm {
            ty: Type::F16,
            b_is_kn: true,
        },
    ),
    (
        "GEMM, i8",
        "gemm_i8",
        Work::Gemm {
            ty: Type::I8,
            b_is_kn: false,
        },
    ),
    (
        "attention, f16, 64, causal",
        "attention",
        attention(Type::F16, 64, true, 1024),
    ),
    (
        "attention, f16, 128, causal",
        "attention_f16_128_causal",
        attention(Type::F16, 128, true, 2048),
    ),
    (
        "attention, bf16, 128, full",
        "attention_bf16_128_full",
        attention(Type::Bf16, 128, false, 1024),
    ),
    ("paged decode, f16, 128", "decode", Work::Decode),
    (
        "softmax, 1024",
        "softmax_wave_1024",
        Work::Softmax { cols: 1024 },
    ),
    (
        "softmax, 4096",
        "softmax_4096",
        Work::Softmax { cols: 4096 },
    ),
    (
        "softmax, 8192",
        "softmax_8192",
        Work::Softmax { cols: 8192 },
    ),
    ("softmax, 50257", "softmax", Work::Softmax { cols: 50257 }),
    (
        "layer norm, 768",
        "layer_norm_wave_768",
        Work::LayerNorm { cols: 768 },
    ),
    (
        "layer norm, 4096",
        "layer_norm_4096",
        Work::LayerNorm { cols: 4096 },
    ),
];

/// One side's kernel.
#[derive(Clone, Copy)]
enum Side<'a> {
    Ours(&'a Kernel),
    Triton(&'a TritonKernel, [usize; 3]),
}

/// A case on a chip.
struct Case {
    gpu: Gpu,
    work: Work,
    parts: usize,
    whole: Problem,
}

impl Case {
    fn new(work: Work, gpu: Gpu) -> Result<Self> {
        let chip = CHIPS.iter().find(|chip| chip.0 == gpu.to_string());
        let chip = chip.with_context(|| {
            format!(
                "this suite has no sizes for {gpu}: use one of {:?}",
                SUITE.chips
            )
        })?;
        let parts = work.parts(chip.1);
        Ok(Self {
            gpu,
            work,
            parts,
            whole: work.problem(parts),
        })
    }

    fn launch<'a>(&self, side: Side<'a>, problem: &Problem) -> Launch<'a> {
        let kernel = match side {
            Side::Triton(it, tile) => {
                return it.launch(|launch| problem.fill(launch, tile, false, false));
            }
            Side::Ours(kernel) => kernel,
        };
        let (tile, wide_sizes) = match self.work {
            Work::Gemm { .. } => ([covers(kernel)[0], covers(kernel)[1], BAND], true),
            Work::Attention { .. } => (covers(kernel), false),
            _ => ([1; 3], kernel.name() == "softmax"),
        };
        let threads = kernel.max_workgroup_size();
        problem.fill(Launch::new(kernel).threads(threads), tile, true, wide_sizes)
    }

    /// The most instructions that the case with this `kernel` may take.
    fn target(&self, kernel: &str) -> Option<u32> {
        let &(_, gemm, attention) = TARGETS.iter().find(|it| it.0 == self.gpu.chip())?;
        let each = match kernel {
            "gemm" => gemm * (self.work.multiplications()? / 16_usize.pow(3)) as f64,
            "attention" => attention * GROUP as f64,
            _ => return None,
        };
        Some((each * self.parts as f64) as u32)
    }

    fn estimate(&self, side: Side) -> Result<Profile, wavekit_sim::Error> {
        self.whole.device.profile(&self.launch(side, &self.whole))
    }

    /// Runs one part and checks its result. The counts are that part's, times the parts.
    fn cost(&self, side: Side, profile: &Profile) -> Result<Cost> {
        let mut part = self.work.problem(1);
        let mut launch = self.launch(side, &part);
        if matches!(side, Side::Triton(..)) {
            // Only its result is ours to judge.
            launch = launch.without_checks();
        }
        let report = part.device.try_launch(&launch)?;
        part.check()?;
        let whole = Cost::occupied(&launch, Some(profile.estimated_cycles as f64))?;
        Ok(Cost {
            barriers: report.slowest_wave().barriers as f64,
            cycles: whole.cycles,
            ..whole.with(report.total()).times(self.parts as f64)
        })
    }

    /// Triton's settings with the fewest instructions, and with the fewest estimated cycles.
    fn triton(&self) -> Result<Vec<Peer>> {
        let (specs, tiles): (Vec<_>, Vec<_>) =
            sweep::settings(self.work, self.gpu).into_iter().unzip();
        let compiled = peers::triton()?.compile(&peers::path("kernels.py"), self.gpu, &specs)?;
        let mut tried = Vec::new();
        for ((spec, tile), kernel) in specs.iter().zip(tiles).zip(&compiled) {
            // Triton refuses some settings, and others need more LDS than the chip has.
            let Ok(kernel) = kernel else { continue };
            let side = Side::Triton(kernel, tile);
            match self.estimate(side) {
                Err(error) if error.kind() == ErrorKind::BadLaunch => {}
                profile => tried.push((spec, side, profile.with_context(|| spec.to_string())?)),
            }
        }
        ensure!(!tried.is_empty(), "Triton compiles none of its settings");
        let instructions = |profile: &Profile| -> u64 {
            let working = profile
                .instructions
                .iter()
                .filter(|class| !class.0.starts_with("wait"));
            working.map(|class| class.1).sum()
        };
        let fewest = (0..tried.len()).min_by_key(|&at| instructions(&tried[at].2));
        let fastest = (0..tried.len()).min_by_key(|&at| tried[at].2.estimated_cycles);
        let mut best = Vec::from_iter(fewest.into_iter().chain(fastest));
        best.dedup();
        let peer = |at: usize| {
            let (spec, side, profile) = &tried[at];
            let cost = self
                .cost(*side, profile)
                .with_context(|| spec.to_string())?;
            Ok(Peer {
                name: format!("Triton {spec}"),
                cost,
            })
        };
        best.into_iter().map(peer).collect()
    }
}

fn rows(gpu: Gpu, peers: Peers) -> Result<Vec<Row>> {
    let examples = build_crate(&root().join("examples"), gpu, &["variants"])
        .map_err(|message| anyhow!(message))?;
    let row = |&(name, kernel, work): &(&str, &str, Work)| -> Result<Row> {
        let (case, side) = (Case::new(work, gpu)?, Side::Ours(examples.kernel(kernel)?));
        let ours = case.cost(side, &case.estimate(side)?)?;
        let others = if peers == Peers::Run {
            case.triton()?
        } else {
            Vec::new()
        };
        Ok(Row {
            target: case.target(kernel),
            ..Row::new(gpu, name, ours, others)
        })
    };
    CASES
        .iter()
        .map(|case| row(case).with_context(|| format!("{} on {gpu}", case.0)))
        .collect()
}

fn misses(row: &Row) -> Vec<String> {
    let is_stated = row.is_among(&STATED_LOSSES);
    let is_tie = row.ours <= row.peer && row.cycle_ratio() >= Some(1.0 - TIE);
    if is_stated || is_tie {
        Vec::new()
    } else {
        row.losses()
    }
}

/// The cycles that a row's multiplications take at the matrix unit's peak.
fn least_cycles(op: &str, gpu: &str) -> Option<f64> {
    let work = CASES.iter().find(|case| case.0 == op)?.2;
    let &(_, units, rates) = CHIPS.iter().find(|chip| chip.0 == gpu)?;
    let rate = rates[usize::from(matches!(work, Work::Gemm { ty: Type::I8, .. }))];
    Some((work.multiplications()? * work.parts(units)) as f64 / (units * rate) as f64)
}

/// A line for each case, and a column for each chip.
fn summary(rows: &[Row]) -> String {
    let cell = |row: &&Row| {
        let cycles = or_dash(row.cycle_ratio().map(|ratio| format!("{ratio:.2}")));
        let shares = least_cycles(&row.op, &row.gpu).zip(row.ours_cycles.zip(row.peer_cycles));
        let shares = shares.map(|(least, (ours, peer))| {
            format!(
                "; {:.0}% / {:.0}%",
                100.0 * least / ours,
                100.0 * least / peer
            )
        });
        format!("{:.2}, {cycles}{}", row.ratio(), shares.unwrap_or_default())
    };
    let cases = by_operation(rows);
    let chips = cases.iter().take(1).flatten().map(|row| row.gpu.clone());
    let mut cells = vec![Vec::from_iter(["Kernel".into()].into_iter().chain(chips))];
    for case in &cases {
        cells.push(
            [case[0].op.clone()]
                .into_iter()
                .chain(case.iter().map(cell))
                .collect(),
        );
    }
    table(&cells, &[0])
}

#[cfg(test)]
mod tests {
    use wavekit_testkit::{full_tier, gpu, left_out};

    use super::*;

    /// The tests run no other sweep.
    #[test]
    fn tritons_sweep_of_a_small_case_gives_its_record() {
        let say = |reason: &anyhow::Error| left_out(&format!("{reason:#}"));
        if !full_tier() || peers::triton().inspect_err(say).is_err() {
            return;
        }
        let (name, _, work) = CASES
            .iter()
            .find(|case| case.1 == "softmax_wave_1024")
            .unwrap();
        let peers = Case::new(*work, gpu("gfx1100")).unwrap().triton().unwrap();
        let recorded = SUITE.recorded().unwrap();
        let row = recorded
            .iter()
            .find(|row| row.gpu == "gfx1100" && row.op == *name);
        assert_eq!(peers[0].cost.instructions, row.unwrap().peer);
    }
}
