//! A device library for AMD GPUs.
#![no_std]
