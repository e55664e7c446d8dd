//! Turns lists of calls into kernels, runs them on random inputs, and compares with the model.
//!
//! A kernel makes its calls in a loop of a few passes, and stores the results after it.
//! Each thread has a plan, with a bit for each pass that it takes part in, and leaves the loop after
//! its last one. So lanes are idle both in a branch and after an early exit, and what they hold must
//! outlast the others' calls.

use std::collections::HashMap;
use std::env;
use std::fmt::Write;

use crate::{CodeObject, builder, root, source_crate};
use crate::{Device, Gpu, Kernel, Launch, Rng, SIMULATED, build_source, rng, simulated_rank};
use tests_model::{Call, Expect, Group, Input, PRELUDE, Verb, active_lanes};

const PASSES: usize = 3;

/// What a thread that took part in no pass stores.
const UNTOUCHED: u64 = 0x5EED_5EED_5EED_5EED;

/// The words before a thread's values: its argument and width, and its mask.
const HEADER: usize = 2;

/// The header and the values, on the device.
const GIVEN: &str = "#[repr(C)] struct Given<const N: usize>(u32, u32, u64, [u64; N]);\n";

/// Whether to test every combination, and not only a sample of them.
pub fn exhaustive() -> bool {
    env::var_os("WAVEKIT_EXHAUSTIVE").is_some_and(|value| !value.is_empty())
}

/// A generator that differs from target to target, so that their samples add up.
pub fn rng_for(gpu: Gpu, seed: u64) -> Rng {
    let name = gpu.to_string();
    rng(name
        .bytes()
        .fold(seed, |seed, byte| seed.rotate_left(5) ^ u64::from(byte)))
}

/// `count` of `choices`, or all of them in an exhaustive run.
pub fn some<T>(rng: &mut Rng, count: usize, choices: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut choices = Vec::from_iter(choices);
    if !exhaustive() {
        rng.shuffle(&mut choices);
        choices.truncate(count);
    }
    choices
}

/// As [`some`], but the targets take turns, so that together they have every choice.
pub fn dealt<T: Clone>(gpu: Gpu, count: usize, choices: &[T]) -> Vec<T> {
    if exhaustive() {
        return choices.to_vec();
    }
    assert!(count * SIMULATED.len() >= choices.len());
    let own = choices.iter().cycle().skip(simulated_rank(gpu));
    Vec::from_iter(own.step_by(SIMULATED.len()).take(count).cloned())
}

/// Every width of lane group, the wave's last.
pub fn widths(gpu: Gpu) -> impl Iterator<Item = u32> + Clone {
    (0..=gpu.wave_size().ilog2()).map(|power| 1 << power)
}

/// Each of `verbs` in `group`.
pub fn calls(group: Group, verbs: impl IntoIterator<Item = Verb>) -> Vec<Call> {
    Vec::from_iter(verbs.into_iter().map(|verb| Call { group, verb }))
}

/// One kernel and its launches.
#[derive(Clone)]
pub struct Program {
    /// What each pass does.
    pub calls: Vec<Call>,
    /// The size that it declares.
    pub fixed: Option<[u32; 3]>,
    /// The size of each launch, and its number of workgroups.
    pub launches: Vec<([u32; 3], usize)>,
    /// The barriers that a pass must take.
    pub barriers: Option<u64>,
}

/// Tests calls of wave collectives.
pub fn check_calls(gpu: Gpu, calls: Vec<Call>) {
    check(gpu, &wave_programs(gpu, &calls));
}

/// Whether some of these calls go wrong if the builder leaves out `guard`.
pub fn needs_guard(gpu: Gpu, calls: &[Call], guard: &str) -> bool {
    let programs = wave_programs(gpu, calls);
    let builder = builder(&source_crate(&source(&programs), root())).without_guard(guard);
    let object = CodeObject::load(builder.build(gpu).unwrap().path()).unwrap();
    !faults(&object, &programs).is_empty()
}

fn wave_programs(gpu: Gpu, calls: &[Call]) -> Vec<Program> {
    let wave = gpu.wave_size();
    let (full, partial): (Vec<_>, Vec<_>) = calls.iter().partition(|call| call.needs_all_threads());
    let full = full.chunks(8).map(|calls| Program {
        calls: calls.to_vec(),
        fixed: Some([wave, 1, 1]),
        launches: vec![([wave, 1, 1], 24)],
        barriers: Some(0),
    });
    let partial = partial.chunks(8).map(|calls| Program {
        calls: calls.to_vec(),
        fixed: None,
        launches: vec![([wave, 1, 1], 24), ([wave + 21, 1, 1], 3)],
        barriers: Some(0),
    });
    full.chain(partial).collect()
}

