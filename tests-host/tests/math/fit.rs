//! Fits the polynomials and splits the constants of src/math/functions/fitted.rs.

use std::fmt::Write;
use std::fs;

use tests_host::root;

use crate::mpfr::{self, Big};

const FILE: &str = "src/math/functions/fitted.rs";
const BITS: u32 = 320;
const NODES: usize = 128;
const ROUNDS: usize = 12;

/// The value that a polynomial should have at a point, and how much an error there adds to the
/// relative error of the whole function.
type Target = fn(&Big, bool) -> (Big, Big);

/// A polynomial. Each pair is for `f32` and then for `f64`.
struct Polynomial {
    name: &'static str,
    doc: &'static str,
    terms: [usize; 2],
    from: f64,
    to: [f64; 2],
    target: Target,
}

/// The `p` of `f(r) = r + r³ p(r²)`, at `z = r²`.
fn odd(z: &Big, f: impl Fn(&Big) -> Big) -> (Big, Big) {
    let r = z.apply("sqrt");
    let (value, cube) = (f(&r), &r * z);
    ((&value - &r) / &cube, cube / &value)
}

fn twice_atanh_of_half(u: &Big) -> Big {
    (u * 0.5).apply("atanh") * 2.0
}

const POLYNOMIALS: [Polynomial; 15] = [
    Polynomial {
        name: "exp",
        doc: "`e^x = 1 + x + x² p(x)`",
        terms: [5, 10],
        from: -0.348,
        to: [0.348; 2],
        target: |x, _| {
            let (value, square) = (x.apply("expm1"), x * x);
            ((&value - x) / &square, square / &value)
        },
    },
    Polynomial {
        name: "exp2",
        doc: "`2^x = 1 + x p(x)`",
        terms: [0, 11],
        from: -0.5,
        to: [0.5; 2],
        target: |x, _| ((x.apply("exp2") - 1.0) / x, x / &x.apply("exp2")),
    },
    Polynomial {
        name: "sinh",
        doc: "`sinh(r) = r + r³ p(r²)`",
        terms: [3, 5],
        from: 0.0,
        to: [0.121; 2],
        target: |z, _| odd(z, |r| r.apply("sinh")),
    },
    Polynomial {
        name: "cosh",
        doc: "`cosh(r) = 1 + r² p(r²)`",
        terms: [3, 5],
        from: 0.0,
        to: [0.121; 2],
        target: |z, _| ((z.apply("sqrt").apply("cosh") - 1.0) / z, z.clone()),
    },
    Polynomial {
        name: "tanh",
        doc: "`tanh(r) = r + r³ p(r²)`",
        terms: [7, 0],
        from: 0.0,
        to: [1.0; 2],
        target: |z, _| odd(z, |r| r.apply("tanh")),
    },
    Polynomial {
        name: "ln",
        doc: "`2 atanh(u / 2) = u + u³ p(u²)`",
        terms: [3, 8],
        from: 0.0,
        to: [0.161; 2],
        target: |z, _| odd(z, twice_atanh_of_half),
    },
    Polynomial {
        name: "ln_tail",
        doc: "`2 atanh(u / 2) = u + u³/12 + u⁵ p(u²)`",
        terms: [3, 8],
        from: 0.0,
        to: [0.118; 2],
        target: |z, _| {
            let (value, weight) = odd(z, twice_atanh_of_half);
            ((value * 12.0 - 1.0) / 12.0 / z, weight * z)
        },
    },
    Polynomial {
        name: "sin",
        doc: "`sin(r) = r + r³ p(r²)`",
        terms: [3, 6],
        from: 0.0,
        to: [0.626, 0.617],
        target: |z, _| odd(z, |r| r.apply("sin")),
    },
    Polynomial {
        name: "cos",
        doc: "`cos(r) = 1 - r²/2 + r⁴ p(r²)`",
        terms: [3, 6],
        from: 0.0,
        to: [0.626, 0.617],
        target: |z, _| {
            let (value, square) = (z.apply("sqrt").apply("cos"), z * z);
            ((z * 0.5 + &value - 1.0) / &square, square / &value)
        },
    },
    Polynomial {
        name: "tan",
        doc: "`tan(r) = r + r³ p(r²)`",
        terms: [6, 0],
        from: 0.0,
        to: [0.626; 2],
        target: |z, _| odd(z, |r| r.apply("tan")),
    },
    Polynomial {
        name: "asin",
        doc: "`asin(r) = r + r³ p(r²)`",
        terms: [5, 12],
        from: 0.0,
        to: [0.25; 2],
        target: |z, _| odd(z, |r| r.apply("asin")),
    },
    Polynomial {
        name: "atan",
        doc: "`atan(r) = r + r³ p(r²)`",
        terms: [8, 20],
        from: 0.0,
        to: [1.0; 2],
        target: |z, _| odd(z, |r| r.apply("atan")),
    },
    Polynomial {
        name: "erf",
        doc: "`erf(r) = r + r p(r²)`",
        terms: [7, 12],
        from: 0.0,
        to: [1.0; 2],
        target: |z, _| {
            let r = z.apply("sqrt");
            (r.apply("erf") / &r - 1.0, &r / &r.apply("erf"))
        },
    },
    Polynomial {
        name: "log2_erfc",
        doc: "`erf(1 + x) = 1 - 2^p(x)`",
        terms: [8, 19],
        from: 0.0,
        to: [3.0, 5.0],
        target: |x, is_double| {
            let tail = (x + 1.0).apply("erfc");
            // Without the floor, the polynomial could stray where the tail rounds to nothing.
            let floor = if is_double { 1e-14 } else { 1e-6 };
            (tail.apply("log2"), tail + floor)
        },
    },
    Polynomial {
        name: "erfc",
        doc: "`(1 + 2 a) e^(a²) erfc(a) = 1 + p((a - k) / (a + k))`, where `k` is 2 or 4",
        terms: [10, 22],
        from: -1.0,
        to: [0.674, 0.747],
        target: |q, is_double| {
            let a = (q + 1.0) / &(q - 1.0) * if is_double { -4.0 } else { -2.0 };
            let value = (&a * 2.0 + 1.0) * &(&a * &a).apply("exp") * &a.apply("erfc");
            (&value - 1.0, q.like(1.0) / &value)
        },
    },
];

