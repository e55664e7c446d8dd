//! The approximate functions against MPFR, and the table of their errors in docs/reference/math.md.

use std::fs;
use std::sync::LazyLock;

use tests_host::{Clang, Language, each_simulated, gpu, root};

use crate::arch::{BIAS, Bias};
use crate::cases::{Arguments, CASES, Case, Type, arguments};
use crate::mpfr;
use crate::reference::{Reference, Worst};
use crate::run::{apply, methods};

const PAGE: &str = "docs/reference/math.md";
const TESTED: usize = 2000;
const PUBLISHED: usize = 100_000;

/// How far another sample's worst error may lie above the published one.
const LUCK: f64 = 1.25;

/// A function's arguments of one type, and their exact results.
struct Sample {
    case: &'static Case,
    ty: Type,
    arguments: Vec<Arguments>,
    references: Vec<Reference>,
}

static SAMPLES: LazyLock<Vec<Sample>> = LazyLock::new(|| {
    let both = |case| Type::BOTH.map(|ty| Sample::new(case, ty, TESTED));
    CASES.iter().flat_map(both).collect()
});

impl Sample {
    fn new(case: &'static Case, ty: Type, count: usize) -> Self {
        let arguments = arguments(case.name, case.is_binary, ty, count);
        let references = arguments
            .iter()
            .map(|&at| Reference::new(ty, case.exact, at));
        Self {
            case,
            ty,
            references: references.collect(),
            arguments,
        }
    }

    fn worst(&self, results: &[f64]) -> Worst {
        Worst::of(&self.arguments, &self.references, results)
    }

    fn of_kernel(&self, object: &tests_host::CodeObject) -> Worst {
        self.worst(&apply(object, self.case.name, self.ty, &self.arguments))
    }

    fn of_worst_chip(&self) -> Worst {
        let biased = |bias| {
            BIAS.set(bias);
            let results = self
                .arguments
                .iter()
                .map(|&at| (self.case.model)(self.ty, at));
            self.worst(&Vec::from_iter(results))
        };
        let biases = [Bias::Up, Bias::Down, Bias::Mixed(1), Bias::Mixed(2)];
        biases
            .map(biased)
            .into_iter()
            .fold(Worst::default(), Worst::or)
    }

    /// OpenCL's bound, or a little over the page's figure for the worst chip if that is lower.
    fn bound(&self, page: &str) -> f64 {
        let start = format!("| `{}` |", self.case.name);
        let table = page.split_once("<!-- errors -->").unwrap().1;
        let row = table.lines().find(|line| line.starts_with(&start));
        let cell = row.and_then(|row| row.split('|').nth(4 + 3 * self.ty as usize));
        let published: f64 = cell.expect("the page has a row").trim().parse().unwrap();
        assert!(published <= self.case.bound);
        self.case.bound.min(published * LUCK)
    }
}

fn check(worst: impl Fn(&Sample) -> Worst) {
    let page = fs::read_to_string(root().join(PAGE)).unwrap();
    let faults = String::from_iter(SAMPLES.iter().filter_map(|sample| {
        let what = format!("{}::{}", sample.ty.name(), sample.case.name);
        worst(sample).fault(&what, sample.bound(&page))
    }));
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn the_kernels_are_within_their_bounds() {
    if mpfr::is_installed() {
        each_simulated(|gpu| check(|sample| sample.of_kernel(methods(gpu))));
    }
}

#[test]
fn the_bounds_hold_on_the_worst_chip_that_amd_allows() {
    if mpfr::is_installed() {
        check(Sample::of_worst_chip);
    }
}

#[test]
#[ignore = "it takes minutes, and writes to the checkout"]
fn write_the_table() {
    assert!(mpfr::is_installed());
    let (gpu, source) = (gpu("gfx942"), include_str!("../../../bench/peers/ocml.c"));
    let ocml = Clang::find().unwrap().compile(Language::C, source, gpu);
    let ocml = ocml.device_lib("ocml").ockl().load().unwrap();
    let mut table = String::from(
        "| Method | Bound | `f32` | worst chip | ocml | `f64` | worst chip | ocml |\n\
         | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |\n",
    );
    for case in CASES {
        table += &format!("| `{}` | {} |", case.name, case.bound);
        for ty in Type::BOTH {
            let sample = Sample::new(case, ty, PUBLISHED);
            let has_peer = ocml.kernel(&format!("{}_f32", case.name)).is_ok();
            let (ours, worst) = (sample.of_kernel(methods(gpu)), sample.of_worst_chip());
            let peer = has_peer.then(|| {
                // ocml loses the sign of some zeros, which would hide its error everywhere else.
                let mut results = apply(&ocml, case.name, ty, &sample.arguments);
                for (got, &at) in results.iter_mut().zip(&sample.arguments) {
                    if *got == 0.0 {
                        *got = got.copysign((case.model)(ty, at));
                    }
                }
                sample.worst(&results)
            });
            println!("{} {ty:?}\n  {ours:?}\n  {worst:?}\n  {peer:?}", case.name);
            for worst in [Some(ours), Some(worst.or(ours)), peer] {
                table += &worst.map_or(" |".into(), |worst| match worst.error {
                    error @ ..100.0 => format!(" {:.2} |", (error * 100.0).ceil() / 100.0),
                    error => format!(" {error:.0} |"),
                });
            }
        }
        table += "\n";
    }
    let page = fs::read_to_string(root().join(PAGE)).unwrap();
    let (before, rest) = page.split_once("<!-- errors -->").unwrap();
    let (_, after) = rest.split_once("<!-- end -->").unwrap();
    let page = format!("{before}<!-- errors -->\n\n{table}\n<!-- end -->{after}");
    fs::write(root().join(PAGE), page).unwrap();
}
