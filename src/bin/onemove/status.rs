//! The exit status of a command.

/// An exit status, ordered by severity. The discriminant is the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Success = 0,
    /// The input, output or solver under test is incorrect.
    Failure = 1,
    /// The command could not be completed.
    Error = 2,
}
