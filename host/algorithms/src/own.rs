//! The launches of each algorithm, with a kernel that the caller names.

use wavekit_run::bytemuck::Pod;
use wavekit_run::{Buffer, Call};

use crate::Result;
use crate::algorithms::Algorithms;
use crate::arguments::{check, named};
use crate::protocol::{Order, SORT_GROUPS, Step, chunks, look_back_state, shares, sort_state};

/// Enough workgroups to fill the largest GPU.
const FILLING_GROUPS: usize = 2048;

/// From this mean length on, a segment keeps a whole workgroup busy.
const LONG_SEGMENT: usize = 4096;

/// With kernels of your own. Each of those calls a function of `wavekit::grid`, which says what it
/// computes and costs. The closure `kernel` gets the arguments of that function in their order, and
/// returns the call, with any further arguments of yours. It may be asked many times.
///
/// ```ignore
/// let count = algorithms.select_with(&x, &y, |x, y, state, step| {
///     kernels.above(x, y, state, step, 0.5)
/// })?;
/// ```
impl Algorithms {
    /// The result of `grid::reduce`, `map_reduce`, `arg_min` or `arg_max`.
    pub fn reduce_with<T: Pod, U: Pod>(
        &self,
        x: &Buffer<T>,
        kernel: impl Fn(&Buffer<T>, &Buffer<U>, &Buffer<u64>, u32) -> Call,
    ) -> Result<U> {
        check(&[named("x", x)], &[])?;
        let groups = shares(chunks(x.len(), size_of::<T>()), FILLING_GROUPS);
        let state = self.state(look_back_state(groups, size_of::<U>()))?;
        let out = self.temporary(1)?;
        self.launch(kernel(x, &out, &state, Step::Reduce.into()), groups)?;
        Ok(out.to_vec()?[0])
    }

    /// As [`segmented_reduce`](Self::segmented_reduce), with `grid::segmented_reduce`.
    pub fn segmented_reduce_with<T: Pod>(
        &self,
        x: &Buffer<T>,
        offsets: &Buffer<u32>,
        out: &Buffer<T>,
        kernel: impl Fn(&Buffer<T>, &Buffer<u32>, &Buffer<T>, u32) -> Call,
    ) -> Result {
        check(
            &[named("x", x), named("offsets", offsets)],
            &[named("out", out)],
        )?;
        let (segments, given) = (out.len(), offsets.len());
        if given != segments + 1 {
            refuse!(
                "`out` has {segments} segments, and `offsets` {given} items: give each segment's start, and then the end"
            );
        }
        let are_long = x.len() / LONG_SEGMENT >= segments;
        let groups = if are_long {
            segments
        } else {
            segments.div_ceil(4)
        };
        let call = kernel(x, offsets, out, Step::SegmentedReduce { are_long }.into());
        self.launch(call, groups.min(16 * FILLING_GROUPS))
    }

    /// As [`inclusive_scan`](Self::inclusive_scan), with `grid::scan`.
    pub fn inclusive_scan_with<T: Pod>(
        &self,
        x: &Buffer<T>,
        y: &Buffer<T>,
        kernel: impl Fn(&Buffer<T>, &Buffer<T>, &Buffer<u64>, u32) -> Call,
    ) -> Result {
        self.scan_with(x, y, false, kernel)
    }

    /// As [`exclusive_scan`](Self::exclusive_scan), with `grid::scan`.
    pub fn exclusive_scan_with<T: Pod>(
        &self,
        x: &Buffer<T>,
        y: &Buffer<T>,
        kernel: impl Fn(&Buffer<T>, &Buffer<T>, &Buffer<u64>, u32) -> Call,
    ) -> Result {
        self.scan_with(x, y, true, kernel)
    }

    pub(crate) fn scan_with<T: Pod>(
        &self,
        x: &Buffer<T>,
        y: &Buffer<T>,
        is_exclusive: bool,
        kernel: impl Fn(&Buffer<T>, &Buffer<T>, &Buffer<u64>, u32) -> Call,
    ) -> Result {
        let (input, output) = ([named("x", x)], [named("y", y)]);
        check(
            if x.address() == y.address() {
                &[]
            } else {
                &input
            },
            &output,
        )?;
        output[0].is_as_long_as(&input[0])?;
        let groups = chunks(x.len(), size_of::<T>());
        let state = self.state(look_back_state(groups, size_of::<T>()))?;
        self.launch(
            kernel(x, y, &state, Step::Scan { is_exclusive }.into()),
            groups,
        )
    }

