//! What the size guard finds wrong, and how to put it right.

use serde::Serialize;

use crate::{Error, context::inventory::File};

/// Shaped like a finding of the scan.
#[derive(Debug, Serialize)]
pub(crate) struct Problem {
    pub code: String,
    pub path: Option<String>,
    pub line: Option<usize>,
    pub message: String,
    pub fix: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fault {
    FullBody,
    DuplicateIndex,
    WorkedExample,
    DirectoryWalk,
    Path,
    CopiedBody,
    DanglingId,
    WithheldId,
    OverBudget,
    Stale,
}

impl Fault {
    /// Whether it is wrong in anyone's text. The others are violations only in generated text.
    pub fn is_certain(self) -> bool {
        matches!(self, Self::FullBody | Self::DanglingId)
    }

    #[rustfmt::skip]
    fn code_and_fix(self) -> (&'static str, &'static str) {
        match self {
            Self::FullBody => ("full-body", "replace the copy with `credence context load` and the asset's id"),
            Self::DuplicateIndex => ("duplicate-index", "drop the list; `credence context find` and the quickrefs give it"),
            Self::WorkedExample => ("worked-example", "move it down with `credence context demote PATH --section HEADING`"),
            Self::DirectoryWalk => ("directory-walk", "point to `credence context find` instead"),
            Self::Path => ("path-in-quickref", "name the asset by its id"),
            Self::CopiedBody => ("copied-body", "keep the six fields, and leave the text to the loader"),
            Self::DanglingId => ("dangling-id", "restore the asset, correct the id, or run `credence context build`"),
            Self::WithheldId => ("withheld-id", "have a reviewer look at `credence baseline plan`"),
            Self::OverBudget => ("over-budget", "move text down with `credence context demote`, build again, or raise the budget in the signed policy"),
            Self::Stale => ("stale", "run `credence context build`, and approve the result"),
        }
    }
}

impl Problem {
    pub(super) fn new(fault: Fault, file: Option<&File>, message: String) -> Self {
        let (code, fix) = fault.code_and_fix();
        let path = file.map(|file| file.path.clone());
        Self { code: code.to_owned(), path, line: None, message, fix: fix.to_owned() }
    }

    /// What would stop a build.
    pub(super) fn of(error: &Error, file: &File) -> Self {
        Self {
            code: error.code().to_owned(),
            path: Some(file.path.clone()),
            line: None,
            message: error.message().to_owned(),
            fix: error.hint().to_owned(),
        }
    }

    pub(super) fn at(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }
}
