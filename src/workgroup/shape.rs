//! A workgroup's size: in its type, or known only at run time.

/// The most threads in a workgroup.
pub(crate) const MOST_THREADS: u32 = 1024;

/// The size of a [`Workgroup`](super::Workgroup): [`Fixed`] or [`Dynamic`]. It cannot be
/// implemented elsewhere.
///
/// A function for any workgroup takes `wg: &mut Workgroup<impl Shape>`.
pub trait Shape: sealed::Shape {}

/// `X` by `Y` by `Z` threads, as declared by `#[workgroup(X, Y, Z)]`.
#[derive(Clone, Copy, Debug)]
pub enum Fixed<const X: u32, const Y: u32 = 1, const Z: u32 = 1> {}

/// The size of a kernel that declares none, which each launch chooses.
#[derive(Clone, Copy, Debug)]
pub enum Dynamic {}

impl<const X: u32, const Y: u32, const Z: u32> Shape for Fixed<X, Y, Z> {}
impl Shape for Dynamic {}

pub(crate) mod sealed {
    use super::MOST_THREADS;

    pub trait Shape {
        const AXES: Option<[u32; 3]>;
        /// The number of threads if it is fixed, or else the most there can be.
        const MOST: u32 = match Self::AXES {
            Some([x, y, z]) => x * y * z,
            None => MOST_THREADS,
        };
    }

    impl<const X: u32, const Y: u32, const Z: u32> Shape for super::Fixed<X, Y, Z> {
        const AXES: Option<[u32; 3]> = {
            let threads: u32 = X.saturating_mul(Y).saturating_mul(Z);
            assert!(
                matches!(threads, 1..=MOST_THREADS),
                "a workgroup has 1 to 1024 threads"
            );
            Some([X, Y, Z])
        };
    }

    impl Shape for super::Dynamic {
        const AXES: Option<[u32; 3]> = None;
    }
}
