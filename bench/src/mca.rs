use anyhow::Result;
use tests_host::{Gpu, Kernel};
pub(crate) fn extra_cycles(_: &Kernel, _: &Kernel, _: Gpu) -> Result<Option<i32>> {
    Ok(None)
}
