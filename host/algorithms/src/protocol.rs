//! What a launch tells a function of `wavekit::grid`, whose launch.rs is the other side.

/// Which way keys are sorted. Either way, equal keys stay in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The least key comes first.
    Ascending,
    /// The greatest key comes first.
    Descending,
}

/// What one launch is to do.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    Reduce,
    SegmentedReduce {
        are_long: bool,
    },
    Scan {
        is_exclusive: bool,
    },
    Select,
    /// Of the key's low `bits`, the byte from `shift` on. It counts the digits, or else `moves` the items.
    Sort {
        shift: u8,
        bits: u8,
        order: Order,
        moves: bool,
    },
    Histogram,
    ByKey,
}

impl From<Step> for u32 {
    fn from(step: Step) -> Self {
        Self::from_le_bytes(match step {
            Step::Reduce => [0, 0, 0, 1],
            Step::SegmentedReduce { are_long } => [are_long.into(), 0, 0, 2],
            Step::Scan { is_exclusive } => [is_exclusive.into(), 0, 0, 3],
            Step::Select => [0, 0, 0, 4],
            Step::Sort {
                shift,
                bits,
                order,
                moves,
            } => [
                shift,
                bits,
                u8::from(order == Order::Descending) | u8::from(moves) << 1,
                5,
            ],
            Step::Histogram => [0, 0, 0, 6],
            Step::ByKey => [0, 0, 0, 7],
        })
    }
}

/// The chunks of `len` items of `bytes` each. Even no items make one.
pub(crate) fn chunks(len: usize, bytes: usize) -> usize {
    let items = (64 / bytes.next_power_of_two()).clamp(1, 16);
    len.div_ceil(256 * items).max(1)
}

/// The workgroups among which `chunks` are shared evenly, if there are at most `most`.
pub(crate) fn shares(chunks: usize, most: usize) -> usize {
    chunks.div_ceil(chunks.div_ceil(most))
}

/// The state of a launch whose workgroups pass on totals of `bytes`: the count for the host, the ticket
/// counter and the records.
pub(crate) fn look_back_state(groups: usize, bytes: usize) -> usize {
    2 + groups * bytes.div_ceil(4)
}

/// The most workgroups that a sort's tree of counts holds.
pub(crate) const SORT_GROUPS: usize = 16 * 16 * 16;

/// The state of a sort by one byte: 256 counts of 32 bits for each node of the tree.
pub(crate) fn sort_state(groups: usize) -> usize {
    (groups + groups.div_ceil(16) + groups.div_ceil(16 * 16)) * 256 / 2
}
