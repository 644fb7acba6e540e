//! Errors that a user can act on: a cause, the next step, and the exit code that goes with them.

use std::fmt;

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
    match error.downcast_ref::<Problem>() {
        Some(problem) => format!("{error:#}\nHint: {}", problem.hint),
        None => format!("{error:#}"),
    }
}
