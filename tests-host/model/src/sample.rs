//! Random inputs that are likely to show a fault.

use fastrand::Rng;

use crate::{Call, Closure, Group, Input, Number, Op, Verb, low_bits, pick};

/// Which lanes of a wave are active: all, one, holes, a run, or whole quads, rows or halves.
pub fn active_lanes(rng: &mut Rng, wave: u32) -> u64 {
    let (random, lane) = (rng.u64(..), rng.u32(..wave));
    let lanes = match rng.u32(..10) {
        0 => u64::MAX,
        1 => 1 << lane,
        2 => !(1 << lane),
        3 => low_bits(lane + 1),
        4 => u64::MAX << lane,
        5 => random & rng.u64(..) & rng.u64(..),
        6 => random | rng.u64(..),
        7 => {
            let run = pick(rng, &[4, 16, 32]);
            (0..64).map(|at| (random >> (at / run) & 1) << at).sum()
        }
        _ => random,
    };
    lanes & low_bits(wave)
}

impl Call {
    /// An input for each of a workgroup's threads. The idle ones' would change the result.
    pub fn sample(self, rng: &mut Rng, active: &[bool], wave: u32) -> Vec<Input> {
        let (span, length) = (self.span(active.len(), wave), self.inputs());
        let mut words = self.verb.sample(rng, active.len() * length);
        if let Verb::ReduceBy(Closure::Runs) | Verb::ScanBy(Closure::Runs, _) = self.verb {
            number_runs(&mut words, active, span);
        }
        let width = 1 << rng.u32(..8);
        let arguments = self.arguments(rng, active.len(), span as u32);
        let masks =
            (0..active.len().div_ceil(wave as usize)).flat_map(|_| disjoint_masks(rng, wave));
        let threads = words.chunks(length).zip(arguments).zip(masks);
        Vec::from_iter(threads.map(|((words, argument), mask)| Input {
            words: self.verb.trimmed(words),
            argument,
            width,
            mask,
        }))
    }

    fn arguments(self, rng: &mut Rng, threads: usize, span: u32) -> Vec<u32> {
        if self.group == Group::Workgroup {
            let any = rng.u32(..span);
            return vec![pick(rng, &[0, span - 1, any, any]); threads];
        }
        let same = matches!(self.verb, Verb::Broadcast(..)) || rng.bool();
        let mut argument = || match rng.u32(..8) {
            0 => pick(rng, &[span, span + 1, 32, 64, 1 << 30, 1 << 31, u32::MAX]),
            1 => rng.u32(..),
            2 => rng.u32(..4),
            _ => rng.u32(..span),
        };
        if same {
            vec![argument(); threads]
        } else {
            (0..threads).map(|_| argument()).collect()
        }
    }
}

impl Verb {
    /// One thread's words, with zeros after the end of each value.
    pub fn trimmed(self, words: &[u64]) -> Vec<u64> {
        let bits = |at: usize| 8 * (self.bytes() - at % self.words() * 8).min(8) as u32;
        Vec::from_iter((0..words.len()).map(|at| words[at] & low_bits(bits(at))))
    }

    fn sample(self, rng: &mut Rng, count: usize) -> Vec<u64> {
        let word: Source = match self {
            Self::Reduce(op, number, _)
            | Self::ReduceEach(op, number, _)
            | Self::Scan(op, number, _) => match number.is_float() {
                true => floats(rng, op, number),
                false => integers(rng, number),
            },
            Self::MatchAny(_) | Self::MatchAll(_) | Self::MatchBits(_) => keys(rng, self.bytes()),
            Self::Ballot | Self::Any | Self::All | Self::Count => {
                let share = pick(rng, &[0.0, 1.0, 0.5, 0.02, 0.98, 0.002, 0.998]);
                Box::new(move |rng| (rng.f64() < share).into())
            }
            // Few keys make ties, and an odd factor forgets no earlier term.
            Self::ReduceBy(Closure::Argmax) | Self::ScanBy(Closure::Argmax, _) => {
                Box::new(|rng| rng.u64(..) << 32 | rng.u64(..12))
            }
            Self::ReduceBy(_) | Self::ScanBy(..) => Box::new(|rng| rng.u64(..) | 1),
            _ => Box::new(|rng| rng.u64(..)),
        };
        (0..count).map(|_| word(rng)).collect()
    }
}

type Source = Box<dyn Fn(&mut Rng) -> u64>;

fn integers(rng: &mut Rng, number: Number) -> Source {
    let sign = number.sign_bit();
    let edges = [0, 1, u64::MAX, sign, sign - 1, 1 << 31, u32::MAX.into()];
    let (edge, upper) = (pick(rng, &edges), rng.u64(..) << 32);
    match rng.u32(..6) {
        0 => Box::new(move |rng| pick(rng, &edges)),
        1 => Box::new(move |rng| edge ^ u64::from(rng.u32(..4) == 0) << rng.u32(..64)),
        2 => Box::new(move |rng| upper | u64::from(rng.u32(..))),
        3 => Box::new(move |rng| rng.u64(..) & !sign | edge & sign),
        _ => Box::new(|rng| rng.u64(..)),
    }
}

