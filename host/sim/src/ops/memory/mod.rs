//! Memory instructions.

mod buffer;
mod ds;
mod scalar;
mod shape;
mod transfer;
mod vector;

pub(super) use ds::ds;
pub(super) use scalar::scalar_load;
pub(super) use vector::vector;

use crate::decode::Decoder;

/// Takes the cache modifiers, which change nothing here, and says whether they ask an atomic for
/// the old value.
fn cache_policy(d: &mut Decoder<'_>) -> bool {
    for ignored in ["slc", "dlc", "scc", "sc1", "nt"] {
        d.flag(ignored);
    }
    d.value("scope");
    d.flag("glc") | d.flag("sc0") | d.value("th").is_some_and(|hint| hint.contains("RETURN"))
}
