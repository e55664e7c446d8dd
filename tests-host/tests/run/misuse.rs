//! Each misuse of `kernel!` and `println!` has one message.

use tests_host::{assert_has, compile_error, fails, full_tier, gpu, plain_cargo};

/// Asserts that the items are refused with one error each, in order.
fn refuses(cases: &[(&str, &str)]) {
    let items = String::from_iter(cases.iter().map(|(it, _)| format!("kernel! {{ {it} }}\n")));
    let prelude = "use wavekit::prelude::*; #[derive(Clone, Copy)] pub struct Own(u32);";
    let text = compile_error(&format!("{prelude}\n{items}"), gpu("gfx942"));
    let errors = format!("\n{text}");
    let errors = errors.split("\nerror").skip(1);
    let errors = Vec::from_iter(errors.filter(|it| !it.starts_with(": could not compile")));
    assert_eq!(errors.len(), cases.len(), "{text}");
    for (_, message) in cases {
        assert!(
            errors.iter().any(|it| it.contains(message)),
            "{message}:\n{text}"
        );
    }
}

#[test]
fn of_the_syntax() {
    refuses(&[
        ("fn a(x: u32) {}", "the first parameter has no type"),
        ("fn a() {}", "write a kernel as `fn name(wg"),
        (
            "fn a(wg, (x, y): (u8, u8)) {}",
            "write a parameter as `name: Type`",
        ),
        (
            "fn a(wg, x: &[f32]) {}",
            "no reference or slice: write `Global<T>`",
        ),
        (
            "fn a(wg, x: impl Copy) {}",
            "name this type as a generic parameter",
        ),
        ("fn a(wg) -> u32 { 1 }", "a kernel returns nothing"),
        ("unsafe fn a(wg) {}", "put an `unsafe` block in its body"),
        ("const N: u32 = 1;", "holds only kernels"),
        (
            "fn a<T>(wg, x: Global<T>) {}",
            "a generic kernel needs instances",
        ),
        ("fn a<'x>(wg) {}", "a kernel has no lifetimes"),
        (
            "#[instances(b = <u8, 1>)] fn a<T>(wg) {}",
            "`a` has 1 generic parameter(s), and `b` gives 2",
        ),
        (
            "#[instances(b = <u8>)] fn a(wg) {}",
            "`a` has 0 generic parameter(s)",
        ),
        (
            "#[instances(b = <u8>, b = <i8>)] fn a<T>(wg) {}",
            "two instances are named `b`",
        ),
        ("#[instances(u8, i8)] fn a<T>(wg) {}", "write instances as"),
        (
            "#[workgroup(1, 2, 3, 4)] fn a(wg) {}",
            "write the size once",
        ),
        (
            "#[workgroup(1)] #[workgroup(2)] fn a(wg) {}",
            "#[workgroup(X, Y, Z)]",
        ),
        ("#[covers()] fn a(wg) {}", "write a workgroup's work once"),
        (
            "#[lds(tile: [f32])] fn a(wg) {}",
            "take a parameter `name: Lds<Type>`",
        ),
    ]);
}

#[test]
fn of_types() {
    refuses(&[
        (
            "fn a(wg, x: Own) { _ = x.0 }",
            "a kernel cannot take a `Own` from its launch",
        ),
        (
            "fn b(wg, x: (u8, u32)) { _ = x }",
            "cannot take a `(u8, u32)`",
        ),
        (
            "fn c(wg, x: [Global<u8>; 2]) { _ = x }",
            "pass a `Global` as a parameter of its own",
        ),
        (
            "#[instances(d = <f32>)] fn generic<T: Eq>(wg) {}",
            "`f32: Eq` is not satisfied",
        ),
        (
            "fn e(wg) { wavekit::println!(\"{:x}\", 1.5_f32) }",
            "`f32: LowerHex` is not satisfied",
        ),
        (
            "fn f(wg) { wavekit::println!(\"{} {}\", 1) }",
            "2 positional arguments in format string",
        ),
        (
            "fn g(wg) { wavekit::println!(\"{}\", 1, 2) }",
            "argument never used",
        ),
    ]);
    refuses(&[("fn a(wg, x: [u8; 0]) { _ = x }", "cannot have size zero")]);
    refuses(&[("#[covers(8, 0)] fn a(wg) {}", "sizes of at least 1")]);
}

#[test]
fn of_a_struct_without_the_builder() {
    if !full_tier() {
        return;
    }
    let source = "wavekit::kernel! { fn k(wg, x: [u32; 2]) { _ = x } }";
    let error = fails(&mut plain_cargo(source, "", "").0);
    assert_has(&error, "needs wavekit-build");
}
