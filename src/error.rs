//! The one error type: a cause, a next step, and the class that picks the exit code.

use std::{fmt, io, path::Path};

/// The result of any Credence operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

const AMBIGUOUS_ID: &str = "ambiguous-id";
const WOULD_LOSE_EVENTS: &str = "would-lose-events";

/// A failure, with its cause and the next step.
#[derive(Debug, Clone)]
pub struct Error {
    kind: ErrorKind,
    code: &'static str,
    message: String,
    hint: String,
}

/// The class of an [`Error`], which decides the exit code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A rule refused or a check failed. Exit code 1.
    Refused,
    /// The request or its input was wrong. Exit code 2.
    Input,
    /// The work could not be carried out. Exit code 3.
    Unavailable,
}

impl Error {
    /// The class of the failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// A stable id for programs. For a refusal it is the id of the rule.
    pub fn code(&self) -> &str {
        self.code
    }

    /// The cause.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The next step.
    pub fn hint(&self) -> &str {
        &self.hint
    }

    pub(crate) fn is_refusal_by(&self, rule: crate::rules::Rule) -> bool {
        self.kind == ErrorKind::Refused && self.code == rule.id()
    }

    /// The form that `--json` prints and the MCP tools return.
    pub(crate) fn to_json(&self) -> serde_json::Value {
        serde_json::json!({"error": {"code": self.code, "message": self.message, "hint": self.hint}})
    }

    pub(crate) fn refused(
        code: &'static str,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self { kind: ErrorKind::Refused, code, message: message.into(), hint: hint.into() }
    }

    pub(crate) fn input(
        code: &'static str,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self { kind: ErrorKind::Input, code, message: message.into(), hint: hint.into() }
    }

    pub(crate) fn unavailable(
        code: &'static str,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self { kind: ErrorKind::Unavailable, code, message: message.into(), hint: hint.into() }
    }

    /// Something panicked.
    pub(crate) fn bug(hint: &str) -> Self {
        Self::unavailable("internal", "Credence stopped because of a bug", hint)
    }

    /// What the user typed names more than one thing.
    pub(crate) fn ambiguous(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::input(AMBIGUOUS_ID, message, hint)
    }

    pub(crate) fn is_ambiguous(&self) -> bool {
        self.code == AMBIGUOUS_ID
    }

    /// The request would replace a log with one that lacks some of its events.
    pub(crate) fn loss_of_events(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::refused(WOULD_LOSE_EVENTS, message, hint)
    }

    pub(crate) fn is_loss_of_events(&self) -> bool {
        self.code == WOULD_LOSE_EVENTS
    }

    /// The same failure, as a caller that knows more would put it.
    pub(crate) fn reworded(self, message: impl FnOnce(&str) -> String, hint: &str) -> Self {
        Self { message: message(&self.message), hint: hint.to_owned(), ..self }
    }

    /// A file that the user named could not be read.
    pub(crate) fn unreadable(path: &Path, cause: impl fmt::Display) -> Self {
        Self::input(
            "unreadable-file",
            format!("cannot read `{}`: {cause}", path.display()),
            "check that the file exists and is yours to read",
        )
    }

    /// The system failed us. `action` completes "cannot ...", as in "write".
    pub(crate) fn io(action: &str, path: &Path, cause: io::Error) -> Self {
        let hint = match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                "free some disk space and try again"
            }
            _ => "check the path and its permissions, then try again",
        };
        Self::unavailable("io", format!("cannot {action} `{}`: {cause}", path.display()), hint)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
