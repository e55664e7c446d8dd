//! The instructions of each chip.
