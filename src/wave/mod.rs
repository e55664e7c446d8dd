//! Collectives over the lanes of a wave.

mod matching;
mod ordered;
mod reduce;
mod scan;
mod segment;
mod shuffle;
mod tree;

pub(crate) use segment::{Segment, first_lane};

use crate::mask::LaneMask;
use crate::number::{self, Number};
use crate::op::{Operator, Scan};
use crate::route::Shuffle;
use crate::target::WAVE_SIZE;
use bytemuck::Pod;

/// The lanes of the caller's wave that are active at each call. It is right anywhere, in branches
/// and loops too.
pub type Wave = Lanes<WAVE_SIZE>;

/// A wave with every lane active, which saves a few instructions in each collective. It comes from
/// [`Workgroup::full_wave`](crate::Workgroup::full_wave) or [`Lanes::assume_full`].
pub type FullWave = Lanes<WAVE_SIZE, true>;

/// The caller's lane group: one of the groups of `WIDTH` neighbouring lanes that a wave divides into.
///
/// A method works on the lanes of the group that are active at the call, and each of them gets the
/// result. Lane numbers and masks count from the start of the group. With `FULL`, every lane of the
/// wave must be active at each call; if not, the results are wrong but still ordinary values.
///
/// ```no_run
/// use wavekit::prelude::*;
///
/// let wave = Wave::new();
/// let x = wave.lane() + 1;
/// let sum = wave.reduce(x, Sum); // 2080 in every lane of a wave64
/// let row = wave.tiles::<16>().reduce(x, Max); // 16 in lanes 0 to 15, 32 in lanes 16 to 31, ...
/// if x % 2 == 1 {
///     let rank = wave.scan(1_u32, Sum).exclusive; // 0, 1, 2, ... in lanes 0, 2, 4, ...
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Lanes<const WIDTH: u32, const FULL: bool = false>(());

impl<const WIDTH: u32> Lanes<WIDTH> {
    /// The caller's group, or as `Wave::new()` its wave. `WIDTH` is a power of two, at most
    /// [`WAVE_SIZE`].
    #[inline(always)]
    pub const fn new() -> Self {
        Self::checked()
    }

    /// The same lanes, with the promise that the whole wave is active.
    ///
    /// # Safety
    /// Every lane of the wave is active at each call made through the result.
    #[inline(always)]
    pub const unsafe fn assume_full(self) -> Lanes<WIDTH, true> {
        Lanes::checked()
    }
}

impl<const WIDTH: u32> Default for Lanes<WIDTH> {
    #[inline(always)]
    fn default() -> Self {
        Self::new()
    }
}

/// Lanes, and smaller groups of them.
impl<const WIDTH: u32, const FULL: bool> Lanes<WIDTH, FULL> {
    const SEGMENT: Segment = Segment {
        width: WIDTH,
        full: FULL,
    };

    #[inline(always)]
    pub(crate) const fn checked() -> Self {
        const {
            assert!(
                WIDTH.is_power_of_two(),
                "a tile's width must be a power of two"
            );
            assert!(
                WIDTH <= WAVE_SIZE,
                "a tile cannot be wider than the wave; see WAVE_SIZE"
            );
        }
        Self(())
    }

    /// The caller's group among those of `TILE` lanes that this one divides into. CUDA calls them tiles.
    #[doc(alias = "tiled_partition")]
    #[inline(always)]
    pub const fn tiles<const TILE: u32>(self) -> Lanes<TILE, FULL> {
        const {
            assert!(
                TILE <= WIDTH,
                "a tile cannot be wider than the group that it divides"
            )
        };
        Lanes::checked()
    }

    /// The caller's lane, below `WIDTH`.
    #[doc(alias = "__lane_id")]
    #[inline(always)]
    pub fn lane(self) -> u32 {
        Self::SEGMENT.lane()
    }
}

/// Shuffles. They move any plain value as bits, with one move for each 32 bits.
///
/// An argument that is a constant after inlining gets the cheapest instruction for its pattern, and
/// any other goes through `ds_bpermute`. Reading an inactive lane gives some value of the type.
///
/// With four lanes that hold 10, 11, 12 and 13:
///
/// | | lane 0 | lane 1 | lane 2 | lane 3 |
/// | --- | --- | --- | --- | --- |
/// | `shuffle(v, 6)` | 12 | 12 | 12 | 12 |
/// | `shuffle_up(v, 1)` | 10 | 10 | 11 | 12 |
/// | `shuffle_down(v, 1)` | 11 | 12 | 13 | 13 |
/// | `shuffle_xor(v, 1)` | 11 | 10 | 13 | 12 |
impl<const WIDTH: u32, const FULL: bool> Lanes<WIDTH, FULL> {
    /// The value of lane `lane` modulo `WIDTH`. Each lane may name another.
    #[doc(alias = "__shfl")]
    #[inline(always)]
    pub fn shuffle<T: Pod>(self, value: T, lane: u32) -> T {
        Self::SEGMENT.shuffle(Shuffle::Index, value, lane)
    }

