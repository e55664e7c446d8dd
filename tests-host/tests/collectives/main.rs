//! The wave and workgroup collectives and `compat`, against a serial model and recorded results.

mod compat;
mod suite;
mod wave;
mod workgroup;
