//! What a profile says of Rust kernels whose bounds are plain to see.

use tests_host::{Gpu, among, assert_has, build_source, each, gpu};
use wavekit_run::sim::{Bound, Limit};
use wavekit_run::{Device, ErrorKind, Module};

const SOURCE: &str = "use wavekit::prelude::*;
kernel! {
    #[workgroup(256)]
    fn copy(wg, x: Global<[u32; 4]>, y: Global<[u32; 4]>) {
        y.store(wg.grid_thread(), x.load(wg.grid_thread()));
    }

    #[workgroup(256)]
    fn mix(wg, x: Global<u32>, rounds: u32) {
        let mut state = x.load(wg.grid_thread());
        for round in 0..rounds {
            state = (state ^ state >> 7).wrapping_mul(0x9e37_79b9) ^ round;
        }
        x.store(wg.grid_thread(), state);
    }

    #[workgroup(256)]
    fn follow(wg, x: Global<u32>, table: Lds<u32>, stride: u32) {
        let t = wg.thread() as usize;
        (t..table.len()).step_by(256).for_each(|at| table.store(at, 0));
        wavekit::sync::barrier();
        let mut at = 0;
        for _ in 0..100 {
            at = table.load((t * stride as usize + at as usize) % 8192);
        }
        x.store(wg.grid_thread(), at + 1);
    }
}";

const GROUPS: usize = 8192;

fn load(gpu: Gpu) -> (Device, Module) {
    let device = Device::simulated(&gpu.to_string()).unwrap();
    let module = device.load_bytes(build_source(SOURCE, gpu).unwrap().bytes());
    (device, module.unwrap())
}

fn each_modelled(test: impl Fn(&Device, &Module) + Sync) {
    let modelled = [
        "gfx90a",
        "gfx942",
        "gfx950",
        "gfx1030",
        "gfx1100",
        "gfx1100-w64",
        "gfx1201",
    ];
    each(among(&modelled), |gpu| {
        let (device, module) = load(gpu);
        test(&device, &module);
    });
}

#[test]
fn the_bound_and_the_limit_are_named() {
    each_modelled(|device, module| {
        let rows = [(); 2].map(|()| device.zeros::<[u32; 4]>(256 * GROUPS).unwrap());
        let copy = module.call("copy").slice(&rows[0]).slice(&rows[1]);
        let profile = copy.profile(GROUPS).unwrap();
        assert_eq!(
            (profile.bound, profile.limit),
            (Bound::Memory, Limit::Slots),
            "{profile}"
        );
        let profile = copy.profile(1).unwrap();
        assert_eq!(
            (profile.bound, profile.limit),
            (Bound::Latency, Limit::Grid),
            "{profile}"
        );

        let x = device.zeros::<u32>(256 * GROUPS).unwrap();
        let mix = module.call("mix").slice(&x).value(200_u32);
        let profile = mix.profile(GROUPS).unwrap();
        assert_eq!(profile.bound, Bound::Arithmetic, "{profile}");
        let busiest = profile.hotspots.iter().max_by_key(|it| it.instructions);
        assert_eq!(busiest.unwrap().label, "lib.rs:12", "{profile}");
        assert!(
            profile
                .to_string()
                .contains("(the end, which waits for stores)")
        );
    });
}

#[test]
fn bank_conflicts_cost_time_at_their_line() {
    each_modelled(|device, module| {
        let x = device.zeros::<u32>(256 * GROUPS).unwrap();
        let [free, crowded] = [1_u32, 64].map(|stride| {
            let call = module.call("follow").slice(&x).lds(8192).value(stride);
            call.profile(GROUPS).unwrap()
        });
        assert_eq!(
            (crowded.bound, crowded.limit),
            (Bound::Lds, Limit::Lds),
            "{crowded}"
        );
        assert!(
            crowded.estimated_time > 2 * free.estimated_time,
            "{free}{crowded}"
        );
        assert!(free.hotspots.iter().all(|it| it.bank_conflicts == 0));
        let lines = crowded.hotspots.iter().filter(|it| it.bank_conflicts > 0);
        assert_eq!(Vec::from_iter(lines.map(|it| it.line)), [24], "{crowded}");
        // The sample ran on a copy.
        assert_eq!(x.to_vec().unwrap()[0], 0);
    });
}

#[test]
fn a_sample_s_instructions_scale_to_those_of_the_launch() {
    each_modelled(|device, module| {
        let x = device.zeros::<u32>(256 * 700).unwrap();
        let call = module.call("mix").slice(&x).value(3_u32);
        let profile = call.profile(700).unwrap();
        call.launch(700).unwrap();
        let counts = device.last_report().unwrap().total();
        let by_class = profile.instructions.iter().map(|class| class.1);
        let by_line = profile.hotspots.iter().map(|it| it.instructions);
        let all = counts.instructions + counts.padding;
        assert_eq!([by_class.sum::<u64>(), by_line.sum()], [all; 2]);
        assert!(profile.sampled_groups < 30);
    });
}

#[test]
fn the_timeline_has_each_sampled_wave_and_its_stalls() {
    let (device, module) = load(gpu("gfx942"));
    let x = device.zeros::<u32>(256).unwrap();
    let profile = module
        .call("mix")
        .slice(&x)
        .value(3_u32)
        .profile(1)
        .unwrap();
    let json: serde_json::Value = serde_json::from_str(&profile.timeline()).unwrap();
    let events = json["traceEvents"].as_array().unwrap();
    let slices = events.iter().filter(|event| event["ph"] == "X");
    let names = Vec::from_iter(slices.map(|event| event["name"].as_str().unwrap()));
    let count = |part: &str| names.iter().filter(|name| name.contains(part)).count();
    assert_eq!((count("wave"), count("vmcnt(0)")), (4, 4), "{names:?}");
    assert_has(&profile.to_string(), "`mix` on gfx942 (MI300X): estimates");
}

#[test]
fn what_cannot_be_estimated_says_why() {
    let (device, module) = load(gpu("gfx942"));
    let x = device.zeros::<u32>(3).unwrap();
    let call = module.call("mix").slice(&x).value(3_u32);
    assert_has(&call.profile(0).unwrap_err().to_string(), "at least one");
    assert_eq!(call.profile(1).unwrap_err().kind(), ErrorKind::Trap);

    let (device, module) = load(gpu("gfx906"));
    let x = device.zeros::<u32>(256).unwrap();
    let error = module.call("mix").slice(&x).value(3_u32).profile(1);
    assert_has(&error.unwrap_err().to_string(), "and none for gfx906");
}
