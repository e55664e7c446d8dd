//! Where an instruction comes from.

use std::fmt;
use std::path::{Path, PathBuf};

/// A place in one function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// The function's name as the debug information has it, demangled if it is Rust's.
    pub function: String,
    /// The source file.
    pub file: PathBuf,
    /// The line, or 0 where the compiler merged the code of several.
    pub line: u32,
    /// The column, or 0.
    pub column: u32,
}

impl Frame {
    /// The function's name with its type, if it has one, but without modules and generic
    /// arguments: `Slice::load`.
    pub fn name(&self) -> String {
        let plain = without_generics(&self.function);
        let mut path = plain.rsplit("::").filter(|part| !part.starts_with('{'));
        let function = path.next().unwrap_or(&plain);
        match path.next() {
            Some(owner) if owner.starts_with(char::is_uppercase) => format!("{owner}::{function}"),
            _ => function.to_owned(),
        }
    }
}

/// The path without generic arguments. `<Type<T> as Trait>::f` and `<impl Type<T>>::f` become
/// `Type::f`.
fn without_generics(path: &str) -> String {
    // For each open bracket, whether it holds the type that a method belongs to.
    let (mut plain, mut open, mut previous) = (String::new(), Vec::new(), ' ');
    for (at, letter) in path.char_indices() {
        let rest = &path[at..];
        match (letter, open.len()) {
            ('<', _) => open.push(at == 0 || rest.starts_with("<impl ") && previous == ':'),
            ('>', _) if previous != '-' => _ = open.pop(),
            (' ', depth @ 1..) if rest.starts_with(" as ") => open[depth - 1] = false,
            _ if open.contains(&false) => {}
            (' ', 1..) => plain.clear(),
            _ => plain.push(letter),
        }
        previous = letter;
    }
    plain.trim_end_matches(':').replace("::::", "::")
}

/// Prints `softmax.rs:24`.
impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.file_name().unwrap_or_default().display())?;
        match self.line {
            0 => Ok(()),
            line => write!(f, ":{line}"),
        }
    }
}

/// The inlined calls that lead to an instruction, from [`CodeObject::source`](crate::CodeObject::source).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Source {
    frames: Vec<Frame>,
    /// How many of the frames lie below the user's.
    library: usize,
}

impl Source {
    pub(crate) fn new(frames: Vec<Frame>) -> Self {
        let home = frames.last().map(|outermost| home(&outermost.file));
        // Trimmed paths put every crate in `src`, but symbols still tell them apart.
        let is_own = |frame: &Frame| {
            let owner = frame.function.trim_start_matches('<');
            home.is_some_and(|home| frame.file.starts_with(home)) && !owner.starts_with("wavekit::")
        };
        Self {
            library: frames.iter().position(is_own).unwrap_or(0),
            frames,
        }
    }

    /// The same place in a function that was not inlined, reached by the call at `caller`.
    #[doc(hidden)]
    pub fn called_from(mut self, caller: Self) -> Self {
        self.frames.extend(caller.frames);
        Self::new(self.frames)
    }

    /// All the frames, innermost first. The last is a function that was not inlined.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// The innermost frame of the user's own code: what lies in the same `src` directory as the
    /// last frame's file or, where there is none, in that file's directory.
    pub fn user(&self) -> Option<&Frame> {
        self.frames.get(self.library)
    }

    /// The frames of libraries that the user's frame calls, innermost first.
    #[doc(hidden)]
    pub fn library(&self) -> &[Frame] {
        &self.frames[..self.library]
    }
}

/// The directory of the sources that `file` is one of.
fn home(file: &Path) -> &Path {
    let sources = file.ancestors().find(|path| path.ends_with("src"));
    sources.or(file.parent()).unwrap_or(file)
}

/// Prints `softmax.rs:24, in Slice::load`, or nothing if there are no frames.
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_called_by_name = |frame: &&Frame| !frame.file.ends_with("core/src/panicking.rs");
        match (self.user(), self.library().last().filter(is_called_by_name)) {
            (Some(user), Some(called)) => write!(f, "{user}, in {}", called.name()),
            (Some(user), None) => write!(f, "{user}"),
            (None, _) => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(function: &str, file: &str, line: u32) -> Frame {
        Frame {
            function: function.into(),
            file: file.into(),
            line,
            column: 0,
        }
    }

    #[test]
    fn names_keep_only_the_type() {
        for (function, name) in [
            ("wavekit::memory::slice::Slice<T,S>::load", "Slice::load"),
            (
                "<wavekit::wave::Lanes<64, true>>::reduce::<u32, a::Sum>",
                "Lanes::reduce",
            ),
            (
                "<a::Tile<T> as core::ops::Index<usize>>::index",
                "Tile::index",
            ),
            (
                "a::b::<impl a::Workgroup<S>>::scan::{{closure}}",
                "Workgroup::scan",
            ),
            ("core::num::<impl u32>::pow", "pow"),
            ("map<u32, fn(u32) -> u32>", "map"),
            ("__shfl_xor", "__shfl_xor"),
        ] {
            assert_eq!(frame(function, "", 0).name(), name);
        }
    }

    #[test]
    fn the_users_frame_is_the_innermost_of_the_kernels_own_sources() {
        let source = Source::new(vec![
            frame("wavekit::arch::trap::require", "/w/src/arch/trap.rs", 20),
            frame("wavekit::Slice<T>::load", "/w/src/memory/slice.rs", 180),
            frame("k::row", "/w/examples/src/rows.rs", 24),
            frame("wavekit::Workgroup<S>::pipeline", "/w/src/pipeline.rs", 9),
            frame("softmax", "/w/examples/src/ops/softmax.rs", 3),
        ]);
        assert_eq!(source.to_string(), "rows.rs:24, in Slice::load");
        assert_eq!(Source::new(Vec::new()).to_string(), "");
    }
}