    /// The value of the lane `distance` below the caller, or its own if the group has no such lane.
    #[doc(alias = "__shfl_up")]
    #[inline(always)]
    pub fn shuffle_up<T: Pod>(self, value: T, distance: u32) -> T {
        Self::SEGMENT.shuffle(Shuffle::Up, value, distance)
    }

    /// The value of the lane `distance` above the caller, or its own if the group has no such lane.
    #[doc(alias = "__shfl_down")]
    #[inline(always)]
    pub fn shuffle_down<T: Pod>(self, value: T, distance: u32) -> T {
        Self::SEGMENT.shuffle(Shuffle::Down, value, distance)
    }

    /// The value of lane `self.lane() ^ mask`, or the caller's own if `mask` is `WIDTH` or more.
    #[doc(alias = "__shfl_xor")]
    #[inline(always)]
    pub fn shuffle_xor<T: Pod>(self, value: T, mask: u32) -> T {
        Self::SEGMENT.shuffle(Shuffle::Xor, value, mask)
    }

    /// As [`shuffle`](Self::shuffle), where all lanes name the same one. Over a wave it is one lane
    /// read even if `lane` is not a constant.
    #[doc(alias = "readlane")]
    #[inline(always)]
    pub fn broadcast<T: Pod>(self, value: T, lane: u32) -> T {
        Self::SEGMENT.broadcast(value, lane)
    }

    /// The value of the first active lane.
    #[doc(alias = "readfirstlane")]
    #[inline(always)]
    pub fn broadcast_first<T: Pod>(self, value: T) -> T {
        Self::SEGMENT.first(value)
    }
}

/// Votes and matches. Idle lanes take no part.
///
/// ```no_run
/// # use wavekit::prelude::*;
/// let group = Lanes::<8>::new();
/// let odd = group.ballot(group.lane() % 2 == 1); // 0xAA
/// let peers = group.match_any(group.lane() % 3); // 0x49 in lanes 0, 3 and 6
/// let place = group.rank(peers); // 0, 1 and 2 in those lanes
/// ```
impl<const WIDTH: u32, const FULL: bool> Lanes<WIDTH, FULL> {
    /// The lanes in which `condition` holds.
    #[doc(alias = "__ballot")]
    #[inline(always)]
    pub fn ballot(self, condition: bool) -> LaneMask {
        LaneMask::from_bits(Self::SEGMENT.ballot(condition))
    }

    /// The active lanes.
    #[doc(alias = "__activemask")]
    #[inline(always)]
    pub fn active(self) -> LaneMask {
        self.ballot(true)
    }

    /// Whether `condition` holds in any lane.
    #[inline(always)]
    pub fn any(self, condition: bool) -> bool {
        Self::SEGMENT.any(condition)
    }

    /// Whether `condition` holds in every active lane.
    #[inline(always)]
    pub fn all(self, condition: bool) -> bool {
        !self.any(!condition)
    }

    /// True in exactly one lane: the first active one.
    #[inline(always)]
    pub fn elect(self) -> bool {
        Self::SEGMENT.is_first()
    }

    /// The number of lanes of `mask` that are below the caller.
    #[doc(alias = "mbcnt")]
    #[inline(always)]
    pub fn rank(self, mask: LaneMask) -> u32 {
        Self::SEGMENT.rank(mask.to_bits())
    }

    /// The lanes whose `value`, of at most 64 bits, has the same bits as the caller's.
    ///
    /// It compares six or seven bits a round, and stops once the wave's values are told apart. That
    /// usually takes one round for a few values, and two for a wave of different ones.
    #[inline(always)]
    pub fn match_any<T: Pod>(self, value: T) -> LaneMask {
        Self::own_part(Self::SEGMENT.match_any(value))
    }

