//! What each thread must get from a call, worked out with plain loops.

use crate::number::Running;
use crate::{Call, Closure, Expect, Group, Input, Number, Op, Shuffle, Verb, low_bits};

/// A thread that takes part: its place in its tile, wave or workgroup, and its input.
type Member<'a> = (usize, &'a Input);

impl Call {
    /// The [`outputs`](Self::outputs) of each of a workgroup's `threads`. An idle one is `None`, and
    /// gets none.
    pub fn expect(self, threads: &[Option<Input>], wave: u32) -> Vec<Vec<Expect>> {
        let span = self.span(threads.len(), wave);
        let mut results = vec![Vec::new(); threads.len()];
        for (index, run) in threads.chunks(span).enumerate() {
            let start = index * span;
            let active = run.iter().enumerate();
            let active =
                Vec::from_iter(active.filter_map(|(at, input)| Some((at, input.as_ref()?))));
            for &(place, input) in &active {
                if !results[start + place].is_empty() {
                    continue;
                }
                if !self.names(input, place) {
                    results[start + place] = vec![Expect::Anything; self.outputs()];
                    continue;
                }
                let mut members = active.clone();
                members.retain(|&(other, _)| self.names(input, other));
                let theirs = self.together(&members, span, start + place);
                for (&(other, _), result) in members.iter().zip(theirs) {
                    results[start + other] = result;
                }
            }
        }
        results
    }

    /// Whether the mask of the thread with `input` holds `place`.
    fn names(self, input: &Input, place: usize) -> bool {
        match self.group {
            Group::Masked { mask, .. } => mask.unwrap_or(input.mask) >> place & 1 == 1,
            _ => true,
        }
    }

    /// The results of all the members of one group. No other group has the number `id`.
    fn together(self, members: &[Member], span: usize, id: usize) -> Vec<Vec<Expect>> {
        let values = || members.iter().flat_map(|(_, input)| &input.words).copied();
        let holding = || values().filter(|word| word & 1 == 1).count();
        let total = |op, number, column, columns| {
            let mut running = Running::new(op, number);
            (values().skip(column).step_by(columns)).for_each(|value| running.push(value));
            running.result(Some(id))
        };
        let common = match self.verb {
            Verb::Any => exactly(&[(holding() > 0).into()]),
            Verb::All => exactly(&[(holding() == members.len()).into()]),
            Verb::Count => exactly(&[holding() as u64]),
            Verb::Reduce(op, number, _) => vec![total(op, number, 0, 1)],
            Verb::ReduceEach(op, number, n) => (0..n).map(|at| total(op, number, at, n)).collect(),
            Verb::ReduceBy(closure) => prefixes_by(closure, &Vec::from_iter(values()))
                .pop()
                .expect("there is a member"),
            Verb::Scan(op, number, items) => {
                let total = [total(op, number, 0, 1)];
                return scans(&prefixes(op, number, values()), items, &total);
            }
            Verb::ScanBy(closure, items) => {
                let prefixes = prefixes_by(closure, &Vec::from_iter(values()));
                return scans(&prefixes, items, &prefixes[prefixes.len() - 1]);
            }
            _ => return Vec::from_iter(members.iter().map(|&own| self.alone(own, members, span))),
        };
        vec![common; members.len()]
    }

    /// One member's result of a shuffle, a ballot or a match.
    fn alone(self, (place, input): Member, members: &[Member], span: usize) -> Vec<Expect> {
        let read = |source: usize| match members.binary_search_by_key(&source, |member| member.0) {
            Ok(found) => exactly(&members[found].1.words),
            Err(_) => vec![Expect::Anything; self.outputs()],
        };
        let lanes_where = |holds: &dyn Fn(u64) -> bool| -> u64 {
            let lanes = members.iter().filter(|(_, other)| holds(other.words[0]));
            lanes.map(|(lane, _)| 1 << lane).sum()
        };
        let own = input.words[0];
        let word = match self.verb {
            Verb::Shuffle(kind, _, argument) => {
                let width = match self.group {
                    Group::Warp(width) | Group::Masked { width, .. } => {
                        span.min(width.unwrap_or(input.width) as usize)
                    }
                    _ => span,
                };
                return read(source(
                    kind,
                    place,
                    argument.unwrap_or(input.argument),
                    width,
                ));
            }
            Verb::Broadcast(_, lane) => {
                return read(lane.unwrap_or(input.argument) as usize % span);
            }
            Verb::BroadcastFirst(_) => return read(members[0].0),
            Verb::Lane => place as u64,
            Verb::Ballot => lanes_where(&|word| word & 1 == 1),
            Verb::Active => lanes_where(&|_| true),
            Verb::Elect => (place == members[0].0).into(),
            Verb::Rank => (0..place).map(|lane| own >> lane & 1).sum(),
            Verb::MatchAny(_) => lanes_where(&|word| word == own),
            Verb::MatchBits(bits) => lanes_where(&|word| (word ^ own) & low_bits(bits) == 0),
            Verb::MatchAll(_) => {
                let same = lanes_where(&|word| word != own) == 0;
                if self.is_compat() {
                    return exactly(&[lanes_where(&|_| same), same.into()]);
                }
                same.into()
            }
            verb => unreachable!("{verb:?} is worked out for all members together"),
        };
        exactly(&[word])
    }
}

fn exactly(words: &[u64]) -> Vec<Expect> {
    words.iter().copied().map(Expect::Exactly).collect()
}

/// The lane that `lane` reads.
fn source(kind: Shuffle, lane: usize, argument: u32, width: usize) -> usize {
    let (place, argument) = ((lane % width) as i64, i64::from(argument));
    let wanted = match kind {
        Shuffle::Index => argument % width as i64,
        Shuffle::Up => place - argument,
        Shuffle::Down => place + argument,
        Shuffle::Xor => place ^ argument,
    };
    if (0..width as i64).contains(&wanted) {
        lane / width * width + wanted as usize
    } else {
        lane
    }
}

/// The results of the first 0, 1, 2 and so on of `values`.
fn prefixes(op: Op, number: Number, values: impl Iterator<Item = u64>) -> Vec<Vec<Expect>> {
    let mut running = Running::new(op, number);
    let mut prefixes = vec![vec![running.result(None)]];
    for value in values {
        running.push(value);
        prefixes.push(vec![running.result(None)]);
    }
    prefixes
}

/// As [`prefixes`] for a user's operator.
fn prefixes_by(closure: Closure, words: &[u64]) -> Vec<Vec<Expect>> {
    let length = closure.bytes().div_ceil(8);
    let empty = Closure::EMPTY & low_bits(8 * closure.bytes() as u32);
    let mut running = words[..length].to_vec();
    let mut prefixes = vec![exactly(&vec![empty; length]), exactly(&running)];
    for value in words.chunks(length).skip(1) {
        for (so_far, &word) in running.iter_mut().zip(value) {
            *so_far = closure.combine(*so_far, word);
        }
        prefixes.push(exactly(&running));
    }
    prefixes
}

/// Each member's inclusive items, exclusive items and total.
fn scans(prefixes: &[Vec<Expect>], items: usize, total: &[Expect]) -> Vec<Vec<Expect>> {
    let members = prefixes.windows(items + 1).step_by(items);
    Vec::from_iter(members.map(|own| [&own[1..].concat(), &own[..items].concat(), total].concat()))
}
