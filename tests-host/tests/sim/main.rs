//! The simulator, proved on code that clang compiles.

mod arithmetic;
mod checks;
mod faults;
mod input;
mod lanes;
mod matrix;
mod memory;
mod ockl;
mod ocml;
mod scale;
mod support;
