//! Each suite's figures against its record and its targets, and the docs against the record.

use std::fs;

use wavekit_bench::{Peers, Row, SUITES, install_peers};
use wavekit_testkit::{EVERYDAY, assert_has, each, full_tier, left_out, simulated};

/// The peers are pinned and slow to build, so only the full tier runs them, on two chips. Of a slow
/// suite it runs only wavekit's side, on those two.
#[test]
fn no_figure_rises_and_every_row_meets_its_target() {
    let say = |reason: &anyhow::Error| left_out(&format!("{reason:#}"));
    let has_peers = full_tier() && install_peers().inspect_err(say).is_ok();
    for suite in SUITES {
        let (recorded, mut chips) = (suite.recorded().unwrap(), simulated());
        chips.retain(|gpu| suite.chips.contains(&&*gpu.to_string()));
        chips.retain(|gpu| !suite.is_slow || full_tier() && gpu.chip() == EVERYDAY[0]);
        each(chips, |gpu| {
            let peers = match has_peers && !suite.is_slow && EVERYDAY.contains(&gpu.chip()) {
                true => Peers::Run,
                false => Peers::Recorded,
            };
            let faults = suite.faults(&suite.measure(gpu, peers).unwrap(), &recorded);
            assert!(faults.is_empty(), "{}\n{}", faults.join("\n"), suite.fix());
        });
    }
}

#[test]
fn the_docs_show_the_records() {
    for suite in SUITES {
        for (file, text) in suite.files(&suite.recorded().unwrap()).unwrap() {
            let is_fresh = fs::read_to_string(&file).unwrap() == text;
            assert!(is_fresh, "{file:?} is stale. {}", suite.fix());
        }
    }
}

#[test]
fn each_record_meets_its_targets_and_has_the_fields_of_json() {
    let fields = "gpu op section ours peer peer_name peer_recorded target wavekit peers";
    for suite in SUITES {
        let rows = suite.recorded().unwrap();
        assert_eq!(suite.faults(&rows, &rows), [""; 0]);
        for chip in suite.chips {
            assert!(rows.iter().any(|row| row.gpu == *chip), "{chip}");
        }
        for row in &rows {
            let object = serde_json::to_value(row).unwrap();
            assert!(
                fields.split(' ').all(|it| object.get(it).is_some()),
                "{row}"
            );
            assert!(object["ours_cycles"].as_f64() > Some(0.0), "{row}");
            assert!(object["peer_cycles"].as_f64() > Some(0.0), "{row}");
            let fewest = row.ours.min(row.peer);
            assert!(row.floor.is_none_or(|it| fewest >= it.into()), "{row}");
        }
    }
}

/// The faults of a row of gfx1100 after a `change`.
fn after(suite: &str, op: &str, change: fn(&mut Row)) -> String {
    let suite = SUITES.iter().find(|it| it.name == suite).unwrap();
    let recorded = suite.recorded().unwrap();
    let is_it = |row: &&Row| row.gpu == "gfx1100" && row.op.starts_with(op);
    let mut row = recorded.iter().find(is_it).unwrap().clone();
    change(&mut row);
    suite.faults(&[row], &recorded).join("\n")
}

#[test]
fn each_change_from_the_record_is_reported() {
    let sum = |change| after("collectives", "wave sum, u32", change);
    assert_eq!(sum(|row| row.wavekit.padding -= 1.0), "");
    let more = sum(|row| row.wavekit.instructions += 1.0);
    assert_has(&more, "u32 on gfx1100: instructions rose");
    assert_has(&sum(|row| row.wavekit.padding += 1.0), "padding rose");
    assert_has(&sum(|row| row.wavekit.cycles = Some(999.0)), "cycles rose");
    assert_has(&sum(|row| row.peer -= 1.0), "the best peer fell");
    assert_has(&sum(|row| row.peer_cycles = Some(1.0)), "to 1 estimated");
    assert_has(&sum(|row| row.op = "new".into()), "no recorded counts");
}

#[test]
fn each_missed_target_is_reported() {
    let behind = |row: &mut Row| row.ours = row.peer + 1.0;
    let sum = |change| after("collectives", "wave sum, u32", change);
    assert_has(&sum(|row| row.target = Some(1)), "misses its target");
    assert_has(&sum(behind), "the best peer");
    let slower = |row: &mut Row| row.ours_cycles = Some(1e6);
    assert_has(&sum(slower), "estimated cycles, and the best peer");
    assert_eq!(after("collectives", "layer_norm, 12289", behind), "");
    let fewer = after("collectives", "softmax", |row| row.peers[0].cost.vgprs = 1);
    assert_has(&fewer, "more VGPRs");
    let powf = after("math", "powf", behind);
    assert_has(&powf, "powf of f32 on gfx1100: misses its target");
    assert_eq!(after("math", "n-body", behind), "");
    let n_body = after("math", "n-body", |row| row.ours = row.peer * 1.125);
    assert_has(&n_body, "misses its target");
}