fn big(value: f64) -> Big {
    Big::new(value, BITS)
}

fn nearest(value: &Big, is_double: bool) -> f64 {
    if is_double {
        value.get()
    } else {
        f64::from(value.get() as f32)
    }
}

/// A point of a fit.
struct Node {
    x: Big,
    value: Big,
    weight: Big,
    emphasis: f64,
}

impl Node {
    fn error(&self, coefficients: &[Big]) -> f64 {
        let terms = coefficients.iter().rev();
        let sum = terms.fold(big(0.0), |sum, c| sum * &self.x + c);
        ((sum - &self.value) * &self.weight).get().abs()
    }
}

/// The normal equations of a weighted least-squares fit.
struct Equations {
    moments: Vec<Big>,
    right: Vec<Big>,
}

impl Equations {
    fn new(nodes: &[Node], terms: usize) -> Self {
        let (mut moments, mut right) = (vec![big(0.0); 2 * terms], vec![big(0.0); terms]);
        for node in nodes {
            let mut power = &node.weight * &node.weight * node.emphasis;
            for (degree, moment) in moments.iter_mut().enumerate() {
                *moment = &*moment + &power;
                if degree < terms {
                    right[degree] = &power * &node.value + &right[degree];
                }
                power = power * &node.x;
            }
        }
        Self { moments, right }
    }

    /// The best coefficients that start with `fixed`, the lowest first.
    fn solve(&self, fixed: &[Big]) -> Vec<Big> {
        let terms = self.right.len();
        let row = |i: usize| {
            Vec::from_iter(
                self.moments[i..i + terms]
                    .iter()
                    .chain([&self.right[i]])
                    .cloned(),
            )
        };
        let mut rows = Vec::from_iter((0..terms).map(row));
        // From the highest term down, so that each row ends up with only lower ones beside its own.
        for pivot in (fixed.len()..terms).rev() {
            for i in fixed.len()..pivot {
                let factor = &rows[i][pivot] / &rows[pivot][pivot];
                for j in (0..pivot).chain([terms]) {
                    rows[i][j] = &rows[i][j] - &(&factor * &rows[pivot][j]);
                }
            }
        }
        let mut known = fixed.to_vec();
        for row in &rows[fixed.len()..] {
            let products = known.iter().zip(row).map(|(c, entry)| c * entry);
            let rest = products.fold(row[terms].clone(), |rest, product| rest - &product);
            known.push(rest / &row[known.len()]);
        }
        known
    }
}

impl Polynomial {
    /// The coefficients, the lowest first, and the largest relative error that they leave.
    ///
    /// Lawson's iteration brings a least-squares fit near the minimax one. Then each coefficient in
    /// turn is rounded, and the higher ones are fitted again to make up for that.
    fn fit(&self, is_double: bool) -> (Vec<f64>, f64) {
        let (terms, to) = (
            self.terms[usize::from(is_double)],
            self.to[usize::from(is_double)],
        );
        let mut nodes = Vec::from_iter((0..NODES).map(|index| {
            let angle = big(-1.0).apply("acos") * (index as f64 + 0.5) / NODES as f64;
            let x = (angle.apply("cos") + 1.0) * ((to - self.from) / 2.0) + self.from;
            let (value, weight) = (self.target)(&x, is_double);
            Node {
                x,
                value,
                weight,
                emphasis: 1.0,
            }
        }));
        for _ in 0..ROUNDS {
            let coefficients = Equations::new(&nodes, terms).solve(&[]);
            for node in &mut nodes {
                node.emphasis *= node.error(&coefficients) * 1e12;
            }
        }
        let (equations, mut rounded) = (Equations::new(&nodes, terms), Vec::new());
        for degree in 0..terms {
            rounded.push(big(nearest(&equations.solve(&rounded)[degree], is_double)));
        }
        let errors = nodes.iter().map(|node| node.error(&rounded));
        (
            rounded.iter().map(Big::get).collect(),
            errors.fold(0.0, f64::max),
        )
    }
}