fn floats(rng: &mut Rng, op: Op, number: Number) -> Source {
    let (sign, infinity) = (number.sign_bit(), number.encode(f64::INFINITY));
    let (quiet, signalling) = (number.encode(f64::NAN), infinity | 1);
    let nans = [quiet, signalling, sign | quiet | 5, sign | signalling];
    // Whole numbers whose sum is exact in any order, but not if it is kept in 16 bits.
    let most = match number {
        Number::F64 => 1_i64 << 38,
        _ => 1 << number.digits().min(11),
    };
    let whole = move |rng: &mut Rng| number.encode(rng.i64(-most..most) as f64);
    let side = pick(rng, &[0, sign]);
    match rng.u32(..10) {
        0 => Box::new(move |_| sign),
        1 => Box::new(move |rng| pick(rng, &[0, sign, sign, sign])),
        2 => Box::new(move |rng| pick(rng, &nans)),
        3 => {
            let share = pick(rng, &[0.02, 0.5, 0.95]);
            Box::new(move |rng| match rng.f64() < share {
                true => pick(rng, &nans),
                false => whole(rng),
            })
        }
        4 => Box::new(move |rng| match rng.u32(..24) {
            0 => infinity | pick(rng, &[side, side, 0]),
            _ => whole(rng),
        }),
        // Subnormals.
        5 => Box::new(move |rng| rng.u64(..100) | pick(rng, &[0, sign])),
        6 | 7 if op == Op::Sum => Box::new(move |rng| number.encode(rng.f64() * 4.0 - 1.9)),
        6 => Box::new(move |rng| rng.u64(..) & !sign | side),
        7 => Box::new(move |rng| pick(rng, &[side | infinity, signalling])),
        _ => Box::new(whole),
    }
}

/// Values to match: equal, different, one bit apart, or alike under a multiplicative hash.
fn keys(rng: &mut Rng, bytes: usize) -> Source {
    const GOLDEN: u32 = 0x9E37_79B9;
    const INVERSE: u32 = 0x144C_BC89;
    const { assert!(GOLDEN.wrapping_mul(INVERSE) == 1) };
    let (base, bits) = (rng.u64(..), 8 * bytes as u32);
    let (flip, distinct) = (1 << rng.u32(..bits), pick(rng, &[2, 3, 9, 40]));
    match rng.u32(..9) {
        0 => Box::new(move |_| base),
        1 => Box::new(move |rng| base ^ (flip * u64::from(rng.u32(..40) == 0))),
        2 => Box::new(move |rng| base ^ 1 << rng.u32(..bits)),
        3 => Box::new(move |rng| rng.u64(..distinct)),
        4 => Box::new(move |rng| Rng::with_seed(base ^ rng.u64(..distinct)).u64(..)),
        5 => Box::new(move |rng| (rng.u64(..distinct) as u32).wrapping_mul(INVERSE).into()),
        6 => Box::new(move |rng| {
            let upper = rng.u64(..distinct);
            upper << 32 | u64::from((upper as u32).wrapping_mul(GOLDEN))
        }),
        // As floats: both zeros, and NaNs.
        7 => Box::new(move |rng| pick(rng, &[0, 1 << (bits - 1), u64::MAX, u64::MAX - 1])),
        _ => Box::new(|rng| rng.u64(..)),
    }
}

/// Gives the active threads of each span consecutive ranges, and the idle ones a range that fits none.
fn number_runs(words: &mut [u64], active: &[bool], span: usize) {
    let (items, mut next) = (words.len() / active.len(), 0);
    for (at, word) in words.iter_mut().enumerate() {
        next += u64::from(at % (span * items) == 0);
        *word = 0xFFFE_FFFF;
        if active[at / items] {
            *word = (next + 1) << 16 | next;
            next += 1;
        }
    }
}

/// A mask for each lane of a wave. Those that hold their own lane form disjoint groups.
fn disjoint_masks(rng: &mut Rng, wave: u32) -> Vec<u64> {
    let (groups, outsiders) = (pick(rng, &[1, 1, 2, 4, 64]), rng.u32(..3) == 0);
    let run = pick(rng, &[1, 1, 8, 32]);
    let owners = Vec::from_iter((0..64).map(|_| rng.u32(..groups + u32::from(outsiders))));
    let lanes_of = |group| {
        (0..64)
            .map(|at| u64::from(owners[at / run] == group) << at)
            .sum()
    };
    let mask = |lane: usize| match owners[lane / run] {
        group if group < groups => lanes_of(group),
        _ => pick(
            &mut rng.fork(),
            &[0, lanes_of(0), rng.u64(..) & !(1 << lane)],
        ),
    };
    (0..wave as usize).map(mask).collect()
}
