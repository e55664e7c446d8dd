//! From a launch to its profile: sample, replay, and scale to the grid.

use super::cost::Cost;
use super::figures::{Figures, SIMDS};
use super::occupancy::{self, Needs};
use super::profile::{Bound, Hotspot, Profile};
use super::sample;
use super::timeline::What;
use super::unit::{self, Replay, Setting};
use crate::engine::Job;
use crate::error::{Result, bail};
use crate::observe::Trace;
use crate::program::Unit;
use crate::state::Heap;
use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

/// What is busy for less of the time than this is not the bound.
const BUSY: f64 = 0.6;

/// In the descriptor's `COMPUTE_PGM_RSRC1`.
const WGP_MODE: u32 = 1 << 29;

const CLASSES: [(Unit, &str); 9] = [
    (Unit::Valu, "vector"),
    (Unit::Transcendental, "transcendental"),
    (Unit::Matrix, "matrix"),
    (Unit::Salu, "scalar"),
    (Unit::Lds, "LDS"),
    (Unit::Vmem, "vector memory"),
    (Unit::Smem, "scalar memory"),
    (Unit::Branch, "branch"),
    (Unit::Sequencer, "wait or other"),
];

/// `heap` is a copy of the device's, which the sample changes.
pub(crate) fn estimate(job: &Job, kernel: &wavekit_object::Kernel, heap: Heap) -> Result<Profile> {
    let (chip, count) = (job.image.object.gpu(), job.group_count());
    let f = &Figures::of(chip)?;
    if count == 0 {
        bail!(
            BadLaunch,
            "a grid of no workgroups takes no time: give it at least one"
        );
    }
    let needs = Needs {
        lanes: job.isa.lanes,
        waves: job.waves_in_group(),
        vgprs: kernel.vgprs() as usize,
        lds_bytes: job.lds_bytes,
        parts: if f.is_cdna || kernel.descriptor()[12] & WGP_MODE != 0 {
            1
        } else {
            2
        },
    };
    let share = usize::try_from(count.div_ceil(f.units as u128)).unwrap_or(usize::MAX);
    let (room, limit) = occupancy::room(f, &needs, share);
    let sample = sample::take(f, job, heap, share, room)?;
    let costs = costs(f, job, &sample.groups)?;
    let setting = Setting {
        figures: f,
        isa: job.isa,
        listing: &job.program.listing,
        costs: &costs,
        room,
        parts: needs.parts,
        load: sample.load,
    };
    let replay = unit::replay(&setting, &sample.groups);

    // The launch's first loads are slow only once.
    let (sampled, all) = (sample.groups.len() as f64, replay.cycles.max(1) as f64);
    let cold = replay.cold.min(all / 2.0);
    let scale = share as f64 / sampled;
    let cycles = cold + (all - cold) * scale;
    let kinds = [Bound::Arithmetic, Bound::Lds, Bound::Memory];
    let utilisation = [0, 1, 2].map(|at| (kinds[at], (replay.busy[at] * scale / cycles).min(1.0)));
    let busiest = utilisation.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
    let to_grid = |own: u64| (own as f64 * count as f64 / sampled).round() as u64;
    let of_class = |unit| {
        let lines = costs.iter().zip(&replay.spent);
        let own = lines.filter(|(cost, _)| cost.as_ref().is_some_and(|it| it.unit == unit));
        to_grid(own.map(|(_, spent)| spent.executions).sum())
    };
    let classes = CLASSES
        .into_iter()
        .map(|(unit, name)| (name, of_class(unit)));
    Ok(Profile {
        product: f.product,
        memory_bandwidth: f.dram_read_gb_s * 1e9,
        estimated_cycles: cycles as u64,
        estimated_time: Duration::from_secs_f64(cycles / f.clock_ghz / 1e9 + f.launch_us / 1e6),
        occupancy: (room * needs.waves) as f64 / SIMDS as f64,
        limit,
        bound: busiest
            .filter(|it| it.1 >= BUSY)
            .map_or(Bound::Latency, |it| it.0),
        utilisation,
        instructions: classes.filter(|class| class.1 > 0).collect(),
        hotspots: hotspots(job, &replay, to_grid),
        sampled_groups: sampled as u64,
        kernel: format!("`{}` on {chip}", kernel.name()),
        clock_ghz: f.clock_ghz,
        stall_names: stall_names(job, &replay),
        timeline: replay.timeline,
    })
}

fn costs(f: &Figures, job: &Job, groups: &[Vec<Trace>]) -> Result<Vec<Option<Cost>>> {
    let listing = &job.program.listing;
    let mut costs = Vec::from_iter((0..listing.len()).map(|_| None));
    for &line in groups.iter().flatten().flat_map(|trace| &trace.lines) {
        let line = line as usize;
        if costs[line].is_none() {
            let instruction = job.program.instruction(job.isa, line)?;
            costs[line] = Some(Cost::new(f, job.isa, listing, line, instruction));
        }
    }
    Ok(costs)
}

/// Where a line of the listing comes from, with nothing spent yet.
fn place(job: &Job, line: usize) -> Hotspot {
    let listing = &job.program.listing;
    let (address, text) = (listing.address(line), listing.text(line));
    let source = job.image.object.source(address);
    let (file, line, label) = match source.user() {
        // Its line is that of no statement.
        Some(_) if text.starts_with("s_endpgm") || text.contains("MSG_DEALLOC_VGPRS") => (
            Default::default(),
            0,
            "(the end, which waits for stores)".into(),
        ),
        Some(frame) if frame.line > 0 => (frame.file.clone(), frame.line, frame.to_string()),
        Some(_) => (Default::default(), 0, "(code of several lines)".into()),
        None => (Default::default(), 0, format!("{address:#x}: {text}")),
    };
    Hotspot {
        file,
        line,
        label,
        ..Hotspot::default()
    }
}

fn hotspots(job: &Job, replay: &Replay, to_grid: impl Fn(u64) -> u64) -> Vec<Hotspot> {
    let mut all = BTreeMap::new();
    for (line, spent) in replay
        .spent
        .iter()
        .enumerate()
        .filter(|it| it.1.executions > 0)
    {
        let place = place(job, line);
        let it: &mut Hotspot = all
            .entry((place.file.clone(), place.label.clone()))
            .or_insert(place);
        it.instructions += to_grid(spent.executions);
        it.cycles += to_grid(spent.cycles);
        it.stalls += to_grid(spent.stalls);
        it.bank_conflicts += to_grid(spent.conflicts);
    }
    let mut all = Vec::from_iter(all.into_values());
    all.sort_by_key(|it| !it.cycles);
    all
}

fn stall_names(job: &Job, replay: &Replay) -> HashMap<usize, String> {
    let mut names = HashMap::new();
    for slice in &replay.timeline.slices {
        if let What::Stall(line) = slice.what {
            names.entry(line).or_insert_with(|| match place(job, line) {
                it if it.line > 0 => format!("{}: {}", it.label, job.program.listing.text(line)),
                _ => job.program.listing.text(line).to_owned(),
            });
        }
    }
    names
}
