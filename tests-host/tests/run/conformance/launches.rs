//! Each kind of parameter, and the launches that are refused.

use half::{bf16, f16};
use tests_host::{kernels, root};
use wavekit_run::ErrorKind::{BadCall, BadCode, WrongDevice};
use wavekit_run::{Bundle, Device};

use crate::bindings::{Affine, Mixed, MixedInner, PairI32, Tagged};
use crate::support::{assert_refused, on_each, typed};

#[test]
fn instances_have_their_own_types_and_sizes() {
    on_each(|device, gpu| {
        let kernels = typed(device, gpu)?;
        let floats = device.upload(&[1.5; 300])?;
        kernels.scale_f32(&floats.view(1..), 2.0).launch_for(299)?;
        assert_eq!(floats.to_vec()?, [[1.5].as_slice(), &[3.0; 299]].concat());
        // 64 threads take four each.
        let words = device.upload(&[1 << 32; 300])?;
        kernels.scale_u64(&words, 3).launch(1)?;
        assert_eq!(
            words.to_vec()?,
            [[3 << 32; 256].as_slice(), &[1 << 32; 44]].concat()
        );
        Ok(())
    });
}

#[test]
fn structs_arrays_and_bools_arrive_by_value() {
    on_each(|device, gpu| {
        let out = device.alloc(20)?;
        let mixed = Mixed {
            on: true,
            wide: 1 << 40,
            halves: [4.0, 5.0, 6.0].map(f16::from_f32),
            inner: MixedInner(700, -8),
            r#type: 2,
        };
        let (table, huge) = ([10, 20, 30, 40, 50, 60, 70], 9 << 64 | 11);
        let call =
            typed(device, gpu)?.echo(3, mixed, &out, true, table, 100, huge, bf16::from(12_u8));
        call.launch(1)?;
        let out = out.to_vec()?;
        assert_eq!(out[..7], [170, 161, 152, 143, 134, 125, 116]);
        assert_eq!(out[7..15], [3, 1, 1 << 40, 4, 5, 6, 700, -8_i64 as u64]);
        assert_eq!(out[15..], [2, 1, 11, 9, 12]);
        Ok(())
    });
}

#[test]
fn buffers_hold_twins_of_the_kernel_s_structs() {
    on_each(|device, gpu| {
        let pairs = device.upload(&[PairI32([1, 2]), PairI32([3, 4])])?;
        let records = [(5, 60), (7, 80)].map(|(tag, value)| Tagged { tag, value });
        let records = device.upload(&records)?;
        typed(device, gpu)?
            .load_(&pairs, &records, PairI32([100, -100]))
            .launch(1)?;
        assert_eq!(pairs.to_vec()?, [PairI32([161, -93]), PairI32([183, -89])]);
        Ok(())
    });
}

#[test]
fn the_launch_chooses_lds_and_the_workgroup_s_size() {
    on_each(|device, gpu| {
        let kernels = typed(device, gpu)?;
        for (threads, spare) in [(1, 0), (70, 3), (256, 9000)] {
            let words = Vec::from_iter((0..2 * threads as u32).map(|i| i * 0x10203));
            let x = device.upload(&words)?;
            let call = kernels
                .reverse(threads + spare, &x, threads)
                .threads(threads);
            call.launch(2)?;
            let reversed = words.chunks(threads).flat_map(|words| words.iter().rev());
            let expected = reversed.map(|word| word + (2 * threads + spare) as u32);
            assert_eq!(x.to_vec()?, Vec::from_iter(expected));
        }
        Ok(())
    });
}

#[test]
fn a_workgroup_covers_what_its_kernel_says_or_else_its_threads() {
    on_each(|device, gpu| {
        let kernels = typed(device, gpu)?;
        let words = device.upload(&[1; 300])?;
        let scale = kernels.scale_u64(&words, 3);
        assert_eq!(scale.groups_for([257, 2])?, [2, 2, 1]);
        scale.launch_for(256)?;
        assert_eq!(words.to_vec()?, [[3; 256].as_slice(), &[1; 44]].concat());
        assert_refused(scale.groups_for(-1), BadCall, "HIP takes from 0");

        let (x, y) = (device.upload(&[bf16::PI; 64])?, device.alloc(64)?);
        let widen = kernels.widen_bf16(&x, &y);
        assert_eq!(widen.groups_for([65, 5, 3])?, [2, 3, 1]);
        widen.launch_for(64)?;
        assert_eq!(y.to_vec()?, [3.140625_f32; 64]);
        assert_eq!(kernels.spread(&words.cast()?, 0).groups_for(65)?, [2, 1, 1]);
        Ok(())
    });
}

#[test]
fn a_grid_has_up_to_three_axes_and_may_be_empty() {
    on_each(|device, gpu| {
        let out = device.upload(&[7; 6])?;
        // SAFETY: there is a word for each workgroup.
        let call = unsafe { typed(device, gpu)?.places(&out, 3) };
        call.launch([3, 0])?;
        call.launch_for(0)?;
        assert_eq!(out.to_vec()?, [7; 6]);
        call.launch_for([5, 4])?;
        assert_eq!(out.to_vec()?, [0, 1, 2, 10, 11, 12]);
        Ok(())
    });
}

