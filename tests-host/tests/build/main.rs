//! wavekit-build, the harness, and the commands of xtask.

mod clang;
