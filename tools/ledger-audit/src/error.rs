//! Why there is no report.

use std::{fmt, path::Path};

use serde::Serialize;

const NEWER_RELEASE: &str = "newer-release";

#[derive(Debug, Serialize)]
pub struct Error {
    pub code: &'static str,
    message: String,
    hint: &'static str,
}

impl Error {
    pub fn usage(cause: &clap::Error) -> Self {
        let rendered = cause.to_string();
        let paragraph = rendered.trim_start_matches("error: ").split("\n\n").next();
        let words = Vec::from_iter(paragraph.unwrap_or_default().split_whitespace());
        Self { code: "usage", message: words.join(" "), hint: "see `ledger-audit --help`" }
    }

    pub(crate) fn unreadable(path: &Path, cause: impl fmt::Display) -> Self {
        Self {
            code: "unreadable-file",
            message: format!("cannot read `{}`: {cause}", path.display()),
            hint: "check that it is a file, and yours to read",
        }
    }

    pub(crate) fn empty(path: &Path) -> Self {
        Self {
            code: "empty-file",
            message: format!("`{}` holds no events", path.display()),
            hint: "write an export with `credence export FILE`",
        }
    }

    pub(crate) fn too_large(path: &Path, limit_bytes: u64) -> Self {
        Self {
            code: "too-large",
            message: format!("`{}` has more than {limit_bytes} bytes", path.display()),
            hint: "check the path: a checkpoint is a few lines long",
        }
    }

    pub(crate) fn bad_checkpoint(path: &Path, cause: &str) -> Self {
        Self {
            code: "bad-checkpoint",
            message: format!("`{}` is not a checkpoint: {cause}", path.display()),
            hint: "save what `credence checkpoint` prints, unchanged",
        }
    }

    pub(crate) fn newer_release() -> Self {
        Self {
            code: NEWER_RELEASE,
            message: "this ledger was written by a newer release".to_owned(),
            hint: "install a newer ledger-audit",
        }
    }

    pub fn exit_code(&self) -> u8 {
        if self.code == NEWER_RELEASE { 3 } else { 2 }
    }
}

impl fmt::Display for Error {
    /// The message can quote a file name or an argument, so what is not printable is escaped.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("error: ")?;
        for character in self.message.chars() {
            match character {
                ' '..='~' => write!(formatter, "{character}")?,
                _ => write!(formatter, "{}", character.escape_debug())?,
            }
        }
        write!(formatter, "\nhint: {}", self.hint)
    }
}
