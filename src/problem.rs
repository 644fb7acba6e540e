//! Errors that a user can act on: a cause, the next step, and the exit code that goes with them.

use std::{fmt, io};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// Bad usage, or an unknown plan or version.
    Usage,
    Failure,
    /// The input was sound, and could not be stored.
    Unwritable,
    MissingProgram,
}

#[derive(Debug)]
pub struct Problem {
    pub fault: Fault,
    pub cause: String,
    pub hint: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Problem {}

impl Fault {
    pub fn because(self, cause: impl Into<String>, hint: impl Into<String>) -> anyhow::Error {
        Problem { fault: self, cause: cause.into(), hint: hint.into() }.into()
    }

    pub fn of(error: &anyhow::Error) -> Fault {
        error.downcast_ref::<Problem>().map_or(Fault::Failure, |problem| problem.fault)
    }

    pub fn exit_code(self) -> u8 {
        match self {
            Fault::Usage => 2,
            Fault::Failure | Fault::Unwritable => 1,
            Fault::MissingProgram => 127,
        }
    }
}

pub fn usage(cause: impl Into<String>, hint: impl Into<String>) -> anyhow::Error {
    Fault::Usage.because(cause, hint)
}

pub fn failure(cause: impl Into<String>, hint: impl Into<String>) -> anyhow::Error {
    Fault::Failure.because(cause, hint)
}

/// The cause with its context, then the hint on a line of its own.
pub fn explain(error: &anyhow::Error) -> String {
    let own = error.downcast_ref::<Problem>().map(|problem| problem.hint.as_str());
    match own.or_else(|| hint_for(error.downcast_ref::<io::Error>()?.kind())) {
        Some(hint) => format!("{error:#}\nHint: {hint}"),
        None => format!("{error:#}"),
    }
}

fn hint_for(kind: io::ErrorKind) -> Option<&'static str> {
    use io::ErrorKind::*;
    match kind {
        NotFound | NotADirectory | InvalidFilename => Some("check the path"),
        IsADirectory => Some("name a file, not a folder"),
        AlreadyExists => Some("move what is there, or name another place"),
        PermissionDenied | ReadOnlyFilesystem => Some("check the permissions, or name another place"),
        StorageFull | QuotaExceeded => Some("make room on the disk, and try again"),
        _ => None,
    }
}
