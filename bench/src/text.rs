//! The tables that `cargo xtask bench` prints.

use crate::row::{Row, Section, geometric_mean};

/// Lays `cells` out as a Markdown table. The columns in `left` align left, and the others right.
pub(crate) fn table(cells: &[Vec<String>], left: &[usize]) -> String {
    let width = |column: usize| {
        cells
            .iter()
            .map(|row| row[column].chars().count())
            .fold(4, usize::max)
    };
    let widths = Vec::from_iter((0..cells[0].len()).map(width));
    let line = |cell: &dyn Fn(usize, usize) -> String| {
        let cells = Vec::from_iter(
            widths
                .iter()
                .enumerate()
                .map(|(column, &width)| cell(column, width)),
        );
        format!("| {} |\n", cells.join(" | "))
    };
    let mut lines = Vec::from_iter(cells.iter().map(|row| {
        line(&|column, width| match &row[column] {
            cell if left.contains(&column) => format!("{cell:width$}"),
            cell => format!("{cell:>width$}"),
        })
    }));
    lines.insert(
        1,
        line(&|column, width| {
            "-".repeat(width - 1) + if left.contains(&column) { "-" } else { ":" }
        }),
    );
    lines.concat()
}

/// Every count of `rows`, as wavekit's and then that of the best peer that was run.
pub(crate) fn details<'a>(rows: impl Iterator<Item = &'a Row>) -> String {
    let rows = Vec::from_iter(rows);
    let estimated = rows.iter().any(|row| row.wavekit.mca_cycles.is_some());
    let timed = rows.iter().any(|row| row.wavekit.microseconds.is_some());
    let header = [
        "Operation",
        "Ours",
        "Target",
        "Peer",
        "Ratio",
        "Best peer",
        "Padding",
        "LDS",
        "Conflicts",
        "Barriers",
        "VGPRs",
    ];
    let mut header = Vec::from(header.map(String::from));
    header.extend(estimated.then(|| "llvm-mca".into()));
    header.extend(timed.then(|| "Time, µs".into()));
    let mut cells = vec![header];
    for row in rows {
        let run = &row.peers[0];
        let mut peer = row.peer_name.clone();
        if row.peer_recorded {
            peer += &format!("; {} {}", run.name, run.cost.instructions);
        }
        let target = match row.target {
            Some(target) if row.ours > target.into() => format!("missed {target}"),
            target => or_dash(target),
        };
        let ratio = format!("{:.2}", row.ratio());
        let mut line = vec![
            row.op.clone(),
            row.ours.to_string(),
            target,
            row.peer.to_string(),
            ratio,
            peer,
        ];
        let (ours, theirs) = (row.wavekit.counts(), run.cost.counts());
        line.extend((1..6).map(|count| format!("{} / {}", ours[count].1, theirs[count].1)));
        if estimated {
            line.push(format!(
                "{} / {}",
                or_dash(row.wavekit.mca_cycles),
                or_dash(row.peer_cycles())
            ));
        }
        if timed {
            let fastest = row
                .peers
                .iter()
                .filter_map(|peer| peer.cost.microseconds)
                .reduce(f64::min);
            line.push(format!(
                "{} / {}",
                or_dash(row.wavekit.microseconds),
                or_dash(fastest)
            ));
        }
        cells.push(line);
    }
    table(&cells, &[0, 5])
}

fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}

/// The report on one chip.
pub fn report(rows: &[Row], gpu: &str) -> String {
    let part = |in_table: bool| {
        details(
            rows.iter()
                .filter(|row| row.gpu == gpu && (row.section == Section::Table) == in_table),
        )
    };
    let mean = geometric_mean(rows, gpu);
    format!(
        "{gpu}\n\n{}\ngeometric mean on {gpu}: {mean:.2}x\n\nBeyond the table:\n\n{}",
        part(true),
        part(false)
    )
}

/// How to read [`report`].
pub const LEGEND: &str = "\
Ours, Target and Peer are instructions that the slowest wave executes in the simulator: counts, not
times. Ratio is Peer / Ours. A pair is wavekit / the best peer that was run. A recorded figure is
one that no peer that was run reaches, and the best of those follows it.";
