//! Barriers, fences, waits, atomics, and the scans across a grid.

mod atomics;
mod barriers;
mod look_back;
mod scans;
mod side_by_side;
mod support;
mod waits;

// The encoders, which a test includes, look for the generations here.
use waits::target;
