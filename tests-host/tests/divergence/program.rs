//! A random kernel as a tree of statements, and its Rust source.

use std::fmt::{self, Display, Formatter, Write};

use tests_model::{Call, Number, Op, Verb};

/// A kernel. Every variable and sink is live from its start to its end, where it is stored.
#[derive(Clone, Debug)]
pub struct Program {
    pub seed: u64,
    pub threads: u32,
    /// The first value of each 32-bit variable: a constant, or else the thread's input.
    pub variables: Vec<Option<u32>>,
    /// The number of 64-bit sinks. They take results that may be unspecified, and are never read.
    pub sinks: usize,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Assign(usize, Value),
    Collective(Collective),
    If(Test, Vec<Statement>, Vec<Statement>),
    /// At most this many passes.
    Loop(Value, Vec<Statement>),
    /// Leaves the loop at this depth, where 0 is the outermost.
    Break(Test, usize),
}

/// A call, where its operands come from, and where its results go.
#[derive(Clone, Debug)]
pub struct Collective {
    pub call: Call,
    /// The low and the high half of each input word.
    pub operands: Vec<[Value; 2]>,
    pub argument: Value,
    pub width: u32,
    /// The caller's mask holds the lanes whose numbers agree with its own in these bits.
    pub group_bits: u32,
    /// The output words that are kept.
    pub results: Vec<(usize, Place)>,
}

#[derive(Clone, Copy, Debug)]
pub enum Place {
    /// Gets the low half, xored with the high half rotated by one.
    Variable(usize),
    Sink(usize),
}

/// A 32-bit expression.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    Constant(u32),
    Variable(usize),
    /// The low bits of a variable.
    Masked(usize, u32),
    /// `a * 5 + b + constant`
    Mix(usize, usize, u32),
    /// Two bits of the thread's dice, plus one.
    Roll(u32),
    /// The workgroup's dice.
    Common,
}

/// A condition that the compiler cannot work out, since it depends on dice read from memory.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    /// Whether the dice are the workgroup's, and not the thread's.
    pub uniform: bool,
    /// The dice are rotated by this, and by [`Self::TURN`] more in each pass of each loop.
    pub rotation: u32,
    pub salt: Value,
    /// It holds if these bits of the salted dice are clear.
    pub bits: u32,
}

impl Test {
    pub const TURN: u32 = 7;
}

impl Collective {
    /// The type, if the operands are first made small whole numbers so that their sum is exact.
    pub fn float_sum(&self) -> Option<Number> {
        match self.call.verb {
            Verb::Reduce(Op::Sum, number, _)
            | Verb::ReduceEach(Op::Sum, number, _)
            | Verb::Scan(Op::Sum, number, _) => number.is_float().then_some(number),
            _ => None,
        }
    }
}

/// The lanes that have each bit of their number set.
const LANES_WITH_BIT: [u64; 6] = [
    0xAAAA_AAAA_AAAA_AAAA,
    0xCCCC_CCCC_CCCC_CCCC,
    0xF0F0_F0F0_F0F0_F0F0,
    0xFF00_FF00_FF00_FF00,
    0xFFFF_0000_FFFF_0000,
    0xFFFF_FFFF_0000_0000,
];

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Constant(constant) => write!(f, "{constant:#x}_u32"),
            Self::Variable(a) => write!(f, "v{a}"),
            Self::Masked(a, bits) => write!(f, "(v{a} & {bits:#x})"),
            Self::Mix(a, b, constant) => write!(f, "(v{a} * 5 + v{b} + {constant:#x})"),
            Self::Roll(shift) => write!(f, "((dice >> {shift} & 3) + 1)"),
            Self::Common => write!(f, "common"),
        }
    }
}

