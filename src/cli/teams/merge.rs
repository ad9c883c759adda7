//! `credence merge`

use std::path::PathBuf;

use super::{report, with_merge_key};
use crate::{
    Result,
    cli::{Outcome, Session, session::rewriting},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// An export of this ledger
    file: PathBuf,
}

pub(super) fn run(Arguments { file }: Arguments, session: &Session) -> Result<Outcome> {
    let merged = with_merge_key(session, |signer| {
        rewriting(session.ledger()?, |ledger| ledger.merge_file(signer, &file))
    })?;
    report::warn_of_violations(&merged);
    session.print(&merged, report::describe_merge)
}