/// Builds all the programs as one crate, and fails with a line for each call that was wrong.
pub fn check(gpu: Gpu, programs: &[Program]) {
    let object = build_source(&source(programs), gpu).unwrap_or_else(|error| panic!("{error}"));
    let faults = faults(&object, programs);
    assert!(faults.is_empty(), "on {gpu}:\n{}", faults.join("\n"));
}

fn source(programs: &[Program]) -> String {
    let kernels = programs.iter().enumerate();
    let kernels = kernels.map(|(number, program)| program.source(number));
    PRELUDE.to_owned() + GIVEN + &String::from_iter(kernels)
}

fn faults(object: &CodeObject, programs: &[Program]) -> Vec<String> {
    let mut faults = Vec::new();
    for (number, program) in programs.iter().enumerate() {
        let kernel = object.kernel(&format!("k{number}")).unwrap();
        let mut rng = rng(number as u64);
        let mut runs = program.launches.iter();
        let failed = runs.find_map(|&(axes, groups)| {
            let lines = program.run(kernel, axes, groups, &mut rng).err()?;
            Some(format!("k{number}, {axes:?} threads:\n{lines}"))
        });
        faults.extend(failed);
    }
    faults
}

/// One workgroup's inputs, and what it must store.
struct Case {
    plans: Vec<u32>,
    /// For each pass, thread and call: the header and the values.
    words: Vec<u64>,
    /// For each call and thread: the last pass that it took part in, and the results of that.
    expected: Vec<Vec<(usize, Vec<Expect>)>>,
    /// The inputs of each call and pass, for messages.
    inputs: Vec<Vec<Vec<Option<Input>>>>,
}

impl Program {
    fn in_step(&self) -> bool {
        self.calls.iter().any(|call| call.needs_all_threads())
    }

    fn inputs(&self) -> usize {
        self.calls.iter().map(|call| HEADER + call.inputs()).sum()
    }

    fn outputs(&self) -> usize {
        self.calls.iter().map(|call| call.outputs()).sum()
    }

