//! The wave and workgroup collectives and `compat`, against a serial model and recorded results.

mod compat;
mod instructions;
mod known_faults;
mod manual;
mod misuse;
mod recorded;
mod wave;
mod workgroup;