#[test]
fn a_bad_launch_names_its_cause_and_runs_nothing() {
    on_each(|device, gpu| {
        let (kernels, x) = (typed(device, gpu)?, device.upload(&[1; 4])?);
        let spread = kernels.spread(&x, 0);
        let reverse = |len| kernels.reverse(4, &x, len);
        for (refused, text) in [
            (spread.launch([1, 65537]), "HIP takes from 0 to"),
            (spread.launch(-1), "not [-1, 1, 1]"),
            (spread.launch(1_u64 << 32), "HIP takes from 0 to"),
            (spread.launch(1 << 26), "2^32 threads or more"),
            (
                spread.clone().threads(32).launch(1),
                "leave `.threads(..)` out",
            ),
            (reverse(4).launch(1), "declares no size of a workgroup"),
            (reverse(4).threads(1025).launch(1), "1 to 1024 threads"),
            (reverse(4).threads(0).launch_for(4), "1 to 1024 threads"),
            (reverse(1 << 16).threads(4).launch(1), "too much LDS"),
            (reverse(usize::MAX).threads(4).launch(1), "too much LDS"),
        ] {
            assert_refused(refused, BadCall, text);
        }
        let other = Device::simulated(&gpu.to_string())?;
        let foreign = kernels.spread(&other.zeros(64)?, 0);
        assert_refused(
            foreign.launch(1),
            WrongDevice,
            "argument 1 of `spread` belongs to",
        );
        assert_refused(
            spread.on(&other.queue()?).launch(1),
            WrongDevice,
            "the queue",
        );
        assert_eq!(x.to_vec()?, [1; 4]);
        Ok(())
    });
}

#[test]
fn a_call_by_name_is_checked_against_the_signature() {
    on_each(|device, gpu| {
        let module = device.load_bytes(kernels("typed", gpu).bytes())?;
        let (x, words) = (device.upload(&[1.0_f32])?, device.upload(&[1_u32])?);
        let scale = || module.call("scale_f32");
        for (call, text) in [
            (
                scale().slice(&x),
                "takes (x: Global<f32>, by: f32), but the call has 1",
            ),
            (
                scale().slice(&words).value(1_f32),
                "`x` is given as `Global<u32>`",
            ),
            (
                scale().slice(&x).value(1_f64),
                "`by` is given as `f64`, of 8 bytes and not 4",
            ),
            (scale().slice(&x).value(1), "`by` is given as `i32`"),
            (scale().slice(&x).lds(1), "`by` is given as `Lds<_>`"),
            (
                module.call("places").value(1_u64).value(1_u32),
                "`out` is given as `u64`",
            ),
        ] {
            assert_refused(call.launch(1), BadCall, text);
        }
        assert_refused(
            module.call("scale").launch(1),
            BadCode,
            "no kernel is named `scale`",
        );
        let by = Affine {
            scale: 2.0,
            bias: 1.0,
        };
        module
            .call("affine")
            .slice(&x)
            .slice(&x)
            .value(by)
            .launch(1)?;
        assert_eq!(x.to_vec()?, [3.0]);
        Ok(())
    });
}

#[test]
fn a_bundle_gives_its_chip_s_code_or_says_what_it_has() {
    on_each(|device, gpu| {
        let (name, code) = (gpu.to_string(), kernels("typed", gpu).bytes());
        let objects = [("gfx803", &b"never read"[..]), (&name, code)];
        device.load(&Bundle::new(&objects))?;
        let lacking = device.load(&Bundle::new(&objects[..1]));
        assert_refused(lacking, BadCode, "built for [gfx803], and this device is");
        assert_refused(device.load_bytes(&code[..900]), BadCode, "truncated");
        Ok(())
    });
}

#[test]
fn code_of_the_first_release_loads_without_a_signature() {
    let bundle =
        std::fs::read(root().join("tests-host/tests/sim/objects/released.bundle")).unwrap();
    on_each(|device, gpu| {
        if !["gfx942", "gfx1100"].contains(&&*gpu.to_string()) {
            return Ok(());
        }
        let module = device.load_bytes(&bundle)?;
        device.configure(|launch| launch.without(wavekit_run::sim::Check::DualIssue));
        let (x, sum) = (device.upload(&[3_u32; 512])?, device.zeros::<u32>(1)?);
        let checked = module.call("total").slice(&x).slice(&sum);
        assert_refused(checked.launch(2), BadCall, "has no signature");
        // SAFETY: the kernel is safe Rust, and takes these slices.
        unsafe { module.call_unchecked("total") }
            .slice(&x)
            .slice(&sum)
            .launch(2)?;
        assert_eq!(sum.to_vec()?, [1536]);
        Ok(())
    });
}

#[test]
fn a_read_only_slice_overlaps_no_global() {
    let source = "use wavekit::prelude::*;
    kernel! {
        #[workgroup(2)]
        fn add(wg, a: ReadOnly<u32>, b: ReadOnly<u32>, sum: Global<u32>) {
            let t = wg.grid_thread();
            sum.store(t, a.load(t) + b.load(t));
        }
    }";
    on_each(|device, gpu| {
        let module = device.load_bytes(tests_host::build_source(source, gpu).unwrap().bytes())?;
        let x = device.upload(&[1_u32, 2, 3, 4])?;
        let add = |sum| {
            module
                .call("add")
                .slice(&x.view(..2))
                .slice(&x.view(..2))
                .slice(&sum)
        };
        let message = "`a` of kernel `add` is a `ReadOnly`, and overlaps `sum`";
        assert_refused(add(x.view(1..3)).launch(1), BadCall, message);
        add(x.view(2..)).launch(1)?;
        assert_eq!(x.to_vec()?, [1, 2, 2, 4]);
        Ok(())
    });
}