    fn source(&self, number: usize) -> String {
        let [mut before, mut inside, mut after] = [const { String::new() }; 3];
        let (mut input, mut output) = (0, 0);
        for (at, call) in self.calls.iter().enumerate() {
            let (inputs, outputs, source) = (call.inputs(), call.outputs(), call.source());
            writeln!(before, "let mut r{at} = [{UNTOUCHED}_u64; {outputs}];").unwrap();
            writeln!(
                inside,
                "let Given(argument, width, mask, x) = *from.add({input}).cast::<Given<{inputs}>>();
                r{at} = {source};"
            )
            .unwrap();
            writeln!(after, "*to.add({output}).cast() = r{at};").unwrap();
            (input, output) = (input + HEADER + inputs, output + outputs);
        }
        let size = (self.fixed).map_or(String::new(), |[x, y, z]| {
            format!("#[workgroup({x}, {y}, {z})]")
        });
        let planner = if self.in_step() { "0" } else { "thread" };
        format!(
            "kernel! {{ {size} fn k{number}(wg, plans: *const u32, from: *const u64, to: *mut u64) {{ unsafe {{
                let (size, thread) = (wg.size() as usize, wg.thread() as usize);
                let first = wg.id_xyz()[0] as usize * size;
                let mut plan = *plans.add(first + {planner});
                let mut from = from.add((first * {PASSES} + thread) * {input});
                {before}
                while plan != 0 {{
                    if plan & 1 == 1 {{ {inside} }}
                    (plan, from) = (plan >> 1, from.add(size * {input}));
                }}
                let to = to.add((first + thread) * {output});
                {after}
            }} }} }}\n"
        )
    }

    /// The first workgroup makes every pass with all its threads, and most others make one.
    fn plans(&self, rng: &mut Rng, group: usize, threads: usize, wave: u32) -> Vec<u32> {
        if group == 0 || self.in_step() {
            return vec![if group == 0 { (1 << PASSES) - 1 } else { 1 }; threads];
        }
        let mut plans = vec![0; threads];
        for pass in 0..if group.is_multiple_of(3) { PASSES } else { 1 } {
            for lanes in plans.chunks_mut(wave as usize) {
                let active = active_lanes(rng, wave);
                for (lane, plan) in lanes.iter_mut().enumerate() {
                    *plan |= (active >> lane & 1 == 1) as u32 * (1 << pass);
                }
            }
        }
        plans
    }

    fn case(&self, rng: &mut Rng, plans: Vec<u32>, wave: u32) -> Case {
        let (threads, stride) = (plans.len(), self.inputs());
        let mut words = vec![0; PASSES * threads * stride];
        let (mut expected, mut inputs, mut offset) = (Vec::new(), Vec::new(), 0);
        for call in &self.calls {
            let mut last = vec![(0, vec![Expect::Exactly(UNTOUCHED); call.outputs()]); threads];
            let mut passes = Vec::new();
            for pass in (0..PASSES).filter(|pass| plans.iter().any(|plan| plan >> pass != 0)) {
                let active = Vec::from_iter(plans.iter().map(|plan| plan >> pass & 1 == 1));
                let mut given = Vec::new();
                for (thread, input) in call.sample(rng, &active, wave).into_iter().enumerate() {
                    let own = &mut words[(pass * threads + thread) * stride + offset..];
                    own[0] = u64::from(input.width) << 32 | u64::from(input.argument);
                    own[1] = input.mask;
                    own[HEADER..][..call.inputs()].copy_from_slice(&input.words);
                    given.push(active[thread].then_some(input));
                }
                for (thread, results) in call.expect(&given, wave).into_iter().enumerate() {
                    if active[thread] {
                        last[thread] = (pass, results);
                    }
                }
                passes.push(given);
            }
            expected.push(last);
            inputs.push(passes);
            offset += HEADER + call.inputs();
        }
        Case {
            plans,
            words,
            expected,
            inputs,
        }
    }

    /// Launches `kernel` on random inputs. An error has a line for each call that was wrong.
    pub fn run(
        &self,
        kernel: &Kernel,
        axes: [u32; 3],
        groups: usize,
        rng: &mut Rng,
    ) -> Result<(), String> {
        let (threads, wave) = (axes.iter().product::<u32>() as usize, kernel.wave_size());
        let cases = Vec::from_iter((0..groups).map(|group| {
            let plans = self.plans(rng, group, threads, wave);
            self.case(rng, plans, wave)
        }));
        let mut device = Device::new();
        let plans =
            device.upload(&Vec::from_iter(cases.iter().map(|case| &case.plans[..])).concat());
        let from =
            device.upload(&Vec::from_iter(cases.iter().map(|case| &case.words[..])).concat());
        let to = device.alloc::<u64>(groups * threads * self.outputs());
        let launch = Launch::new(kernel).groups(groups as u32).threads(axes);
        let launch = launch.pointer(plans).pointer(from).pointer(to);
        let mut run = || match device.launch(&launch.clone().seed(rng.u64(..))) {
            Ok(report) => Ok((report, device.download(to))),
            Err(error) => Err(format!("  {error}\n  in {:?}", self.calls)),
        };
        let (report, stored) = run()?;
        let among_waves = self.calls.iter().all(|call| call.group == Group::Workgroup);
        if among_waves && run()?.1 != stored {
            return Err(format!("  another schedule, other bits: {:?}", self.calls));
        }

        let mut faults = Vec::from_iter((0..self.calls.len()).filter_map(|call| {
            let mut groups = cases.iter().zip(stored.chunks(threads * self.outputs()));
            groups.find_map(|(case, stored)| self.compare(call, case, stored).err())
        }));
        let taken = report.slowest_wave().barriers;
        if self
            .barriers
            .is_some_and(|each| taken != each * PASSES as u64)
        {
            faults.push(format!(
                "  {taken} barriers in {PASSES} passes of {:?}",
                self.calls
            ));
        }
        if faults.is_empty() {
            Ok(())
        } else {
            Err(faults.join("\n"))
        }
    }

    /// Compares one call's results in one workgroup.
    fn compare(&self, call: usize, case: &Case, stored: &[u64]) -> Result<(), String> {
        let offset: usize = self.calls[..call].iter().map(|call| call.outputs()).sum();
        let mut common = HashMap::new();
        for (thread, stored) in stored.chunks(self.outputs()).enumerate() {
            let (pass, expected) = &case.expected[call][thread];
            for (word, (&expected, &got)) in expected.iter().zip(&stored[offset..]).enumerate() {
                let peers = match expected {
                    Expect::Near {
                        shared: Some(id), ..
                    } => *common.entry((pass, word, id)).or_insert(got),
                    _ => got,
                };
                if expected.accepts(got) && got == peers {
                    continue;
                }
                let inputs = case.inputs[call].get(*pass).into_iter().flatten();
                let near = inputs
                    .skip(thread / 64 * 64)
                    .take(64)
                    .map(|input| match input {
                        Some(input) => format!("{:x}", input.words[0]),
                        None => "-".into(),
                    });
                return Err(format!(
                    "  {:?}: word {word} of thread {thread} is {got:#x}, not {expected:x?}{}\n    \
                     its plan {:#b}, its input {:x?}\n    values from thread {}: {}",
                    self.calls[call],
                    if got == peers {
                        ""
                    } else {
                        " with the bits of its peers"
                    },
                    case.plans[thread],
                    case.inputs[call].get(*pass).map(|inputs| &inputs[thread]),
                    thread / 64 * 64,
                    Vec::from_iter(near).join(" "),
                ));
            }
        }
        Ok(())
    }
}
