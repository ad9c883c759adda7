//! `credence merge`

use std::path::PathBuf;

use super::{report, with_merge_key};
use crate::{
    Result,
    cli::{Outcome, Session},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// An export of this ledger
    file: PathBuf,
}

pub(super) fn run(Arguments { file }: Arguments, session: &Session) -> Result<Outcome> {
    let merged = with_merge_key(session, |signer, has_another_key| {
        session.service()?.merge_file(&file, signer, has_another_key)
    })?;
    report::warn_of_violations(&merged);
    session.print(&merged, report::describe_merge)
}