    /// The lanes whose `value` has the same low `BITS` bits as the caller's, with one ballot a bit.
    #[inline(always)]
    pub fn match_bits<const BITS: u32>(self, value: u32) -> LaneMask {
        const {
            assert!(
                BITS <= 32,
                "match_bits compares at most 32 bits; use match_any for more"
            )
        };
        Self::own_part(Self::SEGMENT.match_bits(value, BITS))
    }

    /// Whether `value`, of at most 64 bits, has the same bits in every active lane.
    #[inline(always)]
    pub fn match_all<T: Pod>(self, value: T) -> bool {
        Self::SEGMENT.match_all(value, self.broadcast_first(value), Self::SEGMENT.members())
    }

    #[inline(always)]
    fn own_part(mask: u64) -> LaneMask {
        LaneMask::from_bits(Self::SEGMENT.pin_mask(Self::SEGMENT.own_part(mask)))
    }
}

/// Reductions and scans of the active lanes.
///
/// With a [built-in operator](crate::op) they take about one instruction for each doubling of the
/// width, and touch no memory. A closure must be associative but need not be commutative: its first
/// argument comes from the lanes just before those of its second.
///
/// ```no_run
/// # use wavekit::prelude::*;
/// # let (wave, x) = (Wave::new(), 0.5_f32);
/// let [sum, squares] = wave.reduce_each([x, x * x], Sum);
/// // The greatest key and its lane; the lowest lane wins a tie.
/// let [key, lane] = wave.reduce_by([x as u32, wave.lane()], |a, b| if b[0] > a[0] { b } else { a });
/// ```
impl<const WIDTH: u32, const FULL: bool> Lanes<WIDTH, FULL> {
    /// The values of all lanes, combined.
    #[doc(alias = "__reduce_add_sync")]
    #[inline(always)]
    pub fn reduce<T: Number, O: Operator<T>>(self, value: T, op: O) -> T {
        self.reduce_items([value], op)
    }

    /// All the items of all lanes, combined into one value.
    #[inline(always)]
    pub fn reduce_items<T: Number, O: Operator<T>, const N: usize>(
        self,
        items: [T; N],
        _op: O,
    ) -> T {
        T::from_accumulator(Self::SEGMENT.reduce::<O, _>(number::fold_items::<T, O, N>(items)))
    }

    /// `N` separate reductions. Values of up to 32 bits share the steps of one tree where that is
    /// quicker.
    #[inline(always)]
    pub fn reduce_each<T: Number, O: Operator<T>, const N: usize>(
        self,
        values: [T; N],
        _op: O,
    ) -> [T; N] {
        Self::SEGMENT
            .reduce_each::<O, _, N>(values.map(T::to_accumulator))
            .map(T::from_accumulator)
    }

    /// The values of all lanes, combined by `op` in lane order.
    #[inline(always)]
    pub fn reduce_by<T: Pod>(self, value: T, op: impl Fn(T, T) -> T) -> T {
        Self::SEGMENT.reduce_by(value, &op)
    }

    /// The running result up to the caller's lane, before it, and over all lanes.
    #[inline(always)]
    pub fn scan<T: Number, O: Operator<T>>(self, value: T, op: O) -> Scan<T> {
        self.scan_items([value], op).only_item()
    }

    /// A scan in which each lane holds `N` consecutive items.
    #[inline(always)]
    pub fn scan_items<T: Number, O: Operator<T>, const N: usize>(
        self,
        items: [T; N],
        _op: O,
    ) -> Scan<[T; N], T> {
        number::scan_items::<T, O, N>(
            items,
            self.elect(),
            inlined!(|own: T::Accumulator| Self::SEGMENT.scan::<O, _>(own)),
        )
    }

    /// A scan with `op`. The first active lane gets `empty` as its `exclusive`; `empty` is never
    /// combined, so it is in no other result.
    #[inline(always)]
    pub fn scan_by<T: Pod>(self, value: T, empty: T, op: impl Fn(T, T) -> T) -> Scan<T> {
        Self::SEGMENT.scan_by(value, empty, &op)
    }

    /// As [`scan_by`](Self::scan_by), where each lane holds `N` consecutive items.
    #[inline(always)]
    pub fn scan_items_by<T: Pod, const N: usize>(
        self,
        items: [T; N],
        empty: T,
        op: impl Fn(T, T) -> T,
    ) -> Scan<[T; N], T> {
        number::scan_items_by(
            items,
            self.elect(),
            op,
            inlined!(|own: T, op: &_| Self::SEGMENT.scan_by(own, empty, op)),
        )
    }
}