    /// As [`select`](Self::select), with `grid::select`.
    pub fn select_with<T: Pod>(
        &self,
        x: &Buffer<T>,
        kept: &Buffer<T>,
        kernel: impl Fn(&Buffer<T>, &Buffer<T>, &Buffer<u64>, u32) -> Call,
    ) -> Result<usize> {
        check(&[named("x", x)], &[named("kept", kept)])?;
        let groups = chunks(x.len(), size_of::<T>());
        let count = self.count(groups, 4, |state| {
            kernel(x, kept, state, Step::Select.into())
        })?;
        named("kept", kept).holds(count).map(|()| count)
    }

    /// As [`partition`](Self::partition), with `grid::partition`.
    pub fn partition_with<T: Pod>(
        &self,
        x: &Buffer<T>,
        kept: &Buffer<T>,
        rest: &Buffer<T>,
        kernel: impl Fn(&Buffer<T>, &Buffer<T>, &Buffer<T>, &Buffer<u64>, u32) -> Call,
    ) -> Result<usize> {
        check(
            &[named("x", x), named("kept", kept)],
            &[named("rest", rest)],
        )?;
        let count = self.select_with(x, kept, |x, kept, state, step| {
            kernel(x, kept, rest, state, step)
        })?;
        named("rest", rest)
            .holds(x.len().saturating_sub(count))
            .map(|()| count)
    }

    /// Sorts `items` in place, with `grid::sort`. `bits` is the width of the kernel's key. For unsigned
    /// keys it may be less: only those low bits then count, and each byte that is left out saves a pass.
    pub fn sort_with<T: Pod>(
        &self,
        items: &Buffer<T>,
        order: Order,
        bits: u32,
        kernel: impl Fn(&Buffer<T>, &Buffer<T>, &Buffer<u64>, u32) -> Call,
    ) -> Result {
        check(&[], &[named("items", items)])?;
        self.sort_sides::<T, u8>(items, None, order, bits, |from, _, to, _, state, step| {
            kernel(from, to, state, step)
        })
    }

    /// As [`sort_with`](Self::sort_with), with `grid::sort_pairs`. The closure gets the keys and the
    /// values to read, and then those to write.
    pub fn sort_pairs_with<K: Pod, V: Pod>(
        &self,
        keys: &Buffer<K>,
        values: &Buffer<V>,
        order: Order,
        bits: u32,
        kernel: impl Fn(&Buffer<K>, &Buffer<V>, &Buffer<K>, &Buffer<V>, &Buffer<u64>, u32) -> Call,
    ) -> Result {
        check(&[], &[named("keys", keys), named("values", values)])?;
        named("values", values).is_as_long_as(&named("keys", keys))?;
        self.sort_sides(keys, Some(values), order, bits, kernel)
    }

    /// Moves the items to spare buffers and back, once for each byte.
    fn sort_sides<K: Pod, V: Pod>(
        &self,
        keys: &Buffer<K>,
        values: Option<&Buffer<V>>,
        order: Order,
        bits: u32,
        kernel: impl Fn(&Buffer<K>, &Buffer<V>, &Buffer<K>, &Buffer<V>, &Buffer<u64>, u32) -> Call,
    ) -> Result {
        let Ok(bits @ 1..=128) = u8::try_from(bits) else {
            refuse!("a key has 1 to 128 bits, not {bits}: pass its type's `BITS`");
        };
        if keys.len() < 2 {
            return Ok(());
        }
        let spare_keys = self.temporary(keys.len())?;
        let spare_values = self.temporary(values.map_or(0, Buffer::len))?;
        let groups = shares(
            chunks(keys.len(), size_of::<K>().max(size_of::<V>())),
            SORT_GROUPS,
        );
        let (passes, each) = (usize::from(bits).div_ceil(8), sort_state(groups));
        let states = self.state(passes * each)?;

        let own = (keys, values.unwrap_or(&spare_values));
        let (mut from, mut to) = (own, (&*spare_keys, &*spare_values));
        for (pass, shift) in (0..bits).step_by(8).enumerate() {
            let state = states.view(pass * each..(pass + 1) * each);
            for moves in [false, true] {
                let step = Step::Sort {
                    shift,
                    bits,
                    order,
                    moves,
                };
                self.launch(
                    kernel(from.0, from.1, to.0, to.1, &state, step.into()),
                    groups,
                )?;
            }
            (from, to) = (to, from);
        }
        // After an even number of passes, these copy a buffer to itself, which is no work.
        self.queue.copy(from.0, own.0)?;
        self.queue.copy(from.1, own.1)
    }

