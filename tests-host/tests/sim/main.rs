//! The simulator, proved on code that clang compiles.

mod arithmetic;
mod ockl;
mod support;
