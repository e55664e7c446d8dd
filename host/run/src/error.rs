//! The crate's one error type.

use std::fmt;

/// What went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// HIP is not installed, or the simulator lacks its disassembler.
    NoRuntime,
    /// There is no such GPU, or the simulator knows no such chip.
    NoDevice,
    /// The code is damaged, is for another chip, or lacks the kernel.
    BadCode,
    /// The arguments, the grid, the LDS or the lengths do not fit.
    BadCall,
    /// A buffer, a queue or an event belongs to another [`Device`](crate::Device).
    WrongDevice,
    /// The device has no room for the buffer.
    OutOfMemory,
    /// A kernel panicked, or failed a check.
    Trap,
    /// A kernel accessed memory that is not its own, or the simulator found a fault such as a race.
    Fault,
    /// Any other refusal of HIP's, or an instruction that the simulator does not know.
    Other,
}

/// A failure, with its cause and its fix.
///
/// `Debug` prints the same text as `Display`, so that `unwrap` is readable.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    #[cfg(feature = "sim")]
    finding: Option<wavekit_sim::Error>,
}

pub(crate) type Result<T = (), E = Error> = std::result::Result<T, E>;

impl Error {
    /// A failure in wavekit-algorithms. Not part of the stable API.
    #[doc(hidden)]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            #[cfg(feature = "sim")]
            finding: None,
        }
    }

    /// The same error, with what the log says of a kernel's `failure`.
    pub(crate) fn explained_by(mut self, failure: Self) -> Self {
        self.message = match self.kind {
            ErrorKind::Trap => failure.message,
            _ => format!("{failure}\nand then: {self}"),
        };
        self
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The simulator's own error, with its exact kind and its site.
    #[cfg(feature = "sim")]
    pub fn finding(&self) -> Option<&wavekit_sim::Error> {
        self.finding.as_ref()
    }

    #[cfg(feature = "sim")]
    pub(crate) fn simulated(error: wavekit_sim::Error) -> Self {
        use wavekit_sim::ErrorKind::*;
        let kind = match error.kind() {
            Toolchain => ErrorKind::NoRuntime,
            BadObject | NoSuchKernel => ErrorKind::BadCode,
            BadLaunch => ErrorKind::BadCall,
            Unsupported => ErrorKind::Other,
            Trap => ErrorKind::Trap,
            _ => ErrorKind::Fault,
        };
        let (message, finding) = (error.to_string(), Some(error));
        Self {
            kind,
            message,
            finding,
        }
    }

    pub(crate) fn of_object(error: wavekit_object::Error) -> Self {
        let kind = match error.kind() {
            wavekit_object::ErrorKind::BadLaunch => ErrorKind::BadCall,
            _ => ErrorKind::BadCode,
        };
        Self::new(kind, error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error`] made from a kind and a format string.
macro_rules! bail {
    ($kind:ident, $($text:tt)*) => {
        return Err($crate::Error::new($crate::ErrorKind::$kind, format!($($text)*)))
    };
}

pub(crate) use bail;
