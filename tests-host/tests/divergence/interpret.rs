//! Runs a kernel's statements on the host, for all of a workgroup's threads in step.

use tests_model::{Expect, Input};

use crate::program::{Collective, Place, Program, Statement, Test, Value};

struct Thread {
    dice: u32,
    variables: Vec<u32>,
    sinks: Vec<Expect>,
    /// The depth of the loop that the thread is leaving.
    leaving: Option<usize>,
}

struct Workgroup {
    threads: Vec<Thread>,
    wave: u32,
    /// The pass of each loop that is running.
    passes: Vec<u32>,
}

/// What a workgroup that reads `inputs` must store.
pub fn interpret(program: &Program, inputs: &[u32], wave: u32) -> Vec<Expect> {
    let threads = inputs.chunks(program.inputs()).map(|words| {
        let first = program.variables.iter().zip(&words[1..]);
        Thread {
            dice: words[0],
            variables: first
                .map(|(constant, &word)| constant.unwrap_or(word))
                .collect(),
            sinks: vec![Expect::Exactly(0); program.sinks],
            leaving: None,
        }
    });
    let mut workgroup = Workgroup {
        threads: threads.collect(),
        wave,
        passes: Vec::new(),
    };
    workgroup.block(&program.body, Vec::from_iter(0..program.threads as usize));
    let stored = workgroup.threads.into_iter().flat_map(|thread| {
        let variables = thread.variables.into_iter();
        variables
            .map(|word| Expect::Exactly(word.into()))
            .chain(thread.sinks)
    });
    stored.collect()
}

impl Workgroup {
    fn value(&self, thread: usize, value: Value) -> u32 {
        let Thread {
            dice, variables, ..
        } = &self.threads[thread];
        match value {
            Value::Constant(constant) => constant,
            Value::Variable(a) => variables[a],
            Value::Masked(a, bits) => variables[a] & bits,
            Value::Mix(a, b, constant) => {
                (variables[a].wrapping_mul(5).wrapping_add(variables[b])).wrapping_add(constant)
            }
            Value::Roll(shift) => (dice >> shift & 3) + 1,
            Value::Common => self.threads[0].dice,
        }
    }

    /// The threads in which `test` holds, and the others.
    fn split(&self, active: &[usize], test: Test) -> (Vec<usize>, Vec<usize>) {
        let rotation = test.rotation + Test::TURN * self.passes.iter().sum::<u32>();
        active.iter().partition(|&&thread| {
            let dice = self.threads[if test.uniform { 0 } else { thread }].dice;
            (dice.rotate_right(rotation) ^ self.value(thread, test.salt)) & test.bits == 0
        })
    }

    fn block(&mut self, block: &[Statement], mut active: Vec<usize>) {
        for statement in block {
            active.retain(|&thread| self.threads[thread].leaving.is_none());
            match statement {
                Statement::Assign(to, value) => {
                    for &thread in &active {
                        self.threads[thread].variables[*to] = self.value(thread, *value);
                    }
                }
                Statement::Collective(collective) => self.collective(collective, &active),
                Statement::If(test, then, otherwise) => {
                    let (holding, others) = self.split(&active, *test);
                    self.block(then, holding);
                    self.block(otherwise, others);
                }
                Statement::Loop(passes, body) => self.repeat(*passes, body, active.clone()),
                Statement::Break(test, depth) => {
                    for thread in self.split(&active, *test).0 {
                        self.threads[thread].leaving = Some(*depth);
                    }
                }
            }
        }
    }

    fn repeat(&mut self, passes: Value, body: &[Statement], mut active: Vec<usize>) {
        for pass in 0.. {
            active
                .retain(|&at| self.threads[at].leaving.is_none() && pass < self.value(at, passes));
            if active.is_empty() {
                break;
            }
            self.passes.push(pass);
            self.block(body, active.clone());
            self.passes.pop();
        }
        for thread in &mut self.threads {
            thread.leaving.take_if(|depth| *depth == self.passes.len());
        }
    }

    fn collective(&mut self, collective: &Collective, active: &[usize]) {
        let mut inputs = vec![None; self.threads.len()];
        for &thread in active {
            inputs[thread] = Some(self.input(collective, thread));
        }
        let results = collective.call.expect(&inputs, self.wave);
        for &at in active {
            let thread = &mut self.threads[at];
            for &(word, place) in &collective.results {
                match (place, results[at][word]) {
                    (Place::Sink(to), result) => thread.sinks[to] = result,
                    (Place::Variable(to), Expect::Exactly(bits)) => {
                        thread.variables[to] = bits as u32 ^ ((bits >> 32) as u32).rotate_left(1);
                    }
                    (_, result) => unreachable!("{result:?} belongs in a sink: {collective:?}"),
                }
            }
        }
    }

    fn input(&self, collective: &Collective, thread: usize) -> Input {
        let words = collective.operands.iter().map(|halves| {
            let [low, high] = halves.map(|half| self.value(thread, half));
            match collective.float_sum() {
                Some(number) => number.encode((low as i8).into()),
                None => u64::from(high) << 32 | u64::from(low),
            }
        });
        let own = thread as u32 % self.wave;
        let peers = (0..64).filter(|lane| (lane ^ own) & collective.group_bits == 0);
        Input {
            words: collective.call.verb.trimmed(&Vec::from_iter(words)),
            argument: self.value(thread, collective.argument),
            width: collective.width,
            mask: peers.map(|lane| 1 << lane).sum(),
        }
    }
}
