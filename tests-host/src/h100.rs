//! The results that an NVIDIA H100 gave for CUDA's warp functions, and a check against them.

use std::collections::BTreeMap;
use std::fs;

use bytemuck::{Pod, Zeroable};
use serde_json::Value;

use crate::{CodeObject, Device, Launch, data};

/// What one thread passes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Lane {
    /// The member mask, or 0 if the lane must not make the call.
    pub mask: u64,
    /// The operand or predicate. For a funnel shift it is `hi << 32 | lo`.
    pub value: u64,
    /// The source lane, delta, xor mask or shift count.
    pub argument: u32,
    /// A shuffle's width.
    pub width: u32,
}

/// One call of 32 lanes, each with its result if CUDA defines one.
type Case = Vec<(Lane, Option<u64>)>;

/// All the cases of one function and type.
#[derive(Clone, Debug)]
pub struct Function {
    /// CUDA's name without its underscores, such as `shfl_up_sync`.
    pub op: String,
    /// `u32`, `i32` or `u64`.
    pub operand: String,
    cases: Vec<Case>,
}

/// Every function that was recorded.
pub fn functions() -> Vec<Function> {
    let mut functions = BTreeMap::<_, Vec<Case>>::new();
    for line in fs::read_to_string(data("h100.jsonl")).unwrap().lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let number = |value: &Value| value.as_u64().unwrap();
        let lanes = (0..32).map(|at| {
            let lane = Lane {
                mask: number(&case["mask"][at]),
                value: number(&case["value"][at]),
                argument: case["arg"][at].as_i64().unwrap() as u32,
                width: number(&case["width"]) as u32,
            };
            (lane, case["result"][at].as_u64())
        });
        let key = ["op", "type"].map(|key| case[key].as_str().unwrap().to_owned());
        functions.entry(key).or_default().push(lanes.collect());
    }
    let function = |([op, operand], cases): ([String; 2], _)| Function { op, operand, cases };
    functions.into_iter().map(function).collect()
}

impl Function {
    /// The name of the kernel that calls it, such as `shfl_up_sync_u64`.
    pub fn kernel(&self) -> String {
        format!("{}_{}", self.op, self.operand)
    }

    /// Runs every case through the [`kernel`](Self::kernel) in `object`, and returns their number.
    ///
    /// The kernel takes a pointer to a [`Lane`] and one to a `u64` result for each thread of the grid.
    /// A 32-bit result is padded with zeros. Each workgroup is one wave. In wave64 every case runs
    /// in both halves, beside another of its width.
    ///
    /// # Panics
    /// If a result is not the H100's.
    pub fn check(&self, object: &CodeObject) -> usize {
        let name = self.kernel();
        let kernel = object.kernel(&name).unwrap();
        let wave = kernel.wave_size();
        let mut threads = Vec::new();
        for (at, case) in self.cases.iter().enumerate() {
            threads.extend(case.iter().copied());
            if wave == 64 {
                let mut others = self.cases.iter().cycle().skip(at + 1);
                let partner = others.find(|other| other[0].0.width == case[0].0.width);
                threads.extend(partner.unwrap().iter().map(|&lane| self.raised(lane)));
            }
        }
        let (lanes, expected): (Vec<Lane>, Vec<Option<u64>>) = threads.into_iter().unzip();

        let mut device = Device::new();
        let (from, to) = (device.upload(&lanes), device.alloc::<u64>(lanes.len()));
        let launch = Launch::new(kernel).groups(lanes.len() as u32 / wave);
        let launch = launch.threads(wave).pointer(from).pointer(to);
        (device.launch(&launch)).unwrap_or_else(|error| panic!("{error}"));
        for (at, got) in device.download(to).into_iter().enumerate() {
            let (case, lane) = (at / wave as usize, at % wave as usize);
            let (expected, input) = (expected[at].unwrap_or(got), lanes[at]);
            assert_eq!(
                got, expected,
                "{name}, case {case}, lane {lane}: {input:x?}"
            );
        }
        self.cases.len()
    }

    /// The same lane in the upper half of a wave64.
    fn raised(&self, (lane, result): (Lane, Option<u64>)) -> (Lane, Option<u64>) {
        let gives_mask = self.op.starts_with("ballot") || self.op.starts_with("match");
        let (mask, shift) = (lane.mask << 32, if gives_mask { 32 } else { 0 });
        (Lane { mask, ..lane }, result.map(|result| result << shift))
    }
}
