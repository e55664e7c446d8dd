//! Which crate may depend on which, and where versions stand.

use std::collections::BTreeSet;
use std::fs;
use std::sync::LazyLock;

use cargo_metadata::{DependencyKind, MetadataCommand, Package};
use tests_host::root;

/// Each crate, and the crates of the workspace that it may depend on.
const ALLOWED: [(&str, &str); 23] = [
    ("wavekit-abi-table", ""),
    ("wavekit-chips", ""),
    ("wavekit-hip", ""),
    ("wavekit-macros", ""),
    ("wavekit-object", ""),
    ("wavekit-toolchain", ""),
    ("wavekit", "wavekit-chips wavekit-macros"),
    ("wavekit-abi", "wavekit wavekit-abi-table"),
    (
        "wavekit-build",
        "wavekit-chips wavekit-object wavekit-toolchain",
    ),
    // Never the chips or wavekit, so that one mistake cannot cancel itself.
    ("wavekit-sim", "wavekit-object wavekit-toolchain"),
    (
        "wavekit-run",
        "wavekit-chips wavekit-hip wavekit-object wavekit-sim",
    ),
    // Not wavekit, so that a program for the host need not compile it.
    ("wavekit-algorithms", "wavekit-build wavekit-run"),
    (
        "cargo-wavekit",
        "hip-double wavekit-build wavekit-chips wavekit-hip wavekit-object wavekit-sim \
         wavekit-testkit",
    ),
    (
        "wavekit-dist",
        "wavekit-abi-table wavekit-build wavekit-chips wavekit-toolchain",
    ),
    (
        "wavekit-testkit",
        "wavekit-algorithms wavekit-build wavekit-object wavekit-run wavekit-sim wavekit-toolchain",
    ),
    // Each stands against the code that it would otherwise share.
    ("hip-double", "wavekit-object wavekit-sim"),
    ("tests-model", ""),
    // The first two are published, and the others are for its tests.
    (
        "gpt2",
        "wavekit-build wavekit-run hip-double wavekit-testkit",
    ),
    ("wavekit-bench", ANY),
    ("xtask", ANY),
    ("manual", ANY),
    ("tests-api", ANY),
    ("tests-host", ANY),
];
const ANY: &str = "any but the tops";
/// Nothing depends on these.
const TOPS: [&str; 4] = ["manual", "tests-api", "tests-host", "xtask"];

pub fn packages() -> &'static [Package] {
    static PACKAGES: LazyLock<Vec<Package>> = LazyLock::new(|| {
        let metadata = MetadataCommand::new().current_dir(root()).no_deps().exec();
        metadata.unwrap().packages
    });
    &PACKAGES
}

#[test]
fn crates_depend_only_on_what_the_table_allows() {
    for package in packages() {
        let name = package.name.as_str();
        let is_kernels = package.targets.iter().any(|target| target.is_cdylib());
        let row = ALLOWED.iter().find(|(listed, _)| *listed == name);
        let allowed = row.map(|row| row.1).or(is_kernels.then_some("wavekit"));
        let allowed = allowed.unwrap_or_else(|| panic!("{name} needs a row"));
        for needed in package.dependencies.iter().filter(|it| it.path.is_some()) {
            let may = match allowed {
                ANY => !TOPS.contains(&&*needed.name),
                _ => allowed.split(' ').any(|one| one == needed.name),
            };
            assert!(may, "{name} may not depend on {}", needed.name);
        }
    }
}

#[test]
fn the_device_crate_needs_only_half_and_bytemuck() {
    let wavekit = packages().iter().find(|it| it.name == "wavekit").unwrap();
    let needed = wavekit.dependencies.iter();
    let foreign = needed.filter(|it| it.path.is_none() && it.kind != DependencyKind::Development);
    assert_eq!(
        Vec::from_iter(foreign.map(|it| &it.name)),
        ["bytemuck", "half"]
    );
}

#[test]
fn every_version_stands_once_in_the_workspace_s_table() {
    let mut used = BTreeSet::new();
    for package in packages() {
        let manifest = fs::read_to_string(&package.manifest_path).unwrap();
        let names = BTreeSet::from_iter(package.dependencies.iter().map(|it| &*it.name));
        for name in names {
            let forms = [".workspace = true", " = { workspace = true"];
            let inherited = forms.map(|form| manifest.matches(&format!("\n{name}{form}")).count());
            let declared = package.dependencies.iter().filter(|it| it.name == name);
            assert!(
                inherited[0] + inherited[1] == declared.count(),
                "{}: move {name} to [workspace.dependencies]",
                package.manifest_path
            );
            used.insert(name);
        }
    }
    let manifest = fs::read_to_string(root().join("Cargo.toml")).unwrap();
    let (_, table) = manifest.split_once("[workspace.dependencies]\n").unwrap();
    let rows = table.lines().take_while(|line| !line.starts_with('['));
    let listed = rows.filter_map(|row| Some(row.split_once(" = ")?.0));
    let unused = Vec::from_iter(listed.filter(|name| !used.contains(name)));
    assert!(unused.is_empty(), "no crate needs {unused:?}");
}