/// A list of literals, four to a line.
fn list(values: impl IntoIterator<Item = f64>, is_double: bool) -> String {
    let literal = |value: f64| match is_double {
        true => format!("{value:e}"),
        false => format!("{:e}", value as f32),
    };
    let literals = Vec::from_iter(values.into_iter().map(literal));
    let lines = Vec::from_iter(literals.chunks(4).map(|line| line.join(", ")));
    format!("\n        [{}]", lines.join(",\n         "))
}

/// `value` as a sum of floats. `Some(bits)` cuts a piece off after so many, so that the next has the
/// same sign, and `None` rounds it to nearest.
fn pieces(value: &Big, widths: &[Option<i32>], is_double: bool) -> String {
    let mut rest = value.clone();
    let piece = |width: &Option<i32>| {
        let piece = width.map_or(nearest(&rest, is_double), |bits| {
            let shift = bits - libm::frexp(rest.get()).1;
            rest.scale(shift).apply("rint_trunc").scale(-shift).get()
        });
        rest = &rest - piece;
        piece
    };
    list(Vec::from_iter(widths.iter().map(piece)), is_double)
}

fn source() -> String {
    let mut text = String::from(
        "//! Coefficients and constants. The `math` suite writes this file: see docs/internals/extending.md.
#![allow(clippy::approx_constant)]

use super::real::{Real, polynomials, sums};

// Each error is what the polynomial adds to the function's, in units of 2^-24 or 2^-53 of its value.
polynomials! {\n",
    );
    for polynomial in POLYNOMIALS {
        let (mut errors, mut lists) = (Vec::new(), String::new());
        for (is_double, name, bits) in [(false, "f32", 24), (true, "f64", 53)] {
            let mut coefficients = Vec::new();
            if polynomial.terms[usize::from(is_double)] > 0 {
                let error;
                (coefficients, error) = polynomial.fit(is_double);
                errors.push(format!("{:.4} in `{name}`", libm::ldexp(error, bits)));
            }
            lists += &list(coefficients.into_iter().rev(), is_double);
        }
        let (Polynomial { name, doc, .. }, errors) = (polynomial, errors.join(", "));
        writeln!(
            text,
            "    /// {doc}.\n    /// Error: {errors}.\n    {name}:{lists};"
        )
        .unwrap();
    }

    text += "}\n\nsums! {\n";
    let (ln_2, ln_10, pi) = (
        big(2.0).apply("log"),
        big(10.0).apply("log"),
        big(-1.0).apply("acos"),
    );
    let positive: [&[Option<i32>]; 2] = [&[Some(24), None], &[Some(53), None]];
    let short: [&[Option<i32>]; 2] = [&[Some(16), None], &[Some(21), None]];
    let sums = [
        (
            "ln_2",
            "ln(2). The first piece times an exponent is exact",
            ln_2.clone(),
            short,
        ),
        ("log2_e", "log2(e)", big(1.0) / &ln_2, positive),
        ("log10_2", "log10(2)", &ln_2 / &ln_10, positive),
        ("log10_e", "log10(e)", big(1.0) / &ln_10, positive),
        ("twelfth", "1/12", big(1.0) / 12.0, positive),
        ("half_pi", "π/2", &pi * 0.5, [&[None; 3]; 2]),
    ];
    for (name, doc, value, [single, double]) in sums {
        let lists = pieces(&value, single, false) + &pieces(&value, double, true);
        writeln!(text, "    /// {doc}.\n    {name}: {}{lists};", single.len()).unwrap();
    }

    let mut rest = (big(2.0) / &pi).scale(-8);
    let words = [(); 7].map(|()| {
        let word = rest.scale(32).apply("rint_trunc");
        rest = rest.scale(32) - &word;
        format!("{:#010x}", word.get() as u32)
    });
    text + &format!(
        "}}\n\n/// Eight zeros, and then the bits of 2/π.\npub const TWO_OVER_PI: [u32; 7] =\n    [{}];\n",
        words.join(", ")
    )
}

#[test]
fn the_coefficients_are_those_that_the_fit_gives() {
    if mpfr::is_installed() {
        assert!(
            fs::read_to_string(root().join(FILE)).unwrap() == source(),
            "{FILE} is stale: run `cargo test -p tests-host --test math write_the_coefficients -- --ignored`"
        );
    }
}

#[test]
#[ignore = "it writes to the checkout"]
fn write_the_coefficients() {
    assert!(mpfr::is_installed());
    fs::write(root().join(FILE), source()).unwrap();
}
