use core::array::from_fn;
use core::ops::{Add, Div, Mul, Sub};
use wavekit::fp8::{E4M3, E4M3Fnuz, E5M2, E5M2Fnuz};
use wavekit::packed::{self, Half, Pair};
use wavekit::{Element, Tuple, bytemuck::cast, prelude::*};

kernel! {
    /// Seven items are a whole word and a part of one. The eighth goes alone.
    #[workgroup(32)]
    #[instances(widen_e4m3 = <E4M3>, widen_e5m2 = <E5M2>, widen_e4m3fnuz = <E4M3Fnuz>, widen_e5m2fnuz = <E5M2Fnuz>)]
    fn widen<T: Element>(wg, x: ReadOnly<[T; 8]>, y: Global<[f32; 8]>) {
        let [seven @ .., last] = x.load(wg.grid_thread());
        let seven = seven.widen();
        y.store(wg.grid_thread(), from_fn(|i| if i < 7 { seven[i] } else { last.widen() }));
    }

    /// Plainly, and then saturating.
    #[workgroup(64)]
    #[instances(
        narrow_e4m3 = <E4M3>, narrow_e5m2 = <E5M2>, narrow_e4m3fnuz = <E4M3Fnuz>, narrow_e5m2fnuz = <E5M2Fnuz>,
        narrow_f32 = <f32>, narrow_f16 = <f16>, narrow_bf16 = <bf16>
    )]
    fn narrow<T: Element>(wg, x: ReadOnly<[f32; 8]>, y: Global<[T; 8]>, z: Global<[T; 8]>) {
        let [seven @ .., last] = x.load(wg.grid_thread());
        let join = |seven: [T; 7], last: T| from_fn(|i| if i < 7 { seven[i] } else { last });
        y.store(wg.grid_thread(), join(Widen::narrow(seven), T::narrow(last)));
        z.store(wg.grid_thread(), join(T::narrow_items_saturating(seven), T::narrow_saturating(last)));
    }

    #[workgroup(64)]
    #[instances(operators_f16 = <f16>, operators_bf16 = <bf16>)]
    fn operators<T>(wg, x: ReadOnly<[T; 2]>, y: Global<[T; 5]>)
    where
        T: Half + PartialOrd + Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Div<Output = T>,
    {
        let [a, b] = x.load(wg.grid_thread());
        let tests = [a == b, a != b, a < b, a <= b, a > b, a >= b];
        let tests = tests.into_iter().fold(0, |all, one| 2 * all + u16::from(one));
        y.store(wg.grid_thread(), [a + b, a - b, a * b, a / b, cast(tests)]);
    }

    #[workgroup(64)]
    fn eight_sums(wg, x: Global<[f16; 8]>, y: Global<[f16; 8]>) {
        let (a, b) = (x.load(wg.grid_thread()), y.load(wg.grid_thread()));
        y.store(wg.grid_thread(), from_fn(|i| a[i] + b[i]));
    }

    #[workgroup(64)]
    #[instances(pairs_f16 = <f16>, pairs_bf16 = <bf16>)]
    fn pairs<T: Half>(wg, x: ReadOnly<[Pair<T>; 3]>, y: Global<[Pair<T>; 7]>) {
        let [a, b, c] = x.load(wg.grid_thread());
        y.store(wg.grid_thread(), [a + b, a - b, a * b, a.mul_add(b, c), a.min(b).min(c), a.max(b).max(c), -a]);
    }

    /// Constants and negations become parts of the instruction.
    #[workgroup(64)]
    #[instances(dots_f16 = <f16>, dots_bf16 = <bf16>)]
    fn dots<T: Half>(wg, x: ReadOnly<[Pair<T>; 3]>, y: Global<[f32; 6]>) {
        let [a, b, c] = x.load(wg.grid_thread());
        let (sum, constant) = (c.0[0].widen(), |a, b| Pair(Widen::narrow([a, b])));
        y.store(wg.grid_thread(), [
            a.dot(b, sum),
            (-a).dot(b, -sum),
            a.dot(constant(1.0, 1.0), 2.0),
            a.dot(constant(2.0, 0.0), sum),
            a.dot(constant(0.0, -4.0), sum.abs()),
            Pair([a.0[1], a.0[0]]).dot(Pair::splat(b.0[1]), sum),
        ]);
    }

    #[workgroup(64)]
    fn integers(wg, x: ReadOnly<[u32; 3]>, y: Global<[u32; 9]>) {
        let [a, b, c] = x.load(wg.grid_thread());
        let unsigned: [u32; 2] = cast(packed::unpack_u4(a));
        let signed: [u32; 2] = cast(packed::unpack_i4(a));
        y.store(wg.grid_thread(), [
            packed::dot_i8(a, b, c as i32) as u32,
            packed::dot_u8(a, b, c),
            packed::dot_i4(a, b, c as i32) as u32,
            packed::dot_u4(a, b, c),
            packed::permute_bytes(a, b, c & 0x0F0F_0F0F),
            unsigned[0], unsigned[1], signed[0], signed[1],
        ]);
    }

    #[workgroup(128)]
    fn sizes_and_tuples(wg, x: Global<usize>, y: Global<usize>) {
        let items: [usize; 2] = wg.load_or(x, 0);
        wg.store(x, wg.scan_items(items, Sum).exclusive);
        let own = Tuple(items[0], wg.thread() as u8);
        let Tuple(most, thread) = wg.reduce_by(own, |a, b| if { b.0 } > { a.0 } { b } else { a });
        let least = wg.reduce(-(items[0] as isize), Min);
        if wg.thread() == 0 {
            y.store_items(0, [most, thread.into(), least as usize]);
        }
    }
}
