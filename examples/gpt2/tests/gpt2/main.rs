//! GPT-2 against a serial model and PyTorch's tokens, and its command.

mod command;
mod pytorch;
mod random;
mod serial;
