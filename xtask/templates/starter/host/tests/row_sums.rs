//! Runs the compiled kernel in the simulator.

use wavekit_sim::{CodeObject, Device, Error, Launch};

#[test]
fn each_row_is_summed() -> Result<(), Error> {
    let cols: usize = 1000;
    let x: Vec<f32> = (0..3 * cols).map(|i| i as f32).collect();
    let expected: Vec<f32> = x.chunks(cols).map(|row| row.iter().sum()).collect();

    for (gpu, code) in host::KERNELS {
        let object = CodeObject::from_bytes(code)?;
        let mut device = Device::new();
        let x = device.upload(&x);
        let sums = device.alloc::<f32>(3);

        let launch = Launch::new(object.kernel("row_sums")?).groups(3).threads(256);
        let report = device.launch(&launch.slice(x).slice(sums).value(cols))?;

        assert_eq!(device.download(sums), expected, "on {gpu}");
        println!("{gpu}: {} instructions", report.total().instructions);
    }
    Ok(())
}
