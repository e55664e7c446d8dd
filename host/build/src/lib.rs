//! Builds kernel crates into code objects.
