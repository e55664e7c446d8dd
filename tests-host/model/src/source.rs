//! A call as Rust for the device.

use std::fmt::Display;

use crate::{Call, Closure, Group, Op, Shuffle, Verb};

impl Call {
    /// An expression of the type `[u64; outputs]`.
    ///
    /// It reads the variables `wg`, `x: [u64; inputs]`, `argument: u32`, `width: u32` and
    /// `mask: u64`, as far as it needs them.
    pub fn source(self) -> String {
        let (words, items) = (self.verb.words(), self.verb.items());
        let put = |at: usize, value: &str| format!("put(&mut out, {}, {value}); ", at * words);
        let results: String = match self.verb {
            Verb::Scan(..) | Verb::ScanBy(..) => {
                let index = |item: usize| match items {
                    1 => String::new(),
                    _ => format!("[{item}]"),
                };
                let fields = ["inclusive", "exclusive"].iter().flat_map(|field| {
                    (0..items).map(move |item| format!("r.{field}{}", index(item)))
                });
                let fields = fields.chain(["r.total".into()]).enumerate();
                fields.map(|(at, field)| put(at, &field)).collect()
            }
            Verb::ReduceEach(..) => (0..items).map(|at| put(at, &format!("r[{at}]"))).collect(),
            Verb::MatchAll(_) if self.is_compat() => put(0, "r.0") + &put(1, "r.1 as u64"),
            Verb::Any | Verb::All | Verb::Elect | Verb::MatchAll(_) => put(0, "r as u64"),
            _ => put(0, "r"),
        };
        let call = match self.group {
            Group::Tile(width) => self.method(&format!("Lanes::<{width}>::new()")),
            Group::FullTile(width) => self.method(&format!("wg.full_wave().tiles::<{width}>()")),
            Group::Workgroup => self.method("wg"),
            Group::Warp(width) => self.function(None, width),
            Group::Masked { mask, width } => self.function(Some(or(mask, "mask")), width),
        };
        let outputs = self.outputs();
        format!("{{ let r = {call}; let mut out = [0_u64; {outputs}]; {results}out }}")
    }

    /// The thread's value number `item`.
    fn value(self, item: usize) -> String {
        let name = match self.verb {
            Verb::Shuffle(_, plain, _)
            | Verb::Broadcast(plain, _)
            | Verb::BroadcastFirst(plain)
            | Verb::MatchAny(plain)
            | Verb::MatchAll(plain) => plain.0.into(),
            Verb::Reduce(_, number, _)
            | Verb::ReduceEach(_, number, _)
            | Verb::Scan(_, number, _) => number.name(),
            Verb::ReduceBy(closure) | Verb::ScanBy(closure, _) => closure.names().0,
            Verb::Rank => "LaneMask".into(),
            Verb::MatchBits(_) => "u32".into(),
            _ => return "x[0] & 1 == 1".into(),
        };
        format!("get::<{name}, _>(&x, {})", item * self.verb.words())
    }

    fn method(self, group: &str) -> String {
        let value = self.value(0);
        let array = Vec::from_iter((0..self.verb.items()).map(|item| self.value(item)));
        let array = format!("[{}]", array.join(", "));
        let (items, values) = match self.verb.items() {
            1 => ("", &value),
            _ => ("_items", &array),
        };
        let call = match self.verb {
            Verb::Lane => "lane()".into(),
            Verb::Shuffle(kind, _, argument) => {
                format!(
                    "shuffle{}({value}, {})",
                    suffix(kind),
                    or(argument, "argument")
                )
            }
            Verb::Broadcast(_, lane) => format!("broadcast({value}, {})", or(lane, "argument")),
            Verb::BroadcastFirst(_) => format!("broadcast_first({value})"),
            Verb::Ballot => format!("ballot({value})"),
            Verb::Active => "active()".into(),
            Verb::Any => format!("any({value})"),
            Verb::All => format!("all({value})"),
            Verb::Count => format!("count({value})"),
            Verb::Elect => "elect()".into(),
            Verb::Rank => format!("rank({value})"),
            Verb::MatchAny(_) => format!("match_any({value})"),
            Verb::MatchBits(bits) => format!("match_bits::<{bits}>({value})"),
            Verb::MatchAll(_) => format!("match_all({value})"),
            Verb::Reduce(op, ..) => format!("reduce{items}({values}, {op:?})"),
            Verb::ReduceEach(op, ..) => format!("reduce_each({array}, {op:?})"),
            Verb::Scan(op, ..) => format!("scan{items}({values}, {op:?})"),
            Verb::ReduceBy(closure) => format!("reduce_by({value}, {})", closure.names().1),
            Verb::ScanBy(closure, _) => {
                let empty = format!("get(&[{}; {}], 0)", Closure::EMPTY, self.verb.words());
                format!("scan{items}_by({values}, {empty}, {})", closure.names().1)
            }
        };
        format!("{group}.{call}")
    }

    fn function(self, mask: Option<String>, width: Option<u32>) -> String {
        let mut arguments = self.value(0);
        let name = match self.verb {
            Verb::Shuffle(kind, _, argument) => {
                arguments += &format!(", {}, {}", or(argument, "argument"), or(width, "width"));
                format!("shfl{}", suffix(kind))
            }
            Verb::Active => return "compat::activemask()".into(),
            Verb::Ballot => "ballot".into(),
            Verb::Any => "any".into(),
            Verb::All => "all".into(),
            Verb::MatchAny(_) => "match_any".into(),
            Verb::MatchAll(_) => "match_all".into(),
            Verb::Reduce(Op::Sum, _, 1) => "reduce_add".into(),
            Verb::Reduce(op, _, 1) => format!("reduce_{op:?}").to_lowercase(),
            verb => panic!("compat has no {verb:?}"),
        };
        match mask {
            Some(mask) => format!("compat::{name}_sync({mask}, {arguments})"),
            None => format!("compat::{name}({arguments})"),
        }
    }
}

fn or(constant: Option<impl Display>, variable: &str) -> String {
    constant.map_or(variable.into(), |constant| constant.to_string())
}

fn suffix(kind: Shuffle) -> &'static str {
    match kind {
        Shuffle::Index => "",
        Shuffle::Up => "_up",
        Shuffle::Down => "_down",
        Shuffle::Xor => "_xor",
    }
}