/// The kernel `k<seed>(from, to)`. Each thread reads its dice and a word for
/// each variable, and stores its variables and then its sinks, 64 bits apart. The dice of thread 0
/// are also the workgroup's.
impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (count, threads) = (self.variables.len(), self.threads);
        writeln!(f, "kernel! {{ #[workgroup({threads})]")?;
        writeln!(
            f,
            "fn k{}(wg, from: *const u32, to: *mut u64) {{ unsafe {{",
            self.seed
        )?;
        writeln!(
            f,
            "let common = *from.add(wg.id_xyz()[0] as usize * {});",
            threads as usize * self.inputs()
        )?;
        writeln!(f, "let thread = wg.id_xyz()[0] * {threads} + wg.thread();")?;
        writeln!(
            f,
            "let from = from.add(thread as usize * {});",
            self.inputs()
        )?;
        writeln!(f, "let dice = *from;")?;
        for (at, first) in self.variables.iter().enumerate() {
            match first {
                Some(constant) => writeln!(f, "let mut v{at} = {constant:#x}_u32;")?,
                None => writeln!(f, "let mut v{at} = *from.add({});", at + 1)?,
            }
        }
        (0..self.sinks).try_for_each(|at| writeln!(f, "let mut s{at} = 0_u64;"))?;
        write_block(f, &self.body, 0)?;
        writeln!(f, "let to = to.add(thread as usize * {});", self.outputs())?;
        (0..count).try_for_each(|at| writeln!(f, "*to.add({at}).cast() = v{at};"))?;
        (0..self.sinks).try_for_each(|at| writeln!(f, "*to.add({}) = s{at};", count + at))?;
        writeln!(f, "}} }} }}")
    }
}

impl Program {
    /// The words that each thread reads.
    pub fn inputs(&self) -> usize {
        1 + self.variables.len()
    }

    /// The words that each thread stores.
    pub fn outputs(&self) -> usize {
        self.variables.len() + self.sinks
    }
}

fn write_block(f: &mut Formatter<'_>, block: &[Statement], loops: usize) -> fmt::Result {
    let condition = |test: &Test| {
        let dice = if test.uniform { "common" } else { "dice" };
        let turns = (0..loops).map(|depth| format!(" + i{depth} * {}", Test::TURN));
        let (
            turns,
            Test {
                rotation,
                salt,
                bits,
                ..
            },
        ) = (String::from_iter(turns), test);
        format!("({dice}.rotate_right({rotation}{turns}) ^ {salt}) & {bits} == 0")
    };
    for statement in block {
        match statement {
            Statement::Assign(to, value) => writeln!(f, "v{to} = {value};")?,
            Statement::Collective(collective) => writeln!(f, "{collective}")?,
            Statement::If(test, then, otherwise) => {
                writeln!(f, "if {} {{", condition(test))?;
                write_block(f, then, loops)?;
                writeln!(f, "}} else {{")?;
                write_block(f, otherwise, loops)?;
                writeln!(f, "}}")?;
            }
            Statement::Loop(passes, body) => {
                writeln!(
                    f,
                    "let mut i{loops} = 0_u32; 'l{loops}: while i{loops} < {passes} {{"
                )?;
                write_block(f, body, loops + 1)?;
                writeln!(f, "i{loops} += 1; }}")?;
            }
            Statement::Break(test, depth) => {
                writeln!(f, "if {} {{ break 'l{depth}; }}", condition(test))?;
            }
        }
    }
    Ok(())
}

impl Display for Collective {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let word = |[low, high]: &[Value; 2]| match self.float_sum() {
            Some(Number::F64) => format!("({low} as i8 as f64).to_bits()"),
            Some(Number::F32) => format!("({low} as i8 as f32).to_bits() as u64"),
            Some(half) => format!(
                "{}::narrow({low} as i8 as f32).to_bits() as u64",
                half.name()
            ),
            None => format!("({high} as u64) << 32 | {low} as u64"),
        };
        let words = Vec::from_iter(self.operands.iter().map(word)).join(", ");
        let mut mask = String::from("u64::MAX");
        for bit in (0..6).filter(|bit| self.group_bits >> bit & 1 == 1) {
            let lanes = LANES_WITH_BIT[bit];
            write!(
                mask,
                " & ({lanes:#x} ^ ((Wave::new().lane() >> {bit} & 1) as u64 - 1))"
            )?;
        }
        let (argument, width) = (self.argument, self.width);
        writeln!(
            f,
            "{{ let (x, argument, width, mask) = ([{words}], {argument}, {width}, {mask});"
        )?;
        writeln!(f, "let r = {};", self.call.source())?;
        for (word, place) in &self.results {
            match place {
                Place::Sink(to) => write!(f, "s{to} = r[{word}]; ")?,
                Place::Variable(to) => {
                    write!(
                        f,
                        "v{to} = r[{word}] as u32 ^ ((r[{word}] >> 32) as u32).rotate_left(1); "
                    )?;
                }
            }
        }
        write!(f, "}}")
    }
}
