//! The generated parts of docs/reference/performance.md.

use anyhow::Result;

use super::chart;
use crate::page;
use crate::row::{Row, Section};
use crate::suite::{CHIPS, Pages};
use crate::text::{by_operation, mean, or_dash, table};

pub(super) fn pages(rows: &[Row]) -> Result<Pages> {
    let parts = [("table", summary(rows)), ("losses", losses(rows))];
    let chart = ("docs/reference/performance.svg", chart::svg(rows));
    Ok(vec![
        page::filled("docs/reference/performance.md", &parts)?,
        chart,
    ])
}

fn summary(rows: &[Row]) -> String {
    let header = [&["Operation"][..], &CHIPS, &["Best peer"]].concat();
    let mut cells = vec![Vec::from_iter(header.into_iter().map(String::from))];
    for chips in by_operation(rows) {
        if chips[0].section == Section::Kernels {
            continue;
        }
        let mut names = Vec::from_iter(chips.iter().map(|row| &*row.peer_name));
        names.sort();
        names.dedup();
        let cell = |row: &&Row| match row.floor {
            Some(floor) if row.ours > floor.into() => {
                format!("{} ({floor}) / {}", row.ours, row.peer)
            }
            _ => format!("{} / {}", row.ours, row.peer),
        };
        let mut line = vec![chips[0].op.clone()];
        line.extend(chips.iter().map(cell).chain([names.join(", ")]));
        cells.push(line);
    }
    for (index, name) in ["instructions", "estimated cycles"].into_iter().enumerate() {
        let of_chip = |chip| mean(rows.iter().filter(|row| row.gpu == chip))[index].clone();
        let mut line = vec![format!("**Mean in {name}**")];
        line.extend(CHIPS.map(|chip| format!("**{}**", of_chip(chip))));
        line.push(String::new());
        cells.push(line);
    }
    table(&cells, &[0, CHIPS.len() + 1])
}

/// For each respect, the rows in which wavekit is behind, with both figures.
fn losses(rows: &[Row]) -> String {
    type Respect = (&'static str, fn(&Row) -> [Option<f64>; 2]);
    let respects: [Respect; 2] = [
        ("More instructions", |row| [row.ours, row.peer].map(Some)),
        ("More estimated cycles", |row| {
            [row.ours_cycles, row.peer_cycles]
        }),
    ];
    let line = |(respect, figures): Respect| {
        let of_chip = |row: &&Row| {
            let [ours, peer] = figures(row);
            (ours > peer).then(|| format!("{} {} / {}", row.gpu, or_dash(ours), or_dash(peer)))
        };
        let mut cases = Vec::from_iter(by_operation(rows).iter().filter_map(|chips| {
            let those = Vec::from_iter(chips.iter().filter_map(of_chip)).join(", ");
            (!those.is_empty()).then(|| format!("{} ({those})", chips[0].op))
        }));
        cases.extend(cases.is_empty().then(|| "none".into()));
        format!("- **{respect}:** {}.\n", cases.join("; "))
    };
    respects.map(line).concat()
}
