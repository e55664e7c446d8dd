//! Bad files and bad launches get a message with the cause and the fix.

use crate::faults::SOURCE;
use crate::support::{assert_error, compile, launch, on_one_target};
use tests_host::{Clang, CodeObject, Device, Language, gpu, rng};
use wavekit_sim::ErrorKind::*;

#[test]
fn foreign_files_are_named() {
    assert_error(
        CodeObject::load("no such file"),
        BadObject,
        &["cannot read no such file"],
    );
    assert_error(CodeObject::from_bytes(b""), BadObject, &["empty"]);
    assert_error(
        CodeObject::from_bytes(b"fn main() {}"),
        BadObject,
        &["not an ELF file", "amdgcn-amd-amdhsa"],
    );
    assert_error(
        CodeObject::load(std::env::current_exe().unwrap()),
        BadObject,
        &["amdgcn-amd-amdhsa"],
    );

    let Some(clang) = Clang::get() else { return };
    let unlinked = clang.compile(Language::C, SOURCE, gpu("gfx942")).arg("-c");
    assert_error(
        CodeObject::from_bytes(&unlinked.bytes().unwrap()),
        BadObject,
        &["not linked"],
    );
    assert_error(
        CodeObject::from_bytes(&unlinked.arg("-emit-llvm").bytes().unwrap()),
        BadObject,
        &["bitcode"],
    );
}

#[test]
fn truncated_and_damaged_files_are_errors() {
    on_one_target(SOURCE, |object| {
        let bytes = object.bytes();
        for len in (4..bytes.len()).step_by(97) {
            assert_error(
                CodeObject::from_bytes(&bytes[..len]),
                BadObject,
                &["truncated"],
            );
        }
        // Damage to the headers and the metadata may go unnoticed, but must not panic.
        let mut random = rng(7);
        let refused = (0..300).filter(|_| {
            let mut damaged = bytes.to_vec();
            damaged[random.usize(..bytes.len() / 2)] = random.u8(..);
            CodeObject::from_bytes(&damaged).is_err()
        });
        assert!(refused.count() > 0);
    });
}

#[test]
fn a_chip_that_cannot_be_run_can_still_be_read() {
    let source = "__attribute__((amdgpu_kernel)) void nothing(void) {}";
    let Some(object) = compile(source, gpu("gfx803"), |c| c) else {
        return;
    };
    assert_eq!(
        object.kernel("nothing").unwrap().disassembly().unwrap(),
        "s_endpgm\n"
    );
    assert_error(
        Device::new().launch(&launch(&object, "nothing")),
        Unsupported,
        &["gfx803"],
    );
}

#[test]
fn arguments_must_fit_the_parameters() {
    on_one_target(SOURCE, |object| {
        assert_error(
            object.kernel("argument"),
            NoSuchKernel,
            &["`argument`", "arguments"],
        );
        let mut device = Device::new();
        let (first, second) = (device.alloc::<u32>(3), device.alloc::<u32>(40));
        let slices = launch(object, "arguments").slice(first).slice(second);
        let right = slices.clone().value(2u16);
        device.launch(&right).unwrap();
        assert_eq!(
            (device.download(first)[0], device.download(second)[0]),
            (3, 42)
        );

        let dispatch = right.dispatch().unwrap();
        assert_eq!(
            (dispatch.pointers, dispatch.kernarg.len(), dispatch.gpu),
            (vec![0, 16], 34, "gfx942")
        );
        device.write(second.range(0..1), &[0]);
        device
            .launch(&launch(object, "arguments").kernarg(&dispatch.kernarg))
            .unwrap();
        assert_eq!(device.download(second)[0], 42);
        assert_eq!(device.launch(&right.clone().groups(0)).unwrap().waves(), 0);

        for (wrong, phrase) in [
            (slices.clone(), "argument 3, 2 bytes, is missing"),
            (
                slices.value(2u32),
                "argument 3 is a value of 4 bytes, where it wants 2 bytes",
            ),
            (
                right.clone().value(1u8),
                "argument 4 is a value of 1 bytes, where it wants no more",
            ),
            (
                launch(object, "arguments").pointer(first),
                "argument 1 is a pointer",
            ),
            (
                launch(object, "overrun").value(1u64),
                "where it wants a pointer",
            ),
            (right.clone().threads(0), "1 to 1024 threads"),
            (right.clone().threads([32, 33]), "1 to 1024 threads"),
            (right.clone().groups(u32::MAX), "2^32"),
            (right.dynamic_lds(65537), "gfx942 has 65536"),
        ] {
            assert_error(device.launch(&wrong), BadLaunch, &[phrase]);
        }
    });
}

#[test]
fn a_workgroup_must_be_one_that_the_kernel_was_compiled_for() {
    let Some(clang) = Clang::get() else { return };
    let source = "kernel void bounded(void) {} kernel __attribute__((reqd_work_group_size(8, 4, 2))) void exact(void) {}";
    let object = clang
        .compile(Language::OpenCl, source, gpu("gfx1201"))
        .load()
        .unwrap();
    let mut device = Device::new();
    assert_eq!(device.launch(&launch(&object, "exact")).unwrap().waves(), 2);
    assert_error(
        device.launch(&launch(&object, "exact").threads(64)),
        BadLaunch,
        &["[8, 4, 2]"],
    );
    assert_error(
        device.launch(&launch(&object, "bounded").threads(257)),
        BadLaunch,
        &["at most 256"],
    );
}
