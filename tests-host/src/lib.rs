//! Support for the tests that run kernels.
