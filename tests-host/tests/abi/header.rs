//! wavekit.h is valid in each language, and declares exactly what the bitcode defines.

use std::fs;
use std::process::Command;

use tests_host::{Clang, Device, Language, Launch, each, gpu, succeeds};

use crate::support::{
    LANGUAGES, compile, disassemble, libraries, load_inlined, main_targets, run, signatures,
    with_headers,
};

/// The name of each function that the header declares.
fn declared() -> Vec<String> {
    let header = wavekit_dist::header();
    let lines = header
        .lines()
        .filter(|line| line.starts_with("WK_API") && line.ends_with(");"));
    let name = |line: &str| {
        line.split('(')
            .next()
            .unwrap()
            .rsplit(' ')
            .next()
            .unwrap()
            .to_owned()
    };
    lines.map(name).collect()
}

#[test]
fn declarations_and_definitions_agree_in_name_and_type() {
    let Some(clang) = Clang::get() else { return };
    // Clang lowers a declaration only if something calls it.
    let header = wavekit_dist::header();
    let calls = declared().into_iter().map(|name| {
        let parameters = header.split(&format!(" {name}(")).nth(1).unwrap();
        let parameters = parameters.split(')').next().unwrap();
        let count = if parameters == "void" {
            0
        } else {
            parameters.split(',').count()
        };
        format!("{name}({});\n", vec!["0"; count].join(", "))
    });
    let source = with_headers(&format!(
        "KERNEL k(void) {{ {} }}",
        String::from_iter(calls)
    ));
    each(main_targets(), |gpu| {
        let defined = signatures(&disassemble(&libraries(gpu).wavekit), "define ", "wk_");
        assert_eq!(defined.len(), declared().len());
        for language in LANGUAGES {
            let compilation = clang.compile(language, &source, gpu);
            let ir = compilation
                .arg("-O0")
                .arg("-S")
                .arg("-emit-llvm")
                .bytes()
                .unwrap();
            assert_eq!(
                signatures(&String::from_utf8(ir).unwrap(), "declare ", "wk_"),
                defined
            );
        }
    });
}

#[test]
fn the_libraries_export_their_functions_and_need_nothing() {
    each(main_targets(), |gpu| {
        let libraries = libraries(gpu);
        for (file, prefix) in [(&libraries.wavekit, "wk_"), (&libraries.ockl, "__ockl_")] {
            let ir = disassemble(file);
            let is_public =
                |line: &&str| line.starts_with(['d', '@']) && !line.contains("internal ");
            for line in ir
                .lines()
                .filter(is_public)
                .filter(|line| !line.contains("private "))
            {
                let expected = if line.starts_with("declare") {
                    "llvm."
                } else {
                    prefix
                };
                assert!(line.contains(&format!("@{expected}")), "{line}");
            }
        }
    });
}

#[test]
fn the_rust_crate_exports_no_c_name() {
    let module = tests_host::builder(&tests_host::root().join("examples")).build(gpu("gfx942"));
    let ir = disassemble(&module.unwrap().path().with_file_name("linked.bc"));
    assert!(ir.contains("@softmax") && !ir.contains("@__ockl_") && !ir.contains("@wk_"));
}

#[test]
fn it_is_valid_without_a_warning_in_every_dialect() {
    let Some(clang) = Clang::get() else { return };
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("wavekit.h"), wavekit_dist::header()).unwrap();
    let source = "#include \"wavekit.h\"\n#include \"wavekit.h\"\n";
    fs::write(directory.path().join("source"), source).unwrap();
    let device = "--target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib";
    let hip = "-xhip --offload-arch=gfx942 -nogpulib -nogpuinc";
    let on_device = [
        "-xc -std=c89",
        "-xc -std=c11",
        "-xc -std=c23",
        "-xc++ -std=c++11",
    ];
    let opencl = ["CL1.2", "CL2.0", "CL3.0", "CLC++"].map(|std| format!("-xcl -cl-std={std}"));
    let on_device = on_device.map(String::from).into_iter().chain(opencl);
    let others = [
        format!("{hip} --offload-device-only"),
        format!("{hip} --offload-host-only"),
        "-xc".into(),
    ];
    for flags in on_device
        .map(|dialect| format!("{device} {dialect}"))
        .chain(others)
    {
        let mut command = Command::new(clang.tool("clang"));
        command.current_dir(&directory).args(flags.split(' '));
        command.args(
            "-ffreestanding -nostdlibinc -fsyntax-only -Wall -Wextra -Wpedantic -Werror source"
                .split(' '),
        );
        succeeds(&mut command);
    }
}

#[test]
fn opencl_1_2_passes_pointers_and_halves() {
    let Some(clang) = Clang::get() else { return };
    let source = with_headers(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global ulong *x) {
            int same;
            half sum = wk_wave_reduce_add_f16((half)1.5f);
            x[0] = wk_match_all_u32(5, &same);
            x[1] = same;
            x[2] = 2 * (float)sum;
        }",
    );
    each(main_targets(), |gpu| {
        let compilation = clang
            .compile(Language::OpenCl, &source, gpu)
            .arg("-cl-std=CL1.2");
        let object = load_inlined(&compilation.bitcode(&libraries(gpu).wavekit));
        assert_eq!(
            run(object.kernel("k").unwrap(), 3, &[0_u64; 3]).unwrap(),
            [0b111, 1, 9]
        );
    });
}

#[test]
fn the_manual_s_kernel_is_right() {
    let Some(clang) = Clang::get() else { return };
    let manual = fs::read_to_string(tests_host::root().join("docs/reference/bitcode.md")).unwrap();
    let (_, source) = manual.split_once("#include \"wavekit.h\"").unwrap();
    let source = source.split("```").next().unwrap();
    let object = compile(clang, Language::OpenCl, source, gpu("gfx942"), "-O3");
    let mut device = Device::new();
    let x = device.upload(&[1.0_f32, 2.0, 5.0, 4.0, 4.0, 8.0]);
    let launch = Launch::new(object.kernel("normalize_rows").unwrap());
    device
        .launch(&launch.groups(2).threads(100).pointer(x).value(3_u32))
        .unwrap();
    assert_eq!(device.download(x), [0.125, 0.25, 0.625, 0.25, 0.25, 0.5]);
}
