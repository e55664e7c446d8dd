//! Matrix instructions, transposing reads, and the check that both need.

use super::{PURE, family, function, trap};
use crate::target::{Chip, MatrixUnit};

pub fn functions(chip: &Chip, wave_size: u32) -> String {
    [
        multiply_add(chip.matrix_unit, wave_size, "f16"),
        multiply_add(chip.matrix_unit, wave_size, "bf16"),
        transposing_read(chip),
        require_full_wave(chip, wave_size),
        lds_pointer(),
        pack_halves(),
    ]
    .concat()
}

/// `a * b + c`, from and to words. `float` is `f16` or `bf16`.
fn multiply_add(unit: MatrixUnit, wave_size: u32, float: &str) -> String {
    let outputs: u32 = 256 / wave_size;
    let inputs: u32 = match unit {
        MatrixUnit::None | MatrixUnit::RepeatedWmma => 16,
        _ => outputs,
    };
    let (words, result): (String, String) = (vector(inputs / 2, "i32"), vector(outputs, "i32"));
    let sums: String = vector(outputs, "float");
    let element: &str = match (float, unit) {
        ("f16", _) => "half",
        (_, MatrixUnit::DeepWmma) => "bfloat",
        _ => "i16",
    };
    let items: String = vector(inputs, element);

    // `%a.NAME` and `%b.NAME` are these elements of the operands. Those past the end are zero.
    let pick = |name: &str, range: std::ops::Range<u32>| -> String {
        let mask: String = Vec::from_iter(range.clone().map(|at| format!("i32 {at}"))).join(", ");
        let kind: String = vector(range.len() as u32, "i32");
        ["a", "b"].map(|side| {
            format!("%{side}.{name} = shufflevector {items} %{side}, {items} zeroinitializer, {kind} <{mask}>\n")
        }).concat()
    };
    let mfma = |shape: &str, kind: &str, part: &str, c: &str| -> String {
        format!(
            "call {sums} @llvm.amdgcn.mfma.f32.{shape}({kind} %a{part}, {kind} %b{part}, {sums} {c}, i32 0, i32 0, i32 0)\n"
        )
    };
    let product: String = match (unit, float) {
        (MatrixUnit::None, _) => format!("call void @llvm.trap()\n%d = freeze {sums} poison\n"),
        (MatrixUnit::ShallowMfma | MatrixUnit::Mfma, "f16") => {
            format!("%d = {}", mfma("16x16x16f16", &items, "", "%c"))
        }
        (MatrixUnit::Mfma, _) => format!("%d = {}", mfma("16x16x16bf16.1k", &items, "", "%c")),
        (MatrixUnit::ShallowMfma, _) => format!(
            "{}{}%partial = {}%d = {}",
            pick("low", 0..2),
            pick("high", 2..4),
            mfma("16x16x8bf16", "<2 x i16>", ".low", "%c"),
            mfma("16x16x8bf16", "<2 x i16>", ".high", "%partial"),
        ),
        (MatrixUnit::RepeatedWmma | MatrixUnit::Wmma, _) => format!(
            "%d = call {sums} @llvm.amdgcn.wmma.f32.16x16x16.{float}({items} %a, {items} %b, {sums} %c)\n"
        ),
        (MatrixUnit::DeepWmma, _) => format!(
            "{}%d = call {sums} @llvm.amdgcn.wmma.f32.16x16x32.{float}(i1 false, {deep} %a.deep, \
             i1 false, {deep} %b.deep, i16 0, {sums} %c, i1 false, i1 false)\n",
            pick("deep", 0..16),
            deep = vector(16, element),
        ),
    };
    function(
        &result,
        &format!("multiply_add_{float}"),
        &format!("{words} %a.words, {words} %b.words, {result} %c.words"),
        &format!(
            "%a = bitcast {words} %a.words to {items}\n\
             %b = bitcast {words} %b.words to {items}\n\
             %c = bitcast {result} %c.words to {sums}\n\
             {product}\
             %d.words = bitcast {sums} %d to {result}\n\
             ret {result} %d.words"
        ),
    )
}

fn vector(count: u32, element: &str) -> String {
    format!("<{count} x {element}>")
}

/// Keyed by the bytes of an element.
fn transposing_read(chip: &Chip) -> String {
    let forms = [(1, "tr8", "<2 x i32>"), (2, "tr16", "<4 x i16>")];
    let cases = forms.map(|(bytes, name, kind)| {
        let body: String = format!(
            "%.pointer = addrspacecast ptr %flat to ptr addrspace(3)\n\
             %.read = call {kind} @llvm.amdgcn.ds.read.{name}.b64(ptr addrspace(3) %.pointer)\n\
             %.words = bitcast {kind} %.read to <2 x i32>\n\
             %.value = freeze <2 x i32> %.words\n\
             ret <2 x i32> %.value"
        );
        (bytes, body)
    });
    let cases = cases.into_iter().filter(|_| chip.transposing_reads);
    family("<2 x i32>", "transposing_read", "ptr %flat", cases)
}

/// Returns its argument, after trapping unless every lane is active.
///
/// A branch in the IR would end the basic block at each matrix instruction, and so stop LLVM from
/// scheduling loads ahead. This check is one pure statement, which all calls in a block share; the
/// empty statement after it only makes the value depend on it.
fn require_full_wave(chip: &Chip, wave_size: u32) -> String {
    let compare: &str = match wave_size {
        64 => "s_cmp_eq_u64 exec, -1",
        _ => "s_cmp_eq_u32 exec_lo, -1",
    };
    let (trap, label): (String, &str) = (trap::statements(chip), ".Lfull_wave${:uid}");
    let body: String = format!(
        "%checked = call i32 asm \"{compare}\\0As_cbranch_scc1 {label}\\0A{trap}\\0A{label}:\", \
         \"=s,~{{scc}}\"() {PURE}\n\
         %result = call i32 asm \"\", \"=v,0,s\"(i32 %value, i32 %checked) {PURE}\n\
         ret i32 %result"
    );
    function("i32", "require_full_wave", "i32 %value", &body)
}

fn lds_pointer() -> String {
    let body: &str = "%lds = inttoptr i32 %address to ptr addrspace(3)\n\
                      %flat = addrspacecast ptr addrspace(3) %lds to ptr\n\
                      ret ptr %flat";
    function("ptr", "lds_pointer", "i32 %address", body)
}

/// As a vector, the halves take one permute or load straight into place. As integers they take a
/// shift and an `or`.
fn pack_halves() -> String {
    let body: &str = "%half = insertelement <2 x i16> poison, i16 %low, i32 0\n\
                      %both = insertelement <2 x i16> %half, i16 %high, i32 1\n\
                      %word = bitcast <2 x i16> %both to i32\n\
                      ret i32 %word";
    function("i32", "pack_halves", "i16 %low, i16 %high", body)
}
