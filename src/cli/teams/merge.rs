//! `credence merge`

use std::path::PathBuf;

use super::{report, with_merge_key};
use crate::{
    Result,
    cli::{Outcome, Session, session::rewriting},
    ledger::NotMerged,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// An export of this ledger
    file: PathBuf,
}

pub(super) fn run(Arguments { file }: Arguments, session: &Session) -> Result<Outcome> {
    let merged = with_merge_key(session, |signer, has_another_key| {
        rewriting(session.ledger()?, |ledger| match ledger.try_merge_file(signer, &file) {
            Err(NotMerged::NeedsKey(_)) if has_another_key => Ok(None),
            merged => Ok(Some(merged?)),
        })
    })?;
    report::warn_of_violations(&merged);
    session.print(&merged, report::describe_merge)
}
