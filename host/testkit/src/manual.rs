//! The manual's listings and commands, for tests that follow it as a reader would.

use std::fs;
use std::path::{Path, PathBuf};

use crate::root;

/// A command of a `console` block, and the lines that the manual shows of its output.
pub struct Shown {
    /// Without its prompt.
    pub command: String,
    lines: Vec<String>,
}

impl Shown {
    /// Asserts that `output` has those lines, in their order. `…` stands for any text.
    #[track_caller]
    pub fn check(&self, output: &str) {
        let mut printed = output.lines();
        for line in &self.lines {
            assert!(
                printed.any(|text| fits(line, text)),
                "the manual shows `{line}` for `{}`, which prints:\n{output}",
                self.command
            );
        }
    }
}

fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once('…') else {
        return pattern == text;
    };
    let ends = |rest: &str| {
        (0..=rest.len()).any(|at| rest.get(at..).is_some_and(|end| fits(pattern, end)))
    };
    text.strip_prefix(start).is_some_and(ends)
}

/// The pages in the folder `part` of docs.
pub fn pages(part: &str) -> Vec<PathBuf> {
    let entries = root().join("docs").join(part).read_dir().unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let mut pages = Vec::from_iter(paths.filter(|path| path.extension() == Some("md".as_ref())));
    pages.sort();
    pages
}

/// The code in this `language` of the README and the guide.
fn blocks(language: &str) -> Vec<String> {
    let mut blocks = Vec::new();
    for page in pages("guide").into_iter().chain([root().join("README.md")]) {
        let text = fs::read_to_string(page).unwrap();
        let fenced = text.split("```").skip(1).step_by(2);
        let own = fenced.filter(|block| block.starts_with(language));
        blocks.extend(own.map(|block| block.split_once('\n').unwrap().1.to_owned()));
    }
    blocks
}

/// Saves each Rust listing in a new `project`, under the name in its first line.
pub fn save_listings(project: &Path) {
    let library = project.join("kernels/src/lib.rs");
    let mut modules = fs::read_to_string(&library).unwrap();
    for listing in blocks("rust") {
        let name = listing
            .lines()
            .next()
            .and_then(|line| line.strip_prefix("// "));
        let name = name.unwrap_or_else(|| panic!("this listing names no file:\n{listing}"));
        if let Some(module) = name.strip_prefix("kernels/src/") {
            modules += &format!("mod {};\n", module.trim_end_matches(".rs"));
        }
        fs::create_dir_all(project.join(name).with_file_name("")).unwrap();
        fs::write(project.join(name), &listing).unwrap();
    }
    fs::write(library, modules).unwrap();
}

/// The commands that the guide runs in that project.
pub fn commands() -> Vec<Shown> {
    let shown = |block: String| {
        let mut lines = block.lines().map(String::from);
        let command = lines.next().unwrap().replacen("$ ", "", 1);
        let lines = lines.collect();
        Shown { command, lines }
    };
    blocks("console").into_iter().map(shown).collect()
}

#[test]
fn only_an_ellipsis_stands_for_other_text() {
    assert!(fits("a…c…", "abbcd") && fits("…", "") && fits("µ…s", "µ µs"));
    assert!(!fits("a", "ab") && !fits("a…c", "abcd") && !fits("a…", "ba"));
}