    /// Sets `counts` to the histogram that `grid::histogram` makes.
    pub fn histogram_with<T: Pod>(
        &self,
        x: &Buffer<T>,
        counts: &Buffer<u32>,
        kernel: impl Fn(&Buffer<T>, &Buffer<u32>, u32) -> Call,
    ) -> Result {
        check(&[named("x", x)], &[named("counts", counts)])?;
        self.queue.fill(counts, 0)?;
        let groups = shares(chunks(x.len(), size_of::<T>()), FILLING_GROUPS);
        self.launch(kernel(x, counts, Step::Histogram.into()), groups)
    }

    /// As [`reduce_by_key`](Self::reduce_by_key), with `grid::reduce_by_key`.
    pub fn reduce_by_key_with<K: Pod, T: Pod>(
        &self,
        keys: &Buffer<K>,
        values: &Buffer<T>,
        run_keys: &Buffer<K>,
        results: &Buffer<T>,
        kernel: impl Fn(&Buffer<K>, &Buffer<T>, &Buffer<K>, &Buffer<T>, &Buffer<u64>, u32) -> Call,
    ) -> Result<usize> {
        let inputs = [named("keys", keys), named("values", values)];
        let outputs = [named("run_keys", run_keys), named("results", results)];
        check(&inputs, &outputs)?;
        inputs[1].is_as_long_as(&inputs[0])?;
        let groups = chunks(keys.len(), size_of::<K>() + size_of::<T>());
        let call = |state: &_| kernel(keys, values, run_keys, results, state, Step::ByKey.into());
        let runs = self.count(groups, 4 + size_of::<T>(), call)?;
        outputs
            .iter()
            .try_for_each(|it| it.holds(runs))
            .map(|()| runs)
    }

    /// As [`run_length_encode`](Self::run_length_encode), with `grid::run_length_encode`. With an empty
    /// `lengths` it is [`unique`](Self::unique).
    pub fn run_length_encode_with<K: Pod>(
        &self,
        keys: &Buffer<K>,
        run_keys: &Buffer<K>,
        lengths: &Buffer<u32>,
        kernel: impl Fn(&Buffer<K>, &Buffer<K>, &Buffer<u32>, &Buffer<u64>, u32) -> Call,
    ) -> Result<usize> {
        let outputs = [named("run_keys", run_keys), named("lengths", lengths)];
        check(&[named("keys", keys)], &outputs)?;
        let groups = chunks(keys.len(), size_of::<K>() + size_of::<u32>());
        let call = |state: &_| kernel(keys, run_keys, lengths, state, Step::ByKey.into());
        let runs = self.count(groups, 8, call)?;
        let wanted = &outputs[..if lengths.is_empty() { 1 } else { 2 }];
        wanted
            .iter()
            .try_for_each(|it| it.holds(runs))
            .map(|()| runs)
    }

    /// The count that a kernel leaves, whose workgroups pass on totals of `bytes`.
    fn count(
        &self,
        groups: usize,
        bytes: usize,
        call: impl Fn(&Buffer<u64>) -> Call,
    ) -> Result<usize> {
        let state = self.state(look_back_state(groups, bytes))?;
        self.launch(call(&state), groups)?;
        Ok(state.view(..1).to_vec()?[0] as usize)
    }
}
