//! The chart of docs/reference/performance.md: a bar for each operation and chip, on logarithmic axes.

use crate::row::{Row, Section, geometric_mean};
use crate::suite::CHIPS;
use crate::text::by_operation;

/// One for each chip: warm for CDNA and cool for RDNA.
const COLOURS: [&str; 5] = ["#b4450f", "#f0a04b", "#8cc4e8", "#3b8bc9", "#164a7b"];
const WIDTH: usize = 1000;
const TOP: usize = 92;
const LINE: usize = 28;
/// The length of each doubling.
const DOUBLING: f64 = 135.0;
const BOLD: &str = "font-weight=\"bold\"";

/// A measure's half of the chart.
struct Panel {
    title: &'static str,
    /// Where a ratio of 1 lies.
    origin: f64,
    ratio: fn(&Row) -> Option<f64>,
}

const PANELS: [Panel; 2] = [
    Panel {
        title: "Instructions",
        origin: 300.0,
        ratio: |row| Some(row.ratio()),
    },
    Panel {
        title: "Estimated cycles",
        origin: 690.0,
        ratio: Row::cycle_ratio,
    },
];

fn text(x: f64, y: usize, style: &str, words: &str) -> String {
    format!("<text x=\"{x:.1}\" y=\"{y}\" {style}>{words}</text>\n")
}

fn rectangle(x: f64, y: usize, width: f64, height: usize, fill: &str) -> String {
    format!(
        "<rect x=\"{x:.1}\" y=\"{y}\" width=\"{width:.1}\" height=\"{height}\" fill=\"{fill}\"/>\n"
    )
}

impl Panel {
    fn across(&self, ratio: f64) -> f64 {
        self.origin + DOUBLING * ratio.log2()
    }

    fn axis(&self, bottom: usize) -> String {
        let mut svg = text(self.origin, TOP - 8, BOLD, self.title);
        for ratio in [1, 2, 3] {
            let x = self.across(ratio.into());
            let colour = if ratio == 1 { "#59636e" } else { "#d8dee4" };
            svg += &rectangle(x - 1.0, TOP, 1.0, bottom - TOP + 4, colour);
            svg += &text(
                x,
                bottom + 18,
                "text-anchor=\"middle\"",
                &format!("{ratio}x"),
            );
        }
        svg
    }

    /// A bar for each chip with the mean of its `rows`, and the range of those.
    fn bars(&self, top: usize, rows: &[&Row], style: &str) -> String {
        let of_chip = |chip| rows.iter().copied().filter(move |row| row.gpu == chip);
        let ratios = CHIPS.map(|chip| geometric_mean(of_chip(chip), self.ratio).unwrap_or(1.0));
        let mut svg = String::new();
        for (chip, ratio) in ratios.into_iter().enumerate() {
            let (end, y) = (self.across(ratio), top + 4 + 4 * chip);
            let width = (end - self.origin).abs();
            svg += &rectangle(end.min(self.origin), y, width, 4, COLOURS[chip]);
        }
        let least = ratios.into_iter().fold(f64::INFINITY, f64::min);
        let most = ratios.into_iter().fold(0.0, f64::max);
        let range = match (least, most) {
            (1.0, 1.0) => "tie".into(),
            _ if least == most => format!("{most:.2}x"),
            _ => format!("{least:.2}–{most:.2}x"),
        };
        let style = format!("font-size=\"11\" {style}");
        svg + &text(self.across(most.max(1.0)) + 7.0, top + 18, &style, &range)
    }
}

pub(super) fn svg(rows: &[Row]) -> String {
    let table = rows.iter().filter(|row| row.section == Section::Table);
    let operations = by_operation(table.clone()).into_iter();
    let mut lines = Vec::from_iter(operations.map(|chips| (&*chips[0].op, chips, "")));
    lines.push(("geometric mean", table.collect(), BOLD));
    let bottom = TOP + lines.len() * LINE;
    let height = bottom + 30;
    let title = "The best peer's cost for each of wavekit's";
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" width=\"{WIDTH}\" role=\"img\" \
         font-family=\"DejaVu Sans, Verdana, sans-serif\" font-size=\"12\" fill=\"#1f2328\">\n<title>{title}</title>\n"
    );
    svg += &rectangle(0.0, 0, WIDTH as f64, height, "#ffffff");
    svg += &text(20.0, 30, &format!("font-size=\"17\" {BOLD}"), title);
    let caveat = "Longer is better, and 1x is a tie. Counts and estimates in a simulator, not times on a GPU.";
    svg += &text(20.0, 51, "fill=\"#59636e\"", caveat);
    for (chip, name) in CHIPS.iter().enumerate() {
        let x = 560.0 + 86.0 * chip as f64;
        svg += &(rectangle(x, 20, 14.0, 10, COLOURS[chip]) + &text(x + 19.0, 29, "", name));
    }
    for top in (TOP..bottom).step_by(2 * LINE) {
        svg += &rectangle(12.0, top, WIDTH as f64 - 24.0, LINE, "#f4f6f8");
    }
    svg.extend(PANELS.iter().map(|panel| panel.axis(bottom)));
    for (top, (label, rows, style)) in (TOP..).step_by(LINE).zip(lines) {
        let at_end = format!("text-anchor=\"end\" {style}");
        svg += &text(PANELS[0].origin - 12.0, top + 18, &at_end, label);
        svg.extend(PANELS.iter().map(|panel| panel.bars(top, &rows, style)));
    }
    svg + "</svg>\n"
}
