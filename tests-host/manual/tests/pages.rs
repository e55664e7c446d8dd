//! The manual's pages hang together.

use std::fs;
use std::path::{Path, PathBuf};

use manual::COMPILED;
use wavekit_testkit::manual::pages;
use wavekit_testkit::root;

fn all() -> Vec<PathBuf> {
    ["guide", "reference", "internals"].map(pages).concat()
}

fn read(page: &Path) -> String {
    fs::read_to_string(page).unwrap()
}

fn prose(page: &Path) -> String {
    read(page).split("```").step_by(2).collect()
}

/// The fragment that leads to a heading.
fn anchor(heading: &str) -> String {
    let words = heading
        .trim_start_matches('#')
        .trim()
        .to_lowercase()
        .replace(' ', "-");
    words.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
}

#[test]
fn the_readme_lists_every_page_and_none_with_rust_is_left_out() {
    let readme = read(&root().join("README.md"));
    for page in all() {
        let name = page.strip_prefix(root()).unwrap().to_str().unwrap();
        assert!(readme.contains(name), "{name} is not listed");
        assert_eq!(
            read(&page).contains("```rust"),
            COMPILED.contains(&name),
            "{name}"
        );
    }
}

#[test]
fn every_link_leads_somewhere() {
    let readmes = ["README.md", "examples/gpt2/README.md"].map(|it| root().join(it));
    let mut broken = Vec::new();
    for page in all().into_iter().chain(readmes) {
        let text = prose(&page);
        let links = text
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("https:")) {
            let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            let is_it = |line: &str| line.starts_with('#') && anchor(line) == fragment;
            if !target.exists() || !fragment.is_empty() && !prose(&target).lines().any(is_it) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

/// A glob import of wavekit leaves std's macros usable.
#[test]
fn a_host_test_can_import_everything() {
    use wavekit::*;
    println!("{WAVE_SIZE}");
    assert_eq!(dbg!(LaneMask::from_bits(5).count()), 2);
}
