//! The error type of the bulk operations.

use std::io;

use crate::format::Fault;

/// An error from an operation such as [`solve`](crate::solve()). The message names the
/// [input](crate::Input::named) or [output](crate::Output::named) concerned.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An input has a parse error.
    #[doc(alias = "ParseError")]
    #[error(transparent)]
    Fault(#[from] Box<Fault>),
    /// An input, or an output that is being checked, could not be read or decompressed.
    ///
    /// The message includes the underlying I/O error, which is also available from
    /// [`source`](std::error::Error::source).
    #[error(transparent)]
    Read(io::Error),
    /// An output could not be written. The message and the source are as for [`Read`](Self::Read).
    #[error(transparent)]
    Write(io::Error),
    /// The stored answers that were supplied to a check are themselves incorrect.
    #[error("{0}")]
    StoredAnswers(String),
    /// A requested case does not exist in the input or the shape.
    #[error("case {case} is out of range: case numbers start at 1, and the case count is {total}")]
    NoSuchCase {
        /// The requested case number.
        case: u64,
        /// The number of cases.
        total: u64,
    },
}

impl Error {
    /// Adds the input's `name` to a parse error or a read error.
    pub(crate) fn with_input_name(self, name: Option<&str>) -> Self {
        match self {
            Self::Fault(mut fault) => {
                fault.input = name.map(String::from);
                Self::Fault(fault)
            }
            Self::Read(cause) => {
                Self::Read(add_context("read", name.unwrap_or("the input"), cause))
            }
            other => other,
        }
    }
}

/// An I/O error with the action that failed. The message includes the message of `source`.
#[derive(Debug, thiserror::Error)]
#[error("cannot {verb} {name}: {source}")]
struct ContextError {
    verb: &'static str,
    name: String,
    source: io::Error,
}

/// Wraps `cause` in an error of the same kind, whose message is `cannot {verb} {name}: {cause}` and
/// whose `source()` is `cause`.
pub(crate) fn add_context(verb: &'static str, name: &str, cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), ContextError { verb, name: name.to_owned(), source: cause })
}

/// Joins the messages of `error` and its sources with colons. The message of an I/O error from
/// `add_context` already ends with its source's message, so that message is not repeated.
pub fn format_error_chain(error: &dyn std::error::Error) -> String {
    let mut text = error.to_string();
    for source in std::iter::successors(error.source(), |source| source.source()) {
        let message = source.to_string();
        if !text.ends_with(&message) {
            text += &format!(": {message}");
        }
    }
    text
}

/// Returns the error for a file whose contents differ between two reads.
pub(crate) fn create_modified_error() -> io::Error {
    io::Error::other("the file was modified while it was being read")
}

#[cfg(test)]
mod tests {
    use std::error::Error as _;

    use super::*;

    #[test]
    fn read_error_keeps_kind_message_and_source() {
        let create_os_error = || io::Error::from_raw_os_error(2);
        let error = Error::Read(create_os_error()).with_input_name(Some("a.in"));
        assert_eq!(error.to_string(), format!("cannot read a.in: {}", create_os_error()));

        let source = error.source().and_then(|source| source.downcast_ref::<io::Error>());
        assert_eq!(source.and_then(io::Error::raw_os_error), Some(2));
        std::assert_matches!(error, Error::Read(error) if error.kind() == create_os_error().kind());
    }
}
