//! What a linked module defines, read from its textual IR.

/// The suffix of the `[u32; 3]` that `kernel!` exports for a fixed workgroup size.
const WORKGROUP: &str = ".workgroup";

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Exports {
    /// The kernels, and every other `#[no_mangle]` function and static.
    pub symbols: Vec<String>,
    pub kernels: Vec<String>,
    /// The number of threads of each kernel that declares it.
    pub threads: Vec<(String, u64)>,
    /// wavekit's IR functions that switch on a constant to pick one of many cases.
    pub families: Vec<String>,
}

impl Exports {
    pub(crate) fn read(ir: &str) -> Self {
        let mut exports = Self::default();
        for line in ir.lines() {
            let (name, qualifiers) = if let Some(function) = line.strip_prefix("define ") {
                let (qualifiers, rest) = function.split_once('@').unwrap_or_default();
                (rest.split('(').next().unwrap_or_default(), qualifiers)
            } else if let Some(global) = line.strip_prefix('@') {
                let (name, rest) = global.split_once(" = ").unwrap_or_default();
                (name, rest.split(['"', '@']).next().unwrap_or_default())
            } else {
                continue;
            };
            let name = unescape(name.trim_matches('"'));
            let name = String::from_utf8_lossy(&name).into_owned();
            if name.starts_with("wavekit.") && line.contains("(i32 %key") {
                exports.families.push(name);
                continue;
            }
            let has = |word| qualifiers.split(' ').any(|q| q == word);
            let is_kernel = has("amdgpu_kernel");
            let is_mangled = name.starts_with("_ZN") || name.starts_with("_R");
            let unexported = ["private", "internal", "hidden", "external", "appending"];
            if unexported.into_iter().any(has) || is_mangled {
                continue;
            }
            if is_kernel {
                exports.kernels.push(name.clone());
            } else if let Some(kernel) = name.strip_suffix(WORKGROUP) {
                exports.threads.push((kernel.to_owned(), threads(line)));
            }
            exports.symbols.push(name);
        }
        exports
    }
}

/// The product of the little-endian `u32`s in a global's `c"..."` initialiser.
fn threads(global: &str) -> u64 {
    let initialiser = global.split_once(" c\"").unwrap_or_default().1;
    let bytes = unescape(initialiser.split('"').next().unwrap_or_default());
    let (sizes, _) = bytes.as_chunks();
    let sizes = sizes.iter().map(|&size| u32::from_le_bytes(size).into());
    sizes.reduce(u64::saturating_mul).unwrap_or(0)
}

/// Decodes the `\XX` and `\\` of an LLVM string.
fn unescape(string: &str) -> Vec<u8> {
    let string = string.replace(r"\\", r"\5C");
    let mut parts = string.split('\\');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for (hex, rest) in parts.filter_map(|part| part.split_at_checked(2)) {
        bytes.extend(u8::from_str_radix(hex, 16));
        bytes.extend(rest.bytes());
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_kernels_and_their_sizes() {
        let exports = Exports::read(
            r#"
@a.workgroup = addrspace(1) constant [12 x i8] c"\\\00\00\00\02\00\00\00\01\00\00\00", align 4
@"\C3\A9.workgroup" = addrspace(1) constant [12 x i8] c"@\00\00\00\01\00\00\00\01\00\00\00"
@TABLE = addrspace(1) constant [8 x i8] c"a hidden"
@alloc_1 = private unnamed_addr addrspace(1) constant [1 x i8] c"x"
@lds = external addrspace(3) global [0 x i8]
define amdgpu_kernel void @a(ptr %x) unnamed_addr #0 {
define amdgpu_kernel void @"\C3\A9"() {
define weak_odr hidden void @fence() {
define weak_odr hidden i32 @wavekit.dpp(i32 %key, i32 %x) #1 {
define void @_ZN4core3fooE() {
declare void @missing()
"#,
        );
        assert_eq!(exports.kernels, ["a", "é"]);
        assert_eq!(exports.threads, [("a".into(), 184), ("é".into(), 64)]);
        assert_eq!(exports.families, ["wavekit.dpp"]);
        let symbols = ["a.workgroup", "é.workgroup", "TABLE", "a", "é"];
        assert_eq!(exports.symbols, symbols);
    }
}
