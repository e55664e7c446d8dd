//! Kernels of the tests of ids, slices, panics and numbers.
#![no_std]
#![forbid(unsafe_code)]

use wavekit::prelude::*;

fn report_ids(wg: &Workgroup<impl Shape>, out: Global<[u32; 19]>) {
    let ([tx, ty, tz], [sx, sy, sz]) = (wg.thread_xyz(), wg.size_xyz());
    let ([ix, iy, iz], [gx, gy, gz]) = (wg.id_xyz(), wg.groups_xyz());
    let (thread, size, id, groups) = (wg.thread(), wg.size(), wg.id(), wg.groups());
    let (lane, wave, waves) = (Wave::new().lane(), wg.wave_id(), wg.waves());
    out.store(
        wg.grid_thread(),
        [
            tx, ty, tz, sx, sy, sz, ix, iy, iz, gx, gy, gz, thread, size, id, groups, lane, wave,
            waves,
        ],
    );
}

kernel! {
    fn ids(wg, out: Global<[u32; 19]>) {
        report_ids(wg, out);
    }

    #[workgroup(5, 7, 3)]
    fn ids_5_7_3(wg, out: Global<[u32; 19]>) {
        report_ids(wg, out);
    }

    #[workgroup(1)]
    fn parameters(wg, a: u8, b: i16, c: f16, d: f64, e: i8, out: Global<f64>, f: *const u8) {
        out.store_items(0, [a.into(), b.into(), c.widen().into(), d, e.into(), f.addr() as f64]);
    }

    /// Reverses three arrays of awkward sizes through LDS.
    #[workgroup(100)]
    #[lds(bytes: [u8; 100], triples: [[u16; 3]; 100])]
    #[lds(wide: [u64; 100])]
    fn reverse(wg, a: Global<u8>, b: Global<[u16; 3]>, c: Global<u64>) {
        let t = wg.thread() as usize;
        bytes.store(t, a.load(t));
        triples.store(t, b.load(t));
        wide.store(t, c.load(t));
        sync::barrier();
        a.store(t, bytes.load(99 - t));
        b.store(t, triples.load(99 - t));
        c.store(t, wide.load(99 - t));
    }

    /// Copies a tile of `x[skip..]` to `y[skip..]`, with 7 for what `x` lacks.
    #[workgroup(64)]
    fn copy_tile(wg, x: Global<u16>, y: Global<u16>, skip: usize) {
        let items: [u16; 8] = wg.load_or(x.slice(skip..), 7);
        wg.store(y.slice(skip..), items);
    }

    /// Moves a value that takes a piece of every width.
    #[workgroup(1)]
    fn copy_31_bytes(wg, x: Global<u8>, y: Global<u8>, from: usize, to: usize) {
        y.store_items(to, x.load_items::<31>(from));
    }

    /// Indexes by what nobody wrote.
    #[workgroup(256)]
    #[lds(unwritten: [u32; 256])]
    fn index_by_unwritten(wg, table: Global<u32>, out: Global<u32>) {
        let t = wg.thread() as usize;
        let index = unwritten.load(t) as usize;
        out.store(t, table.get(index).unwrap_or(1) + table.load(index % 4) + [10, 20, 30].get(index).unwrap_or(&0));
    }

    /// Indexes by a word that other waves keep turning from a good index into a wild one.
    #[workgroup(256)]
    #[lds(shared: [u32; 1])]
    fn index_by_race(wg, flag: Global<u32>, table: Global<u32>, out: Global<u32>) {
        let mut sum = 0;
        for round in 0..32 {
            let index = if (round + wg.wave_id()).is_multiple_of(2) { 1 } else { 0x4000_0000 };
            shared.store(0, index);
            flag.store(0, index);
            sync::wave_barrier();
            sum += table.get(shared.load(0) as usize).unwrap_or(1);
            sum += table.get(flag.load(0) as usize).unwrap_or(1);
        }
        out.store(wg.thread() as usize, sum);
    }

    /// Indexes by the value of a lane that is switched off.
    #[workgroup(64)]
    fn index_by_idle_lane(wg, table: Global<u32>, out: Global<u32>) {
        let (wave, t) = (Wave::new(), wg.thread());
        if t % 2 == 0 {
            let indices = [wave.shuffle_xor(t << 20, 1), wave.broadcast(t << 20, 1), wave.shuffle(t << 20, t + 1)];
            out.store(t as usize, indices.map(|index| table.get(index as usize).unwrap_or(1)).iter().sum());
        }
    }

    /// Panics in the way that `how` names, in thread 37 alone.
    #[workgroup(64)]
    fn panics(wg, out: Global<u32>, how: u32) {
        let t = wg.thread();
        let zero_in_one = t ^ 37;
        let value = match how {
            0 => out.load(if zero_in_one == 0 { 64 } else { t as usize }),
            1 => 100 / zero_in_one,
            2 => zero_in_one.checked_sub(1).expect("not zero"),
            3 => {
                assert_ne!(zero_in_one, 0, "thread {t}");
                t
            }
            4 => [1, 2, 3][usize::from(zero_in_one == 0) * 3],
            5 => out.slice(usize::from(zero_in_one == 0)..0).len() as u32,
            6 => out.cast::<u8>().slice(usize::from(zero_in_one == 0)..).cast::<u32>().len() as u32,
            _ => t,
        };
        out.store(t as usize, value);
    }

    /// Copies, fills and compares ordinary slices of lengths known only at run time.
    #[workgroup(1)]
    fn plain_slices(wg, x: Global<u8>, out: Global<[u8; 40]>, order: Global<i32>, len: usize) {
        let (a, b): ([u8; 40], [u8; 40]) = (x.load_items(0), x.load_items(40));
        let mut c = b;
        c[..len].copy_from_slice(&a[..len]);
        c.copy_within(..len / 2, 3);
        c[40 - len / 4..].fill(9);
        out.store(0, c);
        order.store_items(0, [i32::from(a[..len] == b[..len]), a[..len].cmp(&b[..len]) as i32]);
    }

    #[workgroup(256)]
    fn widen(wg, halves: Global<f16>, brains: Global<bf16>, out: Global<[f32; 2]>) {
        let t = wg.grid_thread();
        out.store(t, [halves.load(t).widen(), brains.load(t).widen()]);
    }

    #[workgroup(256)]
    fn narrow(wg, x: Global<f32>, halves: Global<f16>, brains: Global<bf16>) {
        let t = wg.grid_thread();
        halves.store(t, f16::narrow(x.load(t)));
        brains.store(t, bf16::narrow(x.load(t)));
    }

    #[workgroup(256)]
    fn functions(wg, x: Global<f32>, out: Global<[f32; 7]>) {
        let t = wg.grid_thread();
        let x = x.load(t);
        let error_of_square = fast::fma(x, x, -(x * x));
        out.store(t, [fast::exp2(-x), fast::exp(-x), fast::log2(x), fast::recip(x), fast::rsqrt(x), fast::sqrt(x), error_of_square]);
    }
}
