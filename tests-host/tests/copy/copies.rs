//! A wave's copies: any lanes active, and any start and length on both sides.

use crate::{kernel, launch, random_bytes, source, zero_filled};
use tests_host::{Buffer, Device, Gpu, Rng, each_simulated, rng};

const LDS_BYTES: usize = 1280;

/// Lengths and places are in elements.
#[derive(Debug)]
struct Case {
    mask: u64,
    first: usize,
    len: usize,
    source_skip: usize,
    source_len: usize,
    /// The length that the kernel is told, if not the true one.
    claimed_len: Option<usize>,
    index: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Copier {
    gpu: Gpu,
    form: &'static str,
    size: usize,
    bytes: usize,
}

impl Copier {
    fn name(self) -> String {
        format!("{}_{}_by_{}", self.form, self.size, self.bytes)
    }

    fn lanes(self) -> usize {
        kernel(&self.name(), self.gpu).wave_size() as usize
    }

    /// Half of the choices keep to whole pieces, so that the direct instructions get their turn.
    fn random(self, rng: &mut Rng) -> Case {
        let (piece, raw) = (self.bytes / self.size, self.form == "pointer");
        let all = self.lanes() * piece;
        let below = |rng: &mut Rng, end: usize| match rng.bool() {
            true => rng.usize(..end) / piece * piece,
            false => rng.usize(..end),
        };
        let source_len = match rng.bool() || raw {
            true => all + piece,
            false => below(rng, all),
        };
        let step = *rng.choice(&[1, piece]).unwrap();
        let index = (0..self.lanes()).map(|lane| match self.form {
            "slice" => (lane * piece) as u32,
            _ => (rng.usize(..all) / step * step) as u32,
        });
        let index = Vec::from_iter(index);
        let masks = [!0, !0, rng.u64(..), 1 << rng.usize(..self.lanes()), !1, 0];
        Case {
            mask: *rng.choice(&masks).unwrap(),
            first: if raw { piece } else { below(rng, 2 * piece) },
            len: if rng.bool() || raw {
                all + piece
            } else {
                below(rng, all)
            },
            source_skip: below(rng, 2 * piece),
            source_len,
            claimed_len: None,
            index,
        }
    }

    fn check(self, case: &Case, rng: &mut Rng) {
        let Self { size, bytes, .. } = self;
        let mut expected = random_bytes(rng, LDS_BYTES);
        let data = random_bytes(rng, case.source_len * size);
        let mut device = Device::new();
        let image = device.upload(&expected);
        let from = source(&mut device, &data, size, case.source_skip);
        let from =
            Buffer::<u8>::from_raw_parts(from.address(), case.claimed_len.unwrap_or(from.len()));
        let mut launch = (launch(&self.name(), self.gpu).slice(crate::elements(image, 4)))
            .value(case.mask)
            .value(case.first as u64)
            .value(case.len as u64)
            .slice(from);
        if self.form != "slice" {
            launch = launch.slice(device.upload(&case.index));
        }
        (device.launch(&launch)).unwrap_or_else(|error| panic!("{error}\n{case:?}"));

        let destination = &mut expected[case.first * size..][..case.len * size];
        for (lane, piece) in destination.chunks_mut(bytes).take(self.lanes()).enumerate() {
            if case.mask >> lane & 1 != 0 {
                let from = zero_filled(&data, case.index[lane] as usize * size, bytes);
                piece.iter_mut().zip(from).for_each(|(to, byte)| *to = byte);
            }
        }
        assert!(device.download(image) == expected, "{self:?} {case:?}");
    }
}

const SAFE: [(usize, usize); 5] = [(1, 4), (2, 16), (4, 4), (4, 8), (4, 16)];

fn sweep(form: &'static str, sizes: &[(usize, usize)], cases: usize, adjust: fn(&mut Case, usize)) {
    each_simulated(|gpu| {
        let mut rng = rng(2);
        for &(size, bytes) in sizes {
            let copier = Copier {
                gpu,
                form,
                size,
                bytes,
            };
            for _ in 0..cases {
                let mut case = copier.random(&mut rng);
                adjust(&mut case, size);
                copier.check(&case, &mut rng);
            }
        }
    });
}

#[test]
fn from_a_slice() {
    sweep("slice", &SAFE, 80, |_, _| ());
}

#[test]
fn from_a_buffer() {
    sweep("buffer", &SAFE, 80, |case, _| {
        if case.mask & 2 != 0 {
            case.index[3..6].copy_from_slice(&[u32::MAX - 3, 1 << 31, 1 << 30]);
        }
    });
}

#[test]
fn from_a_pointer() {
    sweep("pointer", &SAFE[2..], 20, |_, _| ());
}

#[test]
fn from_a_slice_of_just_over_4_gib() {
    sweep("slice", &SAFE, 6, |case, size| {
        (case.source_len, case.claimed_len) = (1024 / size, Some((1 << 32) / size + 1));
    });
}
