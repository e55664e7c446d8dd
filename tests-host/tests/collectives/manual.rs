//! The manual's tables of lanes' values.

use std::fs;

use tests_host::{Device, Launch, among, build_source, each, root};

/// A block with a statement for each row: a `let` for an input, and otherwise an assertion.
fn statements(page: &str) -> String {
    let text = fs::read_to_string(root().join("docs").join(page)).unwrap();
    let (_, table) = text.split_once("| | Lane 0 |").unwrap();
    let rows = table.lines().skip(2).take_while(|line| !line.is_empty());
    let statement = |row: &str| {
        let [_, code, cells] = row.split('`').collect::<Vec<_>>()[..] else {
            panic!("{row}");
        };
        let own = format!(
            "[{}][lane]",
            cells.trim_matches([' ', '|']).replace('|', ",")
        );
        match code.contains(": ") {
            true => format!("let {code} = {own};\n"),
            false => format!("assert!(({code}) == {own});\n"),
        }
    };
    format!("{{\n{}}}\n", String::from_iter(rows.map(statement)))
}

#[test]
fn each_lane_gets_what_the_manual_shows() {
    let pages = [
        "guide/concepts.md",
        "reference/collectives.md",
        "reference/sorting.md",
    ];
    let source = format!(
        "use wavekit::prelude::*;
        kernel! {{
            #[workgroup(4)]
            #[lds(lds: [u32; 8])]
            #[scratch(allow)]
            fn shown(wg) {{
                let (group, lane) = (Lanes::<4>::new(), wg.thread() as usize);
                {}
            }}
        }}",
        pages.map(statements).concat()
    );
    assert!(source.matches("assert!").count() > 25);
    each(among(&["gfx942", "gfx1100"]), |gpu| {
        let object = build_source(&source, gpu).unwrap_or_else(|error| panic!("{error}"));
        let launch = Launch::new(object.kernel("shown").unwrap());
        if let Err(error) = Device::new().launch(&launch) {
            panic!("{error}\n{source}");
        }
    });
}
