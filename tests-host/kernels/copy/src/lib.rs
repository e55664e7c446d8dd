//! Kernels of the tests of buffers, copies to LDS and the pipeline.
#![no_std]

mod buffers;
mod copies;
mod pipelines;
