//! AMD's math library, which is long and branchy, is as accurate here as it promises to be.

use crate::support::{launch, on_each_target, source};
use tests_host::{CodeObject, Device, rng};

fn check(object: &CodeObject, name: &str, exact: fn(f64) -> f64) {
    // Every input is an f16, so that all three widths get the same one.
    let mut random = rng(8);
    let inputs: Vec<_> = (0..256)
        .map(|_| f64::from(random.u16(1..2048)) / 256.0)
        .collect();
    let mut device = Device::new();
    let (input, output) = (device.upload(&inputs), device.alloc::<[f64; 3]>(256));
    device
        .launch(
            &launch(object, &format!("of_{name}"))
                .threads(256)
                .pointer(input)
                .pointer(output),
        )
        .unwrap();
    for (x, results) in inputs.into_iter().zip(device.download(output)) {
        for (result, epsilon) in results
            .into_iter()
            .zip([1e-3, f32::EPSILON.into(), f64::EPSILON])
        {
            assert!(
                (result - exact(x)).abs() <= 5.0 * epsilon * exact(x).abs(),
                "{name}({x}) = {results:?}"
            );
        }
    }
}

#[test]
fn ocml_agrees_with_the_host_and_raises_no_alarm() {
    on_each_target(
        source!("ocml.c"),
        |c| c.device_lib("ocml").ockl(),
        |_, object| {
            check(object, "exp", f64::exp);
            check(object, "log", f64::ln);
            check(object, "sin", f64::sin);
            check(object, "tan", f64::tan);
            check(object, "atan", f64::atan);
            check(object, "tanh", f64::tanh);
            check(object, "cbrt", f64::cbrt);
            check(object, "rsqrt", |x| x.powf(-0.5));
            check(object, "asinh", f64::asinh);
        },
    );
}
